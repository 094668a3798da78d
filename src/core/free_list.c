/* The free lists of free_list.h. Their records come straight from the system, as the heap is built
 * on them. */
#include "free_list.h"

#include <string.h>

#include "../os/os.h"
#include "../os/sanitizers.h"

#define SMALLEST_BLOCK ((size_t)1 << 16) /* bytes */
#define RECORDS_IN_SMALLEST (SMALLEST_BLOCK / 16)

_Static_assert(sizeof(lfp_record) * RECORDS_IN_SMALLEST <= SMALLEST_BLOCK, "they must fit");

/* Keeps an index within 32 bits, and the size of its block too. */
#define MOST_RECORDS ((uint32_t)1 << 27)

/* For an index past the first records. */
static size_t block_of(size_t index)
{
    return lfp_highest_bit(index / RECORDS_IN_SMALLEST + 1);
}

static lfp_link *record_at(void *nodes, size_t index)
{
    lfp_records *records = nodes;
    if (index < LFP_FIRST_RECORDS)
        return &records->first[index].link;
    size_t block = block_of(index), before = (RECORDS_IN_SMALLEST << block) - RECORDS_IN_SMALLEST;
    /* Relaxed: whatever told the caller of the record came after its block. */
    return &LFPOOL_LOAD(&records->blocks[block], relaxed)[index - before].link;
}

static bool provide_block(lfp_records *records, size_t block)
{
    /* Acquire, here and on failure: pairs with the release below, so the block is mapped. */
    if (LFPOOL_LOAD(&records->blocks[block], acquire))
        return true;
    lfp_record *made = lfp_os_map(SMALLEST_BLOCK << block, SMALLEST_BLOCK), *none = NULL;
    if (made && !LFPOOL_CAS(&records->blocks[block], &none, made, acq_rel, acquire))
        lfp_os_unmap(made, SMALLEST_BLOCK << block);
    return made != NULL;
}

bool lfp_records_add(lfp_records *records)
{
    /* Relaxed: the count only keeps rivals apart. */
    uint32_t index = LFPOOL_LOAD(&records->count, relaxed);
    do {
        if (index == MOST_RECORDS ||
            (index >= LFP_FIRST_RECORDS && !provide_block(records, block_of(index))))
            return false;
    } while (!LFPOOL_CAS(&records->count, &index, index + 1, relaxed, relaxed));
    lfp_link *link = record_at(records, index);
    link->index = index;
    lfp_stack_push(&records->spares, link);
    return true;
}

void lfp_records_empty(lfp_records *records)
{
    for (size_t block = 0; block < sizeof records->blocks / sizeof *records->blocks; block++) {
        /* Relaxed: no other call overlaps. */
        lfp_record *start = LFPOOL_LOAD(&records->blocks[block], relaxed);
        if (start)
            lfp_os_unmap(start, SMALLEST_BLOCK << block);
    }
    memset(records, 0, sizeof *records);
}

void lfp_free_list_push(lfp_free_list *list, lfp_records *records, void *piece)
{
    lfp_record *record = lfp_stack_pop(&records->spares, record_at, records);
    LFP_ASSERT(record); /* there is a spare for each piece in use */
    record->piece = piece;
    lfp_annotate_give(list);
    lfp_stack_push(list, &record->link);
}

void *lfp_free_list_pop(lfp_free_list *list, lfp_records *records)
{
    lfp_record *record = lfp_stack_pop(list, record_at, records);
    if (!record)
        return NULL;
    lfp_annotate_take(list);
    void *piece = record->piece;
    lfp_stack_push(&records->spares, &record->link);
    return piece;
}
