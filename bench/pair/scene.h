/* Everything that a workload needs and that does not depend on the peer, made before the clock
 * starts: tables for the pointers, random orders, queues, prototypes and the trace. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "../protocol.h"
#include "../trace.h"

enum {
    CHURN_GROUP = 16,     /* objects replaced at a time */
    BULK_COUNT = 32,      /* objects in a bulk call */
    HANDOFF_BATCHES = 17, /* 15 in the ring, and one in the hands of each thread */
    LARGEST_KIND = 128,
    SMALLEST_REQUEST = 8, /* the sizes that the server asks for */
    LARGEST_REQUEST = 1000,
};

struct kind {
    size_t size;
    char prototype[LARGEST_KIND];
};

struct scene {
    struct job job;
    size_t most_live;  /* over all threads: what a pool of fixed size must hold */
    void **objects;    /* job.live for each thread, or one for each life of the trace */
    uint32_t *deaths;  /* indices into objects, in the order in which they are released */
    uint32_t *picks;   /* below job.live, and distinct within each CHURN_GROUP */
    size_t pick_count; /* a multiple of CHURN_GROUP */
    struct kind *kinds;
    uint32_t *kind_order; /* job.live indices into kinds */
    struct channel *channels;
    size_t born_before[TRACE_FRAMES + 1], dead_before[TRACE_FRAMES + 1];
};

const struct scene *scene_create(const struct job *job);

/* Each pair of threads has a queue of batches. Both calls wait. */
void scene_send(const struct scene *scene, size_t pair, void **batch);
void **scene_receive(const struct scene *scene, size_t pair);

#endif
