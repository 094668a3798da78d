/* Snapshot and restore of a pool with a timer on every object, beside a memcpy of its live bytes.
 */
#include "lab.h"

#include <string.h>

static char *buffer, *live_bytes;
static size_t buffer_size;

static void take_snapshot(struct lab *lab)
{
    require_ok(lfpool_snapshot(lab->pool, buffer, lfpool_snapshot_size(lab->pool)));
}

/* Leaves lab->count objects at random places among the slots, with various deadlines. */
static void prepare_pool(struct lab *lab)
{
    size_t slots = lab->count * 100 / lab->occupancy;
    uint32_t *ranks = map_array(slots, sizeof *ranks);
    shuffle(ranks, slots);
    for (size_t i = 0; i < slots; i++) {
        lfpool_handle handle = lfpool_handle_of(lab->pool, written(lfpool_acquire(lab->pool)));
        require_ok(ranks[i] < lab->count
                       ? lfpool_release_after(lab->pool, handle, 60 + random_index(120))
                       : lfpool_retire(lab->pool, handle));
    }
    lfpool_advance(lab->pool, 1);
    REQUIRE_EQ(lfpool_get_stats(lab->pool).in_use, lab->count);
    buffer_size = lfpool_snapshot_size(lab->pool);
    buffer = map_array(buffer_size, 1);
    take_snapshot(lab);
}

static void prepare_memcpy(struct lab *lab)
{
    buffer_size = lab->count * lab->config.object_size;
    buffer = map_array(buffer_size, 1);
    live_bytes = map_array(buffer_size, 1);
}

static void restore(struct lab *lab)
{
    require_ok(lfpool_restore(lab->pool, buffer, buffer_size));
}

static void copy(struct lab *lab)
{
    (void)lab;
    memcpy(buffer, live_bytes, buffer_size);
}

/* The first call is not timed, as another peer has just had the processor's caches. */
static void time_call(struct lab *lab, void (*call)(struct lab *lab))
{
    call(lab);
    start_clock(lab);
    call(lab);
    stop_clock(lab, 1);
}

static void time_snapshot(struct lab *lab)
{
    time_call(lab, take_snapshot);
}

static void time_restore(struct lab *lab)
{
    time_call(lab, restore);
}

static void time_copy(struct lab *lab)
{
    time_call(lab, copy);
}

static void weigh_snapshot(struct lab *lab)
{
    lab->bytes = (double)buffer_size / (double)lab->count - (double)lab->config.object_size;
}

const struct experiment snapshot_experiments[] = {
    {"snapshot", "lfpool", prepare_pool, time_snapshot},
    {"snapshot", "memcpy", prepare_memcpy, time_copy},
    {"restore", "lfpool", prepare_pool, time_restore},
    {"restore", "memcpy", prepare_memcpy, time_copy},
    {"snapshot-bytes", "lfpool", prepare_pool, weigh_snapshot},
    {.workload = NULL},
};
