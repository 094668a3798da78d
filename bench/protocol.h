/* What the driver and a runner say to each other, over the runner's stdin and stdout.
 *
 * The driver sends one job, then requests. The runner answers the job and each request with one
 * sample. When stdin closes, it checks its work and exits. */
#ifndef BENCH_PROTOCOL_H
#define BENCH_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NAME_SIZE = 64, PATH_SIZE = 4096 };

struct job {
    char workload[NAME_SIZE];
    char adapter[NAME_SIZE]; /* which store or allocator to use */
    char variant[NAME_SIZE]; /* how to use it; empty for the usual way */
    char library[PATH_SIZE]; /* the one that must supply a malloc */
    char path[PATH_SIZE];    /* of the trace, script or program that the workload plays */
    size_t size, threads;
    size_t live;        /* objects for each thread */
    size_t kinds;       /* prefabs, or the small pools of a frame */
    size_t max_objects; /* 0: uncapped */
    size_t occupancy;   /* the percentage of a store's objects, or of a trace's, that are kept */
    double sample_ns;   /* how long a sample should last */
    bool cold;          /* one round, with no warm-up */
};

enum request { REQUEST_WARM_UP, REQUEST_TIME, REQUEST_LATENCY };

/* METRIC_MALLOC_NS is for a program that times itself on lfpool and on malloc. */
enum metric { METRIC_NS, METRIC_P999, METRIC_WORST, METRIC_BYTES, METRIC_MALLOC_NS, METRICS };

/* Whatever was not measured is NaN. */
struct sample {
    double values[METRICS];
    double trip_before, trip_after; /* a cache line's round trip between two cores, in ns */
    uint64_t checksum; /* of the work so far, which must be every peer's; 0 if there is none */
};

#ifdef __cplusplus
extern "C" {
#endif

struct sample blank_sample(void);

/* The runner's side. */
struct job receive_job(void);
bool receive_request(enum request *request);
void send_sample(struct sample sample);

#ifdef __cplusplus
}
#endif

#endif
