/* Checks a config's sizes, and works out where everything lies in a block of slots.
 *
 * A slot is the place of one object that never moves, and has a number. 64 slots are a group, which
 * has one bit for each in two masks. A block holds the objects of a range of slots, and then an
 * array of each mask. */
#ifndef LFP_LAYOUT_H
#define LFP_LAYOUT_H

#include <lfpool/iterate.h>

#include "table.h"

#define LFP_GROUP ((size_t)64) /* slots or rows, with one bit each in a word */

#define LFP_MAX_OBJECT_SIZE ((size_t)1 << 30)
#define LFP_MAX_ALIGNMENT 4096

/* How many groups a range touches. It is not empty. */
static inline size_t lfp_groups_in(lfp_range range)
{
    return (range.end - 1) / LFP_GROUP - range.first / LFP_GROUP + 1;
}

/* How each allocation for objects begins, so that an address leads to its pool. */
typedef struct lfp_block_label {
    _Atomic(uint32_t) prefab; /* its pool's index in a set */
} lfp_block_label;

/* Each origin is biased, so that it is indexed by the number of a slot or a group in the pool. */
typedef struct lfp_block {
    lfp_block_label label;
    lfp_range slots;
    const struct lfp_block *previous; /* NULL in the first */
    uintptr_t first_object;
    uintptr_t objects, claimed, built, notes; /* origins */
} lfp_block;

/* Divides by a number that is not known until run time, with one multiplication. */
typedef struct lfp_divisor {
    uintptr_t inverse; /* of its odd part, modulo the word size */
    uintptr_t shift;   /* the rest */
} lfp_divisor;

lfp_divisor lfp_make_divisor(size_t value);

/* Divides a multiple exactly, and throws any other value beyond any count of objects. */
static inline size_t lfp_divide(uintptr_t bytes, lfp_divisor by)
{
    const unsigned last_bit = 8 * sizeof bytes - 1;
    bytes *= by.inverse;
    return bytes >> (by.shift & last_bit) | bytes << ((0 - by.shift) & last_bit);
}

/* What a kind of pool asks of its slots. */
typedef struct lfp_slot_needs {
    size_t header_size; /* the bytes before each object */
    size_t note_size;   /* the bytes for each object on the side */
    size_t most;        /* at most LFP_TABLE_LIMIT */
} lfp_slot_needs;

typedef struct lfp_layout {
    size_t header_size, note_size;
    size_t alignment; /* of objects */
    size_t stride;    /* from one slot to the next */
    lfp_divisor by_stride;
    size_t limit;           /* the most slots */
    size_t initial_objects; /* with the default filled in */
    size_t first_count;     /* the slots of the first block */
} lfp_layout;

/* In a buffer, one block holds every slot. */
lfpool_result lfp_layout_plan(const lfpool_config *config, lfp_slot_needs needs, bool is_in_buffer,
                              lfp_layout *layout);

/* In 64 bits, where no count of at most 2^32 slots of about 1 GiB can overflow. */
uint64_t lfp_block_size(const lfp_layout *layout, lfp_range slots);

/* About how much memory so many built slots take. */
static inline uint64_t lfp_slot_bytes(const lfp_layout *layout, size_t count)
{
    return (uint64_t)count * (layout->stride + layout->note_size) +
           (count + LFP_GROUP - 1) / LFP_GROUP * 2 * sizeof(lfpool_word);
}

/* The bytes at a block's start that are worth huge pages. */
static inline size_t lfp_huge_bytes(const lfp_layout *layout, lfp_range slots)
{
    return lfp_round_down((slots.end - slots.first) * layout->stride, LFP_HUGE_PAGE);
}

/* Lays a block out in zeroed memory of that size, which starts a cache line. A block that begins
 * inside a group shares the masks of the one before. */
lfp_block *lfp_block_init(const lfp_layout *layout, lfp_range slots, void *memory,
                          const lfp_block *previous);

#endif
