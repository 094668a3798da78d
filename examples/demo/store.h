/* Where the game's objects live. The game is written once against this interface, and runs on
 * lfpool (pool_store.c) or on malloc (malloc_store.c).
 *
 * `worker` is the caller's index in the job system. Calls that make an object never return NULL:
 * when memory runs out, they end the program. */
#ifndef DEMO_STORE_H
#define DEMO_STORE_H

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "grid.h"
#include "world.h"

/* The bullets are divided into this many parts, and each part is one job. The number does not
 * depend on the workers, so neither does anything that a job does. */
enum { PARTS = 8, CACHE_LINE = 64 };

/* What the job for one part reads, and what it leaves for the rest of the tick. */
struct part {
    _Alignas(CACHE_LINE) size_t index;
    size_t worker;
    struct store *store;
    const struct world *world;
    const struct grid *grid;
    uint64_t splits, hits;
    struct impact *impacts[DRONES]; /* a list for each drone */
};

/* A summary of some entities, for the checksums. */
struct digest {
    uint64_t count;
    uint64_t positions; /* a sum, so the order of the entities does not show */
    uint64_t order;     /* changes with any handle, and with the order */
};

struct store {
    /* Runs once on each worker, before the first tick. */
    void (*attach)(struct store *store, size_t worker);

    /* Calls bullet_fly() on each of the part's bullets, and removes those that it ends. */
    void (*fly)(struct store *store, struct part *part);
    /* Adds a copy of the kind's prototype to the part, during or after fly(). The new bullet first
     * flies in the next tick, and is gone after BULLET_LIFETIME advances. */
    struct bullet *(*spawn)(struct store *store, enum kind kind, size_t part);

    /* Drones are spawned and retired only between the parallel phases. */
    drone_handle (*spawn_drone)(struct store *store);
    void (*retire_drone)(struct store *store, drone_handle handle);
    /* Returns NULL once the drone has gone. */
    struct drone *(*resolve_drone)(struct store *store, drone_handle handle);

    struct impact *(*acquire_impact)(struct store *store, size_t worker);
    void (*release_impact)(struct store *store, size_t worker, struct impact *impact);
    struct job *(*acquire_job)(struct store *store);
    void (*release_job)(struct store *store, struct job *job);

    /* Ends the tick for one kind. Different kinds may end theirs in parallel. */
    void (*advance)(struct store *store, enum kind kind);
    /* Summarises the bullets of one part, between ticks. */
    struct digest (*digest)(struct store *store, size_t part);
    /* Removes every bullet and drone. */
    void (*clear)(struct store *store);
    void (*destroy)(struct store *store);
};

static inline uint64_t hash_point(uint64_t hash, struct vec2 point)
{
    uint64_t bits;
    memcpy(&bits, &point, sizeof bits);
    return mix(hash, bits);
}

static inline void digest_add(struct digest *digest, enum kind kind, const struct bullet *bullet,
                              uint64_t handle)
{
    uint64_t hash = hash_point(kind, bullet->position);
    digest->count++;
    digest->positions += hash;
    digest->order = mix(digest->order, hash + handle);
}

static inline void *or_exit(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

/* Zeroed memory for a struct whose members are aligned to cache lines. */
static inline void *allocate_lines(size_t size)
{
    size_t rounded = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return memset(or_exit(aligned_alloc(CACHE_LINE, rounded)), 0, rounded);
}

#endif
