/* The game's state apart from its entities. It is plain data, and a saved game holds a copy. */
#ifndef DEMO_WORLD_H
#define DEMO_WORLD_H

#include "objects.h"

enum {
    FEWEST_BULLETS = 1000,
    MOST_BULLETS = 10000000,
    LEVEL_TICKS = 8 * TICKS_PER_SECOND,
};

struct world {
    uint64_t bullets; /* how many would be live if none hit */
    uint64_t seed;
    uint64_t tick; /* how many have been played */
    uint64_t live, splits, hits, kills;
    uint64_t game_checksum;  /* of what happened in every tick so far; the same on any store */
    uint64_t order_checksum; /* of that, and of every handle in the order of iteration */
    drone_handle squadron[DRONES];
};

/* Folds `value` into a hash. */
static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static inline uint64_t world_level(const struct world *world)
{
    return 1 + world->tick / LEVEL_TICKS;
}

/* A random angle that depends on the seed, the level and `key`. A generator with state would
 * depend on which worker drew first. */
static inline float world_angle(const struct world *world, uint64_t key)
{
    uint64_t bits = mix(mix(mix(mix(1, world->seed), world_level(world)), key), 0);
    return (float)(bits >> 48) / 65536 * FULL_TURN;
}

static inline size_t world_most_sparks(const struct world *world)
{
    return (size_t)world->bullets / 100;
}

static inline float world_seconds(const struct world *world)
{
    return (float)world->tick / TICKS_PER_SECOND;
}

#endif
