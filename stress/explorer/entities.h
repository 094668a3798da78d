/* A model of an entity pool, and the actions that only such a pool has.
 *
 * While threads race, the model only notes what each call may have done. Each advance then checks
 * the pool against those notes, and leaves the model exact again. */
#ifndef EXPLORER_ENTITIES_H
#define EXPLORER_ENTITIES_H

#include <stdbool.h>
#include <stddef.h>

/* The lengths of timers, in ticks. A script's advance is one tick. */
enum { SOON = 1, LATER = 100 };

void entities_reset(void);

/* After an acquire, and before an owner's release. */
void entities_note_birth(void *object);
void entities_note_release(void *object);

void entities_on_expire(void *object, void *context);

/* Gives the running thread's newest object to all threads, for the six calls after it. */
void entities_share(void);
void entities_retire(void);
void entities_hit(void); /* resolves it, reads it, and releases it by its address */
void entities_time_soon(void);
void entities_time_later(void);
void entities_cancel_timer(void);
void entities_read_timer(void);

/* Retires the first two objects of the table with one call. */
void entities_sweep(void);

/* Looks up the handles that the next objects will get, as a replay after a rollback may. */
void entities_guess(void);

void entities_advance(void);

/* A restore must be the last action of a run. */
void entities_save(void);
void entities_restore(void);

void entities_check_iteration(void *const *given, size_t count);

/* Fails the run unless every object that no call may have ended is as it was. */
void entities_check_survivors(void);

/* Fails the run unless so many ids, and so many slots if the pool has slots, are in use. */
void entities_check_claims(size_t count);

/* With every thread at rest: lets all timers run out, and accounts for each slot. After a restore,
 * it checks and destroys the pool instead, and returns false. */
bool entities_audit(void);

#endif
