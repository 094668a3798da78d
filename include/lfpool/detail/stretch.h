/* How inline code walks over objects. The library hands a cursor one stretch of slots at a time.
 *
 * A stretch with few holes is dense: it is walked slot by slot, as an array is. There, a branch for
 * each hole costs less than decoding a mask. Any other stretch is sparse: it is walked by the bits
 * of a mask for each group of 64 slots, so that a hole costs nothing. Either way, each object is
 * checked just before it is given, because the loop may have ended its life. */
#ifndef LFPOOL_DETAIL_STRETCH_H
#define LFPOOL_DETAIL_STRETCH_H

#include "fast_path.h"

LFPOOL_BEGIN_DECLS

typedef LFPOOL_ATOMIC(uint32_t) lfpool_generation;

/* An entity pool's masks for one group. src/entity/entities.h describes them all. */
typedef struct lfpool_group {
    lfpool_word claimed, live, visible, admitted;
} lfpool_group;

typedef struct lfpool_stretch {
    uintptr_t object; /* the last that was visited; in a dense stretch, the next is a stride on */
    size_t end;       /* the first slot past the stretch; SIZE_MAX if there are no more */

    /* Dense. The index is that of the last slot visited, and counts up to -1. */
    const lfpool_generation *generations_end;
    ptrdiff_t index;
    uint32_t epoch;

    /* Sparse. */
    const lfpool_group *group;
    uintptr_t group_objects; /* the address of the group's first object */
    uint64_t unvisited;      /* those of the group that are still to visit */
    uint64_t later_groups;   /* which of the groups after it have objects, from bit 0 up */
    uint64_t key;            /* of a plain pool, whose `group` is all zeros; otherwise 0 */
} lfpool_stretch;

/* Moves to the next object. False when the stretch is used up. */
LFPOOL_FORCE_INLINE bool lfpool_stretch_next(lfpool_stretch *stretch, size_t stride)
{
    /* Every load is relaxed: the sync point that made an object visible also orders its bytes. */
    while (LFPOOL_MORE_OFTEN(++stretch->index < 0)) {
        stretch->object += stride;
        /* Otherwise compilers keep copies of both for the loop over holes, and update them all. */
        LFPOOL_OPAQUE(stretch->index);
        LFPOOL_OPAQUE(stretch->object);
        /* Epochs count down, so this passes over both the new objects and the holes, which are 0.
         */
        if (LFPOOL_LIKELY(LFPOOL_LOAD(stretch->generations_end + stretch->index, relaxed) >
                          stretch->epoch))
            return true;
    }
    for (;;) {
        while (LFPOOL_LIKELY(stretch->unvisited)) {
            size_t slot = lfpool_lowest_bit(stretch->unvisited);
            stretch->unvisited &= stretch->unvisited - 1;
            stretch->object = stretch->group_objects + slot * stride;
            if (LFPOOL_LIKELY(LFPOOL_LOAD(&stretch->group->live, relaxed) >> slot & 1))
                return true;
            void *object = LFPOOL_REINTERPRET(void *, stretch->object);
            if (stretch->key && LFPOOL_LOAD(lfpool_header_of(object), relaxed) == stretch->key)
                return true;
        }
        if (!stretch->later_groups)
            return false;
        size_t step = lfpool_lowest_bit(stretch->later_groups) + 1;
        stretch->later_groups >>= step;
        stretch->group += step;
        stretch->group_objects += step * 64 * stride;
        stretch->unvisited = LFPOOL_LOAD(&stretch->group->visible, relaxed);
    }
}

LFPOOL_END_DECLS

#endif
