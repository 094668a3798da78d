/* Defines and fills the threads' lookaside tables (detail/own_cache.h).
 *
 * A cache in a table is pinned: it cannot pass to another thread, even after its pool is destroyed.
 * So destroy need not write to other threads' tables. It zeroes each cache's key, which makes the
 * entry vacant. An entry stays with the first pool that takes it, until then or until the thread
 * exits.
 *
 * Only an executable's inline code refers to this file, so a plugin that links the archive gets no
 * TLS from it. The caller says where the entry is, as naming the table here would need static TLS
 * in the shared library. */
#include "threads.h"

#ifdef LFPOOL_HAS_LOOKASIDE
typedef lfpool_cache_head *lookaside_table[1 << LFPOOL_LOOKASIDE_BITS];
LFPOOL_API extern _Thread_local lookaside_table lfpool_detail_lookaside;
/* Only assembly refers to it. */
__attribute__((used)) _Thread_local lookaside_table lfpool_detail_lookaside;
#endif

/* Takes the entry, for good, in place of a cache that another copy of the library made, as that
 * copy may be unloaded. Its key is no pool's, which sends each lookup on to the hash table. */
static const lfpool_cache_head foreign = {.key = 1};

LFP_NOINLINE lfpool_cache_head *lfpool_detail_fill_lookaside(void *pool, uintptr_t place)
{
    lfpool_cache_head **entry = lfpool_lookaside_entry(place);
    if (*entry)
        lfp_threads_unpin(lfp_cache_of(*entry));
    /* A thread's first call has yet to make its cache, so the second fills the entry. */
    lfpool_cache_head *cache = lfpool_own_cache(pool);
    if (cache && !lfp_threads_pin(lfp_cache_of(cache), entry))
        *entry = (lfpool_cache_head *)(uintptr_t)&foreign;
    return cache;
}
