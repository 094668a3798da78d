/* One user of the pool. It marks what it takes, counts its own calls, and keeps changing between
 * the thread's cache and an explicit one, and between single and bulk calls. */
#ifndef STRESS_WORKER_H
#define STRESS_WORKER_H

#include "subject.h"

enum { BULK_LIMIT = 48 };

typedef struct tally {
    uint64_t acquires, releases, failed_acquires;
} tally;

static inline void tally_add(tally *sum, const tally *more)
{
    sum->acquires += more->acquires;
    sum->releases += more->releases;
    sum->failed_acquires += more->failed_acquires;
}

typedef struct worker {
    _Alignas(128) subject *tested;
    size_t index;
    dice die;
    tally counts;
    lfpool_cache *cache;
    bool uses_cache, shuns_thread_cache;
    bool takes_in_parts; /* some of its acquires are by lfpool_acquire_in() */
    size_t fickleness;   /* it changes caches once in this many calls */
    void **hand;         /* the objects that it holds */
    size_t held, room;
} worker;

void worker_init(worker *self, subject *tested, size_t index, dice *die);

/* Releases what it holds, and destroys its explicit cache. The counts stay. */
void worker_finish(worker *self);

/* Acquires `count` objects into the hand. False on failure, when it may have got some of them. */
bool worker_take(worker *self, size_t count);

/* The same for an entity pool, in the cursor's part, singly or in runs. Returns how many it got. */
size_t worker_take_in(worker *self, lfpool_cursor *cursor, size_t count);

/* Releases `count` objects, from anywhere in the hand. */
void worker_drop(worker *self, size_t count);

/* Takes or drops a random number, holding at most `limit`. False if an acquire fails. */
bool worker_churn(worker *self, size_t limit);

/* Advances an entity pool whose workers are all at rest, and finds what they hold again. */
size_t workers_advance(worker *workers, size_t count, uint64_t ticks);

/* Move one object out of the hand, and into it, without the pool. */
token *worker_give(worker *self, enum mark to);
void worker_receive(worker *self, token *object, enum mark from);

#endif
