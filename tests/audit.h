/* Checks of a whole pool, when no call is in flight. They need no Check and keep no memory, so the
 * fuzzer uses them too. */
#ifndef TESTS_AUDIT_H
#define TESTS_AUDIT_H

#include <lfpool/lfpool.h>

/* The stats, checked against the counts that they are made from. */
lfpool_stats stats_of(const lfpool *pool);

bool is_packed(const lfpool *pool);

/* Advances. In a packed pool it then updates the pointers, and makes those of the dead NULL. */
size_t advance_keeping(lfpool *pool, uint64_t ticks, void **objects, size_t count);

void require_distinct(void *const *objects, size_t count);

/* Iteration in `parts` parts gives each of these objects once, and no other. */
void require_iterated(lfpool *pool, size_t parts, void *const *objects, size_t count);

/* An entity pool's iteration, handles and stats agree with one another. It changes nothing. */
void audit(lfpool *pool);

/* Audits an entity pool, and then uses it up: its free slots are distinct from its objects, each
 * timer runs out when it says, and no slot is lost. Its hooks must leave the pool alone. */
void audit_and_empty(lfpool *pool);

#endif
