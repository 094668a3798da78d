/* The jobs of survey.h. Each writes only to its own rows, and to the ids and slots it frees. */
#include "survey.h"

#include "objects.h"
#include "timers.h"

/* Lists the rows of a mask, and of the timers that may be due if `search` is not NULL. */
LFPOOL_FORCE_INLINE size_t list_rows(const lfp_piece *piece, lfp_mask mask,
                                     lfp_timer_search *search)
{
    lfp_run run = piece->run;
    uint32_t *list = lfp_list_of(piece), *next = list;
    for (lfp_row_set set; lfp_next_in_run(&run, &set);) {
        set.bits = lfp_rows_in(set, mask) | (search ? lfp_may_be_due(search, set) : 0);
        if ((size_t)(next - list) + LFP_GROUP < run.end - piece->run.first)
            next = lfp_list_bits(next, set.start, set.bits);
        else
            while (set.bits)
                *next++ = (uint32_t)lfp_pop_row(&set).number;
        /* Those before the last group are whole, and leave room in the list. */
        const lfpool_word *word = lfp_mask_of(set, mask);
        while (run.first + LFP_LOADS_FIRST * LFP_GROUP < run.end) {
            uint64_t bits[LFP_LOADS_FIRST];
            LFP_UNROLL
            for (size_t i = 0; i < LFP_LOADS_FIRST; i++) {
                set = (lfp_row_set){run.block, run.first + i * LFP_GROUP, UINT64_MAX};
                bits[i] = LFPOOL_LOAD(++word, relaxed) | (search ? lfp_may_be_due(search, set) : 0);
            }
            LFP_UNROLL
            for (size_t i = 0; i < LFP_LOADS_FIRST; i++, run.first += LFP_GROUP)
                next = lfp_list_bits(next, run.first, bits[i]);
        }
    }
    return (size_t)(next - list);
}

/* Most of a large pool may be at rest. */
static bool has_any(lfp_run run, lfp_mask mask)
{
    uint64_t any = 0;
    for (size_t row = lfp_round_down(run.first, LFP_GROUP); !any && row < run.end; row += LFP_GROUP)
        any = LFPOOL_LOAD(lfpool_mask_word(run.block->masks[mask], row), relaxed);
    return any;
}

static void list_mask(lfp_piece *piece, lfp_mask mask)
{
    piece->listed = has_any(piece->run, mask) ? list_rows(piece, mask, NULL) : 0;
}

static void list_with_timers(const lfp_survey *survey, lfp_piece *piece)
{
    lfp_timer_search search = lfp_begin_timer_search(survey->pool);
    size_t count = list_rows(piece, LFP_RETIRED, &search), kept = 0;
    piece->earliest = lfp_earliest_found(&search);

    uint32_t *list = lfp_list_of(piece);
    uint64_t now = lfp_clock(survey->pool);
    bool wants_retired = survey->sought == LFP_ENDED_ROWS;
    for (size_t i = 0; i < count; i++) {
        lfp_row row = {piece->run.block, list[i]};
        bool is_retired = lfp_row_is(row, LFP_RETIRED);
        if (LFPOOL_LIKELY((is_retired & wants_retired) | (!is_retired & lfp_is_due(row, now))))
            list[kept++] = (uint32_t)row.number;
    }
    piece->listed = kept;
}

#define FREE_BATCH 64

static void free_slots_of(lfp_entity_pool *pool, const lfp_row_block *block, const uint32_t *rows,
                          size_t count, lfp_range *freed_slots)
{
    lfp_slot slots[FREE_BATCH];
    for (size_t i = 0; i < count; i++) {
        slots[i] =
            lfp_slots_find(&pool->base.slots, lfp_object_in(pool, (lfp_row){block, rows[i]}));
        if (slots[i].block)
            lfpool_prefetch(lfp_claimed_mask(slots[i]));
    }
    for (size_t i = 0; i < count; i++)
        lfp_free_slot(pool, slots[i], freed_slots);
}

void lfp_free_object(lfp_entity_pool *pool, lfp_row row, lfp_range *freed_slots)
{
    lfp_free_id(&pool->ids, lfp_id_in(pool, lfp_handle_in(row)));
    lfp_remove_rows(lfp_only_row(row), LFP_RETIRED);
    lfp_remove_rows(lfp_only_row(row), LFP_FINISHED);
    if (!lfp_is_packed(pool))
        free_slots_of(pool, row.block, &(uint32_t){(uint32_t)row.number}, 1, freed_slots);
}

static void clear_masks(const lfp_piece *piece, lfp_sought sought)
{
    if (sought == LFP_ENDED_ROWS) {
        /* Whole words: every retired row is listed, and births that have ended are freed already.
         */
        const uint32_t *list = lfp_list_of(piece);
        uintptr_t retired = piece->run.block->masks[LFP_RETIRED];
        for (size_t i = 0, count = piece->listed; i < count; i++)
            LFPOOL_STORE(lfpool_mask_word(retired, list[i]), 0, relaxed);
        return;
    }
    lfp_run run = piece->run;
    for (lfp_row_set set; piece->listed && lfp_next_in_run(&run, &set);) {
        set.bits = lfp_rows_in(set, LFP_FINISHED);
        lfp_remove_rows(set, LFP_RETIRED);
        lfp_remove_rows(set, LFP_FINISHED);
    }
}

static void free_listed(const lfp_survey *survey, lfp_piece *piece)
{
    lfp_entity_pool *pool = survey->pool;
    const uint32_t *list = lfp_list_of(piece);
    const lfp_row_block *block = piece->run.block;
    bool is_shared = lfp_runs_in_parallel(survey->sharing, survey->jobs);
    for (size_t done = 0, count; (count = lfp_min(piece->listed - done, FREE_BATCH));
         done += count) {
        uint32_t ids[FREE_BATCH];
        for (size_t i = 0; i < count; i++)
            ids[i] = lfp_id_in(pool, lfp_handle_in((lfp_row){block, list[done + i]}));
        lfp_free_ids(&pool->ids, ids, count, is_shared);
        if (!lfp_is_packed(pool))
            free_slots_of(pool, block, list + done, count, &piece->freed_slots);
    }
    clear_masks(piece, survey->sought);
}

static void survey_job(void *work, size_t index)
{
    lfp_survey *survey = work;
    lfp_range pieces = lfp_pieces_of_job(survey, index);
    for (size_t i = pieces.first; i < pieces.end; i++) {
        /* A copy, as its neighbours in the array are other cores'. */
        lfp_piece piece = survey->pieces[i];
        if (survey->searches_timers)
            list_with_timers(survey, &piece);
        else
            list_mask(&piece, survey->sought == LFP_FINISHED_ROWS ? LFP_FINISHED : LFP_RETIRED);
        if (survey->sought != LFP_DUE_ROWS)
            free_listed(survey, &piece);
        survey->pieces[i] = piece;
    }
}

void lfp_take_survey(lfp_survey *survey, lfp_entity_pool *pool, size_t count, lfp_sought sought,
                     bool searches_timers)
{
    LFP_ASSERT(searches_timers ? sought == LFP_DUE_ROWS || sought == LFP_ENDED_ROWS
                               : sought != LFP_DUE_ROWS);
    survey->pool = pool;
    survey->sought = sought;
    survey->searches_timers = searches_timers;
    survey->jobs = lfp_plan_jobs(sought == LFP_NO_ROWS ? 0 : count, LFP_LEAST_JOB);
    survey->sharing = &pool->base.config;
    survey->piece_count = survey->listed = 0;
    for (size_t job = 0; job < survey->jobs.count; job++) {
        lfp_range rows = lfp_range_of_job(survey->jobs, job);
        for (lfp_run run; lfp_next_run(&pool->rows, &rows, &run);)
            survey->pieces[survey->piece_count++] =
                (lfp_piece){.run = run, .earliest = LFPOOL_NEVER, .freed_slots = LFP_NONE_FREED};
    }
    lfp_run_jobs(survey->sharing, survey->jobs, survey_job, survey);

    uint64_t earliest = LFPOOL_NEVER;
    lfp_range freed = LFP_NONE_FREED;
    for (lfp_piece *piece = survey->pieces; piece != survey->pieces + survey->piece_count;
         piece++) {
        piece->listed_before = survey->listed;
        survey->listed += piece->listed;
        earliest = lfp_earlier(earliest, piece->earliest);
        freed = (lfp_range){lfp_min(freed.first, piece->freed_slots.first),
                            lfp_max(freed.end, piece->freed_slots.end)};
    }
    lfp_offer_slots(pool, freed);
    if (searches_timers) {
        pool->timers.earliest = earliest;
        pool->timers.hints_are_valid = true;
    }
}
