/* Iteration over an entity pool: it turns the spans' masks into the stretches of detail/stretch.h.
 * It only reads, and every load is relaxed, because the user's sync point orders what advance
 * wrote.
 */
#include "entity.h"

/* A dense stretch over the first of `groups` that follow one another. */
static void make_dense(const lfpool *pool, lfp_slot first, uint64_t groups, lfpool_stretch *stretch)
{
    size_t count = lfp_run_length(groups) * LFP_GROUP;
    stretch->object = (uintptr_t)lfp_object_at(&pool->slots, first) - pool->slots.layout.stride;
    stretch->end = first.number + count;
    stretch->generations_end = lfp_generation_of(first) + count;
    stretch->index = -1 - (ptrdiff_t)count;
    stretch->epoch = LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed);
}

/* A sparse stretch over `groups`, cut to `range`, which is less than a group in a small block. */
static void make_sparse(const lfpool *pool, lfp_slot first, uint64_t groups, lfp_range range,
                        lfpool_stretch *stretch)
{
    stretch->end = range.end;
    stretch->group = lfp_group_of(first);
    stretch->group_objects = (uintptr_t)lfp_object_at(&pool->slots, first);
    stretch->unvisited = LFPOOL_LOAD(&stretch->group->visible, relaxed);
    if (range.end - range.first < LFP_GROUP)
        stretch->unvisited &= lfp_bit_range(range.first, range.end - range.first);
    stretch->later_groups = groups >> 1;
}

bool lfp_entity_find_stretch(const lfpool *pool, lfp_range range, lfpool_stretch *found)
{
    while (range.first < range.end) {
        lfp_slot first = lfp_slot_at(&pool->slots, range.first);
        size_t count = lfp_min(lfp_min(range.end, first.block->slots.end) - range.first,
                               LFP_SPAN - range.first % LFP_SPAN);
        lfp_range piece = {range.first, range.first + count};
        range.first = piece.end;

        const lfp_span *span = lfp_span_of(first);
        uint64_t groups = LFPOOL_LOAD(&span->occupied, relaxed) &
                          lfp_bit_range(piece.first / LFP_GROUP, (count - 1) / LFP_GROUP + 1);
        if (!groups)
            continue;
        /* One way for the whole piece, as each change of way costs a call. */
        uint64_t holed = groups & ~LFPOOL_LOAD(&span->dense, relaxed);
        bool is_dense = count >= LFP_GROUP &&
                        !LFPOOL_LOAD(&lfp_entities(pool)->has_wrapped, relaxed) &&
                        (!holed || 4 * lfp_count_bits(holed) <= lfp_count_bits(groups));

        first.number = lfp_round_down(piece.first, LFP_SPAN) + lfp_lowest_bit(groups) * LFP_GROUP;
        groups >>= lfp_lowest_bit(groups);
        /* For the retires that the loop will make. */
        if (lfp_is_busy(span))
            lfp_prefetch_bytes(lfp_group_of(first),
                               (lfp_highest_bit(groups) + 1) * sizeof(lfpool_group));
        lfp_prefetch_to_read(span + 2);
        if (is_dense)
            make_dense(pool, first, groups, found);
        else
            make_sparse(pool, first, groups, piece, found);
        return true;
    }
    return false;
}

/* How many slots in a row from `slot` on, and before `end`, are visible and live. */
static size_t count_in_a_row(lfp_slot slot, size_t end)
{
    const lfpool_group *group = lfp_group_of(slot);
    size_t next = slot.number;
    for (bool goes_on = true; goes_on && next < end; group++) {
        uint64_t slots = LFPOOL_LOAD(&group->visible, relaxed) & LFPOOL_LOAD(&group->live, relaxed);
        size_t length = lfp_run_length(slots >> next % LFP_GROUP);
        goes_on = length == LFP_GROUP - next % LFP_GROUP;
        next += length;
    }
    return next - slot.number;
}

size_t lfp_entity_take_run(const lfpool *pool, lfpool_stretch *stretch)
{
    size_t stride = pool->slots.layout.stride, more;
    if (stretch->generations_end) {
        /* The block is that of the slot just given, as a stretch may end past the pool's last slot.
         */
        size_t given = stretch->end - (size_t)-stretch->index;
        lfp_slot next = {lfp_slot_at(&pool->slots, given).block, given + 1};
        more = count_in_a_row(next, stretch->end);
        stretch->index += (ptrdiff_t)more;
        stretch->object += more * stride;
    } else {
        size_t given = (stretch->object - stretch->group_objects) / stride;
        uint64_t after =
            (stretch->unvisited & LFPOOL_LOAD(&stretch->group->live, relaxed)) >> given >> 1;
        more = lfp_run_length(after);
        stretch->unvisited &= ~lfp_bit_range(given, 1 + more);
    }
    return 1 + more;
}
