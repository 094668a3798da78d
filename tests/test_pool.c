/* Acquire, release, growth and destroy. */
#include "fixtures.h"

enum { SIZE = 48, MANY = 5000 };

static const lfpool_config basic = {.object_size = SIZE};

TEST_EACH(new_slots_are_zeroed, ROUTES)
{
    struct route route = open_route(_i, basic);
    void **objects = route_take(route, MANY);
    for (size_t i = 0; i < MANY; i++)
        REQUIRE(is_filled_with(objects[i], SIZE, 0));
    lfpool_destroy(route.pool);
}

TEST_EACH(released_objects_are_reused_before_the_pool_grows, ROUTES)
{
    struct route route = open_route(_i, basic);
    route_recycle(route, route_take(route, MANY), MANY);
    size_t total = stats_of(route.pool).total;
    for (int round = 0; round < 3; round++) {
        void **objects = route_take(route, total);
        require_distinct(objects, total);
        route_recycle(route, objects, total);
    }
    REQUIRE_EQ(stats_of(route.pool).total, total);
    lfpool_destroy(route.pool);
}

TEST_EACH(objects_stay_put_while_the_pool_grows, ROUTES)
{
    struct route route = open_route(_i, basic);
    void *first = route_take(route, 1)[0];
    memset(first, 0x5c, SIZE);
    route_take(route, ROOMY_CAP - 1);
    REQUIRE(is_filled_with(first, SIZE, 0x5c));
    REQUIRE_EQ(route_release(route, first), LFPOOL_OK);
    lfpool_destroy(route.pool);
}

TEST_EACH(pool_never_writes_into_an_object, STABLE_ROUTES)
{
    struct route route =
        open_route(stable_route(_i), CONFIG(.object_size = SIZE, .initial_objects = MANY));
    void **objects = route_take(route, MANY);
    for (size_t i = 0; i < MANY; i++)
        memset(objects[i], 0xc3, SIZE);
    /* Objects leave in every way: released, retired, timed and cleared. */
    route_give(route, objects, MANY / 4);
    if (kind_of_route(stable_route(_i)) != PLAIN) {
        lfpool_handle *handles = handles_of(route.pool, objects + MANY / 4, MANY / 2);
        for (size_t i = 0; i < MANY / 2; i += 2) {
            REQUIRE_EQ(lfpool_retire(route.pool, handles[i]), LFPOOL_OK);
            REQUIRE_EQ(lfpool_release_after(route.pool, handles[i + 1], 9), LFPOOL_OK);
        }
        REQUIRE_EQ(lfpool_advance(route.pool, 9), MANY - MANY / 4);
    }
    lfpool_clear(route.pool);
    objects = route_take(route, MANY);
    for (size_t i = 0; i < MANY; i++)
        REQUIRE(is_filled_with(objects[i], SIZE, 0xc3));
    lfpool_destroy(route.pool);
}

TEST_EACH(every_acquire_starts_as_the_prototype_was_at_create, ROUTES)
{
    enum { COUNT = 100 };
    static const size_t sizes[] = {1, 7, 8, 20, 64, 100, 1000};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t size = sizes[s];
        void *prototype = memset(scratch(1, size), 0x77, size);
        struct route route = open_route(
            _i, CONFIG(.object_size = size, .max_objects = COUNT, .prototype = prototype));
        memset(prototype, 0x11, size);
        void **objects = route_take(route, COUNT);
        for (int round = 0; round < 3; round++) {
            for (size_t i = 0; i < COUNT; i++) {
                REQUIRE(is_filled_with(objects[i], size, 0x77));
                memset(objects[i], 0xee, size);
            }
            route_recycle(route, objects, COUNT);
            if (round == 0)
                objects = route_take(route, COUNT);
            else
                REQUIRE_EQ(route_acquire_n(route, objects, COUNT), LFPOOL_OK);
        }
        lfpool_destroy(route.pool);
    }
}

TEST_EACH(one_growth_at_most_doubles_the_total, ROUTES)
{
    struct route route =
        open_route(_i, CONFIG(.object_size = SIZE, .initial_objects = LFPOOL_NONE));
    lfpool_stats before = stats_of(route.pool);
    for (size_t i = 0; i < MANY; i++) {
        REQUIRE(route_acquire(route));
        lfpool_stats after = stats_of(route.pool);
        REQUIRE(after.total <= (before.total ? 2 * before.total : 1));
        if (kind_of_route(_i) == PLAIN)
            REQUIRE_EQ(after.growths - before.growths, after.total != before.total);
        before = after;
    }
    REQUIRE(before.growths < MANY / 10);
    /* A packed pool grows by blocks, and a buffer is one. */
    REQUIRE(before.growths > 0 || (is_packed(route.pool) && _i / 2 >= UNBUFFERED_VARIANTS));
    lfpool_destroy(route.pool);
}

TEST_EACH(bulk_calls_move_any_number_of_objects, ROUTES)
{
    static const size_t counts[] = {0, 1, 2, 31, 1023, 1024, 1025, 3, 2049, MANY, 32};
    struct route route = open_route(_i, basic);
    void **objects = scratch(MANY + 1, sizeof *objects);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        size_t count = counts[i];
        objects[count] = objects;
        REQUIRE_EQ(route_acquire_n(route, objects, count), LFPOOL_OK);
        REQUIRE(objects[count] == objects);
        require_live(route.pool, 1, objects, count);
        REQUIRE_EQ(route_release_n(route, objects, count), LFPOOL_OK);
        lfpool_advance(route.pool, 0);
        REQUIRE_EQ(stats_of(route.pool).in_use, 0);
    }
    lfpool_destroy(route.pool);
}

TEST_EACH(acquire_n_of_an_impossible_count_takes_nothing, ROUTES)
{
    struct route route = open_route(_i, basic);
    route_recycle(route, route_take(route, 5), 5);
    void **objects = scratch(ROOMY_CAP, sizeof *objects);
    /* Some of these wrap round to a small number of bytes. */
    const size_t counts[] = {SIZE_MAX, SIZE_MAX / 2 + 2, SIZE_MAX / sizeof(void *) + 2};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        REQUIRE_EQ(route_acquire_n(route, objects, counts[i]),
                   _i < FIRST_CAPPED_ROUTE ? LFPOOL_NO_MEMORY : LFPOOL_EXHAUSTED);
    REQUIRE_EQ(stats_of(route.pool).in_use, 0);
    require_distinct(route_take(route, 100), 100);
    lfpool_destroy(route.pool);
}

TEST_EACH(releasing_null_does_nothing, ROUTES)
{
    struct route route = open_route(_i, basic);
    REQUIRE_EQ(route_release(route, NULL), LFPOOL_OK);
    void *entries[] = {NULL, route_acquire(route), NULL};
    REQUIRE_EQ(route_release(route, NULL), LFPOOL_OK);
    REQUIRE_EQ(route_release_n(route, entries, COUNT_OF(entries)), LFPOOL_OK);
    lfpool_advance(route.pool, 0);
    REQUIRE_EQ(stats_of(route.pool).releases, 1);
    REQUIRE_EQ(stats_of(route.pool).refused_releases, 0);
    lfpool_destroy(route.pool);
}

TEST_EACH(owns_knows_built_slots_live_or_not, STABLE_VARIANTS)
{
    lfpool *pool = make_pool(of_variant(stable_variant(_i), basic));
    void **objects = take(pool, MANY);
    recycle(pool, objects, MANY / 2);
    for (size_t i = 0; i < MANY; i++)
        REQUIRE(lfpool_owns(pool, objects[i]));
    REQUIRE(!lfpool_owns(pool, NULL));
    lfpool_destroy(pool);
}

TEST_EACH(owns_accepts_no_other_address_nearby, STABLE_VARIANTS)
{
    static const size_t sizes[] = {1, 8, 24, 56, 100, 120};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        lfpool *pool = make_pool(
            of_variant(stable_variant(_i), CONFIG(.object_size = sizes[s], .max_objects = 99)));
        uintptr_t middle = (uintptr_t)take_one(pool);
        size_t owned = 0;
        for (uintptr_t address = middle - 32 * KIB; address < middle + 32 * KIB; address++)
            owned += lfpool_owns(pool, (void *)address);
        REQUIRE_EQ(owned, stats_of(pool).total);
        lfpool_destroy(pool);
    }
}

TEST_EACH(destroy_returns_how_many_were_still_live, ROUTES)
{
    struct route route = open_route(_i, basic);
    route_give(route, route_take(route, MANY), MANY - 7);
    REQUIRE_EQ(lfpool_destroy(route.pool), 7);
}

TEST(destroy_allows_null)
{
    REQUIRE_EQ(lfpool_destroy(NULL), 0);
}

#ifdef UNDER_ASAN
#include <sanitizer/asan_interface.h>

TEST_EACH(free_objects_are_poisoned, ROUTES)
{
    struct route route = open_route(_i, basic);
    char *object = route_acquire(route);
    REQUIRE(!__asan_region_is_poisoned(object, SIZE));
    REQUIRE_EQ(route_release(route, object), LFPOOL_OK);
    lfpool_advance(route.pool, 0);
    for (size_t i = 0; i < SIZE; i++)
        REQUIRE(__asan_address_is_poisoned(object + i));
    lfpool_destroy(route.pool);
}
#endif
