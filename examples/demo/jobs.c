/* The job system's workers, and how they wait. */
#define _POSIX_C_SOURCE 200809L
#include "jobs.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "../../tests/support/crew.h"
#include "queue.h"

enum { SPINS = 2000 };

struct worker {
    _Alignas(CACHE_LINE) struct queue queue;
    sem_t wake;
};

struct jobs {
    struct store *store;
    struct crew *crew; /* every worker but the first */
    atomic_size_t unfinished;
    sem_t finished;
    atomic_bool stopping;
    int spins; /* 0 if workers share cores, as one that spun would hold another up */
    size_t count;
    struct worker workers[];
};

/* Spins first, as waking a sleeping thread can take as long as a whole phase. */
static void wait_on(const struct jobs *jobs, sem_t *semaphore)
{
    for (int spin = 0; spin < jobs->spins; spin++) {
        if (sem_trywait(semaphore) == 0)
            return;
        ck_pr_stall();
    }
    while (sem_wait(semaphore) != 0)
        if (errno != EINTR)
            err(EXIT_FAILURE, "sem_wait");
}

static void drain(struct jobs *jobs, size_t worker)
{
    for (struct job *job; (job = queue_pop(&jobs->workers[worker].queue));) {
        for (size_t i = job->first; i < job->end; i++)
            job->run(job->context, i, worker);
        jobs->store->release_job(jobs->store, job);
        /* Acquire and release: pairs with this line on the other workers, so whichever finishes
         * last has seen the work of all the jobs, and passes it on through the semaphore. */
        if (atomic_fetch_sub_explicit(&jobs->unfinished, 1, memory_order_acq_rel) == 1)
            sem_post(&jobs->finished);
    }
}

static void work(size_t member, void *context)
{
    struct jobs *jobs = context;
    size_t worker = member + 1;
    /* Relaxed: jobs_destroy() posts `wake` after its store, and the semaphore orders the two. */
    while (!atomic_load_explicit(&jobs->stopping, memory_order_relaxed)) {
        drain(jobs, worker);
        wait_on(jobs, &jobs->workers[worker].wake);
    }
}

struct jobs *jobs_create(struct store *store, size_t workers)
{
    struct jobs *jobs = allocate_lines(sizeof *jobs + workers * sizeof(struct worker));
    jobs->store = store;
    jobs->count = workers;
    jobs->spins = (long)workers <= sysconf(_SC_NPROCESSORS_ONLN) ? SPINS : 0;
    sem_init(&jobs->finished, 0, 0);
    for (size_t i = 0; i < workers; i++) {
        queue_init(&jobs->workers[i].queue);
        sem_init(&jobs->workers[i].wake, 0, 0);
    }
    jobs->crew = crew_create(workers - 1);
    crew_begin(jobs->crew, work, jobs);
    return jobs;
}

void jobs_destroy(struct jobs *jobs)
{
    atomic_store_explicit(&jobs->stopping, true, memory_order_relaxed);
    for (size_t i = 1; i < jobs->count; i++)
        sem_post(&jobs->workers[i].wake);
    crew_finish(jobs->crew);
    for (size_t i = 0; i < jobs->count; i++)
        sem_destroy(&jobs->workers[i].wake);
    sem_destroy(&jobs->finished);
    free(jobs);
}

void jobs_run(struct jobs *jobs, job_function *run, void *context, size_t count)
{
    size_t shares = count < jobs->count ? count : jobs->count;
    if (shares == 0)
        return;
    /* Relaxed: a worker reads it only after popping a job, and the queue orders the two. */
    atomic_store_explicit(&jobs->unfinished, shares, memory_order_relaxed);
    for (size_t i = 0; i < shares; i++) {
        struct job *job = jobs->store->acquire_job(jobs->store);
        *job = (struct job){run, context, count * i / shares, count * (i + 1) / shares};
        if (!queue_push(&jobs->workers[i].queue, job))
            errx(EXIT_FAILURE, "the queue of worker %zu is full", i);
        if (i > 0)
            sem_post(&jobs->workers[i].wake);
    }
    drain(jobs, 0);
    wait_on(jobs, &jobs->finished);
}
