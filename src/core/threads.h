/* Notices when threads exit, so that their caches can be used again.
 *
 * An exiting thread marks its caches abandoned, but must touch no pool, as one may be in the middle
 * of its destroy. So the memory of a thread's cache never becomes anything else: it stays in a list
 * that belongs to the library, with the caches of all threads of the same hash bucket, and the
 * exiting thread looks through that list for its own thread pointer.
 *
 * A process may hold several copies of the library, in plugins. Each pool points to the lists of
 * the copy that made it, and the other copies' code works on those. */
#ifndef LFP_THREADS_H
#define LFP_THREADS_H

#include "base.h"

/* The number of the calling thread's bucket, in these lists and in every pool. */
static inline size_t lfp_own_bucket(void)
{
    return lfpool_bucket_of(lfpool_thread_pointer());
}

/* Counts one more pool that this copy makes, and gives it this copy's heap. NULL if the system
 * cannot report the exit of threads. */
lfp_threads *lfp_threads_join(lfp_heap **heap);
void lfp_threads_leave(lfp_threads *threads);

/* Has the calling thread's exit noticed, and returns its number. Returns 0 if that cannot be done;
 * the thread must then have no cache. */
uint32_t lfp_threads_watch(lfp_threads *threads);

/* How many threads have exited. */
size_t lfp_threads_exits(const lfp_threads *threads);

/* Zeroed memory for a cache of the calling thread, or NULL. */
lfpool_cache *lfp_threads_allocate_cache(lfp_threads *threads, lfp_heap *heap);
void lfp_threads_free_cache(lfp_threads *threads, lfpool_cache *cache);

/* Puts the calling thread's cache in an entry of its lookaside table, and keeps the cache's memory
 * from other threads. False if another copy of the library made the cache. */
bool lfp_threads_pin(lfpool_cache *cache, lfpool_cache_head **entry);

/* Takes it out again. The thread's exit does so too. */
void lfp_threads_unpin(lfpool_cache *cache);

#endif
