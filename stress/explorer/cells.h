/* What the explorer knows of each address that a race touches.
 *
 * A preemption matters only before a step that conflicts with another thread's. Which do is learnt
 * from the runs themselves, and the search repeats until it learns nothing more. */
#ifndef EXPLORER_CELLS_H
#define EXPLORER_CELLS_H

#include "seam.h"
#include "threads.h"

typedef struct sharing {
    unsigned char users, writers; /* sets of threads */
} sharing;

typedef struct cell {
    const void *address;
    sharing seen, this_pass, last_pass;

    /* The rest is of one race. */
    unsigned race;
    struct store *newest;       /* of an atomic */
    vector_clock reads, writes; /* each thread's last plain ones */
    vector_clock atomic_uses, discards;
} cell;

/* Forgets all, for another scenario. */
void cells_reset(void);

cell *cell_at(const void *address);

/* Notes the running thread's use. */
step_interest cell_use(cell *it, bool writes);

/* Begins a pass. True if it knows of more sharing than the last. */
bool cells_learn(void);

#endif
