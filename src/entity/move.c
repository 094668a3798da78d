/* The loops of move.h. Each is compiled for the usual sizes, so that an element moves in registers.
 */
#include "move.h"

#include <string.h>

#include "timers.h"

/* Holes are far apart, so each is a cache miss. */
#define MOVES_AHEAD 16

#define CHUNK 16

/* `size` is at most CHUNK. */
LFPOOL_FORCE_INLINE void move_bytes(char *to, char *from, size_t size, bool swaps)
{
    char displaced[CHUNK];
    if (swaps)
        memcpy(displaced, to, size);
    /* A row may be swapped with itself. */
    memmove(to, from, size);
    if (swaps)
        memcpy(from, displaced, size);
}

/* Calls to memcpy would cost more than the copying, for all but large elements. */
LFPOOL_FORCE_INLINE void move_element(char *to, char *from, size_t size, bool swaps)
{
    if (!swaps && size > 16 * CHUNK) {
        memmove(to, from, size);
        return;
    }
    size_t done = 0;
    for (; done + CHUNK <= size; done += CHUNK)
        move_bytes(to + done, from + done, CHUNK, swaps);
    LFP_UNROLL
    for (size_t piece = CHUNK / 2; piece; piece /= 2) {
        if (size & piece) {
            move_bytes(to + done, from + done, piece, swaps);
            done += piece;
        }
    }
}

LFPOOL_FORCE_INLINE void move_elements(const lfp_moves *moves, size_t array, size_t size,
                                       bool swaps)
{
    lfpool_array to = {moves->to_block->arrays[array].origin, size},
                 from = {moves->from_block->arrays[array].origin, size};
    const uint32_t *to_rows = moves->to, *from_rows = moves->from;
    for (size_t i = 0, count = moves->count; i < count; i++) {
        if (!swaps && i + MOVES_AHEAD < count) {
            char *later = lfpool_element(to, to_rows[i + MOVES_AHEAD]);
            lfp_prefetch(later);
            if (size > 32 || size & (size - 1))
                lfp_prefetch(later + size - 1);
        }
        move_element(lfpool_element(to, to_rows[i]), lfpool_element(from, from_rows[i]), size,
                     swaps);
    }
}

LFPOOL_FORCE_INLINE void move_array(const lfp_moves *moves, size_t array, bool swaps)
{
    size_t size = moves->to_block->arrays[array].size;
    switch (size) {
    case 4:
        move_elements(moves, array, 4, swaps);
        break;
    case 8:
        move_elements(moves, array, 8, swaps);
        break;
    case 16:
        move_elements(moves, array, 16, swaps);
        break;
    case 32:
        move_elements(moves, array, 32, swaps);
        break;
    default:
        move_elements(moves, array, size, swaps);
    }
}

LFPOOL_FORCE_INLINE uint64_t move_rows(lfp_entity_pool *pool, lfp_moves moves, bool swaps)
{
    bool has_timers = lfp_has_timers(pool);
    for (size_t array = 0; array < LFP_FIRST_COLUMN + pool->rows.shape.column_count; array++)
        if (array == LFP_TIMERS ? has_timers : array != LFP_FLAGS || pool->uses_marks)
            move_array(&moves, array, swaps);

    uint64_t earliest = LFPOOL_NEVER;
    for (size_t i = 0; i < moves.count; i++) {
        lfp_row row = {moves.to_block, moves.to[i]};
        lfp_set_row_of_id(&pool->ids, lfp_id_in(pool, lfp_handle_in(row)), row.number);
        if (has_timers)
            earliest = lfp_earlier(earliest, lfp_update_hint(&pool->timers, row));
    }
    return earliest;
}

uint64_t lfp_copy_rows(lfp_entity_pool *pool, lfp_moves moves)
{
    return move_rows(pool, moves, false);
}

uint64_t lfp_swap_rows(lfp_entity_pool *pool, lfp_moves moves)
{
    return move_rows(pool, moves, true);
}

uint64_t lfp_keep_rows(lfp_entity_pool *pool, lfp_run run)
{
    uint64_t earliest = LFPOOL_NEVER;
    for (size_t row = lfp_has_timers(pool) ? run.first : run.end; row < run.end; row++)
        earliest = lfp_earlier(earliest, lfp_update_hint(&pool->timers, (lfp_row){run.block, row}));
    return earliest;
}
