/* A table: an array that grows without a lock, and whose elements never move.
 *
 * It lies in blocks. The first has any size, and each later one reaches to the next power of two.
 * Threads that grow it at once each make the block, and the losers free theirs, so none waits. */
#ifndef LFP_TABLE_H
#define LFP_TABLE_H

#include "heap.h"

/* The most elements: an index plus one fits 32 bits, and arithmetic on indices cannot overflow. */
#define LFP_TABLE_LIMIT ((size_t)(SIZE_MAX > UINT32_MAX ? UINT32_MAX - 63 : 1U << 28))

typedef struct lfp_table {
    size_t first_count;    /* the elements of the first block; not 0 */
    size_t limit;          /* the most elements */
    _Atomic(size_t) count; /* the elements that may be used */
    _Atomic(void *) last_block;
    _Atomic(void *) blocks[33];
} lfp_table;

/* The indices from `first` up to, but not including, `end`. */
typedef struct lfp_range {
    size_t first, end;
} lfp_range;

static inline size_t lfp_table_count(const lfp_table *table)
{
    /* Acquire: pairs with the release in lfp_table_add_block(), so the blocks are there. */
    return LFPOOL_LOAD(&table->count, acquire);
}

/* NULL if there is none. It may be a little ahead of the count. */
static inline void *lfp_table_last_block(const lfp_table *table)
{
    /* Acquire: pairs with the release in lfp_table_add_block(). */
    return LFPOOL_LOAD(&table->last_block, acquire);
}

static inline size_t lfp_table_block_number(const lfp_table *table, size_t index)
{
    return index < table->first_count ? 0 : lfp_highest_bit(index) + 1;
}

/* The block of an element that the caller knows to exist. */
static inline void *lfp_table_block(const lfp_table *table, size_t index)
{
    /* Relaxed: whatever told the caller of the element came after its block. */
    return LFPOOL_LOAD(&table->blocks[lfp_table_block_number(table, index)], relaxed);
}

/* The elements that share a block with `index`, whether or not that block exists. */
static inline lfp_range lfp_table_range(const lfp_table *table, size_t index)
{
    if (index < table->first_count)
        return (lfp_range){0, table->first_count};
    size_t power = (size_t)1 << lfp_highest_bit(index);
    return (lfp_range){lfp_max(power, table->first_count),
                       power + lfp_min(power, table->limit - power)};
}

/* Adds the block for a range that began at the table's count. False if a rival's block was there
 * first; either way, the range may be used afterwards. */
bool lfp_table_add_block(lfp_table *table, lfp_range range, void *block);

/* ---- A table whose blocks are plain arrays ---- */

typedef struct lfp_array {
    lfp_table table;
    size_t element_size;
    void *borrowed; /* the first block, if it is not the heap's */
} lfp_array;

/* `array` is zeroed, and so is `borrowed` unless it is NULL. */
void lfp_array_init(lfp_array *array, size_t element_size, size_t first_count, void *borrowed);
void lfp_array_destroy(lfp_array *array, lfp_heap *heap);

/* Makes at least `count` elements usable. New ones are zeros. False if memory runs out. */
bool lfp_array_extend(lfp_array *array, lfp_heap *heap, size_t count);

static inline void *lfp_array_at(const lfp_array *array, size_t index)
{
    size_t offset = index - lfp_table_range(&array->table, index).first;
    return (char *)lfp_table_block(&array->table, index) + offset * array->element_size;
}

#endif
