/* A histogram of call times, with buckets about 3% wide. */
#ifndef BENCH_LATENCY_H
#define BENCH_LATENCY_H

#include <stdint.h>

enum { LATENCY_STEPS = 32, LATENCY_BUCKETS = 64 * LATENCY_STEPS };

struct latency {
    uint64_t calls, worst;
    uint64_t buckets[LATENCY_BUCKETS];
};

/* Records the time from `began` until now. */
void latency_record(struct latency *latency, uint64_t began);

/* Adds `part` to `whole`, and empties it. */
void latency_absorb(struct latency *whole, struct latency *part);

double latency_quantile(const struct latency *latency, double fraction);

#endif
