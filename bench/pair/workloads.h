/* The workloads. Each adapter includes this file last, so they are written once and compiled around
 * the peer's own calls. A workload is one round, which all threads run the same number of times. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "../../tests/support/crew.h"
#include "../../tests/support/random.h"
#include "calls.h"

/* NOLINTBEGIN(misc-definitions-in-headers): a runner has one adapter. */

enum {
    SHORT_ROUND = 1024,
    AGEING_PAIRS = 1 << 17,
    SERVER_TURNOVER = 10,      /* how many times a server's thread replaces its objects */
    SERVER_AGEING_THREADS = 20 /* how many come and go before the server's memory is measured */
};

INLINE void temp_round(struct caller *caller, struct worker *worker)
{
    (void)worker;
    for (size_t i = 0; i < SHORT_ROUND; i++)
        give(caller, take(caller));
}

INLINE void burst_round(struct caller *caller, struct worker *worker)
{
    take_each(caller, worker->objects, worker->scene->job.live);
    give_each(caller, worker->objects, worker->scene->job.live);
}

INLINE void grow_round(struct caller *caller, struct worker *worker)
{
    worker->held = worker->scene->job.live;
    take_each(caller, worker->objects, worker->held);
}

INLINE void churn_round(struct caller *caller, struct worker *worker)
{
    void **objects = worker->objects;
    for (size_t i = 0; i < SHORT_ROUND / CHURN_GROUP; i++) {
        const uint32_t *group = worker->scene->picks + worker->cursor;
        give_scattered(caller, objects, group, CHURN_GROUP);
        for (const uint32_t *end = group + CHURN_GROUP; group != end; group++)
            objects[*group] = take(caller);
        worker->cursor += CHURN_GROUP;
        if (worker->cursor == worker->scene->pick_count)
            worker->cursor = 0;
    }
}

INLINE void bulk_round(struct caller *caller, struct worker *worker)
{
    (void)worker;
    void *objects[BULK_COUNT];
    for (size_t i = 0; i < SHORT_ROUND / BULK_COUNT; i++) {
        take_bulk(caller, objects, BULK_COUNT);
        give_bulk(caller, objects, BULK_COUNT);
    }
}

INLINE void frame_round(struct caller *caller, struct worker *worker)
{
    const struct scene *scene = worker->scene;
    size_t live = scene->job.live;
    take_each(caller, worker->objects, live);
    workers_meet();
    give_scattered(caller, scene->objects, scene->deaths + worker->index * live, live);
    workers_meet();
}

/* An even thread fills batches, which its odd neighbour empties. They lie in the tables of both. */
INLINE void handoff_round(struct caller *caller, struct worker *worker)
{
    const struct scene *scene = worker->scene;
    size_t pair = worker->index / 2, count = 2 * scene->job.live / HANDOFF_BATCHES;
    for (size_t i = 0; i < HANDOFF_BATCHES; i++) {
        if (worker->index % 2) {
            give_each(caller, scene_receive(scene, pair), count);
        } else {
            take_each(caller, worker->objects + i * count, count);
            scene_send(scene, pair, worker->objects + i * count);
        }
    }
}

struct span {
    size_t first, count;
};

/* One of `parts` even shares of the range from bounds[0] to bounds[1]. */
INLINE struct span share_of(const size_t *bounds, size_t part, size_t parts)
{
    size_t length = bounds[1] - bounds[0], skipped = length * part / parts;
    struct span span = {bounds[0] + skipped, length * (part + 1) / parts - skipped};
    return span;
}

/* Each frame's births and deaths are split among the threads, whose shares move on each frame. */
INLINE void replay_round(struct caller *caller, struct worker *worker)
{
    const struct scene *scene = worker->scene;
    size_t parts = scene->job.threads;
    for (size_t frame = 0; frame < TRACE_FRAMES; frame++) {
        size_t part = (worker->index + frame) % parts;
        struct span born = share_of(&scene->born_before[frame], part, parts);
        struct span dead = share_of(&scene->dead_before[frame], part, parts);
        take_each(caller, scene->objects + born.first, born.count);
        give_scattered(caller, scene->objects, scene->deaths + dead.first, dead.count);
        workers_meet();
    }
}

/* Takes until it is refused, then gives a few back. Only successes count as pairs. The cap is
 * job.live, so that one thread has room for every object. */
INLINE void starve_round(struct caller *caller, struct worker *worker)
{
    void **objects = worker->objects;
    size_t held = worker->held;
    for (uint64_t goal = caller->mark + SHORT_ROUND; caller->mark < goal;) {
        for (void *object; (object = peer_acquire(caller->local)) != NULL;)
            objects[held++] = write_mark(caller, object);
        for (size_t i = 0; i < CHURN_GROUP && held > 0; i++)
            give(caller, objects[--held]);
    }
    worker->held = held;
}

#ifdef PEER_HAS_KINDS
INLINE void spawn_round(struct caller *caller, struct worker *worker)
{
    const struct kind *kinds = worker->scene->kinds;
    const uint32_t *order = worker->scene->kind_order;
    void **objects = worker->objects;
    size_t live = worker->scene->job.live;
    for (size_t i = 0; i < live; i++) {
        void *object = peer_spawn(kinds, order[i]);
        require(object != NULL);
        objects[i] = write_mark(caller, opaque(object));
    }
    for (size_t i = 0; i < live; i++)
        peer_despawn(read_mark(caller, objects[i]));
}

INLINE void *take_any_size(struct caller *caller, uint64_t *seed)
{
    size_t size = SMALLEST_REQUEST + random_below(seed, LARGEST_REQUEST - SMALLEST_REQUEST + 1);
    void *object = peer_allocate(size);
    require(object != NULL);
    return write_mark(caller, object);
}

INLINE void open_server_round(struct caller *caller, struct worker *worker)
{
    uint64_t seed = scramble(caller->mark);
    for (size_t i = 0; i < worker->scene->job.live; i++)
        worker->objects[i] = take_any_size(caller, &seed);
}

INLINE void serve_round(struct caller *caller, struct worker *worker)
{
    void **objects = worker->objects;
    size_t live = worker->scene->job.live;
    uint64_t seed = scramble(caller->mark);
    for (size_t i = 0; i < SERVER_TURNOVER * live; i++) {
        void **victim = &objects[random_below(&seed, live)];
        peer_despawn(read_mark(caller, *victim));
        *victim = take_any_size(caller, &seed);
    }
}

INLINE void close_server_round(struct caller *caller, struct worker *worker)
{
    for (size_t i = 0; i < worker->scene->job.live; i++)
        peer_despawn(read_mark(caller, worker->objects[i]));
}
#endif

static __thread peer_local this_threads_local;

/* Defines a function that runs rounds, with `histogram` as a constant where it is NULL. */
#define DEFINE_LOOP(name, round, histogram)                                                        \
    __attribute__((noinline)) static void name(struct worker *worker, size_t rounds)               \
    {                                                                                              \
        struct caller caller = {this_threads_local, worker->mark, worker->marks_read, histogram};  \
        while (rounds--)                                                                           \
            round(&caller, worker);                                                                \
        worker->mark = caller.mark;                                                                \
        worker->marks_read = caller.marks_read;                                                    \
    }

#define DEFINE_RUN(name)                                                                           \
    DEFINE_LOOP(name##_freely, name##_round, NULL)                                                 \
    DEFINE_LOOP(name##_timing_calls, name##_round, worker->latency)                                \
    static void run_##name(struct worker *worker, size_t rounds)                                   \
    {                                                                                              \
        (worker->latency ? name##_timing_calls : name##_freely)(worker, rounds);                   \
    }

INLINE void drain_round(struct caller *caller, struct worker *worker)
{
    give_each(caller, worker->objects, worker->held);
}

DEFINE_RUN(temp)
DEFINE_RUN(burst)
DEFINE_RUN(grow)
DEFINE_RUN(churn)
DEFINE_RUN(bulk)
DEFINE_RUN(frame)
DEFINE_RUN(handoff)
DEFINE_RUN(replay)
DEFINE_LOOP(run_starve, starve_round, NULL)
DEFINE_LOOP(run_drain, drain_round, NULL)
#ifdef PEER_HAS_KINDS
DEFINE_LOOP(run_spawn, spawn_round, NULL)
DEFINE_LOOP(run_open_server, open_server_round, NULL)
DEFINE_LOOP(run_serve, serve_round, NULL)
DEFINE_LOOP(run_close_server, close_server_round, NULL)

static void inherit_and_serve(size_t index, void *worker)
{
    (void)index;
    run_serve(worker, 1);
}

/* Larson's server: in each round a new thread inherits the worker's objects, and its core. */
static void run_server(struct worker *worker, size_t rounds)
{
    while (rounds--)
        run_threads(1, inherit_and_serve, worker);
}

static void open_server(struct worker *worker)
{
    run_open_server(worker, 1);
    run_server(worker, SERVER_AGEING_THREADS);
}
#endif

static void fill(struct worker *worker)
{
    run_grow(worker, 1);
}

static void age_and_fill(struct worker *worker)
{
    run_frame(worker, 1 + AGEING_PAIRS / worker->scene->most_live);
    fill(worker);
}

const struct workload workloads[] = {
    {"temp", NULL, run_temp},
    {"burst", NULL, run_burst},
    {"churn", fill, run_churn},
    {"bulk", NULL, run_bulk},
    {"frame", NULL, run_frame},
    {"handoff", NULL, run_handoff},
    {"aged", age_and_fill, run_churn},
    {"replay", NULL, run_replay},
    {"grow", NULL, run_grow},
    {"starve", NULL, run_starve},
#ifdef PEER_HAS_KINDS
    {"spawn", NULL, run_spawn},
    {"server", open_server, run_server},
#endif
    {NULL, NULL, NULL},
};

void worker_attach(struct worker *worker)
{
    this_threads_local = peer_attach(worker->scene);
}

void worker_release_all(struct worker *worker)
{
    run_drain(worker, 1);
#ifdef PEER_HAS_KINDS
    if (is_same(worker->scene->job.workload, "server"))
        run_close_server(worker, 1);
#endif
}

/* NOLINTEND(misc-definitions-in-headers) */

#endif
