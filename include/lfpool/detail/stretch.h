/* How inline code walks over objects, and finds their columns.
 *
 * The library hands a cursor one stretch of rows at a time. Each object is checked just before it
 * is given, because the loop may have ended its life. */
#ifndef LFPOOL_DETAIL_STRETCH_H
#define LFPOOL_DETAIL_STRETCH_H

#include "fast_path.h"

LFPOOL_BEGIN_DECLS

/* Elements side by side. Row r's is at origin + r * size, though the first row need not be 0. */
typedef struct lfpool_array {
    uintptr_t origin;
    size_t size;
} lfpool_array;

LFPOOL_FORCE_INLINE void *lfpool_element(lfpool_array array, size_t row)
{
    return LFPOOL_REINTERPRET(void *, array.origin + row * array.size);
}

/* Where an object's elements lie. An address that is no packed object's has no columns. */
typedef struct lfpool_place {
    const lfpool_array *columns;
    uint32_t column_count, row;
} lfpool_place;

/* The first gives the row in its low half, the number of columns in the next byte, and above that
 * the number of a block, for the second. An address keeps its place while its pool lasts, so one
 * call of each serves all of an object's fields. gcc would merge no calls that returned a struct.
 */
LFPOOL_API LFPOOL_CONST uint64_t lfpool_detail_locate(const void *pool, const void *object);
LFPOOL_API LFPOOL_CONST const lfpool_array *lfpool_detail_columns(const void *pool, uint64_t place);

LFPOOL_FORCE_INLINE lfpool_place lfpool_place_of(const void *pool, const void *object)
{
    uint64_t word = lfpool_detail_locate(pool, object);
    const lfpool_array *columns = lfpool_detail_columns(pool, word);
    lfpool_place place = {columns, columns ? LFPOOL_CAST(uint8_t, word >> 32) : 0U,
                          LFPOOL_CAST(uint32_t, word)};
    return place;
}

/* What a stretch's array holds, in its `key`. Any other value is the key of a plain pool, whose
 * rows are slots, and whose objects are live if their headers hold that key. */
enum { LFPOOL_HOLDS_OBJECTS, LFPOOL_HOLDS_POINTERS };

/* How many rows ahead an object is prefetched, where rows hold pointers. */
#define LFPOOL_ROWS_AHEAD 24

typedef struct lfpool_stretch {
    size_t row, end; /* the next row to visit, and the first past the stretch */
    lfpool_array array;
    uintptr_t retired; /* the origin of an array of words, with one bit for each row */
    uint64_t key;
} lfpool_stretch;

LFPOOL_FORCE_INLINE lfpool_word *lfpool_mask_word(uintptr_t origin, size_t row)
{
    return LFPOOL_REINTERPRET(lfpool_word *, origin + row / 64 * sizeof(lfpool_word));
}

/* Moves to the next object. False when the stretch is used up. */
LFPOOL_FORCE_INLINE bool lfpool_stretch_next(lfpool_stretch *stretch, void **object)
{
    /* Every load is relaxed: the sync point that made an object visible also orders its bytes. */
    while (LFPOOL_LIKELY(stretch->row < stretch->end)) {
        size_t row = stretch->row++;
        if (LFPOOL_UNLIKELY(
                LFPOOL_LOAD(lfpool_mask_word(stretch->retired, row), relaxed) >> row % 64 & 1))
            continue;
        *object = lfpool_element(stretch->array, row);
        if (LFPOOL_MORE_OFTEN(stretch->key == LFPOOL_HOLDS_OBJECTS))
            return true;
        if (LFPOOL_LIKELY(stretch->key == LFPOOL_HOLDS_POINTERS)) {
            lfpool_entry *pointer = LFPOOL_CAST(lfpool_entry *, *object);
            lfpool_prefetch(LFPOOL_LOAD(pointer + LFPOOL_ROWS_AHEAD, relaxed));
            *object = LFPOOL_LOAD(pointer, relaxed);
            return true;
        }
        if (LFPOOL_LOAD(lfpool_header_of(*object), relaxed) == stretch->key)
            return true;
    }
    return false;
}

LFPOOL_END_DECLS

#endif
