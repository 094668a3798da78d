/* Prefabs: a set of pools, one for each kind of object. Threads: as for the pools themselves. */
#ifndef LFPOOL_PREFABS_H
#define LFPOOL_PREFABS_H

#include "handle.h"
#include "stats.h"

LFPOOL_BEGIN_DECLS

typedef struct lfpool_prefabs lfpool_prefabs;

/* How a set begins. Not API. */
typedef struct lfpool_prefabs_head {
    lfpool **pools;
    size_t count;
    /* The address map, or NULL if the word before an object may not be read: an entity has no
     * header, and a sanitizer would object. */
    const lfpool_atomic_address *map;
} lfpool_prefabs_head;

/* Makes one pool for each config, or none. Duplicate names are refused; unnamed prefabs are not. */
LFPOOL_API lfpool_result lfpool_prefabs_create(const lfpool_config *configs, size_t count,
                                               lfpool_prefabs **out);

/* Destroys the pools together, so a reset hook may release into any of them. Returns how many
 * objects were still live. NULL is allowed. */
LFPOOL_API size_t lfpool_prefabs_destroy(lfpool_prefabs *prefabs);

LFPOOL_API size_t lfpool_prefabs_count(const lfpool_prefabs *prefabs);

/* A pool of the set, by index into the configs, by name or by object. NULL if there is none. The
 * set owns its pools. */
LFPOOL_API lfpool *lfpool_prefabs_at(const lfpool_prefabs *prefabs, size_t prefab);
LFPOOL_API lfpool *lfpool_prefabs_find(const lfpool_prefabs *prefabs, const char *name);
LFPOOL_API lfpool *lfpool_prefabs_pool_of(const lfpool_prefabs *prefabs, const void *object);

/* lfpool_resolve and lfpool_retire, in whichever pool of the set made the handle. */
LFPOOL_API void *lfpool_prefabs_resolve(lfpool_prefabs *prefabs, lfpool_handle handle);
LFPOOL_API lfpool_result lfpool_prefabs_retire(lfpool_prefabs *prefabs, lfpool_handle handle);

/* Advances the set's entity pools as one: what a hook retires in any of them is freed in the same
 * call. Returns how many objects were freed. */
LFPOOL_API size_t lfpool_prefabs_advance(lfpool_prefabs *prefabs, uint64_t ticks);

/* The sum of every pool's stats. */
LFPOOL_API lfpool_stats lfpool_prefabs_get_stats(const lfpool_prefabs *prefabs);

LFPOOL_API lfpool_result lfpool_detail_despawn(lfpool_prefabs *prefabs, void *object);

LFPOOL_FORCE_INLINE void *lfpool_spawn_body(lfpool_prefabs *prefabs, size_t prefab)
{
    const lfpool_prefabs_head *head = LFPOOL_REINTERPRET(lfpool_prefabs_head *, prefabs);
    if (LFPOOL_UNLIKELY(prefab >= head->count))
        return LFPOOL_NULL;
    /* lfpool_acquire(), but most prefabs have a prototype, so the copy is inline too. */
    lfpool *pool = head->pools[prefab];
    uint64_t key = 0;
    lfpool_cache_head *cache = lfpool_look_up(pool, &key);
    void *object = LFPOOL_NULL;
    if (LFPOOL_LIKELY(cache && (cache->prototype_size ? lfpool_clone(cache, key, &object)
                                                      : lfpool_pop(cache, key, &object))))
        return object;
    return lfpool_detail_acquire(cache, pool);
}

/* Acquires from one pool of the set. NULL for an unknown prefab too. */
LFPOOL_INLINE void *lfpool_spawn(lfpool_prefabs *prefabs, size_t prefab)
{
    return LFPOOL_CALL(lfpool_spawn_body)(prefabs, prefab);
}

LFPOOL_FORCE_INLINE lfpool_result lfpool_despawn_body(lfpool_prefabs *prefabs, void *object)
{
    const lfpool_prefabs_head *head = LFPOOL_REINTERPRET(lfpool_prefabs_head *, prefabs);
    if (LFPOOL_LIKELY(head->map && lfpool_map_has_header(head->map, object))) {
        uint64_t header = lfpool_read_header(object), prefab = header % LFPOOL_PREFABS_IN_KEY;
        uint64_t key = 0;
        lfpool_cache_head *cache = LFPOOL_LIKELY(prefab < head->count)
                                       ? lfpool_look_up(head->pools[prefab], &key)
                                       : LFPOOL_NULL;
        if (LFPOOL_LIKELY(cache && cache->release_map) &&
            lfpool_push_if_live(cache, key, header, object))
            return LFPOOL_OK;
    }
    return lfpool_detail_despawn(prefabs, object);
}

/* Releases to the object's own pool. LFPOOL_FOREIGN if it has none in the set. NULL is allowed. */
LFPOOL_INLINE lfpool_result lfpool_despawn(lfpool_prefabs *prefabs, void *object)
{
    return LFPOOL_CALL(lfpool_despawn_body)(prefabs, object);
}

LFPOOL_END_DECLS

#endif
