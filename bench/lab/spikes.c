/* The calls that could make one frame late. Each is timed alone, and the worst is reported. */
#include "lab.h"

enum {
    SURVIVOR_ODDS = 100, /* one object in this many outlives a mass release */
    PARTS = 8,
    TICKS_PER_FRAME = 16,
    SHORTEST_TIMER = 5000, /* the longest is twice that */
    TIMER_FRAMES = 1500,
};

static void time_growth(struct lab *lab)
{
    for (size_t i = 0; i < lab->count; i++) {
        start_clock(lab);
        void *object = lfpool_acquire(lab->pool);
        stop_clock(lab, 1);
        written(object);
    }
}

static void spawn_all(struct lab *lab)
{
    for (size_t i = 0; i < lab->count; i++)
        written(lfpool_acquire(lab->pool));
}

static void release_most(struct lab *lab)
{
    acquire_all(lab);
    for (size_t i = lab->count / SURVIVOR_ODDS; i < lab->count; i++)
        release_one(lab, lab->order[i]);
}

static void free_most(struct lab *lab)
{
    release_most(lab);
    if (lab->config.entities)
        lfpool_advance(lab->pool, 1);
}

static void time_advance(struct lab *lab)
{
    start_clock(lab);
    lfpool_advance(lab->pool, 1);
    stop_clock(lab, 1);
}

static void time_iteration(struct lab *lab)
{
    size_t seen = 0;
    for (size_t part = 0; part < PARTS; part++) {
        start_clock(lab);
        for (lfpool_cursor cursor = lfpool_iterate(lab->pool, part, PARTS); lfpool_next(&cursor);) {
            stop_clock(lab, 1);
            seen++;
            start_clock(lab);
        }
        stop_clock(lab, 1);
    }
    REQUIRE_EQ(seen, lab->count / SURVIVOR_ODDS);
}

static void time_second_trim(struct lab *lab)
{
    lfpool_trim(lab->pool);
    start_clock(lab);
    lfpool_trim(lab->pool);
    stop_clock(lab, 1);
}

/* Spawns at the rate that keeps lab->count timers waiting. */
static void time_timers(struct lab *lab)
{
    size_t births = lab->count * TICKS_PER_FRAME / (SHORTEST_TIMER * 3 / 2);
    for (size_t frame = 0; frame < TIMER_FRAMES; frame++) {
        for (size_t i = 0; i < births; i++) {
            lfpool_handle handle = lfpool_handle_of(lab->pool, written(lfpool_acquire(lab->pool)));
            uint64_t ticks = SHORTEST_TIMER + random_index(SHORTEST_TIMER);
            require_ok(lfpool_release_after(lab->pool, handle, ticks));
        }
        start_clock(lab);
        lfpool_advance(lab->pool, TICKS_PER_FRAME);
        stop_clock(lab, 1);
    }
}

const struct experiment spike_experiments[] = {
    {"worst-acquire", "lfpool", NULL, time_growth},
    {"worst-next", "lfpool", free_most, time_iteration},
    {"second-trim", "lfpool", free_most, time_second_trim},
    {"worst-advance", "lfpool", NULL, time_timers},
    {"birth-advance", "lfpool", spawn_all, time_advance},
    {"mass-advance", "lfpool", release_most, time_advance},
    {.workload = NULL},
};
