/* Simulated threads: coroutines that change over only where the schedule says. */
#ifndef EXPLORER_THREADS_H
#define EXPLORER_THREADS_H

#include <stddef.h>

#include "clock.h"

typedef struct thread_state {
    vector_clock clock;
    bool is_watched; /* the library wants to hear of its exit */
    bool has_exited;
} thread_state;

extern thread_state threads[THREADS];
extern int running;    /* the thread whose code this is; outside a race, anyone may set it */
extern bool is_racing; /* else one thread runs alone, and everything is ordered */
extern unsigned race_number;

static inline vector_clock *own_clock(void)
{
    return &threads[running].clock;
}

void threads_prepare(void);
void threads_reset(void);

/* Runs `body` on each thread in the bit set, between a fork and a join. If one is frozen, thread 0
 * runs `body` too, after the others have finished and before that one thaws. */
void threads_race(unsigned set, void (*body)(void));

/* Whether a preemption before a step could change anything, and since when the search has known. */
typedef enum step_interest { STEP_PRIVATE, STEP_SHARED, STEP_NEWLY_SHARED } step_interest;

/* In a race, comes before each step. */
void threads_step(step_interest interest);

/* Lets any thread go next, without counting against the bound. */
void threads_yield(void);

#endif
