/* Iteration over live objects, and deterministic spawning. */
#ifndef LFPOOL_ITERATE_H
#define LFPOOL_ITERATE_H

#include "detail/stretch.h"
#include "pool.h"

LFPOOL_BEGIN_DECLS

/* Kept on the caller's stack, until the next sync point at most. Its fields are not API. */
typedef struct lfpool_cursor {
    lfpool_stretch stretch;
    size_t stride;
    lfpool *pool;
    size_t part, parts;
    size_t range_end;  /* the end of the part, if that is one range of slots; or 0 */
    size_t first_free; /* the part has no free slot below this */
} lfpool_cursor;

/* These see only copies of a cursor's fields, so that the cursor can stay in registers. */
LFPOOL_API size_t lfpool_detail_stride(const lfpool *pool);
/* Returns the cursor's new `range_end`. */
LFPOOL_API size_t lfpool_detail_find_stretch(const lfpool *pool, size_t part, size_t parts,
                                             size_t from, size_t range_end, lfpool_stretch *found);
LFPOOL_API void *lfpool_detail_acquire_in(lfpool *pool, size_t part, size_t parts,
                                          size_t *first_free);

/* Parts 0 to parts - 1 together give each object once, and may run in parallel; any other part is
 * empty. A part is walked in slot order, and a loop may release any object.
 *
 * An entity pool gives the objects that were live when the last lfpool_advance ended, less those
 * retired since, so any thread may acquire meanwhile. A plain pool gives its live objects; like any
 * container, it is not to be iterated beside another thread's acquire. */
LFPOOL_INLINE lfpool_cursor lfpool_iterate(lfpool *pool, size_t part, size_t parts)
{
    lfpool_cursor cursor = {{0, 0, LFPOOL_NULL, 0, 0, LFPOOL_NULL, 0, 0, 0, 0},
                            lfpool_detail_stride(pool),
                            pool,
                            part,
                            parts,
                            0,
                            0};
    return cursor;
}

/* The next object, or NULL at the end. */
LFPOOL_INLINE void *lfpool_next(lfpool_cursor *cursor)
{
    while (LFPOOL_UNLIKELY(!lfpool_stretch_next(&cursor->stretch, cursor->stride))) {
        lfpool_stretch found;
        cursor->range_end =
            lfpool_detail_find_stretch(cursor->pool, cursor->part, cursor->parts,
                                       cursor->stretch.end, cursor->range_end, &found);
        cursor->stretch = found;
        if (found.end == SIZE_MAX)
            return LFPOOL_NULL;
    }
    void *object = LFPOOL_REINTERPRET(void *, cursor->stretch.object);
    LFPOOL_ASSUME(object);
    return object;
}

/* The first of the next `*count` objects, which are adjacent and live as of this call, and may be
 * used as an array. NULL, and a count of 0, at the end. It may be mixed with lfpool_next. Where
 * objects are not adjacent (in a plain pool, or under ASan), every run has one. */
LFPOOL_API void *lfpool_next_run(lfpool_cursor *cursor, size_t *count);

/* lfpool_acquire, but in an entity pool each part has its own slots, and this takes the lowest that
 * is free. The object stays in that part. So jobs that each have a part get the same slots in every
 * run, on any number of threads. A part that has filled its share of max_objects takes any free
 * slot. The cursor may be at its end. */
LFPOOL_INLINE void *lfpool_acquire_in(lfpool_cursor *cursor)
{
    size_t first_free = cursor->first_free;
    void *object = lfpool_detail_acquire_in(cursor->pool, cursor->part, cursor->parts, &first_free);
    cursor->first_free = first_free;
    return object;
}

#define LFPOOL_MAX_RUN 4096
LFPOOL_API void *lfpool_field(const lfpool *pool, const void *object, size_t column);
LFPOOL_API void *lfpool_acquire_run(lfpool_cursor *cursor, size_t wanted, size_t *count);
LFPOOL_API size_t lfpool_retire_where(lfpool *pool, void *run, const uint8_t *flags, size_t count);
LFPOOL_API size_t lfpool_room(const lfpool_cursor *cursor);

LFPOOL_END_DECLS

#endif
