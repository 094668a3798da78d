/* Restores a snapshot: it checks every byte that the pool will rely on, gets the memory, and only
 * then changes the pool. It is a sync point, so the masks are written relaxed, and columns as
 * bytes.
 */
#include <lfpool/snapshot.h>

#include "../core/clearing.h"
#include "../core/growth.h"
#include "../core/hooks.h"
#include "../core/misuse.h"
#include "entity.h"
#include "expire.h"
#include "pack.h"
#include "snapshot_format.h"

/* In the pool's count of running trims, to keep new ones away. */
#define RESTORING (PTRDIFF_MIN / 2)

typedef struct source {
    const char *bytes;
    uint32_t fields[LFP_FIELDS];
    lfp_census census;
    lfp_sections at;
    size_t slots; /* up to the last that is taken */
} source;

/* ---- Checking ---- */

static lfpool_result check_header(const lfpool *pool, source *from, size_t size)
{
    const uint32_t *fields = from->fields;
    if (size && memcmp(from->bytes, LFP_SNAPSHOT_MAGIC, lfp_min(size, LFP_MAGIC_SIZE)) != 0)
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (size < LFP_MASKS_OFFSET)
        return LFPOOL_SNAPSHOT_CUT_SHORT;
    lfp_read_numbers(from->fields, from->bytes + LFP_MAGIC_SIZE, LFP_FIELDS, sizeof *fields);
    if (fields[LFP_FIELD_VERSION] > LFP_SNAPSHOT_VERSION)
        return LFPOOL_SNAPSHOT_TOO_NEW;
    if (!fields[LFP_FIELD_VERSION] || fields[LFP_FIELD_FLAGS] & ~LFP_SNAPSHOT_FLAGS ||
        !fields[LFP_FIELD_EPOCH] || fields[LFP_FIELD_PREFAB_BITS] > LFP_MOST_PREFAB_BITS ||
        fields[LFP_FIELD_PREFAB] >> fields[LFP_FIELD_PREFAB_BITS] || fields[LFP_FIELD_ZERO])
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (fields[LFP_FIELD_OBJECT_SIZE] != pool->config.object_size ||
        fields[LFP_FIELD_ALIGNMENT] != pool->slots.layout.alignment)
        return LFPOOL_SNAPSHOT_OTHER_LAYOUT;

    from->census =
        (lfp_census){fields[LFP_FIELD_GROUPS], fields[LFP_FIELD_LIVE], fields[LFP_FIELD_RETIRED]};
    from->at = lfp_sections_for(pool, from->census);
    return from->at.end > size ? LFPOOL_SNAPSHOT_CUT_SHORT : LFPOOL_OK;
}

/* The masks must agree with the header's counts, and the last group must have an object. */
static bool check_masks(source *from)
{
    uint64_t live = 0, retired = 0, taken = 0;
    size_t groups = from->census.groups;
    if (groups > lfp_slots_in_format(from->fields[LFP_FIELD_PREFAB_BITS]) / LFP_GROUP)
        return false;
    for (size_t group = 0; group < groups; group++) {
        lfp_masks masks = lfp_read_masks(from->bytes, group);
        live += lfp_count_bits(masks.live);
        if (masks.retired)
            retired += lfp_count_bits(masks.retired);
        taken = masks.live | masks.retired;
    }
    from->slots = taken ? (groups - 1) * LFP_GROUP + lfp_highest_bit(taken) + 1 : 0;
    return live == from->census.live && retired == from->census.retired && (taken || !groups);
}

/* Whether any of `count` generations is below `least`. */
static inline bool any_below(const char *generations, size_t count, uint32_t least)
{
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t generation;
        lfp_read_numbers(&generation, generations + i * sizeof generation, 1, sizeof generation);
        any |= generation < least;
    }
    return any;
}

static bool check_generations(const source *from)
{
    bool has_wrapped = from->fields[LFP_FIELD_FLAGS] & LFP_SNAPSHOT_HAS_WRAPPED;
    uint32_t least = has_wrapped ? 1 : from->fields[LFP_FIELD_EPOCH];
    const char *next = from->bytes + from->at.generations;
    size_t left = from->census.live;
    /* A constant count lets the compiler use vectors. */
    for (; left >= LFP_GROUP; left -= LFP_GROUP, next += LFP_GROUP * sizeof(uint32_t))
        if (any_below(next, LFP_GROUP, least))
            return false;
    return !any_below(next, left, least);
}

static bool has_any_timer(const source *from)
{
    const char *timers = from->bytes + from->at.timers;
    size_t size = from->census.live * sizeof(uint64_t);
    /* They are all zeros if the first is, and each is equal to the next. */
    return size && (timers[0] || memcmp(timers, timers + 1, size - 1) != 0);
}

/* ---- Loading ---- */

/* The live slots of a group whose objects were born in this epoch. */
static uint64_t newborn_in(lfp_slot first, uint32_t epoch)
{
    uint32_t generations[LFP_GROUP], any = 0;
    memcpy(generations, (const void *)lfp_generation_of(first), sizeof generations);
    for (size_t i = 0; i < LFP_GROUP; i++)
        any |= generations[i] == epoch;
    uint64_t newborn = 0;
    for (size_t i = LFP_GROUP; any && i--;)
        newborn = 2 * newborn + (generations[i] == epoch);
    return newborn;
}

/* Where the next group's elements lie in each section. */
typedef struct reader {
    lfp_places packed;
    size_t built; /* slots that had to be */
} reader;

static void tell_sanitizer(const lfpool *pool, lfp_slot_set set, uint64_t taken)
{
    lfp_annotate_take(&lfp_entities(pool)->base.slots.table);
    for (set.bits = lfp_built_in(set); set.bits; set.bits &= set.bits - 1) {
        lfp_slot slot = lfp_lowest_slot(set);
        void *object = lfp_object_at(&pool->slots, slot);
        lfp_annotate_hide(object, lfp_body_size(pool));
        if (taken & lfp_bit(slot.number))
            lfp_annotate_reveal(object, pool->config.object_size);
    }
}

static void load_objects(lfpool *pool, size_t first, lfp_masks masks, reader *next)
{
    uint64_t taken = masks.live | masks.retired;
    const lfp_slots *slots = &pool->slots;
    lfp_slot_set set;
    for (size_t slot = first; slot < first + LFP_GROUP && lfp_slots_next_set(slots, &slot, &set);) {
        uint64_t unbuilt = taken & set.bits & ~lfp_built_in(set);
        if (unbuilt) {
            lfp_reuse_pages(pool, (lfp_slot_set){set.start, unbuilt});
            LFPOOL_RMW(fetch_or, lfp_built_mask(set.start), unbuilt, relaxed);
            next->built += lfp_count_bits(unbuilt);
        }
        if (pool->is_watched)
            tell_sanitizer(pool, set, taken);
        lfp_unpack(pool, &set, masks, &next->packed);
    }
}

/* Has the next advance work out which of a group's timers is due first. */
static void forget_row_timers(lfp_slot first)
{
    for (size_t row = 0; row < LFP_GROUP / LFP_ROW; row++)
        LFPOOL_STORE(lfp_row_timer_of(first) + row, LFP_TIMER_OVERDUE, relaxed);
    lfp_span_of(first)->next_timer = LFP_TIMER_OVERDUE;
}

static void load_group(lfpool *pool, lfp_slot first, lfp_masks masks, reader *next,
                       lfp_summary *summary)
{
    lfpool_group *group = lfp_group_of(first);
    uint64_t taken = masks.live | masks.retired;
    if (!taken && !LFPOOL_LOAD(&group->claimed, relaxed))
        return;

    lfpool_generation *generations = lfp_generation_of(first);
    if (LFPOOL_LOAD(&group->live, relaxed) & ~masks.live)
        memset((void *)generations, 0, LFP_GROUP * sizeof *generations);
    load_objects(pool, first.number, masks, next);
    if (masks.live && lfp_has_timers(pool))
        forget_row_timers(first);

    uint64_t newborn = newborn_in(first, LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed));
    uint64_t visible = taken & ~newborn & ~masks.short_lived;
    LFPOOL_STORE(&group->claimed, taken, relaxed);
    LFPOOL_STORE(&group->live, masks.live, relaxed);
    LFPOOL_STORE(&group->visible, visible, relaxed);
    LFPOOL_STORE(&group->admitted, visible, relaxed);
    LFPOOL_STORE(&lfp_extras_of(first)->short_lived, masks.short_lived, relaxed);
    LFPOOL_STORE(&lfp_extras_of(first)->was_reset, 0, relaxed);
    /* A new object's timer counts as just set, so that advance admits it before it can expire. */
    LFPOOL_STORE(&lfp_extras_of(first)->timer_set, lfp_has_timers(pool) ? newborn : 0, relaxed);
    lfp_summarise(summary, first, visible, visible);
    if (newborn || masks.retired)
        lfp_note_change(first);
}

static void load_header(lfpool *pool, const source *from)
{
    lfp_entity_pool *entities = lfp_entities(pool);
    const uint32_t *fields = from->fields;
    lfp_handle_format format = {fields[LFP_FIELD_SALT], fields[LFP_FIELD_PREFAB],
                                fields[LFP_FIELD_PREFAB_BITS]};
    /* Relaxed: the user orders this before the set's handles are used. */
    if (entities->breaks_routing && (format.prefab != entities->format.prefab ||
                                     format.prefab_bits != entities->format.prefab_bits))
        LFPOOL_STORE(entities->breaks_routing, true, relaxed);
    entities->format = format;
    entities->limit = lfp_min(pool->slots.layout.limit, lfp_slots_in_format(format.prefab_bits));
    entities->expiring = 0;

    uint64_t clock;
    lfp_read_numbers(&clock, from->bytes + LFP_CLOCK_OFFSET, 1, sizeof clock);
    LFPOOL_STORE(&entities->clock, clock, relaxed);
    LFPOOL_STORE(&entities->epoch, fields[LFP_FIELD_EPOCH], relaxed);
    uint32_t flags = fields[LFP_FIELD_FLAGS];
    LFPOOL_STORE(&entities->has_wrapped, (flags & LFP_SNAPSHOT_HAS_WRAPPED) != 0, relaxed);
    LFPOOL_STORE(&entities->wants_stripes, (flags & LFP_SNAPSHOT_WANTS_STRIPES) != 0, relaxed);
    LFPOOL_STORE(&entities->is_striped, (flags & LFP_SNAPSHOT_IS_STRIPED) != 0, relaxed);
    LFPOOL_STORE(&entities->visible_end, from->census.groups * LFP_GROUP, relaxed);
    if (!lfp_has_timers(pool) && has_any_timer(from))
        LFPOOL_STORE(&entities->has_timers, true, relaxed);
}

/* The stats count only the difference, as acquires or as releases. */
static void load_counts(lfpool *pool, size_t in_use, size_t built)
{
    size_t before = (size_t)lfp_entity_in_use(pool);
    lfp_raise(&pool->peak, before);
    LFPOOL_RMW(fetch_add, &pool->total, built, relaxed);
    lfp_add_shared(&pool->growths, built != 0);
    lfp_add_shared(&pool->acquires, in_use - lfp_min(in_use, before));
    lfp_add_shared(&pool->releases, before - lfp_min(in_use, before));
    lfp_entity_restart_search(pool, in_use);
}

static void load_snapshot(lfpool *pool, const source *from)
{
    lfp_forget_clear(pool);
    load_header(pool, from);
    reader next = {lfp_places_in(from->bytes, from->at), 0};
    size_t visible = 0;
    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);) {
        lfp_span *span = lfp_span_of(view.first);
        size_t number = view.first.number / LFP_GROUP;
        if (number >= from->census.groups && !LFPOOL_LOAD(&span->occupied, relaxed) &&
            !lfp_is_busy(span))
            continue;
        lfp_summary summary = {0};
        for (size_t i = 0; i < view.groups; i++, number++) {
            lfp_masks masks = {0, 0, 0};
            if (number < from->census.groups)
                masks = lfp_read_masks(from->bytes, number);
            load_group(pool, lfp_group_in(view, i), masks, &next, &summary);
        }
        lfp_record_summary(span, summary);
        visible += LFPOOL_LOAD(&span->count, relaxed);
    }
    LFPOOL_STORE(&lfp_entities(pool)->visible_count, visible, relaxed);
    load_counts(pool, from->census.live + from->census.retired, next.built);
}

lfpool_result lfpool_restore(lfpool *pool, const void *buffer, size_t size)
{
    lfpool_result result = lfp_check_snapshots(pool);
    if (result != LFPOOL_OK)
        return result == LFPOOL_NOT_ENTITIES ? lfp_report_misuse(pool, result, NULL) : result;
    if (!buffer && size)
        return LFPOOL_NULL_ARGUMENT;

    source from = {.bytes = buffer};
    result = check_header(pool, &from, size);
    if (result != LFPOOL_OK)
        return result;
    if (!check_masks(&from) || !check_generations(&from))
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (from.slots > pool->slots.layout.limit)
        return pool->is_capped ? LFPOOL_EXHAUSTED : LFPOOL_TOO_MANY_OBJECTS;

    /* With huge pages, each object of a sparse snapshot could make a whole one resident. */
    bool is_sparse = from.census.live + from.census.retired < from.slots / 8;
    if (is_sparse)
        lfp_slots_refuse_huge_pages(&pool->slots, lfp_total(pool));
    if (!lfp_make_room(pool, from.slots, is_sparse ? LFP_SPARSE : LFP_DENSE))
        return LFPOOL_NO_MEMORY;

    /* A trim on another thread holds claims that the masks would overwrite. Acquire and release:
     * they pair with those in lfpool_trim(). */
    ptrdiff_t no_trims = 0;
    if (!LFPOOL_CAS(&pool->trims, &no_trims, RESTORING, acquire, relaxed))
        return LFPOOL_BUSY;
    load_snapshot(pool, &from);
    LFPOOL_RMW(fetch_sub, &pool->trims, RESTORING, release);
    return LFPOOL_OK;
}
