/* What sets the kinds of pool apart. */
#include "fixtures.h"

static struct hook_counts counts;

static void do_nothing(void *object, void *context)
{
    (void)object;
    (void)context;
}

static const lfpool_config entity_configs[] = {
    {.object_size = 8, .entities = true},
    {.object_size = 8, .lifetime = 5},
    {.object_size = 8, .expire = do_nothing},
    {.object_size = 8, .packed = true},
};

TEST_EACH(entities_lifetime_expire_and_packed_each_make_an_entity_pool, COUNT_OF(entity_configs))
{
    lfpool *pool = make_pool(entity_configs[_i]);
    void *object = take_one(pool);
    REQUIRE(lfpool_resolve(pool, lfpool_handle_of(pool, object)) == object);
    REQUIRE(lfpool_snapshot_size(pool) > 0);
    lfpool_destroy(pool);
}

TEST_EACH(release_frees_a_plain_slot_at_once_and_an_entitys_at_the_next_advance, CAPPED_ROUTES)
{
    struct route route =
        open_route(FIRST_CAPPED_ROUTE + _i,
                   counting_hooks(CONFIG(.object_size = 8, .max_objects = 1), &counts));
    void **object = route_take(route, 1);
    route_give(route, object, 1);
    if (kind_of_route(FIRST_CAPPED_ROUTE + _i) != PLAIN) {
        REQUIRE(!route_acquire(route) && counts.resets == 0);
        REQUIRE_EQ(lfpool_advance(route.pool, 0), 1);
    }
    REQUIRE_EQ(counts.resets, 1);
    void *again = route_acquire(route);
    REQUIRE(again && (again == *object || is_packed(route.pool)));
    lfpool_destroy(route.pool);
}

TEST_EACH(plain_object_joins_and_leaves_iteration_at_once, ROUTES_OF_A_KIND)
{
    struct route route = open_route_of(PLAIN, _i, CONFIG(.object_size = 8));
    void **objects = route_take(route, 100);
    require_iterated(route.pool, 1, objects, 100);
    route_give(route, objects, 30);
    require_iterated(route.pool, 1, objects + 30, 70);
    lfpool_destroy(route.pool);
}

static void require_one_more_misuse(bool has_failed)
{
    static size_t expected;
    REQUIRE(has_failed);
    REQUIRE_EQ(counts.misuses, ++expected);
    REQUIRE_EQ(counts.last_why, LFPOOL_NOT_ENTITIES);
}

TEST_EACH(handle_and_timer_calls_on_a_plain_pool_fail_as_misuse, STORAGES)
{
    lfpool *pool = make_pool(with_storage(_i, counting_misuse(CONFIG(.object_size = 8), &counts)));
    lfpool *entities = make_pool(entity_configs[0]);
    void *object = take_one(pool);
    lfpool_handle handle = take_handle(entities);
    require_one_more_misuse(lfpool_handle_of(pool, object) == 0);
    require_one_more_misuse(lfpool_resolve(pool, handle) == NULL);
    require_one_more_misuse(lfpool_retire(pool, handle) == LFPOOL_NOT_ENTITIES);
    require_one_more_misuse(lfpool_release_after(pool, handle, 1) == LFPOOL_NOT_ENTITIES);
    require_one_more_misuse(lfpool_time_left(pool, handle) == 0);
    require_one_more_misuse(lfpool_now(pool) == 0);
    REQUIRE_EQ(lfpool_release(pool, object), LFPOOL_OK);
    lfpool_destroy(entities);
    lfpool_destroy(pool);
}

TEST(advance_does_nothing_to_a_plain_pool)
{
    lfpool *pool = make_pool(counting_hooks(CONFIG(.object_size = 8), &counts));
    give(pool, take(pool, 100), 30);
    lfpool_stats before = stats_of(pool);
    REQUIRE_EQ(lfpool_advance(pool, 1000), 0);
    lfpool_stats after = stats_of(pool);
    ck_assert_mem_eq(&after, &before, sizeof after);
    REQUIRE(counts.misuses == 0 && counts.resets == 30);
    lfpool_destroy(pool);
}

TEST(every_run_of_a_plain_pool_has_one_object)
{
    enum { COUNT = 300 };
    lfpool *pool = make_pool(CONFIG(.object_size = 16));
    take(pool, COUNT);
    size_t runs = 0, length;
    for (lfpool_cursor cursor = lfpool_iterate(pool, 0, 1); lfpool_next_run(&cursor, &length);
         runs++)
        REQUIRE_EQ(length, 1);
    REQUIRE_EQ(runs, COUNT);
    lfpool_destroy(pool);
}
