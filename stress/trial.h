/* A trial is the whole life of one pool: a few rounds of a scenario, with an audit after each. */
#ifndef STRESS_TRIAL_H
#define STRESS_TRIAL_H

#include "scenario.h"

typedef struct thread_range {
    size_t least, most;
} thread_range;

/* The seed decides everything but the schedule. Returns how many objects were acquired or
 * released. With `seconds`, the rounds go on for so long, and memory must not grow meanwhile. */
uint64_t trial_run(const scenario *script, thread_range threads, double seconds, uint64_t seed);

#endif
