/* The pool of one run, and the calls on it that both kinds share. Each call is checked against the
 * ledger. */
#ifndef EXPLORER_WORLD_H
#define EXPLORER_WORLD_H

#include <lfpool/lfpool.h>

#include "scenarios.h"

enum { MOST_CACHES = 8 };

/* What the explorer knows of one thread's use of the pool. */
typedef struct actor {
    lfpool_cache *caches[MOST_CACHES]; /* explicit ones, in the order of their opening */
    size_t opened, closed, in_use;
    unsigned constructs_to_failure; /* the construct that counts it down to 0 fails */
    bool construct_has_failed;
} actor;

typedef struct world_state {
    const scenario *setting;
    lfpool *pool;
    lfpool_prefabs *set;
    actor actors[THREADS];
    size_t acquires, built, activated, reset;
    size_t most_held;       /* by all threads together, while they did not race */
    size_t double_releases; /* the calls so far that release one object on two threads */
    bool forbids_probe;
    bool has_overlapped; /* a late scenario's race has begun */
    bool has_ended_all;  /* by a clear or a restore */
    bool has_reported;   /* misuse */
} world_state;

extern world_state world;

static inline actor *own_actor(void)
{
    return &world.actors[running];
}

/* A plain pool starts with only the smaller class of magazine. */
void world_create(void);

/* Expects this many objects to be live. */
void world_destroy(size_t live);

/* The newest of the running thread's explicit caches, unless it has moved to another; or NULL. */
lfpool_cache *world_cache(void);

/* Acquires for the running thread with one call. A failure must have a fair reason. */
bool world_acquire(size_t count);

/* The same in one of two parts: by lfpool_acquire_in(), or for more by lfpool_acquire_run(). */
bool world_acquire_in(size_t part, size_t count);

/* Releases the running thread's newest objects with one call, or as many as it has. */
void world_release(size_t count);

/* The bare call. */
lfpool_result world_call_release(void *const *objects, size_t count);

/* Iterates over the whole pool, and returns how many objects that gave. */
size_t world_iterate(void **given);

#endif
