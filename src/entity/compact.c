/* The steps of compact.h. The table's queue lists the rows that are to move: first the births, and
 * then, if the table shrinks, its own rows past the new end. */
#include "compact.h"

#include "lanes.h"
#include "move.h"
#include "objects.h"
#include "shares.h"
#include "timers.h"

/* More births than this have touched enough of the queue to be worth a system call. */
#define LONG_QUEUE ((size_t)1 << 16)

typedef struct compaction {
    lfp_survey survey;
    lfp_entity_pool *pool;
    size_t count, tail, new_count;
    size_t births;
    size_t still_retired; /* the ids of those that move are listed in the table's keys */
} compaction;

/* ---- Planning ---- */

/* Frees the births that are sought, and takes them out of the queue. Returns how many. */
static size_t free_ended_births(compaction *work, lfp_sought sought)
{
    lfp_entity_pool *pool = work->pool;
    lfp_mask mask = sought == LFP_ENDED_ROWS ? LFP_RETIRED : LFP_FINISHED;
    bool may_be_due = sought == LFP_ENDED_ROWS && lfp_has_timers(pool);
    uint64_t now = lfp_clock(pool);
    lfp_range rows = {work->count, work->tail};
    if (!lfp_rows_count(&pool->rows, rows, mask) && !(may_be_due && lfp_is_any_due(pool, rows)))
        return 0;
    lfp_range freed_slots = LFP_NONE_FREED;
    size_t births = work->births;
    work->births = 0;
    for (size_t i = 0; i < births; i++) {
        lfp_row row = lfp_row_at(&pool->rows, *lfp_queue_at(&pool->rows, i));
        if (lfp_row_is(row, mask) || (may_be_due && lfp_is_due(row, now)))
            lfp_free_object(pool, row, &freed_slots);
        else
            *lfp_queue_at(&pool->rows, work->births++) = (uint32_t)row.number;
    }
    lfp_offer_slots(pool, freed_slots);
    return births - work->births;
}

/* Lists the table's rows past the new end that are not holes, after the births. */
static void list_old_movers(compaction *work)
{
    const lfp_rows *rows = &work->pool->rows;
    size_t next = work->births, row = work->new_count;
    for (size_t i = 0; i < work->survey.piece_count && row < work->count; i++) {
        lfp_piece *piece = &work->survey.pieces[i];
        const uint32_t *holes = lfp_list_of(piece), *end = holes + piece->listed;
        while (piece->listed && holes[piece->listed - 1] >= work->new_count)
            piece->listed--;
        for (holes += piece->listed; row < piece->run.end; row++) {
            if (holes != end && *holes == row)
                holes++;
            else
                *lfp_queue_at(rows, next++) = (uint32_t)row;
        }
    }
}

/* A mask does not move with its rows, so these are found again by their ids. */
static void note_still_retired(compaction *work)
{
    lfp_entity_pool *pool = work->pool;
    lfp_range moving = {lfp_min(work->count, work->new_count), work->tail};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &moving, &set);) {
        set.bits = lfp_rows_in(set, LFP_RETIRED);
        if (set.bits)
            lfp_remove_rows(set, LFP_RETIRED);
        while (set.bits)
            *lfp_key_at(&pool->rows, work->still_retired++) =
                lfp_id_in(pool, lfp_handle_in(lfp_pop_row(&set)));
    }
}

static void retire_again(const compaction *work)
{
    for (size_t i = 0; i < work->still_retired; i++) {
        lfp_row row = lfp_row_by_id(work->pool, (uint32_t)*lfp_key_at(&work->pool->rows, i));
        if (row.block && row.number < work->new_count)
            lfp_add_rows(lfp_only_row(row), LFP_RETIRED);
    }
}

/* ---- Filling the holes ---- */

/* How many of the first rows lie in the block of the very first. */
static size_t in_one_block(const lfp_row_block *block, const uint32_t *rows, size_t most)
{
    size_t count = 1;
    while (count < most && rows[count] - block->rows.first < block->rows.end - block->rows.first)
        count++;
    return count;
}

static void fill_job(void *argument, size_t index)
{
    compaction *work = argument;
    lfp_range pieces = lfp_pieces_of_job(&work->survey, index);
    for (lfp_piece *piece = work->survey.pieces + pieces.first;
         piece != work->survey.pieces + pieces.end; piece++) {
        uint64_t earliest = LFPOOL_NEVER;
        lfp_moves moves = {.to_block = piece->run.block};
        for (size_t done = 0; done < piece->listed; done += moves.count) {
            moves.to = lfp_list_of(piece) + done;
            size_t mover = piece->listed_before + done;
            moves.from = lfp_queue_at(&work->pool->rows, mover);
            moves.count = lfp_block_of(&work->pool->rows, mover)->rows.end - mover;
            moves.from_block = lfp_block_of(&work->pool->rows, moves.from[0]);
            moves.count =
                in_one_block(moves.from_block, moves.from,
                             lfp_min(lfp_min(moves.count, piece->listed - done), LFP_MOST_MOVES));
            earliest = lfp_earlier(earliest, lfp_copy_rows(work->pool, moves));
        }
        piece->earliest = earliest;
    }
}

/* ---- Appending ---- */

/* The queue's entry for the birth that is to be appended at `row`. */
static uint32_t *entry_for(const compaction *work, size_t row)
{
    return lfp_queue_at(&work->pool->rows, work->survey.listed + row - work->count);
}

/* Where the birth that was in `row` is now, when those for the rows below `next` are in place. If
 * it was in one of those, it went where that row's birth came from, as the queue now records. */
static size_t follow_swaps(const compaction *work, size_t row, size_t next)
{
    while (row < next)
        row = *entry_for(work, row);
    return row;
}

/* Brings the appended births into order, where they lie among each other. A lone lane's are in
 * order already. Returns their earliest deadline. */
static uint64_t append_births(const compaction *work)
{
    lfp_entity_pool *pool = work->pool;
    uint64_t earliest = LFPOOL_NEVER;
    uint32_t from[LFP_MOST_MOVES], to[LFP_MOST_MOVES];
    lfp_range rest = {work->count, work->new_count};
    for (lfp_run run; lfp_next_run(&pool->rows, &rest, &run);) {
        size_t first = run.first;
        while (run.first < run.end && *entry_for(work, run.first) == run.first)
            run.first++;
        earliest =
            lfp_earlier(earliest, lfp_keep_rows(pool, (lfp_run){run.block, first, run.first}));

        while (run.first < run.end) {
            lfp_moves moves = {NULL, run.block, from, to, 0};
            for (; run.first < run.end && moves.count < LFP_MOST_MOVES; run.first++) {
                uint32_t *entry = entry_for(work, run.first);
                *entry = (uint32_t)follow_swaps(work, *entry, run.first);
                const lfp_row_block *block = lfp_block_of(&pool->rows, *entry);
                if (moves.count && block != moves.from_block)
                    break;
                moves.from_block = block;
                from[moves.count] = *entry;
                to[moves.count++] = (uint32_t)run.first;
            }
            earliest = lfp_earlier(earliest, lfp_swap_rows(pool, moves));
        }
    }
    return earliest;
}

size_t lfp_compact(lfp_entity_pool *pool, lfp_sought sought, bool searches_timers)
{
    compaction work;
    work.pool = pool;
    /* Relaxed: only sync points write it. */
    work.count = sought == LFP_NO_ROWS ? lfp_count(pool) : LFPOOL_LOAD(&pool->visible, relaxed);
    work.tail = lfp_tail(pool);
    work.births = lfp_gather_births(pool, work.count);
    work.still_retired = 0;
    pool->has_births |= work.births != 0;

    size_t ended = sought != LFP_NO_ROWS && work.births ? free_ended_births(&work, sought) : 0;
    lfp_take_survey(&work.survey, pool, work.count, sought, searches_timers);
    work.new_count = work.count + work.births - work.survey.listed;
    list_old_movers(&work);
    if (sought != LFP_ENDED_ROWS)
        note_still_retired(&work);

    uint64_t earliest = pool->timers.earliest;
    if (work.survey.listed) {
        lfp_run_jobs(work.survey.listed >= LFP_LEAST_SHARED_MOVES ? work.survey.sharing : NULL,
                     work.survey.jobs, fill_job, &work);
        for (size_t i = 0; i < work.survey.piece_count; i++)
            earliest = lfp_earlier(earliest, work.survey.pieces[i].earliest);
    }
    pool->timers.earliest = lfp_earlier(earliest, append_births(&work));
    lfp_rows_vacate(&pool->rows, (lfp_range){work.new_count, work.tail});
    retire_again(&work);
    /* A level has been loaded, and no ordinary frame will list so many. */
    if (work.births > LONG_QUEUE && work.count < work.births &&
        work.births > 2 * pool->base.slots.layout.initial_objects)
        lfp_rows_discard_queue(&pool->rows, work.births);

    lfp_restart_lanes(pool, work.new_count);
    lfp_restart_shares(pool);
    return ended + work.survey.listed;
}
