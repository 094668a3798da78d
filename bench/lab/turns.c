/* Pairs on many pools in turn. The baseline's table of pools names one pool throughout. */
#include "lab.h"

enum {
    POOLS = 100,
    LONG_ENOUGH = 100000, /* operations in a step, for the clock's own cost to vanish */
};

static lfpool *pools[POOLS];

static void prepare_one_pool(struct lab *lab)
{
    for (size_t i = 0; i < POOLS; i++)
        pools[i] = lab->pool;
}

static void prepare_many_pools(struct lab *lab)
{
    for (size_t i = 0; i < POOLS; i++)
        pools[i] = create_pool(lab->config);
}

static void time_turns(struct lab *lab)
{
    size_t repeats = (LONG_ENOUGH + lab->count - 1) / lab->count;
    void **first = lab->objects, **end = first + lab->count / POOLS * POOLS;
    start_clock(lab);
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (void **objects = first; objects != end; objects += POOLS)
            for (size_t i = 0; i < POOLS; i++)
                objects[i] = written(lfpool_acquire(pools[i]));
        for (void **objects = first; objects != end; objects += POOLS)
            for (size_t i = 0; i < POOLS; i++)
                REQUIRE(lfpool_release(pools[i], read_from(objects[i])) == LFPOOL_OK);
    }
    stop_clock(lab, repeats * (size_t)(end - first));
}

const struct experiment turn_experiments[] = {
    {"turns", "lfpool", prepare_one_pool, time_turns},
    {"turns", "many_pools", prepare_many_pools, time_turns},
    {.workload = NULL},
};
