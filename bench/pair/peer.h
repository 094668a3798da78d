/* What an adapter gives the runner. Each runner is runner.c linked with one file of peers/.
 *
 * The adapter defines the three functions below, and these, which workloads.h compiles into the
 * timed loops:
 *
 *     peer_local                             what a thread keeps in registers
 *     peer_attach(scene)                     makes one, once for each thread
 *     peer_acquire(local)                    NULL if there is no object
 *     peer_release(local, object)
 *     peer_acquire_n, peer_release_n         with PEER_HAS_BULK; otherwise loops stand in
 *     peer_spawn(kinds, i)                   with PEER_HAS_KINDS: a copy of a kind's prototype
 *     peer_allocate(size)                    with it too: an object of up to LARGEST_REQUEST bytes
 *     peer_despawn(object)                   with it too: releases what either of those gave */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "../support.h"
#include "../workers.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "latency.h"
#include "scene.h"

/* Starts the peer's runtime, or checks that it is the right one. Its memory is not counted. */
void peer_load(const struct scene *scene);
void peer_open(const struct scene *scene);
/* Every object has been released. */
void peer_close(void);

struct worker {
    const struct scene *scene;
    size_t index;
    void **objects;          /* its own part of the scene's */
    size_t held;             /* how many of them stay live between rounds */
    size_t cursor;           /* where the next round goes on */
    uint64_t mark;           /* the last one written; each acquire writes the next */
    uint64_t marks_read;     /* their sum */
    struct latency *latency; /* NULL unless each call is to be timed */
};

struct workload {
    const char *name;
    void (*begin)(struct worker *worker); /* may be NULL */
    void (*run)(struct worker *worker, size_t rounds);
};

/* workloads.h defines these. The table ends with a NULL name. */
extern const struct workload workloads[];
void worker_attach(struct worker *worker);
void worker_release_all(struct worker *worker);

#ifdef __cplusplus
}
#endif

#endif
