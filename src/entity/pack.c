/* The copies of pack.h. Everything here is inlined, so that each loop is compiled for one direction
 * and one range of object sizes. */
#include "pack.h"

#include "timers.h"

typedef struct copier {
    lfp_places group, packed;
    size_t size, stride; /* of objects */
    bool packs;
} copier;

LFPOOL_FORCE_INLINE void *copy_bytes(const copier *copy, uintptr_t in_group, uintptr_t packed,
                                     size_t size)
{
    return memcpy((void *)(copy->packs ? packed : in_group),
                  (void *)(copy->packs ? in_group : packed), size);
}

/* The generations and timers of `count` slots in a row. */
LFPOOL_FORCE_INLINE void copy_numbers(copier *copy, size_t slot, size_t count)
{
    size_t narrow = sizeof(uint32_t), wide = sizeof(uint64_t);
    void *generations = copy_bytes(copy, copy->group.generation + slot * narrow,
                                   copy->packed.generation, count * narrow);
    void *timers =
        copy_bytes(copy, copy->group.timer + slot * wide, copy->packed.timer, count * wide);
    lfp_swap_if_big_endian(generations, count, narrow);
    lfp_swap_if_big_endian(timers, count, wide);
    copy->packed.generation += count * narrow;
    copy->packed.timer += count * wide;
}

/* One object of `piece` to 2 * `piece` bytes, as two pieces that may overlap. With a constant
 * `piece` that is a few instructions, where a call to memcpy would take longer than the copy. */
LFPOOL_FORCE_INLINE void copy_object(copier *copy, size_t slot, size_t piece)
{
    uintptr_t object = copy->group.object + slot * copy->stride, rest = copy->size - piece;
    copy_bytes(copy, object, copy->packed.object, piece);
    if (rest)
        copy_bytes(copy, object + rest, copy->packed.object + rest, piece);
    copy->packed.object += copy->size;
}

LFPOOL_FORCE_INLINE void copy_each(copier *copy, lfp_masks masks, size_t piece)
{
    /* One loop does for both unless some are retired, and each loop's end is a mispredicted branch.
     */
    for (uint64_t left = masks.live; left; left &= left - 1) {
        copy_numbers(copy, lfp_lowest_bit(left), 1);
        if (!masks.retired)
            copy_object(copy, lfp_lowest_bit(left), piece);
    }
    for (uint64_t left = masks.retired ? masks.live | masks.retired : 0; left; left &= left - 1)
        copy_object(copy, lfp_lowest_bit(left), piece);
}

LFPOOL_FORCE_INLINE void copy_runs(copier *copy, uint64_t live)
{
    while (live) {
        size_t first = lfp_lowest_bit(live), count = lfp_run_length(live >> first);
        copy_numbers(copy, first, count);
        copy_bytes(copy, copy->group.object + first * copy->size, copy->packed.object,
                   count * copy->size);
        copy->packed.object += count * copy->size;
        live &= ~lfp_bit_range(first, count);
    }
}

LFPOOL_FORCE_INLINE void copy_set(const lfpool *pool, const lfp_slot_set *set, lfp_masks masks,
                                  lfp_places *packed, bool packs, uintptr_t no_timers)
{
    lfp_slot first = {set->start.block, lfp_round_down(set->start.number, LFP_GROUP)};
    masks.live &= set->bits;
    masks.retired &= set->bits;
    copier copy = {
        .group.generation = (uintptr_t)lfp_generation_of(first),
        .group.timer = lfp_has_timers(pool) ? (uintptr_t)lfp_timer_of(first) : no_timers,
        .group.object = (uintptr_t)lfp_object_at(&pool->slots, first),
        .packed = *packed,
        .size = pool->config.object_size,
        .stride = pool->slots.layout.stride,
        .packs = packs,
    };
    /* With one hole at most, a memcpy for each run is quicker. */
    if (copy.size == copy.stride && !masks.retired && !(~masks.live & (~masks.live - 1)))
        copy_runs(&copy, masks.live);
    else if (copy.size < 8 || copy.size >= 128)
        copy_each(&copy, masks, copy.size);
    else if (copy.size < 16)
        copy_each(&copy, masks, 8);
    else if (copy.size < 32)
        copy_each(&copy, masks, 16);
    else if (copy.size < 64)
        copy_each(&copy, masks, 32);
    else
        copy_each(&copy, masks, 64);
    *packed = copy.packed;
}

void lfp_pack(const lfpool *pool, const lfp_slot_set *set, lfp_masks masks, lfp_places *packed)
{
    static const uint64_t zeros[LFP_GROUP];
    copy_set(pool, set, masks, packed, true, (uintptr_t)zeros);
}

void lfp_unpack(const lfpool *pool, const lfp_slot_set *set, lfp_masks masks, lfp_places *packed)
{
    uint64_t unused[LFP_GROUP];
    copy_set(pool, set, masks, packed, false, (uintptr_t)unused);
}
