/* Pools under `ulimit -v`, where they must fail cleanly and leave the process room of its own. */
#include <stdlib.h>

#include "fixtures.h"
#include "system.h"

/* A sanitizer needs terabytes of address space. */
#ifndef SANITIZED

enum { HEADROOM = 256 << 20, OBJECT_SIZE = 4000 };

static size_t acquire_until_refused(lfpool *pool)
{
    size_t count = 0;
    while (lfpool_acquire(pool))
        count++;
    return count;
}

static void release_everything(size_t index, void *pool)
{
    (void)index;
    lfpool_advance(pool, 0);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (void *object; (object = lfpool_next(&cursor));)
        REQUIRE(lfpool_release(pool, object) == LFPOOL_OK);
}

TEST_WITH(at_the_limit_acquire_gives_null_and_release_still_works, KINDS, "slow")
{
    struct crew *newcomer = crew_create(1);
    lfpool_destroy(make_pool(CONFIG(.object_size = OBJECT_SIZE, KIND(_i))));
    size_t mapped = address_space_bytes();
    limit_address_space(HEADROOM);
    lfpool *pool = make_pool(CONFIG(.object_size = OBJECT_SIZE, KIND(_i)));

    size_t count = acquire_until_refused(pool);
    ck_assert_uint_gt(count, HEADROOM / OBJECT_SIZE / 8);
    limit_address_space(0);
    void *batch[2];
    REQUIRE_EQ(lfpool_acquire_n(pool, batch, 2), LFPOOL_NO_MEMORY);
    REQUIRE_EQ(lfpool_get_stats(pool).in_use, count);

    crew_run(newcomer, release_everything, pool);
    crew_finish(newcomer);
    require_no_slot_lost(pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
    /* Small allocations stay with the library. */
    ck_assert_uint_le(address_space_bytes(), mapped + 128 * KIB);
}

TEST_EACH(create_fails_cleanly_at_the_limit_and_works_once_there_is_room, KINDS)
{
    lfpool_config config = {.object_size = OBJECT_SIZE, KIND(_i)};
    lfpool *pool;
    limit_address_space(0);
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_NO_MEMORY);
    REQUIRE(!pool);

    limit_address_space(HEADROOM);
    pool = make_pool(config);
    cycle(pool, 100);
    lfpool_destroy(pool);
}

TEST_WITH(refused_reserve_costs_no_capacity, KINDS, "slow")
{
    limit_address_space(HEADROOM / 4);
    size_t counts[2];
    for (int tries_first = 0; tries_first < 2; tries_first++) {
        lfpool *pool = make_pool(CONFIG(.object_size = 8, KIND(_i)));
        if (tries_first)
            REQUIRE_EQ(lfpool_reserve(pool, 1 << 27), LFPOOL_NO_MEMORY);
        counts[tries_first] = acquire_until_refused(pool);
        lfpool_destroy(pool);
    }
    ck_assert_uint_gt(counts[1], counts[0] - counts[0] / 8);
}

TEST_EACH(initial_objects_need_at_most_twice_their_size_in_address_space, KINDS)
{
    enum { OBJECTS = 48, ROOM = 2 * OBJECTS };
    limit_address_space(ROOM * MIB);
    lfpool *pool = make_pool(CONFIG(.object_size = MIB, KIND(_i), .initial_objects = OBJECTS));
    REQUIRE_EQ(lfpool_get_stats(pool).total, OBJECTS);
    lfpool_destroy(pool);
}

TEST_EACH(pool_in_a_buffer_gives_its_whole_budget_at_the_limit, KINDS)
{
    lfpool_config config = {.object_size = 64, KIND(_i), .max_objects = 1000};
    config.memory_size = lfpool_memory_size(&config);
    config.memory = malloc(config.memory_size);
    lfpool *pool = make_pool(config);
    limit_address_space(0);
    for (int i = 0; i < 3; i++)
        REQUIRE(lfpool_cache_create(pool));
    REQUIRE_EQ(acquire_until_refused(pool), config.max_objects);
    lfpool_destroy(pool);
    free(config.memory);
}

TEST_EACH(small_pools_leave_the_process_room_of_its_own, KINDS)
{
    enum { POOLS = 2000 };
    static lfpool *pools[POOLS];
    limit_address_space(4 * GIB);
    for (size_t i = 0; i < POOLS; i++) {
        pools[i] = make_pool(CONFIG(.object_size = 64, KIND(_i)));
        cycle(pools[i], 100);
    }
    void *volatile level = malloc(GIB);
    REQUIRE(level);
    free(level);
    for (size_t i = 0; i < POOLS; i++)
        lfpool_destroy(pools[i]);
}

#endif
