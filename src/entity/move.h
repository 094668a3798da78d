/* Moves rows at a sync point, array by array, and keeps the index and the timers' hints in step. */
#ifndef LFP_MOVE_H
#define LFP_MOVE_H

#include "entity_pool.h"

#define LFP_MOST_MOVES 64

/* Row from[i] of one block goes to row to[i] of another, or of the same. */
typedef struct lfp_moves {
    const lfp_row_block *from_block, *to_block;
    const uint32_t *from, *to;
    size_t count;
} lfp_moves;

/* Each returns the earliest deadline of the rows that it has placed. */

/* No row is both a source and a destination. */
uint64_t lfp_copy_rows(lfp_entity_pool *pool, lfp_moves moves);

/* Exchanges each pair in turn, and places only to[i]: what it displaces must be moved later. */
uint64_t lfp_swap_rows(lfp_entity_pool *pool, lfp_moves moves);

/* For rows that are in their places already. */
uint64_t lfp_keep_rows(lfp_entity_pool *pool, lfp_run run);

#endif
