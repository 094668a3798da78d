/* Iteration over live objects and their columns, and deterministic spawning. */
#ifndef LFPOOL_ITERATE_H
#define LFPOOL_ITERATE_H

#include "detail/stretch.h"
#include "pool.h"

/* No run is longer, so a loop can keep its flags on the stack. */
#define LFPOOL_MAX_RUN 4096

LFPOOL_BEGIN_DECLS

/* Kept on the caller's stack, until the next sync point at most. Its fields are not API. */
typedef struct lfpool_cursor {
    lfpool_stretch stretch;
    lfpool *pool;
    size_t part, parts;
} lfpool_cursor;

/* These see only copies of a cursor's fields, so that the cursor can stay in registers. */
LFPOOL_API bool lfpool_detail_find_stretch(const lfpool *pool, size_t part, size_t parts,
                                           size_t from, lfpool_stretch *found);
LFPOOL_API void *lfpool_detail_acquire_in(lfpool *pool, size_t part, size_t parts);

/* The distance between the objects of a run. */
LFPOOL_API size_t lfpool_detail_stride(const lfpool *pool);

/* Parts 0 to parts - 1 together give each object once, and may run in parallel; any other part is
 * empty. A loop may release any object.
 *
 * An entity pool gives the objects that were live when the last lfpool_advance ended, less those
 * retired since, so any thread may acquire meanwhile. Its parts are equal, to within one object or
 * 10%. A plain pool gives its live objects; like any container, it is not to be iterated beside
 * another thread's acquire. */
LFPOOL_INLINE lfpool_cursor lfpool_iterate(lfpool *pool, size_t part, size_t parts)
{
    lfpool_cursor cursor = {{0, 0, {0, 0}, 0, 0}, pool, part, parts};
    return cursor;
}

LFPOOL_FORCE_INLINE void *lfpool_next_body(lfpool_cursor *cursor)
{
    void *object = LFPOOL_NULL;
    while (LFPOOL_UNLIKELY(!lfpool_stretch_next(&cursor->stretch, &object))) {
        lfpool_stretch found;
        if (!lfpool_detail_find_stretch(cursor->pool, cursor->part, cursor->parts,
                                        cursor->stretch.end, &found))
            return LFPOOL_NULL;
        cursor->stretch = found;
    }
    LFPOOL_ASSUME(object);
    return object;
}

/* The next object, or NULL at the end. */
LFPOOL_INLINE void *lfpool_next(lfpool_cursor *cursor)
{
    return LFPOOL_CALL(lfpool_next_body)(cursor);
}

/* The first of the next `*count` objects, which are adjacent and live as of this call, and may be
 * used as an array. NULL, and a count of 0, at the end. It may be mixed with lfpool_next. Only a
 * packed pool promises long runs. Where a run ends depends on memory, so let no result depend on
 * it. */
LFPOOL_API void *lfpool_next_run(lfpool_cursor *cursor, size_t *count);

/* An object's element in a column, or NULL if there is no such column. For a run's first object it
 * is an array of the run's length. `object` is a pointer that the pool gave since the last sync
 * point, or that a hook was given, or one into a run. */
LFPOOL_INLINE void *lfpool_field(const lfpool *pool, const void *object, size_t column)
{
    lfpool_place place = lfpool_place_of(pool, object);
    if (LFPOOL_UNLIKELY(column >= place.column_count))
        return LFPOOL_NULL;
    void *element = lfpool_element(place.columns[column], place.row);
    LFPOOL_ASSUME(element);
    return element;
}

/* Retires each of a run's objects whose flag is not 0, and returns how many this call ended. */
LFPOOL_API size_t lfpool_retire_where(lfpool *pool, void *run, const uint8_t *flags, size_t count);

/* lfpool_acquire, but in an entity pool jobs that each have a part get the same handles and the
 * same order in every run, on any number of threads. Under a cap, the parts divide the free slots
 * equally, and this gives NULL past the part's share. The cursor may be at its end. */
LFPOOL_INLINE void *lfpool_acquire_in(lfpool_cursor *cursor)
{
    return lfpool_detail_acquire_in(cursor->pool, cursor->part, cursor->parts);
}

/* Does the work of `*count` calls of lfpool_acquire_in, from 1 to `wanted`, and gives those objects
 * as a run. NULL, and a count of 0, if it can take none. Call it again for the rest. */
LFPOOL_API void *lfpool_acquire_run(lfpool_cursor *cursor, size_t wanted, size_t *count);

/* How many more objects the cursor's part may acquire, or SIZE_MAX if the pool has no cap. */
LFPOOL_API size_t lfpool_room(const lfpool_cursor *cursor);

LFPOOL_END_DECLS

#endif
