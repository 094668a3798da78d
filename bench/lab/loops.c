/* Two loops, each beside its baseline: over many pools in turn, and over a pool's runs of objects.
 */
#include "lab.h"

enum {
    POOLS = 100,
    LONG_ENOUGH = 100000, /* operations in a step, for the clock's own cost to vanish */
};

static size_t repeats_of(size_t operations)
{
    return (LONG_ENOUGH + operations - 1) / operations;
}

/* Pools in turn. The baseline runs the same loop, over a table that names one pool throughout. */

static lfpool *pools[POOLS];

static void prepare_one_pool(struct lab *lab)
{
    for (size_t i = 0; i < POOLS; i++)
        pools[i] = lab->pool;
}

static void prepare_many_pools(struct lab *lab)
{
    for (size_t i = 0; i < POOLS; i++)
        pools[i] = create_pool(lab->config);
}

static void time_turns(struct lab *lab)
{
    size_t repeats = repeats_of(lab->count);
    void **first = lab->objects, **end = first + lab->count / POOLS * POOLS;
    start_clock(lab);
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (void **objects = first; objects != end; objects += POOLS)
            for (size_t i = 0; i < POOLS; i++)
                objects[i] = written(lfpool_acquire(pools[i]));
        for (void **objects = first; objects != end; objects += POOLS)
            for (size_t i = 0; i < POOLS; i++)
                REQUIRE(lfpool_release(pools[i], read_from(objects[i])) == LFPOOL_OK);
    }
    stop_clock(lab, repeats * (size_t)(end - first));
}

/* A vectorised loop. The compiler moves a particle with one SIMD addition. */

struct particle {
    float position[4], velocity[4];
};

static struct particle *array;

INLINE void move(struct particle *particles, size_t count)
{
    for (struct particle *each = particles; each != particles + count; each++)
        for (size_t axis = 0; axis < COUNT_OF(each->position); axis++)
            each->position[axis] += each->velocity[axis];
}

__attribute__((noinline)) static void move_pool(struct lab *lab)
{
    lfpool_cursor cursor = lfpool_iterate(lab->pool, 0, 1);
    size_t count;
    for (struct particle *run; (run = lfpool_next_run(&cursor, &count)) != NULL;)
        move(run, count);
}

__attribute__((noinline)) static void move_array(struct lab *lab)
{
    move(array, lab->count);
}

static void prepare_pool(struct lab *lab)
{
    REQUIRE(lab->config.object_size == sizeof *array);
    acquire_all(lab);
}

static void prepare_array(struct lab *lab)
{
    array = map_array(lab->count, sizeof *array);
    for (size_t i = 0; i < lab->count; i++)
        lab->objects[i] = &array[i];
}

static void time_moves(struct lab *lab, void (*move_all)(struct lab *lab))
{
    size_t repeats = repeats_of(lab->count) + 3;
    for (size_t i = 0; i < lab->count; i++)
        *(struct particle *)lab->objects[i] = (struct particle){.velocity = {(float)i, 1, 2, 3}};
    move_all(lab);
    start_clock(lab);
    for (size_t i = 0; i < repeats; i++)
        move_all(lab);
    stop_clock(lab, repeats * lab->count);
    lab->checksum = 0;
    for (size_t i = 0; i < lab->count; i++)
        lab->checksum += (uint64_t)((struct particle *)lab->objects[i])->position[0];
}

static void time_pool(struct lab *lab)
{
    time_moves(lab, move_pool);
}

static void time_array(struct lab *lab)
{
    time_moves(lab, move_array);
}

const struct experiment loop_experiments[] = {
    {"turns", "lfpool", prepare_one_pool, time_turns},
    {"turns", "many_pools", prepare_many_pools, time_turns},
    {"runs", "lfpool", prepare_pool, time_pool},
    {"runs", "array", prepare_array, time_array},
    {.workload = NULL},
};
