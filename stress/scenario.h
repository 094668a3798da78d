/* A scenario says what pool it wants, and what each worker does in a round. */
#ifndef STRESS_SCENARIO_H
#define STRESS_SCENARIO_H

#include "sync.h"
#include "worker.h"

enum { MIN_THREADS = 2, MAX_THREADS = 256 };

/* What the workers of one pool have in common. */
typedef struct stage {
    subject tested;
    size_t threads;
    worker *workers;   /* one for each thread, and then the main thread's */
    bool is_trimmed;   /* the main thread trims the pool all through each round */
    size_t steps;      /* a fair share of one round's work, for each worker */
    barrier *together; /* of all workers */
    dice die;          /* for the main thread */
} stage;

/* One scenario runs in a process, on one pool at a time, so it may keep its state in statics. */
typedef struct scenario {
    const char *name, *summary;
    /* Sets the config's kind and sizes, before the pool is created. */
    void (*prepare)(stage *scene);
    /* One round. When all have returned, every live object is in some worker's hand. */
    void (*play)(const stage *scene, worker *self);
    /* Optional. Frees what prepare made. */
    void (*finish)(const stage *scene);
    bool refuses_membarrier;
    bool expects_failures; /* any acquire from a capped pool may fail */
    bool has_data_races;   /* on purpose, so it cannot run under TSan */
} scenario;

extern const scenario aba_scenario, handoff_scenario, growth_scenario, cap_scenario,
    sandboxed_cap_scenario, turnover_scenario, entity_cap_scenario, iterate_scenario,
    retire_scenario, lifetime_scenario, late_scenario, surplus_scenario;

#endif
