/* Typed pools for C. At file scope,
 *
 *     LFPOOL_TYPED(bullet, struct bullet);
 *
 * declares the types bullet_pool, bullet_cache and bullet_cursor, and bullet_pool_acquire() and its
 * kin. Each is the call of the same name in the untyped API, at no cost, so passing a vector to a
 * bullet pool draws a compiler diagnostic. The config decides which kind of
 * pool it is. bullet_pool_untyped() gives the rest of the API. */
#ifndef LFPOOL_TYPED_H
#define LFPOOL_TYPED_H

#include "cache.h"
#include "handle.h"
#include "iterate.h"
#include "snapshot.h"

LFPOOL_BEGIN_DECLS

/* `config` may be NULL. The type sets the size, and the least alignment. */
LFPOOL_WRAPPER lfpool_result lfpool_create_typed(const lfpool_config *config, size_t size,
                                                 size_t alignment, lfpool **out)
{
#ifdef __cplusplus
    lfpool_config typed = {};
#else
    lfpool_config typed = {0};
#endif
    if (config)
        typed = *config;
    if (typed.object_size < size)
        typed.object_size = size;
    if (typed.alignment < alignment && (typed.alignment & (typed.alignment - 1)) == 0)
        typed.alignment = alignment;
    return lfpool_create(&typed, out);
}

/* As lfpool_next_run(), for a caller that steps by `size`. If the config raised the size or the
 * alignment, the objects lie further apart than that, and are given one at a time. */
LFPOOL_WRAPPER void *lfpool_next_run_typed(lfpool_cursor *cursor, size_t size, size_t *count)
{
    if (LFPOOL_LIKELY(lfpool_detail_stride(cursor->pool) == size))
        return lfpool_next_run(cursor, count);
    void *object = lfpool_next(cursor);
    *count = object != LFPOOL_NULL;
    return object;
}

/* As lfpool_acquire_run(), for the same caller. */
LFPOOL_WRAPPER void *lfpool_acquire_run_typed(lfpool_cursor *cursor, size_t size, size_t wanted,
                                              size_t *count)
{
    bool is_array = lfpool_detail_stride(cursor->pool) == size;
    return lfpool_acquire_run(cursor, is_array || !wanted ? wanted : 1, count);
}

LFPOOL_END_DECLS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* Parameters and variables end in an underscore, so that they shadow none of the user's. The last
 * line declares nothing new, and takes the user's semicolon. */
#define LFPOOL_TYPED(name, type)                                                                   \
    typedef type name##_pool_object;                                                               \
    typedef struct name##_pool name##_pool;                                                        \
    typedef struct name##_cache name##_cache;                                                      \
    LFPOOL_PUSH_PACKING                                                                            \
    typedef struct name##_cursor {                                                                 \
        lfpool_cursor untyped;                                                                     \
    } name##_cursor;                                                                               \
    LFPOOL_POP_PACKING                                                                             \
    LFPOOL_TYPED_ACQUIRE(name##_pool, lfpool, name##_pool_object)                                  \
    LFPOOL_TYPED_ACQUIRE(name##_cache, lfpool_cache, name##_pool_object)                           \
    LFPOOL_TYPED_CREATE(name##_pool, name##_cache, name##_pool_object)                             \
    LFPOOL_TYPED_ITERATE(name##_pool, name##_cursor, name##_pool_object)                           \
    LFPOOL_TYPED_ENTITIES(name##_pool, name##_pool_object)                                         \
    struct name##_pool

/* Acquire and release, which pools and caches have in common. */
#define LFPOOL_TYPED_ACQUIRE(typed, base, object_type)                                             \
    LFPOOL_WRAPPER base *typed##_untyped(typed *from_)                                             \
    {                                                                                              \
        return LFPOOL_REINTERPRET(base *, from_);                                                  \
    }                                                                                              \
    LFPOOL_WRAPPER object_type *typed##_acquire(typed *from_)                                      \
    {                                                                                              \
        return LFPOOL_CAST(object_type *, base##_acquire(typed##_untyped(from_)));                 \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_release(typed *to_, object_type *object_)                 \
    {                                                                                              \
        return base##_release(typed##_untyped(to_), object_);                                      \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_acquire_n(typed *from_, object_type **out_,               \
                                                   size_t count_)                                  \
    {                                                                                              \
        return base##_acquire_n(typed##_untyped(from_), LFPOOL_REINTERPRET(void **, out_),         \
                                count_);                                                           \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_release_n(typed *to_, object_type *const *objects_,       \
                                                   size_t count_)                                  \
    {                                                                                              \
        return base##_release_n(typed##_untyped(to_), LFPOOL_REINTERPRET(void *const *, objects_), \
                                count_);                                                           \
    }

/* Creating and destroying pools and caches. */
#define LFPOOL_TYPED_CREATE(typed, cache_type, object_type)                                        \
    LFPOOL_WRAPPER lfpool_result typed##_create(const lfpool_config *config_, typed **out_)        \
    {                                                                                              \
        lfpool *pool_;                                                                             \
        if (!out_)                                                                                 \
            return LFPOOL_NULL_ARGUMENT;                                                           \
        lfpool_result result_ = lfpool_create_typed(config_, sizeof(object_type),                  \
                                                    LFPOOL_ALIGNOF(object_type), &pool_);          \
        *out_ = LFPOOL_REINTERPRET(typed *, pool_);                                                \
        return result_;                                                                            \
    }                                                                                              \
    LFPOOL_WRAPPER size_t typed##_destroy(typed *pool_)                                            \
    {                                                                                              \
        return lfpool_destroy(typed##_untyped(pool_));                                             \
    }                                                                                              \
    LFPOOL_WRAPPER cache_type *cache_type##_create(typed *pool_)                                   \
    {                                                                                              \
        return LFPOOL_REINTERPRET(cache_type *, lfpool_cache_create(typed##_untyped(pool_)));      \
    }                                                                                              \
    LFPOOL_WRAPPER void cache_type##_destroy(cache_type *cache_)                                   \
    {                                                                                              \
        lfpool_cache_destroy(cache_type##_untyped(cache_));                                        \
    }

/* The calls on a cursor, and on its runs. */
#define LFPOOL_TYPED_ITERATE(typed, cursor_type, object_type)                                      \
    LFPOOL_WRAPPER cursor_type typed##_iterate(typed *pool_, size_t part_, size_t parts_)          \
    {                                                                                              \
        cursor_type cursor_ = {lfpool_iterate(typed##_untyped(pool_), part_, parts_)};             \
        return cursor_;                                                                            \
    }                                                                                              \
    LFPOOL_WRAPPER object_type *typed##_next(cursor_type *cursor_)                                 \
    {                                                                                              \
        return LFPOOL_CAST(object_type *, lfpool_next(&cursor_->untyped));                         \
    }                                                                                              \
    LFPOOL_WRAPPER object_type *typed##_next_run(cursor_type *cursor_, size_t *count_)             \
    {                                                                                              \
        void *first_ = lfpool_next_run_typed(&cursor_->untyped, sizeof(object_type), count_);      \
        return LFPOOL_CAST(object_type *, first_);                                                 \
    }                                                                                              \
    LFPOOL_WRAPPER object_type *typed##_acquire_in(cursor_type *cursor_)                           \
    {                                                                                              \
        return LFPOOL_CAST(object_type *, lfpool_acquire_in(&cursor_->untyped));                   \
    }                                                                                              \
    LFPOOL_WRAPPER object_type *typed##_acquire_run(cursor_type *cursor_, size_t wanted_,          \
                                                    size_t *count_)                                \
    {                                                                                              \
        void *first_ =                                                                             \
            lfpool_acquire_run_typed(&cursor_->untyped, sizeof(object_type), wanted_, count_);     \
        return LFPOOL_CAST(object_type *, first_);                                                 \
    }                                                                                              \
    LFPOOL_WRAPPER size_t typed##_room(const cursor_type *cursor_)                                 \
    {                                                                                              \
        return lfpool_room(&cursor_->untyped);                                                     \
    }                                                                                              \
    LFPOOL_WRAPPER void *typed##_field(typed *pool_, const object_type *object_, size_t column_)   \
    {                                                                                              \
        return lfpool_field(typed##_untyped(pool_), object_, column_);                             \
    }                                                                                              \
    LFPOOL_WRAPPER size_t typed##_retire_where(typed *pool_, object_type *run_,                    \
                                               const uint8_t *flags_, size_t count_)               \
    {                                                                                              \
        return lfpool_retire_where(typed##_untyped(pool_), run_, flags_, count_);                  \
    }

/* Handles, timers and snapshots. */
#define LFPOOL_TYPED_ENTITIES(typed, object_type)                                                  \
    LFPOOL_WRAPPER lfpool_handle typed##_handle_of(typed *pool_, const object_type *object_)       \
    {                                                                                              \
        return lfpool_handle_of(typed##_untyped(pool_), object_);                                  \
    }                                                                                              \
    LFPOOL_WRAPPER object_type *typed##_resolve(typed *pool_, lfpool_handle handle_)               \
    {                                                                                              \
        return LFPOOL_CAST(object_type *, lfpool_resolve(typed##_untyped(pool_), handle_));        \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_retire(typed *pool_, lfpool_handle handle_)               \
    {                                                                                              \
        return lfpool_retire(typed##_untyped(pool_), handle_);                                     \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_release_after(typed *pool_, lfpool_handle handle_,        \
                                                       uint64_t ticks_)                            \
    {                                                                                              \
        return lfpool_release_after(typed##_untyped(pool_), handle_, ticks_);                      \
    }                                                                                              \
    LFPOOL_WRAPPER uint64_t typed##_time_left(typed *pool_, lfpool_handle handle_)                 \
    {                                                                                              \
        return lfpool_time_left(typed##_untyped(pool_), handle_);                                  \
    }                                                                                              \
    LFPOOL_WRAPPER uint64_t typed##_now(typed *pool_)                                              \
    {                                                                                              \
        return lfpool_now(typed##_untyped(pool_));                                                 \
    }                                                                                              \
    LFPOOL_WRAPPER size_t typed##_advance(typed *pool_, uint64_t ticks_)                           \
    {                                                                                              \
        return lfpool_advance(typed##_untyped(pool_), ticks_);                                     \
    }                                                                                              \
    LFPOOL_WRAPPER size_t typed##_snapshot_size(typed *pool_)                                      \
    {                                                                                              \
        return lfpool_snapshot_size(typed##_untyped(pool_));                                       \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_snapshot(typed *pool_, void *buffer_, size_t size_)       \
    {                                                                                              \
        return lfpool_snapshot(typed##_untyped(pool_), buffer_, size_);                            \
    }                                                                                              \
    LFPOOL_WRAPPER lfpool_result typed##_restore(typed *pool_, const void *buffer_, size_t size_)  \
    {                                                                                              \
        return lfpool_restore(typed##_untyped(pool_), buffer_, size_);                             \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
