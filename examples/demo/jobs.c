/* The job system's workers, and how they wait. */
#define _POSIX_C_SOURCE 200809L
#include "jobs.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "queue.h"

enum { SPINS = 2000 };

struct worker {
    struct queue queue;
    sem_t wake;
    pthread_t thread;
    struct jobs *jobs;
    size_t index;
};

struct jobs {
    struct store *store;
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

static void drain(struct worker *worker)
{
    struct jobs *jobs = worker->jobs;
    for (struct job *job; (job = queue_pop(&worker->queue));) {
        job->run(job->context, job->index, worker->index);
        jobs->store->release_job(jobs->store, job);
        /* Acquire and release: pairs with this line on the other workers, so whichever finishes
         * last has seen the work of all the jobs, and passes it on through the semaphore. */
        if (atomic_fetch_sub_explicit(&jobs->unfinished, 1, memory_order_acq_rel) == 1)
            sem_post(&jobs->finished);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    /* Relaxed: jobs_destroy() posts `wake` after its store, and the semaphore orders the two. */
    while (!atomic_load_explicit(&worker->jobs->stopping, memory_order_relaxed)) {
        drain(worker);
        wait_on(worker->jobs, &worker->wake);
    }
    return NULL;
}

struct jobs *jobs_create(struct store *store, size_t workers)
{
    struct jobs *jobs = or_exit(calloc(1, sizeof *jobs + workers * sizeof(struct worker)));
    jobs->store = store;
    jobs->count = workers;
    jobs->spins = (long)workers <= sysconf(_SC_NPROCESSORS_ONLN) ? SPINS : 0;
    sem_init(&jobs->finished, 0, 0);
    for (size_t i = 0; i < workers; i++) {
        struct worker *worker = &jobs->workers[i];
        worker->jobs = jobs;
        worker->index = i;
        queue_init(&worker->queue);
        sem_init(&worker->wake, 0, 0);
        int error = i == 0 ? 0 : pthread_create(&worker->thread, NULL, work, worker);
        if (error)
            errx(EXIT_FAILURE, "cannot start worker %zu: %s", i, strerror(error));
    }
    return jobs;
}

void jobs_destroy(struct jobs *jobs)
{
    atomic_store_explicit(&jobs->stopping, true, memory_order_relaxed);
    for (size_t i = 0; i < jobs->count; i++) {
        struct worker *worker = &jobs->workers[i];
        if (i != 0) {
            sem_post(&worker->wake);
            pthread_join(worker->thread, NULL);
        }
        sem_destroy(&worker->wake);
    }
    sem_destroy(&jobs->finished);
    free(jobs);
}

void jobs_run(struct jobs *jobs, job_function *run, void *context, size_t count)
{
    if (count == 0)
        return;
    /* Relaxed: a worker reads it only after popping a job, and the queue orders the two. */
    atomic_store_explicit(&jobs->unfinished, count, memory_order_relaxed);
    for (size_t i = 0; i < count; i++) {
        struct job *job = jobs->store->acquire_job(jobs->store);
        *job = (struct job){run, context, i};
        if (!queue_push(&jobs->workers[i % jobs->count].queue, job))
            errx(EXIT_FAILURE, "%zu jobs at once do not fit in the queues", count);
    }
    for (size_t i = 1; i < jobs->count && i < count; i++)
        sem_post(&jobs->workers[i].wake);
    drain(&jobs->workers[0]);
    wait_on(jobs, &jobs->finished);
}
