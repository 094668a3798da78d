/* Explicit caches, for job systems that have a worker index.
 *
 * A cache is used by one thread at a time, is bound to none, and touches no thread-local storage.
 * Objects may pass freely between caches of one pool. Each call behaves as its twin in pool.h. */
#ifndef LFPOOL_CACHE_H
#define LFPOOL_CACHE_H

#include "pool.h"

typedef struct lfpool_cache lfpool_cache;

LFPOOL_BEGIN_DECLS

/* NULL when memory runs out. */
LFPOOL_API lfpool_cache *lfpool_cache_create(lfpool *pool);

/* Gives the cached objects back to the pool. NULL is allowed. lfpool_destroy frees any cache that
 * is left. */
LFPOOL_API void lfpool_cache_destroy(lfpool_cache *cache);

LFPOOL_API lfpool_result lfpool_cache_acquire_n(lfpool_cache *cache, void **out, size_t count);
LFPOOL_API lfpool_result lfpool_cache_release_n(lfpool_cache *cache, void *const *objects,
                                                size_t count);

LFPOOL_FORCE_INLINE void *lfpool_cache_acquire_body(lfpool_cache *cache)
{
    lfpool_cache_head *head = LFPOOL_REINTERPRET(lfpool_cache_head *, cache);
    void *object = LFPOOL_NULL;
    if (LFPOOL_LIKELY(lfpool_pop(head, lfpool_key_of(head), &object)))
        return object;
    return lfpool_detail_acquire(head, LFPOOL_NULL);
}

LFPOOL_INLINE void *lfpool_cache_acquire(lfpool_cache *cache)
{
    return LFPOOL_CALL(lfpool_cache_acquire_body)(cache);
}

LFPOOL_FORCE_INLINE lfpool_result lfpool_cache_release_body(lfpool_cache *cache, void *object)
{
    lfpool_cache_head *head = LFPOOL_REINTERPRET(lfpool_cache_head *, cache);
    uint64_t key = lfpool_key_of(head);
    if (LFPOOL_LIKELY(lfpool_try_release(head, key, object)) ||
        lfpool_try_reset_and_release(head, true, key, object))
        return LFPOOL_OK;
    return lfpool_detail_release(head, object, LFPOOL_NULL);
}

LFPOOL_INLINE lfpool_result lfpool_cache_release(lfpool_cache *cache, void *object)
{
    return LFPOOL_CALL(lfpool_cache_release_body)(cache, object);
}

LFPOOL_END_DECLS

#endif
