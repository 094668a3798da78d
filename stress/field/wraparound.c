/* Every counter that can wrap is put just short of it, through the library's private headers, and
 * the pool is then worked until it has wrapped. */
#include "../../src/core.h"
#include "support.h"

enum { CAP = 512, THREADS = 3, ROUNDS = 200, MARGIN = 5, OBJECT_SIZE = 64 };

static lfpool *create_capped_pool(void)
{
    return create_pool(
        (lfpool_config){.object_size = OBJECT_SIZE, .initial_objects = CAP, .max_objects = CAP});
}

/* Sets the bits of a word from `shift` up to MARGIN short of wrapping. */
static void age(lfpool_word *word, unsigned shift)
{
    *word = (*word & ((UINT64_C(1) << shift) - 1)) | (0 - (uint64_t)MARGIN) << shift;
}

static bool has_wrapped(uint64_t word)
{
    return word >> 63 == 0;
}

static void *work_within_quota(void *pool)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t count = 1 + round % (CAP / THREADS);
        lfpool_cache *cache = lfpool_cache_create(pool);
        void *batch[CAP / THREADS];
        QUIETLY_ASSERT(cache && lfpool_cache_acquire_n(cache, batch, count) == LFPOOL_OK);
        lfpool_cache_destroy(cache);
        QUIETLY_ASSERT(lfpool_release_n(pool, batch, count) == LFPOOL_OK);
        cycle_objects(pool, CAP / THREADS);
    }
    return NULL;
}

static void work_together(lfpool *pool)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work_within_quota, pool), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_no_slot_is_lost(pool);
}

START_TEST(stacks_lose_nothing_when_their_tags_wrap)
{
    lfpool *pool = create_capped_pool();
    lfp_stack *stacks[] = {&pool->depot.shelves[LFP_FULL_SHELF],
                           &pool->depot.shelves[LFP_PARTIAL_SHELF],
                           &pool->depot.shelves[LFP_EMPTY_SHELF], &pool->destroyed_caches};
    const size_t count = sizeof stacks / sizeof(lfp_stack *);
    for (size_t i = 0; i < count; i++)
        age(&stacks[i]->head, 32);
    work_together(pool);
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(has_wrapped(stacks[i]->head), "stack %zu was not worked enough", i);
    lfpool_destroy(pool);
}
END_TEST

START_TEST(cap_stays_exact_when_magazine_versions_wrap)
{
    lfpool *pool = create_capped_pool();
    size_t count = lfp_depot_opened(&pool->depot);
    for (size_t i = 0; i < count; i++)
        age(&lfp_depot_magazine(&pool->depot, i)->control, LFP_VERSION_SHIFT);
    work_together(pool);
    for (size_t i = 0; i < count; i++)
        ck_assert(has_wrapped(lfp_depot_magazine(&pool->depot, i)->control));

    void *all[CAP];
    ck_assert_int_eq(lfpool_acquire_n(pool, all, CAP), LFPOOL_OK);
    ck_assert_ptr_null(lfpool_acquire(pool));
    ck_assert_uint_eq(lfpool_destroy(pool), CAP);
}
END_TEST

/* Both move alike, as if the lane had made that many more pairs of calls. */
static lfpool_lane *age_lane(lfpool *pool, uint64_t limit)
{
    cycle_objects(pool, 1);
    lfpool_lane *lane = lfpool_thread_lane(pool);
    uint64_t jump = limit - MARGIN * sizeof(lfpool_entry) - lane->popped;
    lane->popped += jump;
    lane->pushed += jump;
    return lane;
}

static void take_everything(void *pool)
{
    cycle_objects(pool, CAP);
}

START_TEST(lane_works_and_can_be_robbed_when_its_counters_wrap)
{
    /* 32 bits, the sign bit, and all 64. */
    const uint64_t limits[] = {UINT64_C(1) << 32, UINT64_C(1) << 63, 0};
    lfpool *pool = create_capped_pool();
    lfpool_lane *lane = age_lane(pool, limits[_i]);
    void *held = lfpool_acquire(pool);
    for (int step = 0; step < 2 * MARGIN; step++) {
        cycle_objects(pool, 1);
        ck_assert_uint_eq(lfpool_get_stats(pool).in_use, 1);
    }
    ck_assert_int_eq(lfpool_release(pool, held), LFPOOL_OK);
    ck_assert_int_gt((int64_t)(lane->popped - limits[_i]), 0);

    run_on_thread(take_everything, pool);
    assert_no_slot_is_lost(pool);
    lfpool_destroy(pool);
}
END_TEST

START_TEST(exited_threads_caches_are_reused_when_their_tenancy_wraps)
{
    lfpool *pool = create_pool((lfpool_config){.object_size = OBJECT_SIZE});
    lfpool_word *tenancy = &pool->seated[0][1].tenancy;
    age(tenancy, 1);
    for (int i = 0; i < 2 * MARGIN; i++)
        run_on_thread(use_briefly, pool);
    ck_assert(has_wrapped(*tenancy));
    ck_assert_uint_eq(lfpool_get_cache_stats(pool, NULL, 0), 1);
    assert_no_slot_is_lost(pool);
    lfpool_destroy(pool);
}
END_TEST

/* One slot, so every handle names the same one. */
START_TEST(handles_stay_stale_and_never_zero_when_the_epoch_wraps)
{
    lfpool *pool = create_pool((lfpool_config){.object_size = OBJECT_SIZE, .max_objects = 1});
    pool->epoch = UINT32_MAX - MARGIN;
    lfpool_handle handles[2 * MARGIN];
    for (size_t life = 0; life < sizeof handles / sizeof *handles; life++) {
        void *object = lfpool_acquire(pool);
        handles[life] = lfpool_handle_of(pool, object);
        ck_assert_uint_ne(handles[life], 0);
        ck_assert_ptr_eq(lfpool_resolve(pool, handles[life]), object);
        for (size_t earlier = 0; earlier < life; earlier++)
            ck_assert_int_eq(lfpool_retire(pool, handles[earlier]), LFPOOL_NOT_LIVE);
        ck_assert_int_eq(lfpool_retire(pool, handles[life]), LFPOOL_OK);
        ck_assert_uint_eq(life % 2 ? lfpool_clear(pool) : lfpool_advance(pool, 1), 1);
    }
    ck_assert_uint_lt(pool->epoch, MARGIN);
    lfpool_destroy(pool);
}
END_TEST

static lfpool_handle acquire_timed(lfpool *pool, uint64_t ticks)
{
    lfpool_handle handle = lfpool_handle_of(pool, lfpool_acquire(pool));
    ck_assert_int_eq(lfpool_release_after(pool, handle, ticks), LFPOOL_OK);
    return handle;
}

/* The last start ends at the clock's very last tick. */
START_TEST(timers_keep_time_as_the_clock_crosses_a_power_of_two)
{
    enum { TIMERS = 2 * MARGIN };
    const uint64_t starts[] = {(UINT64_C(1) << 32) - MARGIN, (UINT64_C(1) << 63) - MARGIN,
                               UINT64_MAX - TIMERS};
    lfpool *pool = create_pool((lfpool_config){.object_size = OBJECT_SIZE});
    lfpool_advance(pool, starts[_i]);
    lfpool_handle handles[TIMERS];
    for (uint64_t i = 0; i < TIMERS; i++)
        handles[i] = acquire_timed(pool, i + 1);
    for (size_t i = 0; i < TIMERS; i++) {
        ck_assert_ptr_nonnull(lfpool_resolve(pool, handles[i]));
        ck_assert_uint_eq(lfpool_advance(pool, 1), 1);
        ck_assert_ptr_null(lfpool_resolve(pool, handles[i]));
    }
    lfpool_destroy(pool);
}
END_TEST

START_TEST(deadline_past_the_clocks_end_does_not_wrap_into_the_past)
{
    lfpool *pool = create_pool((lfpool_config){.object_size = OBJECT_SIZE});
    lfpool_advance(pool, UINT64_MAX - MARGIN);
    acquire_timed(pool, 1000);
    ck_assert_uint_eq(lfpool_advance(pool, MARGIN - 1), 0);
    ck_assert_uint_eq(lfpool_advance(pool, 1000), 1);
    lfpool_destroy(pool);
}
END_TEST

TCase *wraparound_case(void)
{
    TCase *tests = tcase_create("wraparound");
    tcase_add_test(tests, stacks_lose_nothing_when_their_tags_wrap);
    tcase_add_test(tests, cap_stays_exact_when_magazine_versions_wrap);
    tcase_add_loop_test(tests, lane_works_and_can_be_robbed_when_its_counters_wrap, 0, 3);
    tcase_add_test(tests, exited_threads_caches_are_reused_when_their_tenancy_wraps);
    tcase_add_test(tests, handles_stay_stale_and_never_zero_when_the_epoch_wraps);
    tcase_add_loop_test(tests, timers_keep_time_as_the_clock_crosses_a_power_of_two, 0, 3);
    tcase_add_test(tests, deadline_past_the_clocks_end_does_not_wrap_into_the_past);
    return tests;
}
