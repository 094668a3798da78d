/* Divides and spends the room of shares.h. */
#include "shares.h"

/* What the frame began with, less `taken`. Only a forbidden overlap can make that negative. */
static size_t room_after(const lfp_entity_pool *pool, size_t taken)
{
    size_t cap = pool->base.config.max_objects;
    return cap - lfp_min(cap, lfp_count(pool) + taken);
}

static size_t room_of_part(const lfp_entity_pool *pool, lfp_split split, size_t part)
{
    size_t room = room_after(pool, split.before);
    return room / split.parts + (part < room % split.parts);
}

/* A lane's `spent` is tagged with the round in which it was written, so that no sync point need
 * visit the lanes. */
static size_t spent_in(const lfp_entity_pool *pool, uint64_t spent)
{
    return lfp_tag_of(spent) == LFPOOL_LOAD(&pool->round, relaxed) ? lfp_index_of(spent) : 0;
}

static size_t spend(const lfp_entity_pool *pool, lfp_lane *lane, size_t share, size_t wanted)
{
    uint64_t seen = LFPOOL_LOAD(&lane->spent, relaxed);
    for (;;) {
        size_t spent = spent_in(pool, seen), taken = lfp_min(wanted, share - lfp_min(share, spent));
        uint64_t next = lfp_tagged(LFPOOL_LOAD(&pool->round, relaxed), spent + taken);
        if (!taken || LFPOOL_CAS(&lane->spent, &seen, next, relaxed, relaxed))
            return taken;
    }
}

static size_t take_returned(lfp_entity_pool *pool, size_t wanted)
{
    size_t returned = LFPOOL_LOAD(&pool->returned, relaxed);
    while (returned && !LFPOOL_CAS(&pool->returned, &returned, returned - lfp_min(returned, wanted),
                                   relaxed, relaxed))
        continue;
    return lfp_min(returned, wanted);
}

static uint64_t victim_of(const lfp_entity_pool *pool)
{
    /* Acquire: pairs with the release in rewind_victim(), so a search sees the room. */
    return LFPOOL_LOAD(&pool->victim, acquire);
}

static void rewind_victim(lfp_entity_pool *pool)
{
    uint64_t seen = LFPOOL_LOAD(&pool->victim, relaxed);
    /* Release: pairs with the acquire in victim_of(). */
    while (!LFPOOL_CAS(&pool->victim, &seen, lfp_tagged(lfp_tag_of(seen) + 1, 0), release, relaxed))
        continue;
}

/* For an ordinary acquire, once the room is split. */
static size_t take_from_parts(lfp_entity_pool *pool, lfp_split split, size_t wanted)
{
    size_t taken = 0, with_shares = lfp_min(split.parts, room_after(pool, split.before));
    for (;;) {
        uint64_t victim = victim_of(pool);
        size_t part = lfp_index_of(victim);
        taken += take_returned(pool, wanted - taken);
        lfp_lane *lane = part < with_shares ? lfp_part_spawner(pool, part, split.parts).lane : NULL;
        if (lane)
            taken += spend(pool, lane, room_of_part(pool, split, part), wanted - taken);
        if (taken == wanted || (!lane && victim_of(pool) == victim))
            return taken;
        if (lane)
            LFPOOL_CAS(&pool->victim, &victim, victim + 1, relaxed, relaxed);
    }
}

size_t lfp_take_room(lfp_entity_pool *pool, lfp_spawner spawner, size_t wanted)
{
    lfp_split split;
    while (!(split = lfp_split_of(pool)).parts) {
        size_t taken = spawner.parts ? 0 : lfp_min(wanted, room_after(pool, split.before));
        uint64_t seen = lfp_tagged(0, split.before),
                 next = lfp_tagged(spawner.parts, split.before + taken);
        if (next == seen || (LFPOOL_CAS(&pool->split, &seen, next, relaxed, relaxed) && taken))
            return taken;
    }
    if (spawner.parts != split.parts)
        return take_from_parts(pool, split, wanted);
    return spend(pool, spawner.lane,
                 room_of_part(pool, split, spawner.number - LFP_FIRST_PART_LANE), wanted);
}

void lfp_return_room(lfp_entity_pool *pool, lfp_spawner spawner, size_t count)
{
    if (!count)
        return;
    lfp_split split;
    /* Both tests of `count` fail only if a sync point has overlapped this call. */
    while (!(split = lfp_split_of(pool)).parts) {
        uint64_t seen = lfp_tagged(0, split.before);
        if (split.before < count || LFPOOL_CAS(&pool->split, &seen, seen - count, relaxed, relaxed))
            return;
    }
    if (spawner.parts != split.parts)
        LFPOOL_RMW(fetch_add, &pool->returned, count, relaxed);
    else if (spent_in(pool, LFPOOL_LOAD(&spawner.lane->spent, relaxed)) >= count)
        LFPOOL_RMW(fetch_sub, &spawner.lane->spent, count, relaxed);
    rewind_victim(pool);
}

static size_t left_in_part(const lfp_entity_pool *pool, lfp_split split, size_t part)
{
    const lfp_lane *lane = lfp_find_lane(pool, LFP_FIRST_PART_LANE + (uint32_t)part);
    size_t share = room_of_part(pool, split, part);
    return share - lfp_min(share, lane ? spent_in(pool, LFPOOL_LOAD(&lane->spent, relaxed)) : 0);
}

size_t lfp_room_left(const lfp_entity_pool *pool, size_t part, size_t parts)
{
    lfp_split split = lfp_split_of(pool);
    if (!split.parts)
        return parts ? room_of_part(pool, (lfp_split){(uint32_t)parts, split.before}, part)
                     : room_after(pool, split.before);
    if (parts == split.parts)
        return left_in_part(pool, split, part);
    for (;;) {
        uint64_t victim = victim_of(pool);
        size_t left = LFPOOL_LOAD(&pool->returned, relaxed);
        for (part = lfp_index_of(victim); part < split.parts; part++)
            left += left_in_part(pool, split, part);
        if (lfp_tag_of(victim_of(pool)) == lfp_tag_of(victim))
            return left;
    }
}

void lfp_restart_shares(lfp_entity_pool *pool)
{
    if (lfp_split_of(pool).parts)
        LFPOOL_STORE(&pool->round, LFPOOL_LOAD(&pool->round, relaxed) + 1, relaxed);
    LFPOOL_STORE(&pool->split, 0, relaxed);
    LFPOOL_STORE(&pool->returned, 0, relaxed);
    LFPOOL_STORE(&pool->victim, 0, relaxed);
}
