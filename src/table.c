#include "table.h"

#include "annotate.h"
#include "os.h"

#define COMMIT_STEP ((size_t)64 << 10)
#define HUGE_PAGE ((size_t)2 << 20)

/* Smaller tables would waste too much of their last huge page. */
#define HUGE_THRESHOLD (2 * HUGE_PAGE)

void lfp_table_init(lfp_table *table, lfp_table_shape shape)
{
    if (!shape.limit)
        shape.limit = LFP_TABLE_LIMIT;
    table->shape = shape;
    table->second_log2 = lfp_highest_bit(shape.first_count);
    LFPOOL_STORE(&table->blocks[0], (char *)shape.borrowed, relaxed);
    LFPOOL_STORE(&table->count, shape.borrowed ? shape.first_count : 0, relaxed);
}

/* The bytes of a block's mapping that come before element `index`. */
static size_t bytes_before(const lfp_table *table, lfp_block block, size_t index)
{
    return table->shape.margin + (index - block.first) * table->shape.element_size;
}

static size_t mapping_size(const lfp_table *table, lfp_block block)
{
    return lfp_round_up(bytes_before(table, block, block.end), lfp_os_page_size());
}

/* NULL if the block is borrowed, or not mapped yet. */
static char *mapping_of(const lfp_table *table, lfp_block block)
{
    /* Acquire: pairs with the release in map_block(). */
    char *start = LFPOOL_LOAD(&table->blocks[block.number], acquire);
    return start && start != table->shape.borrowed ? start - table->shape.margin : NULL;
}

static char *map_block(lfp_table *table, lfp_block block)
{
    char *mapping = mapping_of(table, block);
    if (mapping)
        return mapping;
    if (block.end - block.first > (SIZE_MAX / 2) / table->shape.element_size)
        return NULL;

    size_t size = mapping_size(table, block);
    mapping = lfp_os_map(size, false);
    if (!mapping)
        return NULL;
    lfp_annotate_give(table);

    char *rival = NULL;
    /* Release: pairs with the acquire in mapping_of(), so rivals commit it after mapping. */
    if (!LFPOOL_CAS(&table->blocks[block.number], &rival, mapping + table->shape.margin, release,
                    relaxed)) {
        lfp_os_unmap(mapping, size);
        return mapping_of(table, block);
    }
    if (table->shape.holds_objects)
        lfp_annotate_roots(mapping, size, true);
    return mapping;
}

/* Commits elements `have` to `want` of one block, and some more, so that system calls are rare.
 * Returns the table's new count, or 0. */
static size_t commit_block(lfp_table *table, lfp_block block, size_t have, size_t want)
{
    char *mapping = map_block(table, block);
    if (!mapping)
        return 0;

    size_t table_bytes = have * table->shape.element_size;
    bool huge = table->shape.is_dense && want * table->shape.element_size > HUGE_THRESHOLD;
    size_t from = lfp_round_down(bytes_before(table, block, have), lfp_os_page_size());
    size_t to = lfp_max(bytes_before(table, block, want), from + table_bytes / 8);
    to = lfp_round_up((uintptr_t)mapping + to, huge ? HUGE_PAGE : COMMIT_STEP) - (uintptr_t)mapping;
    to = lfp_min(lfp_max(to, from + COMMIT_STEP), mapping_size(table, block));

    if (!lfp_os_commit(mapping + from, to - from))
        return 0;
    if (huge)
        lfp_os_advise_huge(mapping + from, to - from, true);
    return lfp_min(block.first + (to - table->shape.margin) / table->shape.element_size, block.end);
}

bool lfp_table_extend(lfp_table *table, size_t count)
{
    if (count > table->shape.limit)
        return false;
    for (size_t have = lfp_table_count(table); have < count;) {
        lfp_block block = lfp_table_block_of(table, have);
        have = commit_block(table, block, have, lfp_min(count, block.end));
        if (!have)
            return false;
        lfp_raise(&table->count, have);
    }
    lfp_annotate_take(table);
    return true;
}

bool lfp_table_init_mapped(lfp_table *table, lfp_table_shape shape)
{
    for (; shape.first_count; shape.first_count /= 4) {
        lfp_table_init(table, shape);
        if (lfp_table_extend(table, 1))
            return true;
        lfp_table_destroy(table);
        LFPOOL_STORE(&table->blocks[0], (char *)NULL, relaxed);
    }
    return false;
}

void lfp_table_shrink(lfp_table *table, size_t count)
{
    if (table->shape.borrowed)
        count = lfp_max(count, table->shape.first_count);
    size_t have = lfp_table_count(table);
    if (count >= have)
        return;

    LFPOOL_STORE(&table->count, count, relaxed);
    for (lfp_block block; count < have; count = block.end) {
        block = lfp_table_block_of(table, count);
        size_t size = mapping_size(table, block);
        size_t kept = lfp_round_up(bytes_before(table, block, count), lfp_os_page_size());
        if (count == block.first)
            kept = 0;
        if (kept < size)
            lfp_os_decommit(mapping_of(table, block) + kept, size - kept);
    }
}

void lfp_table_discard(lfp_table *table, size_t first, size_t end)
{
    size_t page = lfp_os_page_size();
    for (lfp_block block; first < end; first = block.end) {
        block = lfp_table_block_of(table, first);
        char *mapping = mapping_of(table, block);
        size_t from = lfp_round_up(bytes_before(table, block, first), page);
        size_t to = lfp_round_down(bytes_before(table, block, lfp_min(end, block.end)), page);
        if (!mapping || from >= to)
            continue;
        /* Or the kernel would fill the gap again, to make a huge page. */
        if (table->shape.is_dense)
            lfp_os_advise_huge(mapping, mapping_size(table, block), false);
        lfp_os_discard(mapping + from, to - from);
    }
}

void lfp_table_destroy(lfp_table *table)
{
    for (size_t index = 0; index < table->shape.limit;) {
        lfp_block block = lfp_table_block_of(table, index);
        char *mapping = mapping_of(table, block);
        if (mapping && table->shape.holds_objects)
            lfp_annotate_roots(mapping, mapping_size(table, block), false);
        if (mapping)
            lfp_os_unmap(mapping, mapping_size(table, block));
        index = block.end;
    }
}
