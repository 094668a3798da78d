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

#include "fan.h"
#include "grid.h"
#include "world.h"

/* The bullets are divided into this many parts. The number does not depend on the workers, so
 * neither does anything that is done to a part. */
enum { PARTS = 8, CACHE_LINE = 64 };

/* What the work on one part reads, and what it leaves for the rest of the tick. */
struct part {
    _Alignas(CACHE_LINE) size_t index;
    size_t worker;
    struct store *store;
    const struct world *world;
    const struct grid *grid;
    uint64_t splits;
    struct impact *impacts; /* a list */
};

/* A summary of some entities, for the checksums. */
struct digest {
    uint64_t bullets, sparks;
    uint64_t positions; /* of the bullets: a sum, so that neither order nor part shows */
    uint64_t order;     /* changes with any handle, any spark, and the order */
};

struct store {
    struct jobs *jobs; /* the game's, on which the store may share its own work */

    /* Runs once on each worker, before the first tick. */
    void (*attach)(struct store *store, size_t worker);

    /* Moves the part's bullets and sparks on by a tick, by the rules in bullets.h. */
    void (*fly)(struct store *store, struct part *part);
    /* Adds the fan's shots to the part, after fly(). They first fly in the next tick. */
    void (*fire)(struct store *store, size_t part, enum kind kind, struct fan fan);

    /* Drones are spawned and retired only outside the parallel phase. A new one is zeroed. */
    drone_handle (*spawn_drone)(struct store *store);
    void (*retire_drone)(struct store *store, drone_handle handle);
    /* Returns NULL once the drone has gone. */
    struct drone *(*resolve_drone)(struct store *store, drone_handle handle);

    struct impact *(*acquire_impact)(struct store *store, size_t worker);
    void (*release_impact)(struct store *store, size_t worker, struct impact *impact);
    struct job *(*acquire_job)(struct store *store);
    void (*release_job)(struct store *store, struct job *job);

    /* Ends the tick. What has had its lifetime is gone then, and so are the oldest sparks beyond
     * world_most_sparks(). */
    void (*advance)(struct store *store);
    /* Summarises one part, between ticks. */
    struct digest (*digest)(struct store *store, size_t part);
    /* Removes every entity. */
    void (*clear)(struct store *store);
    /* Follows clear(), when the job system has gone. */
    void (*destroy)(struct store *store);
};

static inline uint64_t hash_point(uint64_t hash, struct vec2 point)
{
    uint64_t bits;
    memcpy(&bits, &point, sizeof bits);
    return mix(hash, bits);
}

/* Of sparks that are equally old, the stores may keep different ones, but as many. */
static inline void digest_add(struct digest *digest, enum kind kind, struct vec2 position,
                              uint64_t handle)
{
    uint64_t hash = hash_point(kind, position);
    digest->order = mix(digest->order, hash + handle);
    if (kind == SPARK) {
        digest->sparks++;
    } else {
        digest->bullets++;
        digest->positions += hash;
    }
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
