/* Many pools, many objects and large objects. */
#include "fixtures.h"
#include "system.h"

TEST(two_thousand_pools_work_at_once_in_4_gib)
{
    struct hook_counts counts = {0};
    enum { POOLS = 2000, EACH = 40 };
#ifndef SANITIZED
    limit_address_space(4 * GIB);
#endif
    static lfpool *pools[POOLS];
    static void **objects[POOLS];
    for (size_t i = 0; i < POOLS; i++) {
        pools[i] = make_pool(
            counting_misuse(CONFIG(.object_size = 8 + i % 200, KIND(i % KINDS)), &counts));
        objects[i] = take(pools[i], EACH);
    }
    for (size_t i = 0; i < POOLS; i++) {
        REQUIRE_EQ(lfpool_release(pools[(i + 1) % POOLS], objects[i][0]), LFPOOL_FOREIGN);
        give(pools[i], objects[i], EACH - 1);
    }
    for (size_t i = 0; i < POOLS; i++)
        REQUIRE_EQ(lfpool_destroy(pools[i]), 1);
}

/* A sanitizer needs terabytes of address space, and multiplies the memory in use. */
#ifndef SANITIZED

TEST_EACH(initial_objects_are_resident_after_create, KINDS)
{
    size_t before = resident_bytes();
    lfpool *pool = make_pool(CONFIG(.object_size = 64 * KIB, .initial_objects = 256, KIND(_i)));
    /* The kernel's count may lag a little. */
    ck_assert_uint_ge(resident_bytes(), before + 15 * MIB);
    lfpool_destroy(pool);
}

TEST_EACH(stats_bytes_are_close_to_what_is_resident, KINDS)
{
    enum { COUNT = 500000 };
    size_t before = resident_bytes();
    lfpool *pool = make_pool(CONFIG(.object_size = 24, .lifetime = (uint64_t)_i, KIND(_i)));
    for (size_t i = 0; i < COUNT; i++)
        take_one(pool);
    REQUIRE_EQ(lfpool_clear(pool), COUNT);
    size_t resident = resident_bytes() - before;
    ck_assert_uint_gt(stats_of(pool).bytes, resident / 4 * 3);
    ck_assert_uint_lt(stats_of(pool).bytes, resident / 4 * 5);
    lfpool_destroy(pool);
}

TEST_EACH(destroy_gives_back_all_address_space, KINDS)
{
    size_t settled = 0;
    for (int round = 0; round < 4; round++) {
        lfpool *pool = make_pool(CONFIG(.object_size = 64, .lifetime = (uint64_t)_i, KIND(_i)));
        for (int i = 0; i < 300; i++)
            REQUIRE(route_acquire(route_to(pool, true)));
        lfpool_destroy(pool);
        if (round == 0)
            settled = address_space_bytes();
    }
    REQUIRE_EQ(address_space_bytes(), settled);
}

/* A pool of this many objects has grown many times, into blocks that lie apart. */
enum { SIZE = 2000, COUNT = 24000 };

static const lfpool_config bulky = {.object_size = SIZE};

TEST_WITH(large_pool_still_checks_each_release, FIRST_CAPPED_ROUTE, "slow")
{
    struct hook_counts counts = {0};
    struct route route = open_route(_i, counting_misuse(bulky, &counts));
    void **objects = take(route.pool, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(lfpool_owns(route.pool, objects[i]));
        REQUIRE_EQ(route_release(route, (char *)objects[i] + 16), LFPOOL_FOREIGN);
        REQUIRE_EQ(route_release(route, objects[i]), LFPOOL_OK);
        REQUIRE_EQ(route_release(route, objects[i]), LFPOOL_NOT_LIVE);
    }
    lfpool_advance(route.pool, 0);
    REQUIRE_EQ(route_acquire_n(route, objects, COUNT), LFPOOL_OK);
    require_live(route.pool, 1, objects, COUNT);
    REQUIRE_EQ(route_release_n(route, objects, COUNT), LFPOOL_OK);
    REQUIRE_EQ(lfpool_destroy(route.pool), 0);
}

TEST_EACH(large_pool_has_handles_and_timers, ENTITY_KINDS)
{
    lfpool *pool = make_entities(_i * STORAGES, bulky);
    void **objects = take(pool, COUNT);
    lfpool_handle *handles = handles_of(pool, objects, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE_EQ(lfpool_release_after(pool, handles[i], COUNT - i), LFPOOL_OK);
    for (size_t left = COUNT; left > 0; left--) {
        void *object = lfpool_resolve(pool, handles[left - 1]);
        REQUIRE(is_packed(pool) ? object != NULL : object == objects[left - 1]);
        REQUIRE_EQ(lfpool_advance(pool, 1), 1);
        REQUIRE(!lfpool_resolve(pool, handles[left - 1]));
    }
    lfpool_destroy(pool);
}

TEST_WITH(large_pool_iterates_trims_and_regrows, UNBUFFERED_VARIANTS, "slow")
{
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = SIZE, .max_objects = COUNT)));
    void **objects = take(pool, COUNT);
    require_live(pool, 7, objects, COUNT);
    size_t kept = thin_out(pool, objects, COUNT, 2999);
    ck_assert_uint_gt(lfpool_trim(pool), (size_t)SIZE * COUNT / 2);
    require_live(pool, 3, objects, kept);
    REQUIRE_EQ(lfpool_clear(pool), kept);
    lfpool_trim(pool);
    REQUIRE_EQ(stats_of(pool).total, 10);
    objects = take(pool, COUNT);
    require_live(pool, 1, objects, COUNT);
    lfpool_destroy(pool);
}

TEST(despawn_finds_a_large_pool)
{
    lfpool_prefabs *prefabs = make_prefabs((lfpool_config[]){bulky, of_kind(ENTITY, bulky)}, 2);
    void **objects[] = {take(lfpool_prefabs_at(prefabs, 0), COUNT),
                        take(lfpool_prefabs_at(prefabs, 1), COUNT)};
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t prefab = 0; prefab < 2; prefab++) {
            void *object = objects[prefab][i];
            REQUIRE(lfpool_prefabs_pool_of(prefabs, object) == lfpool_prefabs_at(prefabs, prefab));
            REQUIRE_EQ(lfpool_despawn(prefabs, object), LFPOOL_OK);
        }
    }
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), 0);
}

/* These two need gigabytes, so only `make unit-large` runs them. */

TEST_WITH(object_may_be_1_gib, KINDS, "large")
{
    lfpool *pool = make_pool(CONFIG(.object_size = GIB, .initial_objects = LFPOOL_NONE, KIND(_i)));
    char *object = take_one(pool);
    REQUIRE(object[0] == 0 && object[GIB - 1] == 0);
    memset(object, 1, GIB);
    REQUIRE_EQ(lfpool_release(pool, object), LFPOOL_OK);
    lfpool_advance(pool, 0);
    REQUIRE(lfpool_trim(pool) >= GIB - page_size());
    lfpool_destroy(pool);
}

TEST_WITH(default_pool_grows_to_100_million_objects, KINDS, "large")
{
    const uint64_t count = 100000000;
    lfpool *pool = make_pool(CONFIG(.object_size = sizeof(uint64_t), KIND(_i)));
    uint64_t *last = NULL;
    for (uint64_t i = 1; i <= count; i++) {
        last = take_one(pool);
        REQUIRE_EQ(*last, 0);
        *last = i;
    }
    REQUIRE(_i == PLAIN || lfpool_resolve(pool, lfpool_handle_of(pool, last)) == last);
    lfpool_advance(pool, 0);
    uint64_t sum = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (uint64_t *number; (number = lfpool_next(&cursor));)
        sum += *number;
    REQUIRE_EQ(sum, count * (count + 1) / 2);
    REQUIRE_EQ(lfpool_destroy(pool), count);
}

#endif
