/* How inline code finds the calling thread's cache in a pool.
 *
 * Each pool has a hash table of its threads' caches, keyed by the thread pointer. That serves any
 * module and any copy of the library, and takes three dependent loads.
 *
 * Code in an executable first tries the thread's lookaside table, which takes one. That table is
 * thread-local, and direct-mapped by the pool's address. Code built with -fPIC leaves it alone, as
 * a plugin's use of static TLS could make dlopen fail. src/core/lookaside.c fills it. */
#ifndef LFPOOL_DETAIL_OWN_CACHE_H
#define LFPOOL_DETAIL_OWN_CACHE_H

#include "fast_path.h"

LFPOOL_BEGIN_DECLS

/* The top `bits` of a multiplicative hash. Thread pointers are usually whole pages apart, so the
 * constant has the golden ratio in its low 20 bits as well as in its high ones. */
LFPOOL_FORCE_INLINE size_t lfpool_hash(uintptr_t address, unsigned bits)
{
    uint32_t hash = address & UINT32_MAX;
    hash *= 0x9e39e377U;
    return hash >> (32 - bits);
}

/* ---- The pool's hash table ---- */

#define LFPOOL_BUCKET_BITS 6

/* How a pool begins. An empty bucket points to a cache that is nobody's, which saves a test. */
typedef struct lfpool_head {
    LFPOOL_ATOMIC(lfpool_cache_head *) buckets[1 << LFPOOL_BUCKET_BITS];
} lfpool_head;

LFPOOL_FORCE_INLINE size_t lfpool_bucket_of(uintptr_t thread)
{
    return lfpool_hash(thread, LFPOOL_BUCKET_BITS);
}

/* The calling thread's cache in a pool, or NULL if it has none yet. */
LFPOOL_FORCE_INLINE lfpool_cache_head *lfpool_own_cache(void *pool)
{
    uintptr_t self = lfpool_thread_pointer();
    lfpool_head *head = LFPOOL_CAST(lfpool_head *, pool);
    /* Acquire, both: they pair with the release in add_to_bucket(), as the cache may be new and
     * another thread's. The owner is relaxed, because only this thread writes its own pointer. */
    lfpool_cache_head *cache = LFPOOL_LOAD(&head->buckets[lfpool_bucket_of(self)], acquire);
    while (LFPOOL_UNLIKELY(LFPOOL_LOAD(&cache->owner, relaxed) != self))
        if (!(cache = LFPOOL_LOAD(&cache->next_in_bucket, acquire)))
            return LFPOOL_NULL;
    LFPOOL_ASSUME(cache);
    return cache;
}

/* ---- The thread's lookaside table ---- */

#define LFPOOL_LOOKASIDE_BITS 7

#if defined(__GNUC__) && defined(__linux__) && defined(__x86_64__) && defined(__LP64__) &&         \
    !defined(__ANDROID__)
#define LFPOOL_HAS_LOOKASIDE
#if !defined(__PIC__) || defined(__PIE__)
#define LFPOOL_READS_LOOKASIDE
#endif
#endif

/* From any thread's pointer to its table, or 0 in code that does not read it. */
LFPOOL_FORCE_INLINE uintptr_t lfpool_lookaside_offset(void)
{
    uintptr_t offset = 0;
#if defined(LFPOOL_SEAM_LOOKASIDE_OFFSET)
    offset = LFPOOL_SEAM_LOOKASIDE_OFFSET();
#elif defined(LFPOOL_READS_LOOKASIDE)
    __asm__("{movq lfpool_detail_lookaside@gottpoff(%%rip), %0"
            "|mov %0, qword ptr lfpool_detail_lookaside@gottpoff[rip]}"
            : "=r"(offset));
    LFPOOL_ASSUME(offset);
#endif
    return offset;
}

/* From the calling thread's pointer to a pool's entry in the table at `offset`. */
LFPOOL_FORCE_INLINE uintptr_t lfpool_lookaside_place(uintptr_t offset, const void *pool)
{
    return offset +
           lfpool_hash(LFPOOL_REINTERPRET(uintptr_t, pool), LFPOOL_LOOKASIDE_BITS) * sizeof(void *);
}

LFPOOL_FORCE_INLINE lfpool_cache_head **lfpool_lookaside_entry(uintptr_t place)
{
    return LFPOOL_REINTERPRET(lfpool_cache_head **, lfpool_thread_pointer() + place);
}

LFPOOL_FORCE_INLINE lfpool_cache_head *lfpool_read_lookaside(uintptr_t place)
{
#if defined(LFPOOL_READS_LOOKASIDE) && !defined(LFPOOL_SEAM_LOOKASIDE_OFFSET)
    /* In one load, and volatile for the sake of fibers: see thread_pointer.h. */
    lfpool_cache_head *cache;
    __asm__ volatile("{movq %%fs:(%1), %0|mov %0, qword ptr fs:[%1]}" : "=r"(cache) : "r"(place));
    return cache;
#else
    return *lfpool_lookaside_entry(place);
#endif
}

/* lfpool_own_cache(), for a pool whose entry at `place` is vacant. It fills that. */
LFPOOL_API LFPOOL_COLD lfpool_cache_head *lfpool_detail_fill_lookaside(void *pool, uintptr_t place);

/* lfpool_own_cache() by the quickest way. If there is a cache, `*key` receives the pool's key. */
LFPOOL_FORCE_INLINE lfpool_cache_head *lfpool_look_up(void *pool, uint64_t *key)
{
    lfpool_cache_head *cache;
    uintptr_t offset = lfpool_lookaside_offset();
    if (offset) {
        uintptr_t place = lfpool_lookaside_place(offset, pool);
        cache = lfpool_read_lookaside(place);
        /* The key, which the caller needs anyway, also tells which pool has the entry. */
        *key = LFPOOL_LIKELY(cache) ? lfpool_key_of(cache) : 0;
        if (LFPOOL_LIKELY(cache && *key - lfpool_make_key(pool, 0) < LFPOOL_PREFABS_IN_KEY))
            return cache;
        cache = *key ? lfpool_own_cache(pool) : lfpool_detail_fill_lookaside(pool, place);
    } else {
        cache = lfpool_own_cache(pool);
    }
    if (LFPOOL_LIKELY(cache))
        *key = lfpool_key_of(cache);
    return cache;
}

LFPOOL_END_DECLS

#endif
