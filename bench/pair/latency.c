/* A histogram of call times. */
#include "latency.h"

#include "../support.h"

#include <string.h>

static size_t bucket_of(uint64_t ns)
{
    size_t halvings = 0;
    for (; ns / 2 >= LATENCY_STEPS; ns /= 2)
        halvings++;
    return halvings * LATENCY_STEPS + (size_t)ns;
}

static uint64_t least_in(size_t bucket)
{
    size_t halvings = bucket < LATENCY_STEPS ? 0 : bucket / LATENCY_STEPS - 1;
    return (uint64_t)(bucket - halvings * LATENCY_STEPS) << halvings;
}

void latency_record(struct latency *latency, uint64_t began)
{
    uint64_t ns = now_ns() - began;
    latency->calls++;
    latency->buckets[bucket_of(ns)]++;
    if (ns > latency->worst)
        latency->worst = ns;
}

void latency_absorb(struct latency *whole, struct latency *part)
{
    whole->calls += part->calls;
    if (part->worst > whole->worst)
        whole->worst = part->worst;
    for (size_t i = 0; i < LATENCY_BUCKETS; i++)
        whole->buckets[i] += part->buckets[i];
    memset(part, 0, sizeof *part);
}

double latency_quantile(const struct latency *latency, double fraction)
{
    size_t bucket = 0;
    uint64_t seen = latency->buckets[0];
    while ((double)seen < fraction * (double)latency->calls)
        seen += latency->buckets[++bucket];
    return (double)least_in(bucket);
}
