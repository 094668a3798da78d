/* The calls that every pool has, each passed on to the pool's own kind. */
#include <lfpool/iterate.h>

#include "core/caches.h"
#include "plain/plain.h"

/* ---- Acquire and release ---- */

/* As inline code names the caller: an explicit cache comes without its pool. */
static inline lfp_caller caller_at(lfpool_cache_head *head, lfpool *pool)
{
    return (lfp_caller){pool ? pool : lfp_cache_of(head)->pool, lfp_cache_of(head)};
}

LFP_NOINLINE void *lfpool_detail_acquire(lfpool_cache_head *cache, lfpool *pool)
{
    lfp_caller caller = caller_at(cache, pool);
    return caller.pool->kind->acquire(caller);
}

LFP_NOINLINE lfpool_result lfpool_detail_release(lfpool_cache_head *cache, void *object,
                                                 lfpool *pool)
{
    lfp_caller caller = caller_at(cache, pool);
    return caller.pool->kind->release(caller, object);
}

static lfpool_result acquire_batch(lfp_caller caller, void **out, size_t count)
{
    return count ? caller.pool->kind->acquire_n(caller, out, count) : LFPOOL_OK;
}

lfpool_result lfpool_acquire_n(lfpool *pool, void **out, size_t count)
{
    return acquire_batch(lfp_calling_thread(pool), out, count);
}

lfpool_result lfpool_cache_acquire_n(lfpool_cache *cache, void **out, size_t count)
{
    return acquire_batch((lfp_caller){cache->pool, cache}, out, count);
}

/* Releases leading objects for as long as the fast path accepts them, and returns how many. */
static inline size_t release_leading(lfpool_cache *cache, void *const *objects, size_t count)
{
    return count && cache && cache->head.release_map
               ? lfp_plain_release_leading(cache, objects, count)
               : 0;
}

/* For a batch whose first object needs the slow path. `pool` is NULL for an explicit cache. */
static LFP_NOINLINE lfpool_result release_rest(lfpool_cache *cache, void *const *objects,
                                               size_t count, lfpool *pool)
{
    LFPOOL_ASSUME(pool || cache);
    lfpool_result first_error = LFPOOL_OK;
    for (size_t done = 0; done < count;) {
        void *object = objects[done++];
        lfpool_result result =
            pool ? lfpool_release(pool, object) : lfpool_cache_release(cache, object);
        if (first_error == LFPOOL_OK)
            first_error = result;
        /* Each time, as the thread may have got its cache just now, or a hook moved its fiber. */
        done += release_leading(pool ? lfp_calling_thread(pool).cache : cache, objects + done,
                                count - done);
    }
    return first_error;
}

lfpool_result lfpool_release_n(lfpool *pool, void *const *objects, size_t count)
{
    size_t done = release_leading(lfp_calling_thread(pool).cache, objects, count);
    return done == count ? LFPOOL_OK : release_rest(NULL, objects + done, count - done, pool);
}

lfpool_result lfpool_cache_release_n(lfpool_cache *cache, void *const *objects, size_t count)
{
    size_t done = release_leading(cache, objects, count);
    return done == count ? LFPOOL_OK : release_rest(cache, objects + done, count - done, NULL);
}

/* ---- Explicit caches ---- */

lfpool_cache *lfpool_cache_create(lfpool *pool)
{
    lfpool_cache *cache = lfp_create_explicit_cache(pool);
    /* Now, so that its first acquire need not call the system. */
    if (cache)
        pool->kind->open_cache((lfp_caller){pool, cache});
    return cache;
}

void lfpool_cache_destroy(lfpool_cache *cache)
{
    if (cache)
        lfp_destroy_explicit_cache(cache);
}

/* ---- Cursors ---- */

bool lfpool_detail_find_stretch(const lfpool *pool, size_t part, size_t parts, size_t from,
                                lfpool_stretch *found)
{
    return part < parts && pool->kind->find_stretch(pool, part, parts, from, found);
}

size_t lfpool_detail_stride(const lfpool *pool)
{
    return lfp_round_up(pool->config.object_size, pool->slots.layout.alignment);
}

/* The first retired row of a stretch from its next on, or `end` if there is none before that. */
static size_t first_retired(const lfpool_stretch *stretch, size_t end)
{
    size_t row = stretch->row;
    for (; row < end; row = lfp_round_down(row, LFP_GROUP) + LFP_GROUP) {
        /* Relaxed: see lfpool_stretch_next(). */
        uint64_t retired =
            LFPOOL_LOAD(lfpool_mask_word(stretch->retired, row), relaxed) >> row % LFP_GROUP;
        if (retired)
            return lfp_min(row + lfp_lowest_bit(retired), end);
    }
    return end;
}

/* The row at which the run ends that began with `first`, in the row before the stretch's next. */
static size_t end_of_run(const lfpool_cursor *cursor, char *first)
{
    const lfpool_stretch *stretch = &cursor->stretch;
    size_t row = stretch->row, end = row + lfp_min(stretch->end - row, LFPOOL_MAX_RUN - 1);
    if (stretch->key == LFPOOL_HOLDS_OBJECTS)
        return first_retired(stretch, end);
    size_t stride = lfpool_detail_stride(cursor->pool);
    while (stretch->key == LFPOOL_HOLDS_POINTERS && row < end &&
           LFPOOL_LOAD((lfpool_entry *)lfpool_element(stretch->array, row), relaxed) ==
               (first += stride))
        row++;
    return first_retired(stretch, row);
}

void *lfpool_next_run(lfpool_cursor *cursor, size_t *count)
{
    void *first = lfpool_next(cursor);
    size_t end = first ? end_of_run(cursor, first) : cursor->stretch.row;
    *count = (first != NULL) + end - cursor->stretch.row;
    cursor->stretch.row = end;
    return first;
}

void *lfpool_acquire_run(lfpool_cursor *cursor, size_t wanted, size_t *count)
{
    *count = 0;
    return wanted ? cursor->pool->kind->acquire_run(cursor->pool, cursor->part, cursor->parts,
                                                    lfp_min(wanted, LFPOOL_MAX_RUN), count)
                  : NULL;
}

size_t lfpool_room(const lfpool_cursor *cursor)
{
    const lfpool *pool = cursor->pool;
    return pool->is_capped ? pool->kind->room(pool, cursor->part, cursor->parts) : SIZE_MAX;
}
