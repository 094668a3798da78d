/* Lists the rows of the table that a sync point must act on, in parallel where that pays. */
#ifndef LFP_SURVEY_H
#define LFP_SURVEY_H

#include "entity_pool.h"
#include "jobs.h"

/* Which rows to list. */
typedef enum lfp_sought {
    LFP_NO_ROWS,
    LFP_DUE_ROWS,      /* the live ones whose timers are due */
    LFP_FINISHED_ROWS, /* these two are freed as well, and so become holes */
    LFP_ENDED_ROWS,    /* retired, or due */
} lfp_sought;

/* One job's rows within one block. Its list is in that block's `holes`, from its own first row on.
 */
typedef struct lfp_piece {
    lfp_run run;
    size_t listed;
    size_t listed_before; /* in all the pieces before it */
    uint64_t earliest;    /* no timer there is due before this */
    lfp_range freed_slots;
} lfp_piece;

static inline uint32_t *lfp_list_of(const lfp_piece *piece)
{
    return (uint32_t *)(piece->run.block->holes + piece->run.first * sizeof(uint32_t));
}

typedef struct lfp_survey {
    lfp_entity_pool *pool;
    lfp_sought sought;
    bool searches_timers;
    const lfpool_config *sharing; /* for lfp_run_jobs() */
    lfp_jobs jobs;
    size_t listed;
    /* Only the first job's rows can lie in several blocks, as jobs and blocks are powers of two. */
    size_t piece_count;
    lfp_piece pieces[LFP_MOST_JOBS + LFP_OCTAVES];
} lfp_survey;

/* Surveys the rows below `count`. `searches_timers` is from lfp_move_clock(). */
void lfp_take_survey(lfp_survey *survey, lfp_entity_pool *pool, size_t count, lfp_sought sought,
                     bool searches_timers);

static inline lfp_range lfp_pieces_of_job(const lfp_survey *survey, size_t index)
{
    size_t end = survey->piece_count - (survey->jobs.count - 1 - index);
    return (lfp_range){index ? end - 1 : 0, end};
}

/* Frees the id of an object that has ended, and its slot if it has one. */
void lfp_free_object(lfp_entity_pool *pool, lfp_row row, lfp_range *freed_slots);

#endif
