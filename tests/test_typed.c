/* Typed pools. headers.sh checks that mixing their types draws a diagnostic. */
#include "fixtures.h"

struct bullet {
    _Alignas(64) float x;
    int damage;
};

LFPOOL_TYPED(bullet, struct bullet);

static bullet_pool *make_bullets(const lfpool_config *config)
{
    bullet_pool *pool;
    REQUIRE_EQ(bullet_pool_create(config, &pool), LFPOOL_OK);
    return pool;
}

static void require_layout(const lfpool_config *config, size_t size, size_t alignment)
{
    bullet_pool *pool = make_bullets(config);
    REQUIRE_EQ(lfpool_object_size(bullet_pool_untyped(pool)), size);
    for (int i = 0; i < 50; i++)
        REQUIRE_EQ((uintptr_t)bullet_pool_acquire(pool) % alignment, 0);
    REQUIRE_EQ(bullet_pool_destroy(pool), 50);
}

TEST(type_sets_the_least_size_and_alignment)
{
    require_layout(NULL, 64, 64);
    require_layout(&CONFIG(.object_size = 4, .alignment = 4), 64, 64);
    require_layout(&CONFIG(.object_size = 100, .alignment = 512), 100, 512);
}

TEST(typed_create_passes_errors_on)
{
    bullet_pool *pool = scratch(1, 1);
    REQUIRE_EQ(bullet_pool_create(&CONFIG(.alignment = 3), &pool), LFPOOL_BAD_ALIGNMENT);
    REQUIRE(!pool);
    REQUIRE_EQ(bullet_pool_create(NULL, NULL), LFPOOL_NULL_ARGUMENT);
}

TEST(typed_pools_and_caches_acquire_and_release)
{
    struct hook_counts counts = {0};
    lfpool_config config =
        counting_misuse(CONFIG(.prototype = &(struct bullet){.damage = 7}), &counts);
    bullet_pool *pool = make_bullets(&config);
    bullet_cache *cache = bullet_cache_create(pool);
    struct bullet *bullets[6] = {bullet_pool_acquire(pool), bullet_cache_acquire(cache)};
    REQUIRE_EQ(bullet_pool_acquire_n(pool, bullets + 2, 2), LFPOOL_OK);
    REQUIRE_EQ(bullet_cache_acquire_n(cache, bullets + 4, 2), LFPOOL_OK);
    for (size_t i = 0; i < COUNT_OF(bullets); i++)
        REQUIRE(bullets[i]->damage == 7);
    REQUIRE_EQ(bullet_cache_release(cache, bullets[0]), LFPOOL_OK);
    REQUIRE_EQ(bullet_pool_release(pool, bullets[1]), LFPOOL_OK);
    REQUIRE_EQ(bullet_pool_release(pool, bullets[1]), LFPOOL_NOT_LIVE);
    REQUIRE_EQ(bullet_cache_release_n(cache, bullets + 2, 2), LFPOOL_OK);
    REQUIRE_EQ(bullet_pool_release_n(pool, bullets + 4, 2), LFPOOL_OK);
    bullet_cache_destroy(cache);
    REQUIRE_EQ(bullet_pool_destroy(pool), 0);
}

TEST(typed_entity_pools_have_handles_and_iteration)
{
    bullet_pool *pool = make_bullets(&CONFIG(.entities = true));
    const struct bullet *bullet = bullet_pool_acquire(pool);
    lfpool_handle handle = bullet_pool_handle_of(pool, bullet);
    REQUIRE(bullet_pool_resolve(pool, handle) == bullet);
    REQUIRE_EQ(bullet_pool_advance(pool, 0), 0);
    bullet_cursor cursor = bullet_pool_iterate(pool, 0, 1);
    REQUIRE(bullet_pool_next(&cursor) == bullet);
    REQUIRE(!bullet_pool_next(&cursor));
    REQUIRE_EQ(bullet_pool_retire(pool, handle), LFPOOL_OK);
    REQUIRE(!bullet_pool_resolve(pool, handle));
    bullet_pool_destroy(pool);
}

TEST(typed_entity_pools_have_timers_and_snapshots)
{
    bullet_pool *pool = make_bullets(&CONFIG(.entities = true));
    lfpool_handle handle = bullet_pool_handle_of(pool, bullet_pool_acquire(pool));
    REQUIRE_EQ(bullet_pool_release_after(pool, handle, 10), LFPOOL_OK);
    REQUIRE_EQ(bullet_pool_advance(pool, 3), 0);

    size_t size = bullet_pool_snapshot_size(pool);
    void *saved = scratch(size, 1);
    REQUIRE_EQ(bullet_pool_snapshot(pool, saved, size), LFPOOL_OK);
    REQUIRE_EQ(bullet_pool_advance(pool, 7), 1);
    REQUIRE_EQ(bullet_pool_restore(pool, saved, size), LFPOOL_OK);
    REQUIRE_EQ(bullet_pool_now(pool), 3);
    REQUIRE_EQ(bullet_pool_time_left(pool, handle), 7);
    bullet_pool_destroy(pool);
}

/* Spawns ten bullets, and returns in how many runs they come. */
static size_t count_runs(const lfpool_config *config)
{
    bullet_pool *pool = make_bullets(config);
    bullet_cursor cursor = bullet_pool_iterate(pool, 1, 2);
    for (int i = 0; i < 10; i++)
        bullet_pool_acquire_in(&cursor)->damage = 1 << i;
    bullet_pool_advance(pool, 0);

    size_t runs = 0, count;
    int damage = 0;
    cursor = bullet_pool_iterate(pool, 0, 1);
    for (struct bullet *run; (run = bullet_pool_next_run(&cursor, &count)); runs++)
        for (size_t i = 0; i < count; i++)
            damage += run[i].damage;
    REQUIRE(damage == (1 << 10) - 1);
    bullet_pool_destroy(pool);
    return runs;
}

TEST(a_typed_run_is_an_array_of_the_type_even_if_the_config_spaces_objects_out)
{
#ifndef UNDER_ASAN
    REQUIRE_EQ(count_runs(&CONFIG(.packed = true)), 1);
#endif
    REQUIRE_EQ(count_runs(&CONFIG(.packed = true, .object_size = 100)), 10);
    REQUIRE_EQ(count_runs(&CONFIG(.packed = true, .alignment = 128)), 10);
}

static const lfpool_column heat = {.name = "heat", .size = sizeof(int), .prototype = &(int){5}};

/* With the type's own spacing, and with a wider one. */
TEST_EACH(typed_packed_pools_have_columns_runs_and_room, 2)
{
    enum { CAP = 100, SHARE = CAP / 2 };
    bullet_pool *pool = make_bullets(&CONFIG(.packed = true, .columns = &heat, .column_count = 1,
                                             .max_objects = CAP, .object_size = _i ? 100 : 0));
    bullet_cursor cursor = bullet_pool_iterate(pool, 1, 2);
    int spawned = 0;
    size_t count;
    for (struct bullet *run; (run = bullet_pool_acquire_run(&cursor, CAP, &count));) {
        int *heats = bullet_pool_field(pool, run, 0);
        for (size_t i = 0; i < count; i++) {
            REQUIRE(bullet_pool_handle_of(pool, &run[i]) && heats[i] == 5);
            heats[i] = run[i].damage = spawned++;
        }
        REQUIRE_EQ(bullet_pool_room(&cursor), SHARE - (size_t)spawned);
    }
    REQUIRE(spawned == SHARE && count == 0);
    bullet_pool_advance(pool, 0);

    size_t retired = 0;
    cursor = bullet_pool_iterate(pool, 0, 1);
    for (struct bullet *run; (run = bullet_pool_next_run(&cursor, &count));) {
        uint8_t is_odd[LFPOOL_MAX_RUN];
        for (size_t i = 0; i < count; i++)
            is_odd[i] = run[i].damage % 2 != 0;
        retired += bullet_pool_retire_where(pool, run, is_odd, count);
    }
    REQUIRE(retired == SHARE / 2 && bullet_pool_advance(pool, 0) == retired);
    cursor = bullet_pool_iterate(pool, 0, 1);
    for (struct bullet *bullet; (bullet = bullet_pool_next(&cursor));)
        REQUIRE(bullet->damage % 2 == 0 &&
                *(int *)bullet_pool_field(pool, bullet, 0) == bullet->damage);
    REQUIRE_EQ(bullet_pool_destroy(pool), SHARE / 2);
}

TEST(typed_and_untyped_pools_share_snapshots_though_their_default_alignments_differ)
{
    bullet_pool *typed = make_bullets(&CONFIG(.packed = true));
    lfpool *untyped = make_pool(CONFIG(.object_size = sizeof(struct bullet), .entities = true));
    lfpool_handle handle = take_handle(untyped);
    struct snapshot saved = snapshot_of(untyped);
    REQUIRE_EQ(bullet_pool_restore(typed, saved.bytes, saved.size), LFPOOL_OK);
    REQUIRE(bullet_pool_resolve(typed, handle));
    bullet_pool_destroy(typed);
    lfpool_destroy(untyped);
}
