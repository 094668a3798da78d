/* What the layers above ask of an entity pool. Each call is its public namesake, for this kind. */
#ifndef LFP_ENTITY_H
#define LFP_ENTITY_H

#include "entities.h"

void *lfp_entity_acquire(lfp_caller caller);
lfpool_result lfp_entity_acquire_n(lfp_caller caller, void **out, size_t count);
void *lfp_entity_acquire_in(lfp_caller caller, size_t part, size_t parts, size_t *first_free);

/* Drops the cache's hint. It is an lfp_flush. */
void lfp_entity_cache_flush(lfpool_cache *cache);

lfpool_result lfp_entity_release(lfpool *pool, void *object);

/* Advances several entity pools as one. */
size_t lfp_entity_advance(lfpool *const *pools, size_t count, uint64_t ticks);

/* Retires every live object, and returns how many there were. The second runs the reset hooks of
 * all retired objects, and returns whether it ran any. The third does that too, and frees them. */
size_t lfp_entity_begin_clear(lfpool *pool);
bool lfp_entity_reset_retired(lfpool *pool);
void lfp_entity_finish_clear(lfpool *pool);

/* Clears a slot's mark, and returns whether it had one. */
bool lfp_entity_take_mark(lfp_slot slot);

/* Finds the first visible objects in a range of existing slots. False if there are none. */
bool lfp_entity_find_stretch(const lfpool *pool, lfp_range range, lfpool_stretch *found);

/* How many objects from the one that the stretch has just given are adjacent and live. The
 * stretch moves past them. */
size_t lfp_entity_take_run(const lfpool *pool, lfpool_stretch *stretch);

uint64_t lfp_entity_in_use(const lfpool *pool);
uint64_t lfp_entity_retired(const lfpool *pool);
lfp_counts lfp_entity_cache_counts(const lfpool_cache *cache);

#endif
