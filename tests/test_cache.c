/* What is special to explicit caches. Other files run their tests through both kinds of cache. */
#include "fixtures.h"

enum { COUNT = 3000 };

static const lfpool_config prewarmed = {.object_size = 32, .initial_objects = COUNT};

TEST_EACH(objects_pass_between_caches_of_both_kinds, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, prewarmed));
    struct route routes[] = {route_to(pool, true), route_to(pool, true), route_to(pool, false)};
    for (size_t from = 0; from < COUNT_OF(routes); from++) {
        for (size_t to = 0; to < COUNT_OF(routes); to++) {
            void **objects = route_take(routes[from], COUNT);
            require_live(pool, 1, objects, COUNT);
            route_recycle(routes[to], objects, COUNT);
        }
    }
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

static void cycle_all(size_t index, void *context)
{
    const struct route *route = context;
    (void)index;
    route_recycle(*route, route_take(*route, COUNT), COUNT);
}

TEST_EACH(cache_is_bound_to_no_thread, VARIANTS)
{
    struct route route = route_to(make_pool(of_variant(_i, prewarmed)), true);
    for (int turn = 0; turn < 4; turn++)
        run_threads(1, cycle_all, &route);
    REQUIRE_EQ(stats_of(route.pool).total, COUNT);
    lfpool_destroy(route.pool);
}

TEST_EACH(cache_is_separate_from_the_threads_own, VARIANTS)
{
    struct route route = route_to(make_pool(of_variant(_i, prewarmed)), true);
    cycle_all(0, &route);
    lfpool_cache_stats caches[2];
    REQUIRE_EQ(lfpool_get_cache_stats(route.pool, caches, 2), 1);
    REQUIRE(caches[0].is_explicit);
    touch_pool(0, route.pool);
    REQUIRE_EQ(lfpool_get_cache_stats(route.pool, caches, 2), 2);
    REQUIRE(caches[0].is_explicit != caches[1].is_explicit);
    lfpool_destroy(route.pool);
}

TEST_EACH(destroyed_cache_gives_back_its_objects_and_keeps_its_counts, VARIANTS)
{
    struct route route = route_to(make_pool(of_variant(_i, prewarmed)), true);
    cycle_all(0, &route);
    void **survivor = route_take(route, 1);
    REQUIRE(stats_of(route.pool).cached > 0 || _i % KINDS != PLAIN);
    lfpool_cache_destroy(route.cache);
    lfpool_cache_destroy(NULL);
    REQUIRE_EQ(stats_of(route.pool).cached, 0);
    REQUIRE_EQ(stats_of(route.pool).acquires, COUNT + 1);
    recycle(route.pool, survivor, 1);
    take(route.pool, COUNT);
    REQUIRE_EQ(stats_of(route.pool).total, COUNT);
    lfpool_destroy(route.pool);
}

TEST_EACH(caches_that_come_and_go_cost_no_more_memory, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, prewarmed));
    uint64_t settled = 0;
    for (int round = 0; round < 1000; round++) {
        struct route route = route_to(pool, true);
        route_recycle(route, route_take(route, 3), 3);
        lfpool_cache_destroy(route.cache);
        if (round == 100)
            settled = stats_of(pool).bytes;
    }
    REQUIRE_EQ(stats_of(pool).bytes, settled);
    lfpool_destroy(pool);
}

TEST_EACH(pool_may_have_hundreds_of_caches, VARIANTS)
{
    enum { CACHES = 300 };
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 64, .max_objects = CACHES)));
    void *held[CACHES];
    for (size_t i = 0; i < CACHES; i++)
        held[i] = route_take(route_to(pool, true), 1)[0];
    require_live(pool, 1, held, CACHES);
    REQUIRE_EQ(lfpool_destroy(pool), CACHES);
}
