/* The threads of a runner: pinned to cores, timed together, and asleep between samples. */
#ifndef BENCH_WORKERS_H
#define BENCH_WORKERS_H

#include "protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Call it before anything else can change the process's affinity, as DPDK does. */
void workers_init(size_t threads);

/* Runs `work` on every worker, and returns when all have finished. The caller is worker 0. */
void workers_run(void (*work)(size_t index));

/* How many cores the workers keep busy. */
size_t workers_cores(void);

/* The round trip between two workers' cores just now, in ns. It is called outside workers_run. */
double workers_probe(void);

/* A barrier. It spins, unless the workers outnumber the cores. */
void workers_meet(void);

/* One turn of a loop that waits for another worker. */
void workers_pause(void);

/* A job system for lfpool's parallel_for. Worker 0 calls the first any number of times, and then
 * the second. Until then the others are in the third. Each worker runs one range of the indices. */
void workers_parallel_for(void (*job)(void *work, size_t index), void *work, size_t count,
                          void *context);
void workers_dismiss(void);
void workers_help(size_t index);

/* Every worker makes each of the calls below. */

/* Sends worker 0's answer to the driver, and sleeps until the next request. Returns false when the
 * driver has no more. */
bool workers_await(size_t index, struct sample answer, enum request *request);

/* These two stand around the work of a sample. Its METRIC_NS is the time from the first worker's
 * start to the last one's stop. Only worker 0 is given the round trips. */
void workers_start_clock(size_t index);
struct sample workers_stop_clock(size_t index);

#ifdef __cplusplus
}
#endif

#endif
