/* The loops of move.h. Each is compiled for the usual sizes, so that an element moves in registers.
 */
#include "move.h"

#include <string.h>

#include "timers.h"

#define CHUNK ((size_t)16)

/* `size` is at most CHUNK. */
static inline void move_bytes(char *to, char *from, size_t size, bool swaps)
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
    size_t count = moves->count, done = 0;
    for (; size <= 2 * CHUNK && done + LFP_LOADS_FIRST <= count; done += LFP_LOADS_FIRST) {
        char *targets[LFP_LOADS_FIRST], *sources[LFP_LOADS_FIRST];
        LFP_UNROLL
        for (size_t i = 0; i < LFP_LOADS_FIRST; i++) {
            targets[i] = lfpool_element(to, to_rows[done + i]);
            sources[i] = lfpool_element(from, from_rows[done + i]);
        }
        LFP_UNROLL
        for (size_t i = 0; i < LFP_LOADS_FIRST; i++)
            move_element(targets[i], sources[i], size, swaps);
    }
    for (; done < count; done++)
        move_element(lfpool_element(to, to_rows[done]), lfpool_element(from, from_rows[done]), size,
                     swaps);
}

/* Holes are far apart, so each is a cache miss, and stores alone would take few of those at once.
 */
static void prefetch_holes(const lfp_moves *moves, size_t array)
{
    lfpool_array to = moves->to_block->arrays[array];
    size_t count = moves->count;
    for (size_t i = 0; i < count; i++)
        lfpool_prefetch(lfpool_element(to, moves->to[i]));
    for (size_t i = 0; (to.size > LFP_LINE || to.size & (to.size - 1)) && i < count; i++)
        lfpool_prefetch((char *)lfpool_element(to, moves->to[i] + (size_t)1) - 1);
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

/* Points the index to the rows that have arrived, and makes their hints. */
static uint64_t place_rows(lfp_entity_pool *pool, const lfp_moves *moves)
{
    _Atomic(uint32_t) *entries[LFP_MOST_MOVES], nowhere;
    const lfp_row_block *block = moves->to_block;
    const uint32_t *rows = moves->to;
    size_t count = moves->count;
    for (size_t i = 0; i < count; i++) {
        lfp_id id =
            lfp_find_id(&pool->ids, lfp_id_in(pool, lfp_handle_in((lfp_row){block, rows[i]})));
        /* Only a forbidden overlap can leave an id in a row that has no leaf. */
        entries[i] = LFPOOL_LIKELY(id.leaf) ? lfp_row_of_id(id) : &nowhere;
    }
    for (size_t i = 0; i < count; i++)
        LFPOOL_STORE(entries[i], rows[i], relaxed);

    uint64_t earliest = LFPOOL_NEVER;
    for (size_t i = 0; i < count && lfp_has_timers(pool); i++)
        earliest = lfp_earlier(earliest, lfp_update_hint(&pool->timers, (lfp_row){block, rows[i]}));
    return earliest;
}

LFPOOL_FORCE_INLINE uint64_t move_rows(lfp_entity_pool *pool, lfp_moves moves, bool swaps)
{
    bool has_timers = lfp_has_timers(pool);
    size_t arrays = LFP_FIRST_COLUMN + pool->rows.shape.column_count;
    /* The survey has just read the holes' handles and timers. */
    for (size_t array = LFP_OBJECTS; !swaps && array < arrays; array++)
        prefetch_holes(&moves, array);
    for (size_t array = 0; array < arrays; array++)
        if (array == LFP_TIMERS ? has_timers : array != LFP_FLAGS || pool->uses_marks)
            move_array(&moves, array, swaps);

    return place_rows(pool, &moves);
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
