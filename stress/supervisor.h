/* Runs a scenario in a process of its own, so that a failed check, a sanitizer's report, a crash
 * and a hang all end with the command that repeats them. */
#ifndef STRESS_SUPERVISOR_H
#define STRESS_SUPERVISOR_H

#include "trial.h"

typedef struct plan {
    const char *program;
    thread_range threads;
    double seconds;      /* for each scenario, which runs at least one trial */
    uint64_t seed;       /* of the first trial; each later one has the next */
    double pool_seconds; /* see trial_run() */
    bool watches_memory;
} plan;

/* Shows progress, and adds the objects acquired or released to `operations`. False on failure. */
bool supervise(const scenario *script, const plan *run, uint64_t *operations);

#endif
