/* The checks and sizes of layout.h. */
#include "layout.h"

#include "../os/sanitizers.h"

/* What SIMD vectors need, and malloc gives. max_align_t has only 8 under MSVC and on Apple's ARM.
 */
#define MAX_DEFAULT_ALIGNMENT 16

#define DEFAULT_INITIAL_OBJECTS 10
#define DEFAULT_INITIAL_BYTES ((size_t)1 << 20)

static size_t initial_objects_asked(const lfpool_config *config)
{
    return config->initial_objects == LFPOOL_NONE ? 0 : config->initial_objects;
}

static lfpool_result check_config(const lfpool_config *config, size_t most_slots, bool is_in_buffer)
{
    if (config->object_size == 0 || config->object_size > LFP_MAX_OBJECT_SIZE)
        return LFPOOL_BAD_OBJECT_SIZE;
    if (config->alignment > LFP_MAX_ALIGNMENT || config->alignment & (config->alignment - 1))
        return LFPOOL_BAD_ALIGNMENT;
    if (config->max_objects && initial_objects_asked(config) > config->max_objects)
        return LFPOOL_INITIAL_ABOVE_MAX;
    if (config->prototype && config->construct)
        return LFPOOL_PROTOTYPE_WITH_CONSTRUCT;
    if (initial_objects_asked(config) > most_slots)
        return LFPOOL_TOO_MANY_OBJECTS;
    if (is_in_buffer && !config->max_objects)
        return LFPOOL_MEMORY_WITHOUT_MAX;
    return is_in_buffer && config->max_objects > most_slots ? LFPOOL_TOO_MANY_OBJECTS : LFPOOL_OK;
}

/* No group may straddle two blocks, unless the blocks are smaller than it. */
static size_t first_block_count(const lfp_layout *layout)
{
    size_t count = lfp_max(layout->initial_objects, 1), unit = count < LFP_GROUP ? 1 : LFP_GROUP;
    return layout->limit - count < unit ? layout->limit : lfp_round_up(count, unit);
}

lfp_divisor lfp_make_divisor(size_t value)
{
    uintptr_t shift = lfp_lowest_bit(value), odd = value >> shift, inverse = odd;
    /* By Newton's method: each step doubles the number of low bits that are right. */
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return (lfp_divisor){inverse, shift};
}

lfpool_result lfp_layout_plan(const lfpool_config *config, lfp_slot_needs needs, bool is_in_buffer,
                              lfp_layout *layout)
{
    lfpool_result result = check_config(config, needs.most, is_in_buffer);
    if (result != LFPOOL_OK)
        return result;

    *layout = (lfp_layout){
        .header_size = needs.header_size,
        .note_size = needs.note_size,
        .alignment = config->alignment,
        .limit = lfp_min(config->max_objects ? config->max_objects : SIZE_MAX, needs.most),
        .initial_objects = initial_objects_asked(config),
    };
    if (!layout->alignment)
        layout->alignment = (size_t)1
                            << lfp_lowest_bit(config->object_size | MAX_DEFAULT_ALIGNMENT);
    layout->alignment = lfp_max(layout->alignment, needs.header_size);
    layout->stride = lfp_round_up(needs.header_size + config->object_size + lfp_annotate_red_zone(),
                                  layout->alignment);
    /* ASan forbids memory in whole words, which two threads must not share. */
    if (lfp_annotate_red_zone())
        layout->stride = lfp_round_up(layout->stride, sizeof(uint64_t));
    layout->by_stride = lfp_make_divisor(layout->stride);

    if (config->initial_objects == 0)
        layout->initial_objects = lfp_min(lfp_min(DEFAULT_INITIAL_OBJECTS, layout->limit),
                                          DEFAULT_INITIAL_BYTES / config->object_size);
    layout->first_count = is_in_buffer ? layout->limit : first_block_count(layout);
    return LFPOOL_OK;
}

/* The bytes of one mask. A block that begins inside a group has none of its own. */
static size_t mask_bytes(lfp_range slots)
{
    return slots.first % LFP_GROUP ? 0 : lfp_groups_in(slots) * sizeof(lfpool_word);
}

/* Slots begin on a line, after a margin that aligns the first object behind its header. So where
 * the alignment allows, an object starts on the line of its header. */
static size_t margin(const lfp_layout *layout)
{
    return lfp_round_up(layout->header_size, layout->alignment);
}

static uint64_t object_bytes(const lfp_layout *layout, lfp_range slots)
{
    return lfp_whole_lines(margin(layout) + (uint64_t)(slots.end - slots.first) * layout->stride);
}

static size_t start_alignment(const lfp_layout *layout)
{
    return lfp_max(layout->alignment, LFP_LINE);
}

uint64_t lfp_block_size(const lfp_layout *layout, lfp_range slots)
{
    return lfp_whole_lines(sizeof(lfp_block)) + start_alignment(layout) - LFP_LINE +
           object_bytes(layout, slots) +
           lfp_whole_lines(2 * mask_bytes(slots) +
                           (uint64_t)(slots.end - slots.first) * layout->note_size);
}

lfp_block *lfp_block_init(const lfp_layout *layout, lfp_range slots, void *memory,
                          const lfp_block *previous)
{
    LFP_ASSERT((uintptr_t)memory % LFP_LINE == 0);
    lfp_block *block = memory;
    block->slots = slots;
    uintptr_t next = lfp_round_up((uintptr_t)(block + 1), start_alignment(layout));
    block->previous = previous;
    block->first_object = next + margin(layout);
    block->objects = block->first_object - slots.first * layout->stride;
    next += (size_t)object_bytes(layout, slots);

    size_t mask = mask_bytes(slots), bias = slots.first / LFP_GROUP * sizeof(lfpool_word);
    block->claimed = mask ? next - bias : previous->claimed;
    block->built = mask ? next + mask - bias : previous->built;
    block->notes = next + 2 * mask - slots.first * layout->note_size;
    return block;
}
