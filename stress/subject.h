/* The pool under test, with a randomly chosen way of preparing its objects. */
#ifndef STRESS_SUBJECT_H
#define STRESS_SUBJECT_H

#include <lfpool/lfpool.h>

#include "../tests/support/crew.h"
#include "token.h"

enum { TESTED_PREFAB = 1, MAX_COLUMNS = 3 };

typedef struct subject {
    lfpool *pool;
    lfpool_prefabs *set; /* if not NULL, the pool is its prefab number TESTED_PREFAB */
    lfpool_config config;
    enum mark arrival, departure; /* an object's mark when it leaves and rejoins the pool */
    bool flaky;                   /* construct, if there is one, fails now and then */
    bool may_overlap;             /* so misuse is expected, and no hook may touch an object */
    atomic_bool is_spoiled;       /* by such misuse: all that is left to check is that calls end */
    lfpool_column columns[MAX_COLUMNS];
    struct crew *helpers; /* for parallel_for */
    atomic_uint_fast64_t attempts, constructed, destructed;
} subject;

/* Completes the config, whose sizes the scenario has set, and creates the pool. */
void subject_create(subject *tested, dice *die);
void subject_destroy(subject *tested);

/* Checks that a new object's columns are their prototypes, and fills them from its handle. */
void subject_stamp(const subject *tested, void *object);

/* Checks that an entity and its handle lead to each other, and that its columns are its own. */
void subject_check_stamp(const subject *tested, void *object);

/* Through the calling thread's cache, and the prefab set if there is one. */
static inline void *subject_acquire(const subject *tested)
{
    return tested->set ? lfpool_spawn(tested->set, TESTED_PREFAB) : lfpool_acquire(tested->pool);
}

static inline lfpool_result subject_release(const subject *tested, void *object)
{
    return tested->set ? lfpool_despawn(tested->set, object) : lfpool_release(tested->pool, object);
}

#endif
