/* Pools: create, destroy, and acquire and release through the calling thread's cache.
 *
 * Unless a call says otherwise, any thread may make it at any time between create and destroy,
 * except during a sync point (lfpool_advance, lfpool_clear, lfpool_snapshot, lfpool_restore). No
 * call here takes a lock or waits for another thread. Like malloc, none is for signal handlers. */
#ifndef LFPOOL_POOL_H
#define LFPOOL_POOL_H

#include "detail/own_cache.h"
#include "result.h"

LFPOOL_BEGIN_DECLS

typedef struct lfpool lfpool;

/* For initial_objects, where zero means the default. */
#define LFPOOL_NONE SIZE_MAX

#define LFPOOL_MAX_COLUMNS 32

/* One more array of a packed pool, with an element for each object. */
typedef struct lfpool_column {
    const char *name; /* copied; a restore matches columns by it, or by position if it is NULL */
    size_t size;      /* of one element, which is aligned as an object of that size would be */
    const void *prototype; /* copied; zeros if NULL */
} lfpool_column;

/* Zero means the default, in every field. Hooks run concurrently, on the calling threads. Any hook
 * may use other pools; activate, reset and expire may also call their own pool, except for its sync
 * points. Only these three may move their fiber to another thread. */
typedef struct lfpool_config {
    const char *name;   /* copied */
    size_t object_size; /* required: 1 byte to 1 GiB */
    size_t alignment;   /* a power of two up to 4096; default: the largest that divides
                           object_size, at most 16 */
    size_t
        initial_objects; /* built at create; default 10, or as many as fit max_objects and 1 MiB */
    size_t max_objects;  /* exact; default: grows while memory lasts */
    const void *prototype; /* copied at create; every acquire starts as a copy of it */
    bool (*construct)(void *object, void *context); /* once per slot; not with prototype */
    void (*activate)(void *object, void *context);  /* every acquire, after the prototype copy */
    void (*reset)(void *object, void *context);     /* every accepted release, before any reuse */
    void (*destruct)(void *object, void *context);  /* once per built slot, at trim or destroy */
    /* Told of every misuse. Without it, a pool's first misuse writes one line to stderr. */
    void (*on_misuse)(lfpool_result why, const void *object, void *context);
    void *context;
    uint64_t lifetime; /* every acquire sets this timer, in ticks */
    void *memory;      /* the caller's buffer of lfpool_memory_size() bytes; needs max_objects */
    size_t memory_size;
    bool entities; /* an entity pool: see handle.h. lifetime and expire imply it */
    void (*expire)(void *object, void *context); /* in lfpool_advance, when its timer is due */

    /* An entity pool whose objects lie side by side with no holes, and move at sync points. Each
     * starts as its prototype, or as zeros. It takes no construct or destruct. */
    bool packed;
    const lfpool_column *columns; /* copied; needs `packed` */
    size_t column_count;

    /* The rest need an entity pool. */
    size_t keep_newest; /* lfpool_advance retires the oldest objects beyond this many */
    uint64_t seed;      /* makes the handles the same in every run */
    uint32_t version;   /* of the objects' layout; a snapshot stores it */
    /* Runs for each object that is restored from a lower version. It may call lfpool_field. */
    void (*migrate)(void *object, const void *stored, size_t stored_size, uint32_t stored_version,
                    void *context);
    /* Lets advance, snapshot and restore share large work. It runs job(work, i) for each i below
     * `count`, in any order and on any threads, and returns when all are done. */
    void (*parallel_for)(void (*job)(void *work, size_t index), void *work, size_t count,
                         void *context);
} lfpool_config;

/* Each way in which a config can be wrong has its own result. On failure, *out is NULL. */
LFPOOL_API lfpool_result lfpool_create(const lfpool_config *config, lfpool **out);

/* Clears the pool, destructs its slots, and frees it with its explicit caches. Returns how many
 * objects were still live. NULL is allowed.
 * Threads: overlaps no call. Threads that used the pool may live on, idle or exiting. */
LFPOOL_API size_t lfpool_destroy(lfpool *pool);

/* The config's name, or "" if it had none. */
LFPOOL_API const char *lfpool_name(const lfpool *pool);
LFPOOL_API size_t lfpool_object_size(const lfpool *pool);

/* Whether `object` is the start of a built slot of this pool, live or not. Any address is safe. */
LFPOOL_API bool lfpool_owns(const lfpool *pool, const void *object);

/* Takes `count` objects, or none: a failure runs no activate or reset. */
LFPOOL_API lfpool_result lfpool_acquire_n(lfpool *pool, void **out, size_t count);

/* Releases every good entry, and returns the first error. */
LFPOOL_API lfpool_result lfpool_release_n(lfpool *pool, void *const *objects, size_t count);

/* Reports a misuse that the C++ headers found. */
LFPOOL_API void lfpool_detail_misuse(const lfpool *pool, lfpool_result why);

/* The slow paths. `pool` is NULL for an explicit cache, and `cache` for a thread that has none. */
LFPOOL_API void *lfpool_detail_acquire(lfpool_cache_head *cache, lfpool *pool);
LFPOOL_API lfpool_result lfpool_detail_release(lfpool_cache_head *cache, void *object,
                                               lfpool *pool);

LFPOOL_FORCE_INLINE void *lfpool_acquire_body(lfpool *pool)
{
    uint64_t key = 0;
    lfpool_cache_head *cache = lfpool_look_up(pool, &key);
    void *object = LFPOOL_NULL;
    if (LFPOOL_LIKELY(cache && lfpool_pop(cache, key, &object)))
        return object;
    return lfpool_detail_acquire(cache, pool);
}

/* Takes one object. The caller owns it until it is released, which any thread may do.
 * Returns NULL at max_objects, or when memory runs out. */
LFPOOL_INLINE void *lfpool_acquire(lfpool *pool)
{
    return LFPOOL_CALL(lfpool_acquire_body)(pool);
}

LFPOOL_FORCE_INLINE lfpool_result lfpool_release_body(lfpool *pool, void *object)
{
    uint64_t key = 0;
    lfpool_cache_head *cache = lfpool_look_up(pool, &key);
    if (LFPOOL_LIKELY(cache) && (LFPOOL_LIKELY(lfpool_try_release(cache, key, object)) ||
                                 lfpool_try_reset_and_release(cache, false, key, object)))
        return LFPOOL_OK;
    return lfpool_detail_release(cache, object, pool);
}

/* Gives an object back, and never fails for lack of memory. NULL is allowed. In an entity pool it
 * is lfpool_retire. Any other address is refused, counted and reported as misuse. But an entity
 * that is retired and not yet freed only gives LFPOOL_NOT_LIVE. */
LFPOOL_INLINE lfpool_result lfpool_release(lfpool *pool, void *object)
{
    return LFPOOL_CALL(lfpool_release_body)(pool, object);
}

LFPOOL_END_DECLS

#endif
