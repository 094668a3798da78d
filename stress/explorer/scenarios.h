/* The scenarios: a pool, and a script for each thread.
 *
 * A script is a list of the actions in actions.c. A `|` ends a phase, and every thread finishes one
 * phase before any begins the next. In the first phase, which sets the scene, the threads run in
 * order. In later ones they race. */
#ifndef EXPLORER_SCENARIOS_H
#define EXPLORER_SCENARIOS_H

#include <stddef.h>

#include "threads.h"

typedef struct scenario {
    const char *name;
    unsigned bound;
    const char *scripts[THREADS - 1];
    size_t initial, cap;
    bool is_entities;
    bool is_packed;    /* with one column */
    bool is_parallel;  /* its parallel_for runs two jobs as a race */
    bool is_late;      /* sync points race with other calls: see late.h */
    bool checks_races; /* even so */
    bool spills;       /* a plain pool takes every magazine to be scattered */
    bool is_prefab;    /* the one pool of a set, whose single releases are despawns */
    bool has_hooks;    /* activate, reset and expire */
    bool has_lifetime;
    bool lacks_construct; /* and destruct, so that slots are claimed many at a time */
    bool lacks_barrier, has_sanitizer, has_one_bucket, is_executable; /* see system.h */
    bool unloads;        /* so that a create may fail */
    bool never_preempts; /* so that the bound can allow many stale loads */
} scenario;

extern const scenario scenarios[];
extern const size_t scenario_count;

#endif
