/* Statistics. test_model.c compares them with a model after every call. */
#include "../src/core/caches.h"
#include "fixtures.h"

static const lfpool_config basic = {.object_size = 64};

TEST_EACH(new_pool_has_counted_nothing, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, basic));
    lfpool_stats stats = stats_of(pool);
    lfpool_stats expected = {.available = 10, .total = 10, .bytes = stats.bytes};
    ck_assert_mem_eq(&stats, &expected, sizeof stats);
    REQUIRE_EQ(lfpool_get_cache_stats(pool, NULL, 0), 0);
    lfpool_destroy(pool);
}

TEST_EACH(releases_by_advance_and_clear_are_counted, ROUTES)
{
    struct route route = open_route(_i, basic);
    void **objects = route_take(route, 100);
    route_give(route, objects, 50);
    lfpool_stats stats = stats_of(route.pool);
    uint64_t waiting = kind_of_route(_i) != PLAIN ? 50 : 0;
    REQUIRE(stats.in_use == 50 + waiting && stats.retired == waiting);
    REQUIRE_EQ(stats.releases, 50 - waiting);
    lfpool_advance(route.pool, 0);
    stats = stats_of(route.pool);
    REQUIRE(stats.in_use == 50 && stats.retired == 0 && stats.releases == 50);
    lfpool_clear(route.pool);
    stats = stats_of(route.pool);
    REQUIRE(stats.in_use == 0 && stats.acquires == 100 && stats.releases == 100);
    lfpool_destroy(route.pool);
}

TEST_EACH(peak_outlasts_clear_and_trim, ROUTES)
{
    enum { PEAK = 5000 };
    struct route route = open_route(_i, CONFIG(.object_size = 64, .initial_objects = ROOMY_CAP));
    void **objects = route_take(route, PEAK);
    route_give(route, objects, PEAK);
    lfpool_clear(route.pool);
    lfpool_trim(route.pool);
    ck_assert_uint_ge(stats_of(route.pool).peak_in_use, PEAK);
    ck_assert_uint_le(stats_of(route.pool).peak_in_use, 2 * PEAK + 16);
    lfpool_destroy(route.pool);
}

/* Each burst passes from one cache to the next, or stays in its own. */
TEST_EACH(peak_is_over_by_no_more_than_the_caches_held, 6)
{
    enum { CACHES = 6, TURNS = 20 * CACHES, MOST_IN_A_CACHE = 2048 };
    static const size_t bursts[] = {10, 1000, 5000};
    size_t burst = bursts[_i / 2];
    lfpool *pool = make_pool(CONFIG(.object_size = 32, .initial_objects = 100000));
    struct route routes[CACHES];
    for (size_t i = 0; i < CACHES; i++)
        routes[i] = route_to(pool, true);
    for (size_t turn = 0; turn < TURNS; turn++) {
        void **objects = route_take(routes[turn % CACHES], burst);
        route_give(routes[(turn + (size_t)_i % 2) % CACHES], objects, burst);
        ck_assert_uint_ge(stats_of(pool).peak_in_use, burst);
        ck_assert_uint_le(stats_of(pool).peak_in_use, burst + (size_t)CACHES * MOST_IN_A_CACHE);
    }
    lfpool_destroy(pool);
}

TEST_EACH(objects_that_a_clear_ended_do_not_count_toward_a_later_peak, ROUTES)
{
    enum { PEAK = 5000, MOST_IN_A_CACHE = 2048 };
    struct route route = open_route(_i, CONFIG(.object_size = 32, .initial_objects = ROOMY_CAP));
    for (size_t count = PEAK - 3; count <= PEAK; count++) {
        route_take(route, count);
        lfpool_clear(route.pool);
        ck_assert_uint_ge(stats_of(route.pool).peak_in_use, count);
        ck_assert_uint_le(stats_of(route.pool).peak_in_use, count + MOST_IN_A_CACHE);
    }
    lfpool_destroy(route.pool);
}

TEST(few_objects_that_keep_passing_between_caches_keep_the_pool_small)
{
    lfpool *pool = make_pool(basic);
    struct route producer = route_to(pool, true), consumer = route_to(pool, true);
    for (int i = 0; i < 20000; i++)
        REQUIRE_EQ(route_release(consumer, route_acquire(producer)), LFPOOL_OK);
    ck_assert_uint_lt(stats_of(pool).total, 256);
    lfpool_destroy(pool);
}

TEST_EACH(advance_does_not_raise_the_peak, ENTITY_VARIANTS)
{
    lfpool *pool = make_entities(_i, basic);
    REQUIRE_EQ(lfpool_retire(pool, take_handle(pool)), LFPOOL_OK);
    uint64_t peak = stats_of(pool).peak_in_use;
    REQUIRE_EQ(lfpool_reserve(pool, 500), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(pool, 0), 1);
    REQUIRE_EQ(stats_of(pool).peak_in_use, peak);
    lfpool_destroy(pool);
}

TEST_EACH(bytes_follow_growth_and_trim, KINDS)
{
    enum { COUNT = 50000 };
    lfpool *pool = make_pool(of_kind(_i, basic));
    ck_assert_uint_lt(stats_of(pool).bytes, MIB);
    recycle(pool, take(pool, COUNT), COUNT);
    lfpool_stats grown = stats_of(pool);
    ck_assert_uint_gt(grown.bytes, grown.total * basic.object_size);
    ck_assert_uint_lt(grown.bytes, grown.total * basic.object_size * 3);
    ck_assert_uint_gt(lfpool_trim(pool), grown.bytes / 4 * 3);
    ck_assert_uint_lt(stats_of(pool).bytes, grown.bytes / 100);
    lfpool_destroy(pool);
}

static void keep_some(size_t index, void *pool)
{
    give(pool, take(pool, 100 * (index + 1)), 10);
}

TEST_EACH(counts_are_exact_for_sleeping_and_exited_threads, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, basic));
    run_threads(3, keep_some, pool);
    struct crew *sleepers = crew_start(2, keep_some, pool);
    lfpool_advance(pool, 0);
    lfpool_stats stats = stats_of(pool);
    REQUIRE(stats.acquires == 900 && stats.releases == 50 && stats.in_use == 850);
    crew_finish(sleepers);
    lfpool_destroy(pool);
}

TEST(cache_breakdown_adds_up_and_has_unique_ids)
{
    enum { CACHES = 5 };
    lfpool *pool = make_pool(basic);
    for (size_t i = 1; i <= 2; i++) {
        struct route route = route_to(pool, true);
        route_give(route, route_take(route, 7 * i), i);
    }
    struct crew *sleepers = crew_start(3, keep_some, pool);
    lfpool_cache_stats caches[CACHES], sum = {0};
    REQUIRE_EQ(lfpool_get_cache_stats(pool, caches, CACHES), CACHES);
    for (size_t i = 0; i < CACHES; i++) {
        sum.cached += caches[i].cached;
        sum.acquires += caches[i].acquires;
        sum.releases += caches[i].releases;
        REQUIRE_EQ(caches[i].is_explicit, caches[i].acquires < 100);
        for (size_t j = 0; j < i; j++)
            REQUIRE(caches[i].is_explicit != caches[j].is_explicit || caches[i].id != caches[j].id);
    }
    REQUIRE_EQ(sum.cached, stats_of(pool).cached);
    REQUIRE(sum.acquires == 621 && sum.releases == 33);

    caches[2].acquires = UINT64_MAX;
    REQUIRE_EQ(lfpool_get_cache_stats(pool, caches, 2), CACHES);
    REQUIRE_EQ(caches[2].acquires, UINT64_MAX);
    crew_finish(sleepers);
    lfpool_destroy(pool);
}

TEST(thread_has_the_same_id_in_every_pool)
{
    lfpool *pools[] = {make_pool(basic), make_pool(basic)};
    struct crew *earlier = crew_start(1, keep_some, pools[0]);
    lfpool_cache_stats first[2], second;
    touch_pool(0, pools[0]);
    touch_pool(0, pools[1]);
    REQUIRE_EQ(lfpool_get_cache_stats(pools[0], first, 2), 2);
    REQUIRE_EQ(lfpool_get_cache_stats(pools[1], &second, 1), 1);
    REQUIRE_EQ(first[first[0].acquires == 1 ? 0 : 1].id, second.id);
    crew_finish(earlier);
    lfpool_destroy(pools[0]);
    lfpool_destroy(pools[1]);
}

struct watched {
    lfpool *pool;
    atomic_bool done;
};

enum { HELD = 4000 };

static void work_through_every_phase(lfpool *pool)
{
    for (int round = 0; round < SCALED(20); round++) {
        struct route route = route_to(pool, round % 2);
        void **objects = route_take(route, HELD);
        route_give(route, objects, HELD / 2);
        lfpool_advance(pool, 1);
        lfpool_cache_destroy(route.cache);
        lfpool_clear(pool);
        lfpool_trim(pool);
    }
}

/* Before lfpool_get_stats() clamps them, the sums are off by no more than the work that was done
 * while they were read, and one call in flight. */
static void require_sums_near_the_truth(const lfpool *pool)
{
    lfp_counts before = lfp_sum_counts(pool), sum = lfp_sum_counts(pool),
               after = lfp_sum_counts(pool);
    int64_t error = llabs((int64_t)(after.acquires - before.acquires)) + 2 * (int64_t)HELD;
    REQUIRE(llabs((int64_t)(sum.acquires - sum.releases)) <= HELD + error);
    REQUIRE(sum.retired <= (uint64_t)error);
}

static void work_or_watch(size_t index, void *context)
{
    struct watched *watched = context;
    rendezvous();
    if (index == 0) {
        work_through_every_phase(watched->pool);
        watched->done = true;
    }
    while (!watched->done) {
        require_sums_near_the_truth(watched->pool);
        REQUIRE_EQ(lfpool_get_stats(watched->pool).failed_acquires, 0);
        lfpool_cache_stats cache;
        REQUIRE(lfpool_get_cache_stats(watched->pool, &cache, 1) <= 2);
    }
}

TEST_EACH(stats_may_be_read_beside_work_and_sync_points, VARIANTS)
{
    struct watched watched = {.pool = make_pool(of_variant(_i, basic))};
    run_threads(2, work_or_watch, &watched);
    REQUIRE_EQ(lfpool_destroy(watched.pool), 0);
}
