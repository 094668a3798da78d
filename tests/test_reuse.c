/* Where a plain pool's next objects lie, after earlier ones have ended in no particular order. */
#include "fixtures.h"

enum { SIZE = 48, CACHES_WORTH = 2048 };

static void shuffle(void **objects, size_t count)
{
    uint64_t seed = count;
    for (size_t left = count; left > 1; left--) {
        size_t chosen = random_below(&seed, left);
        void *object = objects[chosen];
        objects[chosen] = objects[left - 1];
        objects[left - 1] = object;
    }
}

/* Leaves a fiftieth of `count` objects live, all over the pool, and returns how many are free. */
static size_t age(struct route taker, struct route giver, size_t count)
{
    void **objects = route_take(taker, count);
    shuffle(objects, count);
    route_give(giver, objects, count - count / 50);
    return count - count / 50;
}

/* Of the steps from one object to the next, the percentage that go a few slots up, or down. */
static size_t percent_near(void *const *objects, size_t count, bool is_up)
{
    size_t near = 0;
    for (size_t i = 1; i < count; i++)
        near += (uintptr_t)objects[i - !is_up] - (uintptr_t)objects[i - is_up] < (size_t)8 * SIZE;
    return 100 * near / count;
}

TEST_EACH(large_surplus_is_reused_in_order_of_address, 6)
{
    static const size_t counts[] = {12000, 30000, 100000};
    struct route route = route_to(make_pool(CONFIG(.object_size = SIZE)), _i % 2);
    for (int round = 0; round < 2; round++) {
        size_t count = age(route, route, counts[_i / 2]);
        uint64_t total = stats_of(route.pool).total;
        void **objects = route_take(route, count);
        ck_assert_uint_ge(percent_near(objects, count, true), 95);
        REQUIRE_EQ(stats_of(route.pool).total, total);
        route_give(route, objects, count);
    }
    lfpool_destroy(route.pool);
}

TEST(surplus_that_another_cache_released_is_reused_in_order_of_address)
{
    lfpool *pool = make_pool(CONFIG(.object_size = SIZE));
    struct route taker = route_to(pool, true), giver = route_to(pool, true);
    size_t count = age(taker, giver, 50000) - CACHES_WORTH;
    ck_assert_uint_ge(percent_near(route_take(taker, count), count, true), 90);
    lfpool_destroy(pool);
}

TEST_EACH(capped_pool_reuses_neighbours_together_and_loses_no_slot, 2)
{
    enum { CAP = 100000 };
    lfpool_config config = CONFIG(.object_size = SIZE, .max_objects = CAP);
    struct route route = route_to(make_pool(_i ? in_buffer(config) : config), false);
    size_t count = age(route, route, CAP);
    void **objects = route_take(route, count);
    ck_assert_uint_ge(percent_near(objects, count, true) + percent_near(objects, count, false), 90);
    REQUIRE(!route_acquire(route));
    REQUIRE_EQ(lfpool_destroy(route.pool), CAP);
}

TEST(few_magazines_of_objects_are_not_put_in_order)
{
    struct route route = route_to(make_pool(CONFIG(.object_size = SIZE)), false);
    for (int round = 0; round < 3; round++) {
        size_t count = age(route, route, 4096);
        void **objects = route_take(route, count);
        ck_assert_uint_le(percent_near(objects, count, true), 5);
        route_give(route, objects, count);
    }
    lfpool_destroy(route.pool);
}

TEST(few_objects_are_reused_newest_first_even_in_an_aged_pool)
{
    enum { FEW = 500 };
    struct route route = route_to(make_pool(CONFIG(.object_size = SIZE)), false);
    age(route, route, 20000);
    void **released = route_take(route, FEW);
    shuffle(released, FEW);
    route_give(route, released, FEW);
    for (size_t i = FEW; i--;)
        REQUIRE(route_acquire(route) == released[i]);
    lfpool_destroy(route.pool);
}

enum { THREADS = 3, SHARE = 20000 };

static void age_or_trim(size_t index, void *pool)
{
    void **objects = scratch(SHARE, sizeof *objects);
    for (size_t round = 0; round < 4; round++) {
        rendezvous();
        if (index == round)
            lfpool_trim(pool);
        for (size_t i = 0; i < SHARE; i++)
            *(void ***)(objects[i] = take_one(pool)) = &objects[i];
        for (size_t i = 0; i < SHARE; i++)
            REQUIRE(*(void ***)objects[i] == &objects[i]);
        shuffle(objects, SHARE);
        give(pool, objects, SHARE);
    }
}

TEST_EACH(threads_that_spill_beside_trim_never_share_or_lose_an_object, 2)
{
    /* Room for what trim may keep out of reach. */
    lfpool *pool = make_pool(CONFIG(.object_size = SIZE, .max_objects = _i ? 4 * SHARE : 0));
    run_threads(THREADS, age_or_trim, pool);
    require_no_slot_lost(pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

TEST(spilled_object_whose_header_is_overwritten_is_reported_and_never_reused)
{
    enum { COUNT = 20000 };
    struct hook_counts counts = {0};
    lfpool *pool = make_pool(counting_misuse(CONFIG(.object_size = SIZE), &counts));
    void **objects = take(pool, COUNT);
    shuffle(objects, COUNT);
    give(pool, objects, COUNT);
    /* The first is among the unclaimed slots by now, and the last is still in the cache. */
    void *damaged[] = {objects[0], objects[COUNT - 1]};
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        *lfpool_header_of(damaged[i]) = UINT64_MAX;
    for (size_t i = 0; i < (size_t)2 * COUNT; i++) {
        void *object = take_one(pool);
        REQUIRE(object != damaged[0] && object != damaged[1]);
    }
    REQUIRE(counts.misuses == 2 && counts.last_why == LFPOOL_DAMAGED);
    lfpool_destroy(pool);
}
