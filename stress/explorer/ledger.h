/* Who has which object, as the contract sees it. */
#ifndef EXPLORER_LEDGER_H
#define EXPLORER_LEDGER_H

#include <stddef.h>

#include "clock.h"

#define MOST_OBJECTS 80

/* An owner is a thread, or SHARED for an object that any thread may end, or that has ended. */
enum { SHARED = THREADS, OWNERS };

void ledger_reset(void);
void ledger_begin_phase(void);

/* Fails the run if the object has an owner already. */
void ledger_add(int owner, void *object);

/* Removes the owner's newest. */
void *ledger_remove(int owner);

/* Removes the object from whichever owner has it, if any does. */
void ledger_forget(const void *object);

/* After a sync point: each object is now where `moved` says. */
void ledger_move(void *(*moved)(const void *object));

bool ledger_has(int owner, const void *object);
size_t ledger_count(int owner);
void *ledger_object(int owner, size_t index);
size_t ledger_total(void);

/* Fails the run unless an iteration has given the object exactly once. */
void ledger_expect_once(const void *object, void *const *given, size_t count);

/* Demand is the objects that are in use, or claimed by a call in flight. The running thread raises
 * it before an acquire, and lowers it after a release or a failure. */
void ledger_raise_demand(size_t count);
void ledger_lower_demand(size_t count);

/* The highest demand at any instant since the running thread last raised it. */
size_t ledger_peak_demand(void);

/* The sum of each thread's highest in this phase: no view of it, however stale, can show more. */
size_t ledger_worst_demand(void);

#endif
