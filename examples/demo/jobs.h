/* A small fork-join job system. Each worker has a queue, and sleeps while that is empty. */
#ifndef DEMO_JOBS_H
#define DEMO_JOBS_H

#include "store.h"

struct jobs;

/* The calling thread is worker 0, and makes the other calls. Job records come from `store`. */
struct jobs *jobs_create(struct store *store, size_t workers);
void jobs_destroy(struct jobs *jobs);

/* Runs indices 0 to count - 1, and returns when all have finished. Each worker gets one range of
 * them, the same in every call, so the rows of a pool stay in one core's cache. */
void jobs_run(struct jobs *jobs, job_function *run, void *context, size_t count);

#endif
