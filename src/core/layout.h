/* Checks a config, and works out where everything lies in a block of slots.
 *
 * A slot is the place of one object, and has a number. 64 slots are a group, which has one bit for
 * each in several masks. Up to 64 groups are a span, which has one bit for each in its own masks.
 * A block holds the objects of a range of slots, and then one array for each of these columns. */
#ifndef LFP_LAYOUT_H
#define LFP_LAYOUT_H

#include <lfpool/iterate.h>

#include "table.h"

#define LFP_ROW 16    /* timers: see entity/expire.h */
#define LFP_GROUP 64  /* slots */
#define LFP_SPAN 4096 /* slots, at most */

typedef enum lfp_column {
    LFP_GROUPS, /* the `claimed` mask, and after it an entity pool's other masks */
    LFP_BUILT,  /* a mask of the slots that are built */
    LFP_PLAIN_COLUMNS,
    /* Only entity pools have the rest. entity/entities.h describes them. */
    LFP_SPANS = LFP_PLAIN_COLUMNS,
    LFP_GROUP_EXTRAS,
    LFP_GENERATIONS,
    LFP_MARKS,
    LFP_COUNTS,
    LFP_ROW_TIMERS,
    LFP_TIMERS,
    LFP_COLUMNS
} lfp_column;

/* How a block begins. Each address is biased, so that it is indexed by the number of a slot, a
 * group or a span in the whole pool. */
typedef struct lfp_block {
    _Atomic(uint32_t) prefab; /* its pool's index in a set, so that an address leads to the pool */
    lfp_range slots;
    const struct lfp_block *previous; /* NULL in the first */
    uintptr_t first_object;
    uintptr_t objects;
    uintptr_t columns[LFP_COLUMNS];
} lfp_block;

typedef struct lfp_layout {
    bool is_entities;
    bool is_adjacent; /* nothing but alignment lies between objects */
    size_t alignment; /* of objects */
    size_t stride;    /* from one object to the next */
    /* For division by the stride: the inverse of its odd part, modulo the word size, and the rest.
     */
    uintptr_t stride_inverse, stride_shift;
    size_t limit;           /* the most slots */
    size_t initial_objects; /* with the default filled in */
    size_t first_count;     /* the slots of the first block */
} lfp_layout;

static inline bool lfp_asks_for_entities(const lfpool_config *config)
{
    return config->entities || config->lifetime || config->expire;
}

/* `most_slots` is at most LFP_TABLE_LIMIT. In a buffer, one block holds every slot. */
lfpool_result lfp_layout_plan(const lfpool_config *config, size_t most_slots, bool is_in_buffer,
                              lfp_layout *layout);

/* The bytes before an object that belong to its slot. */
static inline size_t lfp_header_size(const lfp_layout *layout)
{
    return layout->is_entities ? 0 : sizeof(lfpool_word);
}

/* Divides a multiple of the stride exactly, and throws any other value beyond any count of slots.
 */
static inline size_t lfp_divide_by_stride(const lfp_layout *layout, uintptr_t bytes)
{
    const unsigned last_bit = 8 * sizeof bytes - 1;
    bytes *= layout->stride_inverse;
    return bytes >> (layout->stride_shift & last_bit) |
           bytes << ((0 - layout->stride_shift) & last_bit);
}

/* The bytes of a column that one group takes. */
size_t lfp_column_size(const lfp_layout *layout, lfp_column column);

/* In 64 bits, where no count of at most 2^32 slots of about 1 GiB can overflow. */
uint64_t lfp_block_size(const lfp_layout *layout, lfp_range slots);

/* The bytes at a block's start that are worth huge pages. They cover only objects, so that the
 * timers after them cost no memory unless they are used. */
static inline size_t lfp_huge_bytes(const lfp_layout *layout, lfp_range slots)
{
    return lfp_round_down((slots.end - slots.first) * layout->stride, LFP_HUGE_PAGE);
}

/* Lays a block out in zeroed memory of that size, which starts a cache line. A block that begins
 * inside a group shares the columns of the one before. */
lfp_block *lfp_block_init(const lfp_layout *layout, lfp_range slots, void *memory,
                          const lfp_block *previous);

#endif
