/* The jobs of survey.h. Each writes only to its own rows, but for the ids and slots that it frees.
 */
#include "survey.h"

#include "objects.h"
#include "timers.h"

/* Most groups have no row to list, or one or two, so those cost no branch. */
static inline size_t append_rows(uint32_t *list, size_t count, size_t most, lfp_row_set set)
{
    if (LFPOOL_LIKELY(count + 2 <= most)) {
        for (size_t i = 0; i < 2; i++) {
            list[count] = (uint32_t)(set.start + lfp_lowest_bit(set.bits | lfp_bit(LFP_GROUP - 1)));
            count += set.bits != 0;
            set.bits &= set.bits - 1;
        }
    }
    while (set.bits)
        list[count++] = (uint32_t)lfp_pop_row(&set).number;
    return count;
}

static void list_mask(lfp_piece *piece, lfp_mask mask)
{
    uint32_t *list = lfp_list_of(piece);
    size_t count = 0, most = piece->run.end - piece->run.first;
    lfp_run run = piece->run;
    for (lfp_row_set set; lfp_next_in_run(&run, &set);) {
        /* Most of a large pool may be at rest. */
        if (!count && !lfp_rows_in(set, mask))
            continue;
        set.bits = lfp_rows_in(set, mask);
        count = append_rows(list, count, most, set);
    }
    piece->listed = count;
}

static void list_with_timers(const lfp_survey *survey, lfp_piece *piece)
{
    lfp_timer_search search = lfp_begin_timer_search(survey->pool);
    uint32_t *list = lfp_list_of(piece);
    size_t count = 0, most = piece->run.end - piece->run.first;
    lfp_run run = piece->run;
    for (lfp_row_set set; lfp_next_in_run(&run, &set);) {
        set.bits = lfp_may_be_due(&search, set) | lfp_rows_in(set, LFP_RETIRED);
        count = append_rows(list, count, most, set);
    }
    piece->earliest = lfp_earliest_found(&search);

    uint64_t now = lfp_clock(survey->pool);
    bool wants_retired = survey->sought == LFP_ENDED_ROWS;
    for (size_t i = 0; i < count; i++) {
        lfp_row row = {run.block, list[i]};
        bool is_due = lfp_is_due(row, now), is_retired = lfp_row_is(row, LFP_RETIRED);
        list[piece->listed] = list[i];
        piece->listed += is_retired ? wants_retired : is_due;
    }
}

LFPOOL_FORCE_INLINE void free_object_in(lfp_entity_pool *pool, lfp_row row, lfp_range *freed_slots,
                                        bool is_shared)
{
    lfp_free_id(&pool->ids, lfp_id_in(pool, lfp_handle_in(row)), is_shared);
    lfp_remove_rows(lfp_only_row(row), LFP_RETIRED);
    if (!lfp_is_packed(pool))
        lfp_free_slot(pool, lfp_slots_find(&pool->base.slots, lfp_object_in(pool, row)),
                      freed_slots);
}

void lfp_free_object(lfp_entity_pool *pool, lfp_row row, lfp_range *freed_slots)
{
    free_object_in(pool, row, freed_slots, false);
}

static void free_listed(const lfp_survey *survey, lfp_piece *piece)
{
    const uint32_t *list = lfp_list_of(piece);
    const lfp_row_block *block = piece->run.block;
    bool is_shared = lfp_runs_in_parallel(survey->sharing, survey->jobs);
    for (size_t i = 0; i < piece->listed; i++)
        lfp_prefetch(lfp_word_of((lfp_row){block, list[i]}, LFP_HANDLES));
    for (size_t i = 0; i < piece->listed; i++) {
        lfp_row row = {block, list[i]};
        free_object_in(survey->pool, row, &piece->freed_slots, is_shared);
        if (survey->sought == LFP_FINISHED_ROWS)
            lfp_remove_rows(lfp_only_row(row), LFP_FINISHED);
    }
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

void lfp_take_survey(lfp_survey *survey, lfp_entity_pool *pool, lfp_sought sought,
                     bool searches_timers)
{
    LFP_ASSERT(searches_timers ? sought == LFP_DUE_ROWS || sought == LFP_ENDED_ROWS
                               : sought != LFP_DUE_ROWS);
    survey->pool = pool;
    survey->sought = sought;
    survey->searches_timers = searches_timers;
    survey->jobs = lfp_plan_jobs(sought == LFP_NO_ROWS ? 0 : lfp_count(pool), LFP_LEAST_JOB);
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
