/* What an entity pool is made of.
 *
 * Nothing lies between the objects. Each slot has a generation on the side: 0 unless its object is
 * live, and otherwise the epoch in which that object was born. The epoch counts down from
 * LFP_FIRST_EPOCH, by one at each advance, so one comparison, generation > epoch, skips both the
 * holes and this frame's new objects (detail/stretch.h). Only a sync point frees a slot, and it
 * moves the epoch on first, so a slot's next object has another generation, and a free slot need
 * remember nothing. A handle is a slot and a generation.
 *
 * Each group of 64 slots has these masks. They pass between the workers' cores and advance's in
 * every frame, so those that most frames write are kept together (lfpool_group):
 *
 *   claimed    set by acquire, and cleared by advance: see core/slots.h
 *   live       set by acquire, and cleared by retire
 *   admitted   set by advance, for the objects born before it. Admitted and not live is retired
 *   visible    set by advance: the objects that were live when it ended
 *
 * Workers change their masks only by atomic read-modify-writes, and advance acts only on the bits
 * that it has seen. So a late job, one that overlaps advance by mistake, breaks nothing: what
 * advance misses stays in the masks for the next one. */
#ifndef LFP_ENTITIES_H
#define LFP_ENTITIES_H

#include <lfpool/handle.h>

#include "../core/base.h"

#define LFP_FIRST_EPOCH UINT32_MAX

/* A group's other masks. */
typedef struct lfp_group_extras {
    lfpool_word short_lived;           /* retired before any advance had admitted it */
    lfpool_word was_reset;             /* retired, and advance has called its reset hook */
    lfpool_word timer_set, timer_pins; /* see timers.h */
} lfp_group_extras;

/* Whether advance must look at a span. A worker's change makes it busy, and it stays busy while it
 * keeps changing, so that workers only have to read this. */
enum {
    LFP_QUIET,
    LFP_BUSY,
    LFP_BUSY_AND_RESET, /* and no object has been retired there since advance ran the reset hooks */
};

/* The masks have a bit for each group, at the group's number modulo 64. Only sync points write
 * them.
 */
typedef struct lfp_span {
    _Alignas(LFP_LINE) lfpool_word occupied; /* it has visible objects */
    lfpool_word dense;                       /* it has very few holes */
    lfpool_word full;        /* it had no free slot when the last sync point ended */
    uint64_t to_update;      /* the running advance has work there */
    _Atomic(uint16_t) count; /* of its visible objects */
    _Atomic(uint8_t) activity;

    uint64_t next_timer;      /* its earliest: see expire.h */
    uint32_t due_children[2]; /* see expire.c */
} lfp_span;

_Static_assert(sizeof(lfp_span) == LFP_SPAN / LFP_GROUP, "layout.c gives a span a byte per group");

/* A set has at most two to the power of this many pools. */
#define LFP_MOST_PREFAB_BITS 24

/* How a pool writes handles. A snapshot carries it, so that they name the same objects elsewhere.
 */
typedef struct lfp_handle_format {
    uint32_t salt;        /* random, and added to each generation, so that pools' handles differ */
    uint32_t prefab;      /* the pool's index in its set, */
    uint32_t prefab_bits; /* which takes this many bits from the slot's number */
} lfp_handle_format;

typedef struct lfp_entity_pool {
    lfpool base;

    /* Written at sync points. What a late job may read meanwhile is atomic, and relaxed. */
    _Alignas(LFP_LINE) lfp_handle_format format;
    _Atomic(uint32_t) epoch; /* never 0 */
    size_t limit;            /* the most slots, which the format may lower */
    lfpool_word clock;
    _Atomic(size_t) population;  /* the objects in use when the last sync point ended */
    _Atomic(size_t) visible_end; /* no slot from here on is visible */
    _Atomic(size_t) visible_count;
    atomic_bool wants_stripes; /* lfpool_acquire_in has been used: see shares.h */
    atomic_bool is_striped;    /* what wants_stripes was when the last advance ended */
    atomic_bool has_wrapped;   /* the epoch has, so a generation no longer tells an object's age */
    atomic_bool has_timers;    /* one has been set; until then their memory is not touched */
    bool uses_marks;           /* see marks.c */
    lfpool_handle expiring;    /* the object whose expire hook is running */
    atomic_bool *breaks_routing; /* in a prefab set: a restore sets it if it changes the format */

    /* A tagged pointer to the lowest group that no cache has been given: see claim.h. */
    _Alignas(LFP_LINE) lfpool_word next_group;
} lfp_entity_pool;

/* Groups in which a cache expects to find free slots. It is only a hint: they are not reserved. */
typedef struct lfp_hint {
    uint32_t tag;           /* of the pool's search pointer, when the hint was made */
    uint64_t groups;        /* of one span, as in lfp_span */
    size_t end;             /* the slot after the last of them */
    const lfp_block *block; /* NULL unless every slot of those groups exists, and lies in it */
} lfp_hint;

typedef struct lfp_entity_cache {
    lfpool_cache base;
    lfpool_word acquires;
    lfp_hint hint;
    size_t acquired; /* since `hint.tag` was new */
    lfp_hint in_part;
    size_t part, parts; /* of `in_part` */
} lfp_entity_cache;

_Static_assert(sizeof(lfp_entity_cache) <= LFP_CACHE_SIZE, "it must fit a cache's memory");

static inline lfp_entity_pool *lfp_entities(const lfpool *pool)
{
    LFP_ASSERT(lfp_is_entities(pool));
    return (lfp_entity_pool *)(uintptr_t)pool;
}

/* The most slots that a handle can name. */
static inline size_t lfp_slots_in_format(uint32_t prefab_bits)
{
    LFP_ASSERT(prefab_bits <= LFP_MOST_PREFAB_BITS);
    return lfp_min(LFP_TABLE_LIMIT, (size_t)(UINT32_MAX >> prefab_bits) - (LFP_GROUP - 1));
}

/* Ends a sync point: the next acquires look for slots afresh. */
static inline void lfp_entity_restart_search(lfpool *pool, size_t population)
{
    LFPOOL_STORE(&lfp_entities(pool)->population, population, relaxed);
    lfp_slots_rewind(&pool->slots, 0);
}

/* ---- A slot's elements in the columns of its block ---- */

static inline void *lfp_element(lfp_slot slot, lfp_column column, size_t slots_each, size_t size)
{
    return (void *)(slot.block->columns[column] + slot.number / slots_each * size);
}

static inline lfpool_group *lfp_group_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_GROUPS, LFP_GROUP, sizeof(lfpool_group));
}

static inline lfp_group_extras *lfp_extras_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_GROUP_EXTRAS, LFP_GROUP, sizeof(lfp_group_extras));
}

static inline lfp_span *lfp_span_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_SPANS, LFP_SPAN, sizeof(lfp_span));
}

/* How many objects of the slot's group are visible. */
static inline _Atomic(uint8_t) *lfp_count_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_COUNTS, LFP_GROUP, 1);
}

static inline lfpool_generation *lfp_generation_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_GENERATIONS, 1, sizeof(lfpool_generation));
}

static inline lfpool_word *lfp_timer_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_TIMERS, 1, sizeof(lfpool_word));
}

static inline lfpool_word *lfp_row_timer_of(lfp_slot slot)
{
    return lfp_element(slot, LFP_ROW_TIMERS, LFP_ROW, sizeof(lfpool_word));
}

/* ---- Spans ---- */

/* A span's groups, which lie side by side in every column. Use `first` only for the columns: where
 * blocks are smaller than a group, a later slot's object is in another. */
typedef struct lfp_span_view {
    lfp_slot first;
    size_t groups;
} lfp_span_view;

/* The span that starts at `first`, which exists. */
static inline lfp_span_view lfp_span_at(const lfpool *pool, size_t first)
{
    lfp_slot slot = lfp_slot_at(&pool->slots, first);
    size_t slots = lfp_min(slot.block->slots.end - first, LFP_SPAN);
    return (lfp_span_view){slot, (slots - 1) / LFP_GROUP + 1};
}

/* Visits every span. Start with zeros. */
static inline bool lfp_next_span(const lfpool *pool, lfp_span_view *view)
{
    size_t first = view->first.number + view->groups * LFP_GROUP;
    if (first >= lfp_slots_count(&pool->slots))
        return false;
    *view = lfp_span_at(pool, first);
    return true;
}

/* The first slot of a span's group number `index`, counted from the span's own first. */
static inline lfp_slot lfp_group_in(lfp_span_view view, size_t index)
{
    return (lfp_slot){view.first.block, view.first.number + index * LFP_GROUP};
}

/* Fetches several cache lines together, which other cores may have written last. */
static inline void lfp_prefetch_bytes(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += LFP_LINE)
        lfp_prefetch((const char *)start + offset);
}

/* A span's masks for some of its groups, as a sync point gathers them. */
typedef struct lfp_summary {
    uint64_t groups, occupied, dense, full;
    size_t gain; /* in visible objects; a loss wraps around */
} lfp_summary;

/* Adds the group that starts at `first`. It is dense if it has five holes at most. */
static inline void lfp_summarise(lfp_summary *summary, lfp_slot first, uint64_t visible,
                                 uint64_t taken)
{
    size_t position = first.number / LFP_GROUP % 64;
    size_t count = lfp_count_bits(visible);
    /* Relaxed: only sync points write it. */
    summary->gain += count - LFPOOL_LOAD(lfp_count_of(first), relaxed);
    LFPOOL_STORE(lfp_count_of(first), (uint8_t)count, relaxed);
    summary->groups |= (uint64_t)1 << position;
    summary->occupied |= (uint64_t)(visible != 0) << position;
    summary->dense |= (uint64_t)(count >= LFP_GROUP - 5) << position;
    summary->full |= (uint64_t)(taken == UINT64_MAX) << position;
}

static inline void lfp_record_summary(lfp_span *span, lfp_summary summary)
{
    /* Relaxed: only sync points write them. */
    LFPOOL_STORE(&span->count, (uint16_t)(LFPOOL_LOAD(&span->count, relaxed) + summary.gain),
                 relaxed);
    uint64_t others = ~summary.groups;
    LFPOOL_STORE(&span->occupied,
                 (LFPOOL_LOAD(&span->occupied, relaxed) & others) | summary.occupied, relaxed);
    LFPOOL_STORE(&span->dense, (LFPOOL_LOAD(&span->dense, relaxed) & others) | summary.dense,
                 relaxed);
    LFPOOL_STORE(&span->full, (LFPOOL_LOAD(&span->full, relaxed) & others) | summary.full, relaxed);
}

static inline bool lfp_is_busy(const lfp_span *span)
{
    /* Relaxed: what a late job has only just changed waits for the next advance. */
    return LFPOOL_LOAD(&span->activity, relaxed) != LFP_QUIET;
}

/* Tells the next advance of a change to a group's `live` or `timer_set`. */
static inline void lfp_note_change(lfp_slot slot)
{
    /* Relaxed: the change was an acquire and a release. So either advance sees it in fall_quiet(),
     * or this sees the flag that advance cleared before that. */
    _Atomic(uint8_t) *activity = &lfp_span_of(slot)->activity;
    if (LFPOOL_UNLIKELY(LFPOOL_LOAD(activity, relaxed) != LFP_BUSY))
        LFPOOL_STORE(activity, LFP_BUSY, relaxed);
}

/* The slots of a group that wait for advance to free them. */
static inline uint64_t lfp_retired_in(lfp_slot slot)
{
    const lfpool_group *group = lfp_group_of(slot);
    /* Relaxed: it is exact only at a sync point. */
    uint64_t born = LFPOOL_LOAD(&group->admitted, relaxed) |
                    LFPOOL_LOAD(&lfp_extras_of(slot)->short_lived, relaxed);
    return born & ~LFPOOL_LOAD(&group->live, relaxed);
}

/* ---- Handles ---- */

/* A live object: its slot and its generation. The generation is 0 if there is none. */
typedef struct lfp_entity {
    lfp_slot slot;
    uint32_t generation;
} lfp_entity;

static inline lfp_entity lfp_entity_in(lfp_slot slot)
{
    /* Acquire: pairs with the release in give_birth(), so the object's masks and timer are ready.
     */
    return (lfp_entity){slot, LFPOOL_LOAD(lfp_generation_of(slot), acquire)};
}

static inline lfpool_handle lfp_handle_for(const lfpool *pool, lfp_entity entity)
{
    lfp_handle_format format = lfp_entities(pool)->format;
    uint64_t name = (uint64_t)(entity.slot.number + 1) << format.prefab_bits | format.prefab;
    return (uint64_t)(entity.generation + format.salt) << 32 | name;
}

static inline lfp_entity lfp_entity_named(const lfpool *pool, lfpool_handle handle)
{
    lfp_handle_format format = lfp_entities(pool)->format;
    uint32_t name = (uint32_t)handle, number = name >> format.prefab_bits;
    if (number - 1 >= lfp_slots_count(&pool->slots) ||
        name != (number << format.prefab_bits | format.prefab))
        return (lfp_entity){{NULL, 0}, 0};
    lfp_entity entity = lfp_entity_in(lfp_slot_at(&pool->slots, number - 1));
    if (entity.generation + format.salt != handle >> 32)
        entity.generation = 0;
    return entity;
}

/* Ends a live object's life. False if a rival did. */
LFPOOL_FORCE_INLINE bool lfp_retire(lfp_entity entity)
{
    LFP_ASSERT(entity.generation);
    /* Acquire: pairs with the release in lfp_set_timer(), so advance sees that call's pin. */
    if (!LFPOOL_CAS(lfp_generation_of(entity.slot), &entity.generation, 0U, acquire, relaxed))
        return false;
    lfpool_group *group = lfp_group_of(entity.slot);
    uint64_t bit = lfp_bit(entity.slot.number);
    /* Relaxed: once it is set, the bit stays until this call has cleared `live`. */
    if (LFPOOL_UNLIKELY(!(LFPOOL_LOAD(&group->admitted, relaxed) & bit)))
        /* Release: pairs with the acquire in admit(), which must then see `live` set. */
        LFPOOL_RMW(fetch_or, &lfp_extras_of(entity.slot)->short_lived, bit, release);
    /* Release: pairs with the acquire in dead_in(). Acquire: see lfp_note_change(). */
    LFPOOL_RMW(fetch_and, &group->live, ~bit, acq_rel);
    lfp_note_change(entity.slot);
    return true;
}

#endif
