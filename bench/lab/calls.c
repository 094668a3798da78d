/* One experiment for each call. Those that take a handle get the handles in random order. */
#include "lab.h"

enum { LONGEST_TIMER = 256, STATS_CALLS = 100 };

static void time_reserve(struct lab *lab)
{
    lfpool *pool = create_pool(lab->config);
    start_clock(lab);
    require_ok(lfpool_reserve(pool, lab->count));
    stop_clock(lab, lab->count);
    lfpool_destroy(pool);
}

static void time_clear(struct lab *lab)
{
    acquire_all(lab);
    start_clock(lab);
    REQUIRE(lfpool_clear(lab->pool) == lab->count);
    stop_clock(lab, lab->count);
}

static void time_trim(struct lab *lab)
{
    acquire_all(lab);
    release_all(lab);
    start_clock(lab);
    lfpool_trim(lab->pool);
    stop_clock(lab, lab->count);
    REQUIRE(lfpool_get_stats(lab->pool).total < lab->count);
}

static void time_handle_of(struct lab *lab)
{
    acquire_all(lab);
    for (size_t i = 0; i < lab->count; i++)
        lab->objects[i] = lfpool_resolve(lab->pool, lab->handles[i]);
    start_clock(lab);
    for (size_t i = 0; i < lab->count; i++)
        REQUIRE(lfpool_handle_of(lab->pool, lab->objects[i]) != 0);
    stop_clock(lab, lab->count);
    lfpool_clear(lab->pool);
}

static void acquire_handles(struct lab *lab)
{
    for (size_t i = 0; i < lab->count; i++)
        lab->handles[lab->order[i]] =
            lfpool_handle_of(lab->pool, written(lfpool_acquire(lab->pool)));
    lfpool_advance(lab->pool, 0);
}

static void time_resolve(struct lab *lab)
{
    start_clock(lab);
    for (size_t i = 0; i < lab->count; i++)
        REQUIRE(lfpool_resolve(lab->pool, lab->handles[i]) != NULL);
    stop_clock(lab, lab->count);
}

static void time_retire(struct lab *lab)
{
    acquire_handles(lab);
    start_clock(lab);
    for (size_t i = 0; i < lab->count; i++)
        require_ok(lfpool_retire(lab->pool, lab->handles[i]));
    stop_clock(lab, lab->count);
    lfpool_clear(lab->pool);
}

static void set_timers(struct lab *lab)
{
    for (size_t i = 0; i < lab->count; i++)
        require_ok(lfpool_release_after(lab->pool, lab->handles[i], 1 + i % LONGEST_TIMER));
}

static void time_release_after(struct lab *lab)
{
    acquire_handles(lab);
    start_clock(lab);
    set_timers(lab);
    stop_clock(lab, lab->count);
    lfpool_clear(lab->pool);
}

/* Tick by tick, until every timer is due. */
static void time_advance(struct lab *lab)
{
    acquire_handles(lab);
    set_timers(lab);
    size_t released = 0;
    start_clock(lab);
    for (size_t tick = 0; tick < LONGEST_TIMER; tick++)
        released += lfpool_advance(lab->pool, 1);
    stop_clock(lab, lab->count);
    REQUIRE(released == lab->count);
}

static void time_get_stats(struct lab *lab)
{
    start_clock(lab);
    for (size_t i = 0; i < STATS_CALLS; i++)
        REQUIRE(lfpool_get_stats(lab->pool).in_use == lab->count);
    stop_clock(lab, STATS_CALLS);
}

const struct experiment call_experiments[] = {
    {"reserve", "lfpool", NULL, time_reserve},
    {"clear", "lfpool", NULL, time_clear},
    {"trim", "lfpool", NULL, time_trim},
    {"handle_of", "lfpool", NULL, time_handle_of},
    {"resolve", "lfpool", acquire_handles, time_resolve},
    {"retire", "lfpool", NULL, time_retire},
    {"release_after", "lfpool", NULL, time_release_after},
    {"advance", "lfpool", NULL, time_advance},
    {"get_stats", "lfpool", acquire_all, time_get_stats},
    {.workload = NULL},
};
