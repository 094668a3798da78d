/* The checks and sizes of layout.h. */
#include "layout.h"

#include "../os/sanitizers.h"

#define MAX_OBJECT_SIZE ((size_t)1 << 30)
#define MAX_ALIGNMENT 4096

/* What SIMD vectors need, and malloc gives. max_align_t has only 8 under MSVC and on Apple's ARM.
 */
#define MAX_DEFAULT_ALIGNMENT 16

#define DEFAULT_INITIAL_OBJECTS 10
#define DEFAULT_INITIAL_BYTES ((size_t)1 << 20)

/* Objects start a page in a block of this size or more, so that stripes (see parts.h) do too. */
#define PAGE_ALIGNED_BYTES ((size_t)32 << 10)

static size_t initial_objects_asked(const lfpool_config *config)
{
    return config->initial_objects == LFPOOL_NONE ? 0 : config->initial_objects;
}

static lfpool_result check_config(const lfpool_config *config, size_t most_slots, bool is_in_buffer)
{
    if (config->object_size == 0 || config->object_size > MAX_OBJECT_SIZE)
        return LFPOOL_BAD_OBJECT_SIZE;
    if (config->alignment > MAX_ALIGNMENT || config->alignment & (config->alignment - 1))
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

/* No group may straddle two blocks, unless the blocks are smaller than it. An entity pool's blocks
 * must also end where its hints do: at a power of two, or with a span. */
static size_t first_block_count(const lfp_layout *layout)
{
    size_t count = lfp_max(layout->initial_objects, 1), unit = count < LFP_GROUP ? 1 : LFP_GROUP;
    if (layout->is_entities && count > LFP_GROUP)
        unit = lfp_min(lfp_power_of_two(count), LFP_SPAN);
    return layout->limit - count < unit ? layout->limit : lfp_round_up(count, unit);
}

/* By Newton's method: each step doubles the number of low bits that are right. */
static uintptr_t inverse_of(uintptr_t odd)
{
    uintptr_t inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}

lfpool_result lfp_layout_plan(const lfpool_config *config, size_t most_slots, bool is_in_buffer,
                              lfp_layout *layout)
{
    lfpool_result result = check_config(config, most_slots, is_in_buffer);
    if (result != LFPOOL_OK)
        return result;

    *layout = (lfp_layout){
        .is_entities = lfp_asks_for_entities(config),
        .is_adjacent = lfp_asks_for_entities(config) && !lfp_annotate_red_zone(),
        .alignment = config->alignment,
        .limit = lfp_min(config->max_objects ? config->max_objects : SIZE_MAX, most_slots),
        .initial_objects = initial_objects_asked(config),
    };
    if (!layout->alignment)
        layout->alignment = (size_t)1
                            << lfp_lowest_bit(config->object_size | MAX_DEFAULT_ALIGNMENT);
    layout->alignment = lfp_max(layout->alignment, lfp_header_size(layout));
    layout->stride = lfp_round_up(
        lfp_header_size(layout) + config->object_size + lfp_annotate_red_zone(), layout->alignment);
    /* ASan forbids memory in whole words, which two threads must not share. */
    if (lfp_annotate_red_zone())
        layout->stride = lfp_round_up(layout->stride, sizeof(uint64_t));

    layout->stride_shift = lfp_lowest_bit(layout->stride);
    layout->stride_inverse = inverse_of(layout->stride >> layout->stride_shift);

    if (config->initial_objects == 0)
        layout->initial_objects = lfp_min(lfp_min(DEFAULT_INITIAL_OBJECTS, layout->limit),
                                          DEFAULT_INITIAL_BYTES / config->object_size);
    layout->first_count = is_in_buffer ? layout->limit : first_block_count(layout);
    return LFPOOL_OK;
}

size_t lfp_column_size(const lfp_layout *layout, lfp_column column)
{
    static const size_t in_entity_pools[LFP_COLUMNS] = {
        [LFP_GROUPS] = sizeof(lfpool_group),
        [LFP_BUILT] = sizeof(lfpool_word),
        [LFP_SPANS] = 1,
        [LFP_GROUP_EXTRAS] = 4 * sizeof(lfpool_word),
        [LFP_GENERATIONS] = LFP_GROUP * sizeof(lfpool_generation),
        [LFP_MARKS] = sizeof(lfpool_word),
        [LFP_COUNTS] = 1,
        [LFP_ROW_TIMERS] = LFP_GROUP / LFP_ROW * sizeof(lfpool_word),
        [LFP_TIMERS] = LFP_GROUP * sizeof(lfpool_word),
    };
    if (layout->is_entities)
        return in_entity_pools[column];
    return column < LFP_PLAIN_COLUMNS ? sizeof(lfpool_word) : 0;
}

/* The groups for which a block has elements in a column. A span takes one cache line, which is one
 * byte for each of its groups. */
static lfp_range groups_in_column(lfp_range slots, lfp_column column)
{
    if (slots.first % LFP_GROUP)
        return (lfp_range){0, 0};
    size_t unit = column == LFP_SPANS ? LFP_SPAN / LFP_GROUP : 1;
    return (lfp_range){lfp_round_down(slots.first / LFP_GROUP, unit),
                       lfp_round_up((slots.end - 1) / LFP_GROUP + 1, unit)};
}

static uint64_t whole_lines(uint64_t bytes)
{
    return (bytes + LFP_LINE - 1) / LFP_LINE * LFP_LINE;
}

static uint64_t column_bytes(const lfp_layout *layout, lfp_range slots, lfp_column column)
{
    lfp_range groups = groups_in_column(slots, column);
    uint64_t bytes = (uint64_t)(groups.end - groups.first) * lfp_column_size(layout, column);
    /* Columns that are seldom written may share a line, and so may a small pool's last few. */
    bool may_share = !layout->is_entities || (column > LFP_GENERATIONS && slots.end <= LFP_GROUP);
    return may_share ? lfp_round_up((size_t)bytes, sizeof(uint64_t)) : whole_lines(bytes);
}

/* Slots begin on a line, after a margin that aligns the first object behind its header. So where
 * the alignment allows, an object starts on the line of its header. */
static size_t margin(const lfp_layout *layout)
{
    return lfp_round_up(lfp_header_size(layout), layout->alignment);
}

static uint64_t object_bytes(const lfp_layout *layout, lfp_range slots)
{
    return whole_lines(margin(layout) + (uint64_t)(slots.end - slots.first) * layout->stride);
}

static size_t start_alignment(const lfp_layout *layout, lfp_range slots)
{
    return layout->is_entities && object_bytes(layout, slots) >= PAGE_ALIGNED_BYTES
               ? MAX_ALIGNMENT
               : lfp_max(layout->alignment, LFP_LINE);
}

uint64_t lfp_block_size(const lfp_layout *layout, lfp_range slots)
{
    uint64_t size = whole_lines(sizeof(lfp_block)) + start_alignment(layout, slots) - LFP_LINE +
                    object_bytes(layout, slots);
    for (lfp_column column = 0; column < LFP_COLUMNS; column++)
        size += column_bytes(layout, slots, column);
    return whole_lines(size);
}

lfp_block *lfp_block_init(const lfp_layout *layout, lfp_range slots, void *memory,
                          const lfp_block *previous)
{
    LFP_ASSERT((uintptr_t)memory % LFP_LINE == 0);
    lfp_block *block = memory;
    block->slots = slots;
    uintptr_t next = lfp_round_up((uintptr_t)(block + 1), start_alignment(layout, slots));
    block->previous = previous;
    block->first_object = next + margin(layout);
    block->objects = block->first_object - slots.first * layout->stride;
    next += (size_t)object_bytes(layout, slots);

    for (lfp_column column = 0; column < LFP_COLUMNS; column++) {
        size_t bias = groups_in_column(slots, column).first * lfp_column_size(layout, column);
        block->columns[column] = slots.first % LFP_GROUP ? previous->columns[column] : next - bias;
        next += (size_t)column_bytes(layout, slots, column);
    }
    return block;
}
