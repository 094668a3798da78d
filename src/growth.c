#include "growth.h"

#include <lfpool/budget.h>
#include <string.h>

#include "annotate.h"
#include "os.h"

#define GROWTH_BYTES ((size_t)256 << 10)

typedef struct builder {
    lfpool *pool;
    size_t wanted, built;
    lfp_magazine *filling;
} builder;

static size_t slot_limit(const lfpool *pool)
{
    return pool->slots.objects.shape.limit;
}

/* The object, and the padding up to the next state word. */
static size_t slot_body_size(const lfpool *pool)
{
    return lfp_slots_stride(&pool->slots) - sizeof(lfpool_word);
}

/* Bounds a growth's pause, and its waste. */
static size_t largest_step(const lfpool *pool)
{
    size_t by_bytes = lfp_max(GROWTH_BYTES / lfp_slots_stride(&pool->slots), 1);
    return lfp_min(by_bytes, pool->depot.capacity);
}

/* Whether the system would give `count` more slots' worth of memory. Keeps none. */
static bool could_map(const lfpool *pool, size_t count)
{
    size_t slot_bytes = lfp_slots_stride(&pool->slots) + sizeof(lfpool_entry);
    void *probe = count <= SIZE_MAX / slot_bytes ? lfp_os_map(count * slot_bytes, true) : NULL;
    if (probe)
        lfp_os_unmap(probe, count * slot_bytes);
    return probe != NULL;
}

/* Asks the system about a large request as a whole. Step by step, a hopeless one would fill the
 * machine's memory before it failed. */
static bool is_affordable(lfpool *pool, size_t count)
{
    lfp_table *objects = &pool->slots.objects;
    size_t total = lfp_pool_total(pool), have = lfp_table_count(objects);
    size_t wanted = total + lfp_min(count, slot_limit(pool) - total);
    if (wanted <= have + largest_step(pool))
        return true;
    /* The last block has its address space already, which a probe would count a second time. */
    size_t mapped = lfp_min(wanted, lfp_table_block_of(objects, lfp_max(have, 1) - 1).end);
    return (mapped == wanted || could_map(pool, wanted - mapped)) &&
           lfp_table_extend(objects, mapped);
}

/* Gets all the memory that slots up to `extent` can ever need, so that no later call must. */
static bool make_room(lfpool *pool, size_t extent)
{
    if (!lfp_table_extend(&pool->slots.objects, extent) ||
        !lfp_table_extend(&pool->wheel.timers, extent) ||
        !lfp_depot_provide_for_slots(&pool->depot, extent) ||
        !lfp_slots_extend(&pool->slots, extent))
        return false;
    if (pool->atlas && extent > pool->slots.home.count)
        lfp_atlas_add(pool->atlas, &pool->slots);
    return true;
}

static bool construct_slot(lfpool *pool, void *object)
{
    const lfpool_config *config = &pool->config;
    /* An earlier builder may have failed here. */
    if (pool->is_watched)
        lfp_annotate_take(object);
    memset(object, 0, config->object_size);
    if (config->construct && !config->construct(object, config->context)) {
        lfp_annotate_give(object);
        return false;
    }
    if (pool->is_watched)
        lfp_annotate_hide(object, slot_body_size(pool));
    return true;
}

static void abandon(lfpool *pool, size_t first, uint64_t claims)
{
    /* Release: pairs with the acquire in claim(), as the next builder writes the same bytes. */
    LFPOOL_RMW(fetch_and, &lfp_slots_marks(&pool->slots, first)->claimed, ~claims, release);
    /* Release: pairs with lfp_abandoned_claims(). */
    LFPOOL_RMW(fetch_add, &pool->abandoned_claims, 1, release);
}

/* Builds the claimed slots among the 64 from `first`. False if construct fails. */
static bool build_claims(builder *work, size_t first, uint64_t claims)
{
    lfpool *pool = work->pool;
    void *objects[64];
    size_t count = 0;
    for (; claims; claims &= claims - 1, count++) {
        objects[count] = lfp_slots_object(&pool->slots, first + lfp_lowest_bit(claims));
        if (!construct_slot(pool, objects[count])) {
            abandon(pool, first, claims);
            break;
        }
    }
    /* It comes first, so that no more are ever in use than built. Release: pairs with
     * lfp_pool_total(). */
    LFPOOL_RMW(fetch_add, &pool->total, count, release);
    lfp_depot_stock(&pool->depot, &work->filling, objects, count);
    work->built += count;
    return !claims;
}

/* Claims up to `most` of the `candidates`, and returns them. 0 means that rivals have them all. */
static uint64_t claim(lfpool_word *claimed, uint64_t candidates, size_t most)
{
    for (;;) {
        /* Acquire: pairs with the release below, so a survey sees what that rival had stocked. */
        uint64_t unclaimed = candidates & ~LFPOOL_LOAD(claimed, acquire);
        uint64_t beyond = unclaimed;
        for (size_t i = 0; i < most && beyond; i++)
            beyond &= beyond - 1;
        uint64_t asked = unclaimed ^ beyond;
        if (!asked)
            return 0;
        /* Acquire: pairs with the release in abandon(). Release: see above. */
        uint64_t won = asked & ~LFPOOL_RMW(fetch_or, claimed, asked, acq_rel);
        if (won)
            return won;
    }
}

/* Builds unclaimed slots from `slot` on, until the builder has enough. */
static lfpool_result build_from(builder *work, size_t slot)
{
    lfpool *pool = work->pool;
    size_t room = 0;
    while (work->built < work->wanted) {
        if (slot >= slot_limit(pool))
            return LFPOOL_EXHAUSTED;
        size_t missing = work->wanted - work->built;
        if (slot >= room) {
            room = slot + lfp_min(lfp_min(missing, largest_step(pool)), slot_limit(pool) - slot);
            if (!make_room(pool, room))
                return LFPOOL_NO_MEMORY;
            room = lfp_max(room, lfp_min(lfp_slots_extent(&pool->slots), pool->slots.home.count));
        }

        size_t first = lfp_round_down(slot, 64), end = lfp_min(first + 64, room);
        uint64_t candidates = UINT64_MAX << (slot - first) & UINT64_MAX >> (first + 64 - end);
        uint64_t claims = claim(&lfp_slots_marks(&pool->slots, first)->claimed, candidates,
                                pool->is_capped ? 1 : missing);
        if (!build_claims(work, first, claims))
            return LFPOOL_NO_MEMORY;
        slot = claims ? first + lfp_highest_bit(claims) + 1 : end;
    }
    lfp_raise(&pool->growth_cursor, slot);
    return LFPOOL_OK;
}

lfpool_result lfp_build(lfpool *pool, size_t count, size_t *built)
{
    *built = 0;
    if (lfp_pool_total(pool) == slot_limit(pool))
        return LFPOOL_EXHAUSTED;
    if (!is_affordable(pool, count))
        return LFPOOL_NO_MEMORY;
    builder work = {.pool = pool, .wanted = lfp_min(count, slot_limit(pool))};

    /* Relaxed: the cursor is a hint. */
    size_t start = LFPOOL_LOAD(&pool->growth_cursor, relaxed);
    while (!LFPOOL_CAS(&pool->growth_cursor, &start, lfp_min(start + work.wanted, slot_limit(pool)),
                       relaxed, relaxed))
        continue;

    lfpool_result result = build_from(&work, start);
    if (result == LFPOOL_EXHAUSTED && lfp_pool_total(pool) < slot_limit(pool))
        result = build_from(&work, 0);
    if (result == LFPOOL_NO_MEMORY)
        LFPOOL_STORE(&pool->growth_cursor, start, relaxed);

    lfp_depot_shelve(&pool->depot, work.filling);
    *built = work.built;
    return result;
}

static void count_growth(lfpool *pool)
{
    /* Relaxed: a statistic. */
    LFPOOL_RMW(fetch_add, &pool->growths, 1, relaxed);
}

lfpool_result lfp_grow(lfpool *pool, size_t needed)
{
    size_t step = lfp_min(lfp_pool_total(pool), largest_step(pool)), built;
    lfpool_result result = lfp_build(pool, lfp_max(needed, step), &built);
    if (!built)
        return pool->is_capped ? result : LFPOOL_NO_MEMORY;
    count_growth(pool);
    return LFPOOL_OK;
}

lfpool_result lfpool_reserve(lfpool *pool, size_t total)
{
    if (pool->config.max_objects && total > pool->config.max_objects)
        return LFPOOL_EXHAUSTED;
    if (pool->is_sweeping || total > slot_limit(pool) ||
        !is_affordable(pool, total - lfp_min(total, lfp_pool_total(pool))))
        return LFPOOL_NO_MEMORY;

    /* In steps, so that rivals share the work and do not each do all of it. */
    lfpool_result result = LFPOOL_OK;
    bool has_grown = false;
    for (size_t have, built; result == LFPOOL_OK && (have = lfp_pool_total(pool)) < total;) {
        result = lfp_build(pool, lfp_min(total - have, largest_step(pool)), &built);
        has_grown |= built != 0;
    }
    if (has_grown)
        count_growth(pool);
    /* If it ran out of slots to claim, rivals are building the last. */
    return result == LFPOOL_EXHAUSTED ? LFPOOL_OK : result;
}

void lfp_destruct(const lfpool *pool, void *object)
{
    if (pool->is_watched)
        lfp_annotate_reveal(object, slot_body_size(pool));
    if (pool->config.destruct)
        pool->config.destruct(object, pool->config.context);
}

void lfp_unbuild(lfpool *pool, size_t slot)
{
    void *object = lfp_slots_object(&pool->slots, slot);
    lfp_destruct(pool, object);
    lfp_set_state(object, LFP_UNBUILT);

    /* Relaxed, and no locked instruction: a sync point has no rivals. */
    lfp_add_owned(&lfp_slots_marks(&pool->slots, slot)->claimed, 0 - lfp_bit(slot));
    LFPOOL_STORE(&pool->total, lfp_pool_total(pool) - 1, relaxed);
    LFPOOL_STORE(&pool->growth_cursor, 0, relaxed);
}
