/* Snapshot and restore of a pool with a timer on every object, beside a memcpy of the snapshot. */
#include "lab.h"

#include <string.h>

enum {
    LONGEST_LIFE = 180,
    AGEING_FRAMES = 24,
    AGEING_TICKS = 8, /* in each of those frames, so that no first object is left */
    ROLLBACK_FRAMES = 4,
};

static char *buffer, *copy;
static size_t buffer_size;

static void spawn_up_to(struct lab *lab, size_t count)
{
    for (size_t i = lfpool_get_stats(lab->pool).in_use; i < count; i++) {
        lfpool_handle handle = lfpool_handle_of(lab->pool, written(lfpool_acquire(lab->pool)));
        require_ok(lfpool_release_after(lab->pool, handle, 1 + random_index(LONGEST_LIFE)));
    }
    lfpool_advance(lab->pool, 0);
}

static void play(struct lab *lab, size_t frames, uint64_t ticks)
{
    while (frames--) {
        lfpool_advance(lab->pool, ticks);
        spawn_up_to(lab, lab->count);
    }
}

static void take_snapshot(struct lab *lab)
{
    require_ok(lfpool_snapshot(lab->pool, buffer, lfpool_snapshot_size(lab->pool)));
}

/* A pool of less than full occupancy is an aged one: it once held more, and has been played on. */
static void prepare_pool(struct lab *lab)
{
    spawn_up_to(lab, lab->count * 100 / lab->job->occupancy);
    if (lab->job->occupancy < 100)
        play(lab, AGEING_FRAMES, AGEING_TICKS);
    REQUIRE_EQ(lfpool_get_stats(lab->pool).in_use, lab->count);
    buffer_size = lfpool_snapshot_size(lab->pool);
    buffer = map_array(buffer_size, 1);
    take_snapshot(lab);
}

static void prepare_memcpy(struct lab *lab)
{
    prepare_pool(lab);
    copy = map_array(buffer_size, 1);
}

static void restore(struct lab *lab)
{
    require_ok(lfpool_restore(lab->pool, buffer, buffer_size));
}

static void copy_snapshot(struct lab *lab)
{
    (void)lab;
    memcpy(copy, buffer, buffer_size);
}

static void play_on(struct lab *lab)
{
    play(lab, ROLLBACK_FRAMES, 1);
}

static void empty(struct lab *lab)
{
    lfpool_clear(lab->pool);
}

/* The first call is not timed, as another peer has just had the processor's caches. */
static void time_call(struct lab *lab, void (*before)(struct lab *), void (*call)(struct lab *))
{
    call(lab);
    if (before)
        before(lab);
    start_clock(lab);
    call(lab);
    stop_clock(lab, 1);
}

static void time_snapshot(struct lab *lab)
{
    time_call(lab, NULL, take_snapshot);
}

static void time_rewind(struct lab *lab)
{
    time_call(lab, play_on, restore);
}

static void time_load(struct lab *lab)
{
    time_call(lab, empty, restore);
}

static void time_copy(struct lab *lab)
{
    time_call(lab, NULL, copy_snapshot);
}

static void weigh_snapshot(struct lab *lab)
{
    lab->sample.values[METRIC_BYTES] =
        (double)buffer_size / (double)lab->count - (double)lab->config.object_size;
}

const struct experiment snapshot_experiments[] = {
    {"snapshot", "lfpool", prepare_pool, time_snapshot},
    {"snapshot", "memcpy", prepare_memcpy, time_copy},
    {"rewind", "lfpool", prepare_pool, time_rewind},
    {"rewind", "memcpy", prepare_memcpy, time_copy},
    {"load", "lfpool", prepare_pool, time_load},
    {"load", "memcpy", prepare_memcpy, time_copy},
    {"snapshot-bytes", "lfpool", prepare_pool, weigh_snapshot},
    {.workload = NULL},
};
