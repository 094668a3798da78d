/* Pins and times a runner's threads, and measures the distance between their cores. */
#define _GNU_SOURCE
#include "workers.h"

#include "../tests/support/crew.h"
#include "support.h"

#include <ck_barrier.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { VOLLEYS = 9, TRIPS_PER_VOLLEY = 32 };

struct stopwatch {
    _Alignas(128) uint64_t started, stopped;
    double trip_before;
};

static struct {
    size_t threads, cores;
    cpu_set_t allowed;
    void (*work)(size_t index);
    struct stopwatch *stopwatches; /* one for each worker */
    bool has_request;
    enum request request;
    pthread_barrier_t sleeping;
    _Alignas(128) ck_barrier_centralized_t spinning;
    _Alignas(128) atomic_bool ball_is_away;
} workers;

/* Each counter only grows. A release of one pairs with the acquire in the loop that waits on it. */
static struct {
    _Alignas(128) atomic_size_t posts;
    atomic_size_t dismissals;
    void (*job)(void *work, size_t index);
    void *work;
    size_t count;
    _Alignas(128) atomic_size_t shares_done;
} board;

static bool is_crowded(void)
{
    return workers.threads > workers.cores;
}

static void run_on(const cpu_set_t *cores)
{
    if (sched_setaffinity(0, sizeof *cores, cores) != 0)
        die("cannot set a thread's affinity");
}

static void pin(size_t index)
{
    size_t core = 0;
    while (!CPU_ISSET(core, &workers.allowed) || index-- > 0)
        core++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    run_on(&one);
}

static void work_as(size_t index)
{
    if (!is_crowded())
        pin(index);
    workers.work(index);
    run_on(&workers.allowed);
}

static void join_in(size_t index, void *context)
{
    (void)context;
    work_as(index + 1);
}

void workers_init(size_t threads)
{
    REQUIRE(sched_getaffinity(0, sizeof workers.allowed, &workers.allowed) == 0);
    size_t cores = (size_t)CPU_COUNT(&workers.allowed);
    workers.threads = threads;
    workers.cores = cores < threads ? cores : threads;
    workers.stopwatches = map_array(threads, sizeof *workers.stopwatches);
    REQUIRE(pthread_barrier_init(&workers.sleeping, NULL, (unsigned)threads) == 0);
}

/* Worker 0 is the main thread, on which some mallocs are faster than on any other. */
void workers_run(void (*work)(size_t index))
{
    run_on(&workers.allowed);
    workers.work = work;
    struct crew *others = crew_create(workers.threads - 1);
    crew_begin(others, join_in, NULL);
    work_as(0);
    crew_finish(others);
}

size_t workers_cores(void)
{
    return workers.cores;
}

void workers_meet(void)
{
    static _Thread_local ck_barrier_centralized_state_t state;
    if (is_crowded())
        pthread_barrier_wait(&workers.sleeping);
    else
        ck_barrier_centralized(&workers.spinning, &state, (unsigned)workers.threads);
}

void workers_pause(void)
{
    if (is_crowded())
        yield_core();
    else
        ck_pr_stall();
}

static void run_share(size_t index)
{
    size_t end = board.count * (index + 1) / workers.threads;
    for (size_t i = board.count * index / workers.threads; i < end; i++)
        board.job(board.work, i);
}

void workers_parallel_for(void (*job)(void *work, size_t index), void *work, size_t count,
                          void *context)
{
    (void)context;
    board.job = job;
    board.work = work;
    board.count = count;
    size_t posts = 1 + atomic_fetch_add_explicit(&board.posts, 1, memory_order_release);
    run_share(0);
    while (atomic_load_explicit(&board.shares_done, memory_order_acquire) <
           posts * (workers.threads - 1))
        workers_pause();
}

void workers_dismiss(void)
{
    static size_t dismissals;
    atomic_store_explicit(&board.dismissals, ++dismissals, memory_order_release);
}

void workers_help(size_t index)
{
    static _Thread_local size_t posts, dismissals;
    while (atomic_load_explicit(&board.dismissals, memory_order_acquire) == dismissals) {
        if (atomic_load_explicit(&board.posts, memory_order_acquire) == posts) {
            workers_pause();
            continue;
        }
        posts++;
        run_share(index);
        atomic_fetch_add_explicit(&board.shares_done, 1, memory_order_release);
    }
    dismissals++;
}

bool workers_await(size_t index, struct sample answer, enum request *request)
{
    pthread_barrier_wait(&workers.sleeping);
    if (index == 0) {
        send_sample(answer);
        workers.has_request = receive_request(&workers.request);
    }
    pthread_barrier_wait(&workers.sleeping);
    *request = workers.request;
    return workers.has_request;
}

/* Relaxed: the ball carries no data. The loop has no pause, which would add its own time. */
static void volley(bool serves)
{
    for (size_t i = 0; i < TRIPS_PER_VOLLEY; i++) {
        while (atomic_load_explicit(&workers.ball_is_away, memory_order_relaxed) == serves)
            continue;
        atomic_store_explicit(&workers.ball_is_away, serves, memory_order_relaxed);
    }
}

static double rally(size_t index)
{
    double trips[VOLLEYS];
    for (size_t i = 0; i < VOLLEYS; i++) {
        uint64_t began = now_ns();
        volley(index == 0);
        trips[i] = (double)(now_ns() - began) / TRIPS_PER_VOLLEY;
    }
    return quantile(trips, VOLLEYS, 0.5);
}

/* The nanoseconds that a cache line takes to go to a second core and back; NaN on one core. */
static double round_trip(size_t index)
{
    double trip = NAN;
    workers_meet();
    if (workers.cores > 1 && index < 2) {
        if (is_crowded())
            pin(index);
        trip = rally(index);
        if (is_crowded())
            run_on(&workers.allowed);
    }
    workers_meet();
    return trip;
}

static void probe_as(size_t index)
{
    workers.stopwatches[index].trip_before = round_trip(index);
}

double workers_probe(void)
{
    workers_run(probe_as);
    return workers.stopwatches[0].trip_before;
}

void workers_start_clock(size_t index)
{
    probe_as(index);
    workers.stopwatches[index].started = now_ns();
}

struct sample workers_stop_clock(size_t index)
{
    workers.stopwatches[index].stopped = now_ns();
    struct sample sample = blank_sample();
    sample.trip_before = workers.stopwatches[index].trip_before;
    sample.trip_after = round_trip(index);
    uint64_t first = UINT64_MAX, last = 0;
    for (const struct stopwatch *each = workers.stopwatches;
         each < workers.stopwatches + workers.threads; each++) {
        first = each->started < first ? each->started : first;
        last = each->stopped > last ? each->stopped : last;
    }
    sample.values[METRIC_NS] = (double)(last - first);
    return sample;
}
