/* Adds and frees the blocks of slots.h, and keeps its search pointers. */
#include "slots.h"

#include "../os/os.h"
#include "../os/sanitizers.h"

static bool add_block(lfp_slots *slots, lfp_range range, void *memory)
{
    const lfp_block *previous =
        range.first ? lfp_table_block(&slots->table, range.first - 1) : NULL;
    lfp_block *block = lfp_block_init(&slots->layout, range, memory, previous);
    /* Relaxed: the table publishes it. */
    LFPOOL_STORE(&block->label.prefab, slots->prefab, relaxed);
    return lfp_table_add_block(&slots->table, range, block);
}

static void free_block(lfp_slots *slots, lfp_block *block)
{
    size_t size = (size_t)lfp_block_size(&slots->layout, block->slots);
    lfp_heap_free(slots->heap, LFP_FOR_OBJECTS, block, size);
}

void lfp_slots_init(lfp_slots *slots, uint32_t prefab, const lfp_layout *layout, lfp_heap *heap)
{
    slots->layout = *layout;
    slots->heap = heap;
    slots->prefab = prefab;
    slots->table.first_count = layout->first_count;
    slots->table.limit = layout->limit;
}

char *lfp_slots_borrow(lfp_slots *slots, char *buffer)
{
    lfp_range all = {0, slots->layout.limit};
    slots->is_in_buffer = true;
    add_block(slots, all, buffer);
    return buffer + lfp_block_size(&slots->layout, all);
}

void lfp_slots_destroy(lfp_slots *slots)
{
    for (size_t end = slots->is_in_buffer ? 0 : lfp_slots_count(slots); end;) {
        lfp_block *block = lfp_table_block(&slots->table, end - 1);
        end = block->slots.first;
        free_block(slots, block);
    }
}

bool lfp_slots_extend(lfp_slots *slots, size_t count)
{
    if (count > slots->layout.limit)
        return false;
    for (size_t have; (have = lfp_slots_count(slots)) < count;) {
        lfp_range range = lfp_table_range(&slots->table, have);
        uint64_t size = lfp_block_size(&slots->layout, range);
        void *memory = size <= LFP_LARGEST_ALLOCATION
                           ? lfp_heap_allocate(slots->heap, LFP_FOR_OBJECTS, (size_t)size)
                           : NULL;
        if (!memory)
            return false;
        size_t huge = lfp_huge_bytes(&slots->layout, range);
        /* Before the block's first write, which would already take a whole huge page. */
        if (huge)
            lfp_os_advise_huge(memory, huge, true);
        if (!add_block(slots, range, memory))
            free_block(slots, memory);
    }
    return true;
}

void lfp_slots_refuse_huge_pages(const lfp_slots *slots)
{
    for (const lfp_block *block = lfp_table_last_block(&slots->table); block;
         block = block->previous) {
        size_t huge = lfp_huge_bytes(&slots->layout, block->slots);
        if (huge && !slots->is_in_buffer)
            lfp_os_advise_huge((void *)(uintptr_t)block, huge, false);
    }
}

void lfp_slots_rewind(lfp_slots *slots, size_t slot)
{
    for (lfp_wanted wanted = 0; wanted < LFP_KINDS_WANTED; wanted++) {
        lfpool_word *pointer = &slots->search_from[wanted];
        uint64_t seen = LFPOOL_LOAD(pointer, relaxed), lowered;
        do
            lowered = lfp_tagged(lfp_tag_of(seen) + 1, lfp_min(lfp_index_of(seen), slot));
        /* Release: pairs with the acquire in lfp_search_start(). */
        while (!LFPOOL_CAS(pointer, &seen, lowered, release, relaxed));
    }
}

void lfp_give_back(lfp_slots *slots, lfp_slot_set set)
{
    if (!set.bits)
        return;
    lfp_unclaim(set);
    lfp_slots_rewind(slots, lfp_lowest_slot(set).number);
}

void lfp_search_passed(lfp_slots *slots, lfp_wanted wanted, uint64_t start, size_t slot)
{
    /* Release: pairs with the acquire in lfp_search_start(), so a search that skips these slots
     * sees all that this one saw. Failure only makes the next search longer. */
    if (slot > lfp_index_of(start))
        LFPOOL_CAS(&slots->search_from[wanted], &start, lfp_tagged(lfp_tag_of(start), slot),
                   release, relaxed);
}
