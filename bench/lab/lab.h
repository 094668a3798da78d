/* The lab is the runner for single calls and for memory. An experiment's step prepares what it
 * needs, and puts only the calls in question between start_clock() and stop_clock(). */
#ifndef BENCH_LAB_H
#define BENCH_LAB_H

#include "../pools.h"
#include "../protocol.h"

struct lab {
    const struct job *job;
    size_t count;         /* the live objects that the job asks for */
    lfpool_config config; /* the job's object size, and the kind of pool that its variant names */
    lfpool *pool;         /* of that config, and empty at first */
    void **objects;
    lfpool_handle *handles;
    uint32_t *order; /* 0 to count - 1, shuffled */
    uint64_t began, ns, worst_ns, operations;
    struct sample sample; /* for what a step measures without the clock */
};

struct experiment {
    const char *workload, *adapter;
    void (*prepare)(struct lab *lab); /* may be NULL */
    void (*step)(struct lab *lab);
};

/* Each ends with a NULL workload. */
extern const struct experiment call_experiments[], demo_experiments[], turn_experiments[],
    memory_experiments[], snapshot_experiments[], spike_experiments[];

void start_clock(struct lab *lab);
void stop_clock(struct lab *lab, size_t operations);

/* Acquires lab->count objects from lab->pool, and then advances it, so that they join iteration.
 * It keeps an entity's handle, and any other object's address. */
void acquire_all(struct lab *lab);

void release_one(struct lab *lab, size_t index);

/* Releases them all, and then advances the pool, so that their slots are free. */
void release_all(struct lab *lab);

/* A write after each acquire and a read before each release, as in the pair's runner. */
INLINE void *written(void *object)
{
    REQUIRE(object);
    *(volatile uint64_t *)object = 1;
    return object;
}

INLINE void *read_from(void *object)
{
    (void)*(volatile uint64_t *)object;
    return object;
}

#endif
