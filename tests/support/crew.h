/* A crew of threads that run jobs together, for tests, stress tests and benchmarks. It needs only
 * POSIX threads or Windows. A call that the system refuses ends the process with a message. */
#ifndef SUPPORT_CREW_H
#define SUPPORT_CREW_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What each thread of a crew does. Indices count from 0, and a thread keeps its index. */
typedef void crew_job(size_t index, void *context);

struct crew;

/* Starts `size` threads. They sleep between jobs, and so keep their caches. */
struct crew *crew_create(size_t size);

/* Sets every thread to work on the job, and returns at once. */
void crew_begin(struct crew *crew, crew_job *job, void *context);

/* Waits until every thread has done its job. */
void crew_wait(struct crew *crew);

/* Begins a job, and waits for it. */
void crew_run(struct crew *crew, crew_job *job, void *context);

/* Creates a crew, and runs its first job. */
struct crew *crew_start(size_t size, crew_job *job, void *context);

/* Waits for the job, and then lets the threads exit, without waiting for that. */
void crew_dismiss(struct crew *crew);

/* Dismisses the threads if need be, waits until they have exited, and frees the crew. */
void crew_finish(struct crew *crew);

/* Runs one job on `size` new threads, and returns when they have exited. */
void run_threads(size_t size, crew_job *job, void *context);

/* Within a job, waits for the rest of the crew. It spins at first, so that the threads leave close
 * together. */
void rendezvous(void);

/* Lets another thread have the core, for a loop that waits. */
void yield_core(void);

#ifdef __cplusplus
}
#endif

#endif
