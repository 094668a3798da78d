/* Calls that overlap a sync point, which is forbidden. No call may crash or hang, and unless misuse
 * is reported, the pool must stay sound.
 *
 * Such calls race with the moving of rows, so here loads are never stale, and data races are looked
 * for only where the scenario asks. The ledger is not kept once the race has begun. */
#ifndef EXPLORER_LATE_H
#define EXPLORER_LATE_H

/* With every thread at rest: checks the pool, uses it some more, and destroys it. */
void late_audit(void);

#endif
