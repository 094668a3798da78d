/* Shares a sync point's work among the user's workers, through `parallel_for`. */
#ifndef LFP_JOBS_H
#define LFP_JOBS_H

#include "../core/base.h"

#define LFP_MOST_JOBS 64

/* The fewest rows that are worth a job. A test build may lower it, to a multiple of 64. */
#ifndef LFP_LEAST_JOB
#define LFP_LEAST_JOB 4096
#endif

/* The fewest moves that are worth a second round of jobs. */
#define LFP_LEAST_SHARED_MOVES (LFP_LEAST_JOB / 64)

/* Consecutive ranges of the same size, a power of two, but for the last. */
typedef struct lfp_jobs {
    size_t count, each, total;
} lfp_jobs;

static inline lfp_jobs lfp_plan_jobs(size_t total, size_t least)
{
    size_t each = lfp_power_of_two(lfp_max(total / LFP_MOST_JOBS + 1, least));
    return (lfp_jobs){(total + each - 1) / each, each, total};
}

static inline lfp_range lfp_range_of_job(lfp_jobs jobs, size_t index)
{
    size_t first = index * jobs.each;
    return (lfp_range){first, first + lfp_min(jobs.each, jobs.total - first)};
}

/* Whether lfp_run_jobs() would use other threads. `config` may be NULL. */
static inline bool lfp_runs_in_parallel(const lfpool_config *config, lfp_jobs jobs)
{
    return config && config->parallel_for && jobs.count > 1;
}

static inline void lfp_run_jobs(const lfpool_config *config, lfp_jobs jobs,
                                void (*job)(void *work, size_t index), void *work)
{
    if (lfp_runs_in_parallel(config, jobs))
        config->parallel_for(job, work, jobs.count, config->context);
    else
        for (size_t index = 0; index < jobs.count; index++)
            job(work, index);
}

#endif
