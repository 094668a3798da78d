/* Growing and freeing the tables of table.h. */
#include "table.h"

#include "../os/sanitizers.h"

bool lfp_table_add_block(lfp_table *table, lfp_range range, void *block)
{
    _Atomic(void *) *place = &table->blocks[lfp_table_block_number(table, range.first)];
    void *rival = NULL;
    lfp_annotate_give(table);
    /* Release and acquire pair with each other: a loser may be the one to raise the count. */
    bool is_ours = LFPOOL_CAS(place, &rival, block, acq_rel, acquire);
    /* Release, both: they pair with lfp_table_last_block() and lfp_table_count(). Failure means
     * that a rival has done it. */
    void *previous = range.first ? lfp_table_block(table, range.first - 1) : NULL;
    LFPOOL_CAS(&table->last_block, &previous, is_ours ? block : rival, release, relaxed);
    LFPOOL_CAS(&table->count, &range.first, range.end, release, relaxed);
    return is_ours;
}

void lfp_array_init(lfp_array *array, size_t element_size, size_t first_count, void *borrowed)
{
    array->table.first_count = first_count;
    array->table.limit = LFP_TABLE_LIMIT;
    array->element_size = element_size;
    array->borrowed = borrowed;
    if (borrowed)
        lfp_table_add_block(&array->table, (lfp_range){0, first_count}, borrowed);
}

bool lfp_array_extend(lfp_array *array, lfp_heap *heap, size_t count)
{
    if (count > array->table.limit)
        return false;
    for (size_t have; (have = lfp_table_count(&array->table)) < count;) {
        lfp_range range = lfp_table_range(&array->table, have);
        if (range.end - range.first > PTRDIFF_MAX / array->element_size)
            return false;
        size_t size = (range.end - range.first) * array->element_size;
        void *block = lfp_heap_allocate(heap, LFP_FOR_BOOKKEEPING, size);
        if (!block)
            return false;
        if (!lfp_table_add_block(&array->table, range, block))
            lfp_heap_free(heap, LFP_FOR_BOOKKEEPING, block, size);
    }
    return true;
}

void lfp_array_destroy(lfp_array *array, lfp_heap *heap)
{
    for (lfp_range range = {0, 0}; range.end < lfp_table_count(&array->table);) {
        range = lfp_table_range(&array->table, range.end);
        void *block = lfp_table_block(&array->table, range.first);
        if (block != array->borrowed)
            lfp_heap_free(heap, LFP_FOR_BOOKKEEPING, block,
                          (range.end - range.first) * array->element_size);
    }
}
