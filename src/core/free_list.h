/* Lock-free lists of unused memory: tagged stacks of records, each of which points to a piece.
 *
 * A link inside the piece would not do, as a slow pop could read it while the next owner writes. So
 * each piece adds a record when it is first made. While the piece is in use, that record or another
 * waits on a stack of spares, and so a push needs no memory. */
#ifndef LFP_FREE_LIST_H
#define LFP_FREE_LIST_H

#include "stack.h"

#define LFP_FIRST_RECORDS 128

/* Zeros are an empty list. */
typedef lfp_stack lfp_free_list;

typedef struct lfp_record {
    lfp_link link;
    void *piece;
} lfp_record;

/* The records that some lists share. Zeros are none. */
typedef struct lfp_records {
    lfp_stack spares;
    _Atomic(uint32_t) count;
    lfp_record first[LFP_FIRST_RECORDS];
    _Atomic(lfp_record *) blocks[20]; /* for the rest; each is twice as large as the last */
} lfp_records;

/* Adds the record for a new piece. False if memory runs out. */
bool lfp_records_add(lfp_records *records);

/* Overlaps no other call. Their lists must be zeroed too. */
void lfp_records_empty(lfp_records *records);

void lfp_free_list_push(lfp_free_list *list, lfp_records *records, void *piece);

/* NULL if the list is empty. */
void *lfp_free_list_pop(lfp_free_list *list, lfp_records *records);

#endif
