/* A new pool at the address of a destroyed one. A thread must not use its old cache there. */
#include <stdlib.h>

#include "fixtures.h"

enum { CAP = 64 };

static struct crew *worker;
static lfpool_config config;

static void fill_cache(size_t index, void *pool)
{
    (void)index;
    cycle(pool, CAP);
}

static void expect_exhaustion(size_t index, void *pool)
{
    (void)index;
    REQUIRE(!lfpool_acquire(pool));
}

/* Leaves the worker with a full cache of a pool that is gone, and returns that pool's successor. */
static lfpool *replace_pool(void)
{
    lfpool *old = make_pool(config);
    uintptr_t address = (uintptr_t)old;
    crew_run(worker, fill_cache, old);
    REQUIRE_EQ(lfpool_destroy(old), 0);
    lfpool *successor = make_pool(config);
    ck_assert_msg((uintptr_t)successor == address, "the test needs the address to be reused");
    return successor;
}

/* The worker uses a pool beforehand, so that nothing of its own is mapped in between. */
static void set_up(bool in_own_buffer)
{
    config = CONFIG(.object_size = 64, .max_objects = CAP);
    worker = crew_create(1);
    lfpool *pool = make_pool(config);
    crew_run(worker, fill_cache, pool);
    lfpool_destroy(pool);
    if (in_own_buffer) {
        config.memory_size = lfpool_memory_size(&config);
        config.memory = malloc(config.memory_size);
    }
}

TEST_EACH(worker_gets_nothing_from_the_old_cache, 2)
{
    set_up(_i);
    lfpool *pool = replace_pool();
    void *all[CAP];
    REQUIRE_EQ(lfpool_acquire_n(pool, all, CAP), LFPOOL_OK);
    crew_run(worker, expect_exhaustion, pool);

    REQUIRE_EQ(lfpool_release_n(pool, all, CAP), LFPOOL_OK);
    crew_run(worker, fill_cache, pool);
    REQUIRE_EQ(lfpool_get_stats(pool).acquires, CAP + CAP);
    crew_finish(worker);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
    free(config.memory);
}

TEST_EACH(exiting_worker_gives_the_new_pool_nothing_from_the_old_cache, 2)
{
    set_up(_i);
    lfpool *pool = replace_pool();
    void *all[CAP];
    REQUIRE_EQ(lfpool_acquire_n(pool, all, CAP), LFPOOL_OK);
    crew_finish(worker);

    expect_exhaustion(0, pool);
    run_threads(1, expect_exhaustion, pool);
    REQUIRE_EQ(lfpool_get_stats(pool).releases, 0);
    REQUIRE_EQ(lfpool_destroy(pool), CAP);
    free(config.memory);
}

/* The two pools have one key, so no header of the old one may still hold it. */
TEST_EACH(object_that_was_live_in_the_old_pool_is_refused, 2)
{
    lfpool *old = make_pool(CONFIG(.object_size = 64, .initial_objects = _i ? 10000 : 10));
    uintptr_t address = (uintptr_t)old;
    void *stale = take_one(old);
    REQUIRE_EQ(lfpool_destroy(old), 1);
    struct hook_counts counts = {0};
    lfpool *pool = make_pool(counting_misuse(CONFIG(.object_size = 400), &counts));
    ck_assert_msg((uintptr_t)pool == address, "the test needs the address to be reused");
    touch_pool(0, pool);
    REQUIRE_EQ(lfpool_release(pool, stale), LFPOOL_FOREIGN);
    lfpool_destroy(pool);
}
