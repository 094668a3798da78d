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
    lfpool_word claimed, live, visible, admitted, short_lived, was_reset, timer_set, timer_pins;
} lfpool_group;

typedef struct lfpool_stretch {
    uintptr_t base; /* dense: the next object; sparse: the first of `group`; 0 at the end */
    size_t end;     /* the slot after the stretch */

    const lfpool_generation *generation, *generations_end; /* dense: the slots still to visit */
    uint32_t newest; /* the newest generation that is visible */

    const lfpool_group *group; /* sparse: the current group, */
    uint64_t slots;            /* its slots that are still to visit, */
    uint64_t later_groups;     /* and which of the groups after it have objects */
    uint64_t key;              /* of a plain pool, whose `group` is all zeros; otherwise 0 */
} lfpool_stretch;

/* False when the stretch is used up. */
LFPOOL_DETAIL bool lfpool_stretch_next(lfpool_stretch *stretch, size_t stride, void **object)
{
    /* Every load is relaxed: the sync point that made an object visible also orders its bytes. */
    while (LFPOOL_LIKELY(stretch->generation != stretch->generations_end)) {
        *object = LFPOOL_REINTERPRET(void *, stretch->base);
        stretch->base += stride;
        /* A slot without a live object has generation 0, which wraps around and fails too. */
        if (LFPOOL_LIKELY(LFPOOL_LOAD(stretch->generation++, relaxed) - 1 < stretch->newest))
            return true;
    }
    for (;;) {
        while (LFPOOL_LIKELY(stretch->slots)) {
            size_t slot = lfpool_lowest_bit(stretch->slots);
            stretch->slots &= stretch->slots - 1;
            *object = LFPOOL_REINTERPRET(void *, stretch->base + slot * stride);
            if (LFPOOL_LIKELY(LFPOOL_LOAD(&stretch->group->live, relaxed) >> slot & 1) ||
                (stretch->key && LFPOOL_LOAD(lfpool_header_of(*object), relaxed) == stretch->key))
                return true;
        }
        if (!stretch->later_groups)
            return false;
        size_t step = lfpool_lowest_bit(stretch->later_groups) + 1;
        stretch->later_groups >>= step;
        stretch->group += step;
        stretch->base += step * 64 * stride;
        stretch->slots = LFPOOL_LOAD(&stretch->group->visible, relaxed);
    }
}

LFPOOL_END_DECLS

#endif
