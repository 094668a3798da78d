/* What a script can do to the pool. Each action checks its result against the contract. */
#ifndef EXPLORER_ACTIONS_H
#define EXPLORER_ACTIONS_H

#include "scenarios.h"

typedef struct action {
    const char *name;
    void (*perform)(void);
} action;

/* NULL if there is none of that name. */
const action *action_named(const char *name, size_t length);

bool action_is_sync_point(const action *it);

/* Creates the scenario's pool. */
void actions_begin(const scenario *chosen);

/* While a thread is frozen: takes every object that its call has not claimed, and returns them. */
void actions_probe(void);

/* With every thread at rest: accounts for each object, and destroys the pool. */
void actions_audit(void);

#endif
