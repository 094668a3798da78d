/* The tables of lookaside.h. */
#include "lookaside.h"

#include "threads.h"

#ifdef LFPOOL_HAS_LOOKASIDE
LFPOOL_API extern _Thread_local lfpool_cache_head *lfpool_detail_lookaside[];
__attribute__((
    used)) _Thread_local lfpool_cache_head *lfpool_detail_lookaside[1 << LFPOOL_LOOKASIDE_BITS];
#endif

/* Stands in for a cache that another copy of the library made, as that copy may be unloaded. Its
 * key is no pool's, which sends the lookup on to the hash table. */
static const lfpool_cache_head foreign = {.key = 1};

void lfp_fill_lookaside(lfpool *pool, uintptr_t offset)
{
    lfpool_cache_head **entry = lfpool_lookaside_entry(lfpool_lookaside_place(offset, pool));
    if (*entry) {
        if (lfpool_key_of(*entry))
            return;
        lfp_threads_unpin(lfp_cache_of(*entry));
    }
    /* A thread's first call makes its cache, and the second fills the entry. */
    lfpool_cache *cache = lfp_calling_thread(pool).cache;
    if (cache && !lfp_threads_pin(cache, entry))
        *entry = (lfpool_cache_head *)(uintptr_t)&foreign;
}
