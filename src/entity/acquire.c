/* An entity pool's acquire. It takes room under the cap, a slot if the pool is not packed, and a
 * row of its lane, and then gives birth to an object there. */
#include "../core/caches.h"
#include "../core/growth.h"
#include "entity.h"
#include "gate.h"
#include "objects.h"
#include "shares.h"

/* For a part that can have no lane, lfpool_acquire_in is an ordinary acquire. */
static inline bool has_lane(size_t part, size_t parts)
{
    return part < parts && parts <= LFP_MOST_PARTS;
}

static inline void count_births(lfpool *base, lfp_entity_cache *cache, size_t count)
{
    if (LFPOOL_LIKELY(cache))
        lfp_add_owned(&cache->acquires, count);
    else
        lfp_add_shared(&base->acquires, count);
}

/* ---- Any acquire ---- */

/* An acquire in progress. */
typedef struct birth {
    lfp_entity_pool *pool;
    lfp_entity_cache *cache; /* may be NULL */
    lfp_spawner spawner;
    uint64_t phase;
} birth;

/* `parts` is 0 for an ordinary acquire. If the spawner has no lane, the acquire must fail. */
LFPOOL_FORCE_INLINE birth begin_birth(lfp_caller caller, size_t part, size_t parts)
{
    lfp_entity_pool *pool = lfp_entities(caller.pool);
    birth begun = {pool, (lfp_entity_cache *)lfp_cache_for(caller), {NULL, 0, 0}, lfp_phase(pool)};
    if (LFPOOL_LIKELY(!lfp_is_clearing(caller.pool)))
        begun.spawner = has_lane(part, parts) ? lfp_part_spawner(pool, part, parts)
                                              : lfp_thread_spawner(pool, begun.cache);
    return begun;
}

static inline size_t take_room(const birth *begun, size_t wanted)
{
    return begun->pool->base.is_capped ? lfp_take_room(begun->pool, begun->spawner, wanted)
                                       : wanted;
}

static inline void return_room(const birth *begun, size_t count)
{
    if (count && begun->pool->base.is_capped)
        lfp_return_room(begun->pool, begun->spawner, count);
}

/* The run is empty if there are no rows, or if a sync point has just taken them away. */
static inline lfp_run take_rows(const birth *begun, size_t wanted)
{
    lfp_range rows = lfp_take_rows(begun->pool, begun->spawner, wanted);
    lfp_run run = {NULL, 0, 0};
    if (lfp_next_run(&begun->pool->rows, &rows, &run) && begun->pool->base.must_reveal)
        lfp_annotate_take(begun->spawner.lane);
    return run;
}

/* `slot` has no block if the pool is packed. */
static inline void *finish_birth(lfp_entity_pool *pool, lfp_row row, lfp_slot slot)
{
    /* First, so that a sync point which overlaps this finds no object without its slot. */
    if (slot.block)
        lfp_link_slot(pool, row, slot, lfp_id_in(pool, lfp_handle_in(row) >> 32));
    lfp_give_birth(pool, row);
    if (!slot.block)
        return lfp_element(row, LFP_OBJECTS);
    void *object = lfp_object_at(&pool->base.slots, slot);
    lfp_prepare(&pool->base, object);
    return object;
}

static void *fail_birth(const birth *begun)
{
    lfp_add_shared(&begun->pool->base.failures, 1);
    lfp_is_undisturbed(begun->pool, begun->phase);
    return NULL;
}

static LFP_NOINLINE void *acquire_run(lfp_caller caller, size_t part, size_t parts, size_t wanted,
                                      size_t *count)
{
    birth begun = begin_birth(caller, part, parts);
    lfp_entity_pool *pool = begun.pool;
    /* A hook may acquire, and its births must not depend on where a run ends. */
    bool takes_many = lfp_is_packed(pool) && !pool->base.config.activate;
    size_t room = begun.spawner.lane ? take_room(&begun, takes_many ? wanted : 1) : 0;
    lfp_slot slot =
        room && !lfp_is_packed(pool) ? lfp_claim_slot(pool, begun.spawner) : (lfp_slot){NULL, 0};
    lfp_run run = room && (slot.block || lfp_is_packed(pool)) ? take_rows(&begun, room)
                                                              : (lfp_run){NULL, 0, 0};
    size_t born = run.end - run.first;
    if (!born && slot.block)
        lfp_give_back(&pool->base.slots, lfp_only(slot));
    return_room(&begun, room - born);
    if (!born)
        return fail_birth(&begun);

    void *first = NULL;
    for (size_t row = run.end; row-- > run.first;)
        first = finish_birth(pool, (lfp_row){run.block, row}, slot);
    count_births(caller.pool, begun.cache, born);
    if (pool->is_simple && begun.cache && begun.spawner.parts)
        begun.cache->of_part =
            (lfp_recent_lane){part + 1, begun.phase, begun.spawner.lane, run.block};
    else if (pool->is_simple && begun.cache)
        begun.cache->of_thread.block = run.block;
    if (!lfp_is_undisturbed(pool, begun.phase))
        return NULL;
    /* Last, when the cache is done with, because the hook may move its fiber. */
    lfp_activate(&pool->base, &first, 1);
    *count = born;
    return first;
}

static LFP_NOINLINE void *acquire_one(lfp_caller caller, size_t part, size_t parts)
{
    size_t count;
    return acquire_run(caller, part, parts, 1, &count);
}

void *lfp_entity_acquire_run(lfpool *base, size_t part, size_t parts, size_t wanted, size_t *count)
{
    return acquire_run(lfp_calling_thread(base), part, parts, wanted, count);
}

size_t lfp_entity_room(const lfpool *base, size_t part, size_t parts)
{
    return lfp_is_clearing(base)
               ? 0
               : lfp_room_left(lfp_entities(base), part, has_lane(part, parts) ? parts : 0);
}

/* ---- One object of a simple pool, whose lane has a row ready ---- */

/* NULL if the lane has no row ready in the same block as before. A clear changes the phase, and so
 * needs no test here. It is lfp_take_prepared() and lfp_give_birth() for one row, with short chains
 * of loads, since none can overtake the CAS. */
LFPOOL_FORCE_INLINE void *acquire_prepared(lfp_entity_pool *pool, lfp_entity_cache *cache,
                                           const lfp_recent_lane *recent, uintptr_t user)
{
    const lfp_row_block *block = recent->block;
    if (LFPOOL_UNLIKELY(!block || !lfp_is_recent(recent, user, lfp_phase(pool))))
        return NULL;
    /* Acquire: pairs with the release in fill_lane(), so the row is prepared. */
    uint64_t segment = LFPOOL_LOAD(&recent->lane->segment, acquire);
    lfp_row row = {block, (uint32_t)segment};
    if (LFPOOL_UNLIKELY(!lfp_rows_left(segment) || row.number < block->rows.first ||
                        row.number >= block->rows.end))
        return NULL;
    lfpool_word *word = lfp_word_of(row, LFP_HANDLES);
    void *object = lfp_element(row, LFP_OBJECTS);
    /* Relaxed: on success the word is the very one that was acquired above. */
    if (LFPOOL_UNLIKELY(!LFPOOL_CAS(&recent->lane->segment, &segment, segment + 1 - LFP_ONE_LEFT,
                                    relaxed, relaxed)))
        return NULL;
    LFPOOL_STORE(word, lfp_handle_for(pool, LFPOOL_LOAD(word, relaxed)), relaxed);
    lfp_add_owned(&cache->acquires, 1);
    LFPOOL_ASSUME(object);
    return object;
}

static LFP_NOINLINE void *report_disturbed(const lfp_entity_pool *pool)
{
    lfp_report_overlap(pool);
    return NULL;
}

void *lfp_entity_acquire(lfp_caller caller)
{
    lfp_entity_pool *pool = lfp_entities(caller.pool);
    lfp_entity_cache *cache = (lfp_entity_cache *)caller.cache;
    void *object =
        cache ? acquire_prepared(pool, cache, &cache->of_thread, lfpool_thread_pointer()) : NULL;
    if (LFPOOL_UNLIKELY(!object))
        return acquire_one(caller, 0, 0);
    return LFPOOL_LIKELY(lfp_has_stayed_open(pool, cache->of_thread.phase))
               ? object
               : report_disturbed(pool);
}

void *lfpool_detail_acquire_in(lfpool *base, size_t part, size_t parts)
{
    if (LFPOOL_UNLIKELY(!base->config.entities))
        return lfpool_acquire(base);
    lfp_entity_pool *pool = lfp_entities(base);
    lfp_caller caller = lfp_calling_thread(base);
    lfp_entity_cache *cache = (lfp_entity_cache *)caller.cache;
    void *object = cache && has_lane(part, parts)
                       ? acquire_prepared(pool, cache, &cache->of_part, part + 1)
                       : NULL;
    if (LFPOOL_UNLIKELY(!object))
        return acquire_one(caller, part, parts);
    return LFPOOL_LIKELY(lfp_has_stayed_open(pool, cache->of_part.phase)) ? object
                                                                          : report_disturbed(pool);
}

/* ---- Batches: all that can fail comes before the first birth ---- */

static void give_back_objects(lfp_slots *slots, void *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lfp_give_back(slots, lfp_only(lfp_slots_find(slots, objects[i])));
}

/* Before the batch takes its room, which a construct that never returned would keep. */
static bool construct_ahead(lfpool *base, size_t count)
{
    if (!base->config.construct)
        return true;
    lfp_counts sum = lfp_sum_counts(base);
    return lfp_check_batch(base, count) == LFPOOL_OK &&
           lfp_build_ahead(base, sum.acquires - sum.releases + count) == LFPOOL_OK;
}

static bool claim_slots(const birth *begun, void **out, size_t count)
{
    lfpool *base = &begun->pool->base;
    if (lfp_check_batch(base, count) != LFPOOL_OK)
        return false;
    for (size_t i = 0; i < count; i++) {
        lfp_slot slot = lfp_claim_slot(begun->pool, begun->spawner);
        if (!slot.block) {
            give_back_objects(&base->slots, out, i);
            memset(out, 0, i * sizeof *out);
            return false;
        }
        out[i] = lfp_object_at(&base->slots, slot);
    }
    return true;
}

/* Swaps the object in each entry of `out`, if the pool has slots, for a row that points to it. A
 * row's number is stored there as it is. Returns how many entries it got rows for. */
static size_t swap_for_rows(const birth *begun, void **out, size_t count)
{
    size_t done = 0;
    for (lfp_run run; done < count && (run = take_rows(begun, count - done)).block;) {
        for (lfp_row row = {run.block, run.first}; row.number < run.end; row.number++, done++) {
            if (!lfp_is_packed(begun->pool))
                LFPOOL_STORE((lfpool_entry *)lfp_element(row, LFP_OBJECTS), out[done], relaxed);
            out[done] = (void *)(uintptr_t)row.number;
        }
    }
    return done;
}

/* The reverse, with a birth in each row if `is_complete`. */
static void swap_for_objects(lfp_entity_pool *pool, void **out, size_t count, bool is_complete)
{
    for (size_t i = 0; i < count; i++) {
        lfp_row row = lfp_row_at(&pool->rows, (uintptr_t)out[i]);
        out[i] = lfp_object_in(pool, row);
        if (is_complete)
            finish_birth(pool, row, lfp_slots_find(&pool->base.slots, out[i]));
    }
}

/* Spares a hopeless batch its work. A pool that was made for the batch asks the system nothing. */
static bool could_have_rows(const lfp_entity_pool *pool, size_t count)
{
    if (count > lfp_most_objects(lfp_naming_of(pool).tag_bits))
        return false;
    size_t tail = lfp_tail(pool);
    size_t ready = lfp_max(lfp_rows_capacity(&pool->rows), lfp_total(&pool->base)) - tail;
    return count <= lfp_max(ready, LFP_LONGEST_SEGMENT) || pool->base.config.memory ||
           lfp_could_map((uint64_t)(count - ready) * pool->rows.row_size);
}

static bool fill_batch(const birth *begun, void **out, size_t count)
{
    lfp_entity_pool *pool = begun->pool;
    if (!could_have_rows(pool, count))
        return false;
    if (!lfp_is_packed(pool) && !claim_slots(begun, out, count))
        return false;
    /* So that no sync point moves the rows between the two steps. */
    bool is_inside = lfp_enter_gate(pool);
    size_t done = is_inside ? swap_for_rows(begun, out, count) : 0;
    swap_for_objects(pool, out, done, done == count);
    if (is_inside)
        lfp_leave_gate(pool);
    if (done == count)
        return true;
    if (!lfp_is_packed(pool))
        give_back_objects(&pool->base.slots, out, count);
    memset(out, 0, (lfp_is_packed(pool) ? done : count) * sizeof *out);
    return false;
}

lfpool_result lfp_entity_acquire_n(lfp_caller caller, void **out, size_t count)
{
    birth begun = begin_birth(caller, 0, 0);
    lfpool *base = caller.pool;
    /* Looking first keeps a batch that must fail from taking the parts' shares. */
    bool fits =
        !lfp_is_clearing(base) && (!base->is_capped || count <= lfp_room_left(begun.pool, 0, 0));
    bool is_ready = fits && begun.spawner.lane && construct_ahead(base, count);
    size_t room = is_ready ? take_room(&begun, count) : 0;
    if (room == count && fill_batch(&begun, out, count)) {
        count_births(base, begun.cache, count);
        lfp_is_undisturbed(begun.pool, begun.phase);
        lfp_activate(base, out, count);
        return LFPOOL_OK;
    }
    return_room(&begun, room);
    fail_birth(&begun);
    return !fits || (is_ready && room < count) ? LFPOOL_EXHAUSTED : LFPOOL_NO_MEMORY;
}
