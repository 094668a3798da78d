/* A real `ulimit -v`. Pools that set address space aside have starved their process under one. */
#include <stdlib.h>
#include <sys/resource.h>

#include "support.h"

enum { HEADROOM = 256 << 20, OBJECT_SIZE = 4000 };

static void limit_address_space(size_t headroom)
{
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = process_footprint().mapped + headroom;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
}

static size_t acquire_until_refused(lfpool *pool)
{
    size_t count = 0;
    while (lfpool_acquire(pool))
        count++;
    return count;
}

static void release_everything(void *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (void *object; (object = lfpool_next(&cursor));)
        QUIETLY_ASSERT(lfpool_release(pool, object) == LFPOOL_OK);
}

START_TEST(at_the_limit_acquire_gives_null_and_release_still_works)
{
    resident newcomer;
    resident_start(&newcomer);
    lfpool_destroy(create_pool((lfpool_config){.object_size = OBJECT_SIZE}));
    size_t mapped = process_footprint().mapped;
    limit_address_space(HEADROOM);
    lfpool *pool = create_pool((lfpool_config){.object_size = OBJECT_SIZE});

    size_t count = acquire_until_refused(pool);
    ck_assert_uint_gt(count, HEADROOM / OBJECT_SIZE / 8);
    limit_address_space(0);
    void *batch[2];
    ck_assert_int_eq(lfpool_acquire_n(pool, batch, 2), LFPOOL_NO_MEMORY);
    ck_assert_uint_eq(lfpool_get_stats(pool).in_use, count);

    resident_run(&newcomer, release_everything, pool);
    resident_exit(&newcomer);
    assert_no_slot_is_lost(pool);
    ck_assert_uint_eq(lfpool_destroy(pool), 0);
    ck_assert_uint_le(process_footprint().mapped, mapped);
}
END_TEST

START_TEST(create_fails_cleanly_at_the_limit_and_works_once_there_is_room)
{
    lfpool_config config = {.object_size = OBJECT_SIZE};
    lfpool *pool;
    limit_address_space(0);
    ck_assert_int_eq(lfpool_create(&config, &pool), LFPOOL_NO_MEMORY);
    ck_assert_ptr_null(pool);

    limit_address_space(HEADROOM);
    pool = create_pool(config);
    cycle_objects(pool, 100);
    lfpool_destroy(pool);
}
END_TEST

START_TEST(refused_reserve_costs_no_capacity)
{
    limit_address_space(HEADROOM / 4);
    size_t counts[2];
    for (int tries_first = 0; tries_first < 2; tries_first++) {
        lfpool *pool = create_pool((lfpool_config){.object_size = 8});
        if (tries_first)
            ck_assert_int_eq(lfpool_reserve(pool, 1 << 27), LFPOOL_NO_MEMORY);
        counts[tries_first] = acquire_until_refused(pool);
        lfpool_destroy(pool);
    }
    ck_assert_uint_gt(counts[1], counts[0] - counts[0] / 8);
}
END_TEST

START_TEST(initial_objects_may_take_most_of_the_room)
{
    enum { MIB = 1 << 20, ROOM = 64, OBJECTS = 48 };
    limit_address_space((size_t)ROOM * MIB);
    lfpool *pool = create_pool((lfpool_config){.object_size = MIB, .initial_objects = OBJECTS});
    ck_assert_uint_eq(lfpool_get_stats(pool).total, OBJECTS);
    lfpool_destroy(pool);
}
END_TEST

START_TEST(pool_in_a_buffer_gives_its_whole_budget_at_the_limit)
{
    lfpool_config config = {.object_size = 64, .max_objects = 1000};
    config.memory_size = lfpool_memory_size(&config);
    config.memory = malloc(config.memory_size);
    lfpool *pool = create_pool(config);
    limit_address_space(0);
    for (int i = 0; i < 3; i++)
        QUIETLY_ASSERT(lfpool_cache_create(pool));
    ck_assert_uint_eq(acquire_until_refused(pool), config.max_objects);
    lfpool_destroy(pool);
    free(config.memory);
}
END_TEST

START_TEST(small_pools_leave_the_process_room_of_its_own)
{
    enum { POOLS = 2000, GIB = 1 << 30 };
    static lfpool *pools[POOLS];
    limit_address_space((size_t)4 * GIB);
    for (size_t i = 0; i < POOLS; i++) {
        pools[i] = create_pool((lfpool_config){.object_size = 64});
        cycle_objects(pools[i], 100);
    }
    void *volatile level = malloc(GIB);
    ck_assert_ptr_nonnull(level);
    free(level);
    for (size_t i = 0; i < POOLS; i++)
        lfpool_destroy(pools[i]);
}
END_TEST

TCase *address_limit_case(void)
{
    TCase *tests = tcase_create("address limit");
    tcase_set_tags(tests, TAG_UNSANITIZED);
    tcase_add_test(tests, at_the_limit_acquire_gives_null_and_release_still_works);
    tcase_add_test(tests, create_fails_cleanly_at_the_limit_and_works_once_there_is_room);
    tcase_add_test(tests, refused_reserve_costs_no_capacity);
    tcase_add_test(tests, initial_objects_may_take_most_of_the_room);
    tcase_add_test(tests, pool_in_a_buffer_gives_its_whole_budget_at_the_limit);
    tcase_add_test(tests, small_pools_leave_the_process_room_of_its_own);
    return tests;
}
