/* Buffers, reserve, clear and trim. */
#include "fixtures.h"
#include "system.h"

enum { SIZE = 64, MANY = 10000 };

static const lfpool_config basic = {.object_size = SIZE};

TEST(memory_size_is_zero_for_an_uncapped_config)
{
    REQUIRE_EQ(lfpool_memory_size(&basic), 0);
}

TEST_EACH(buffer_one_byte_short_is_refused, KINDS)
{
    lfpool_config config = with_storage(BUFFERED, of_kind(_i, basic));
    REQUIRE_EQ(lfpool_memory_size(&config), config.memory_size);
    config.memory_size--;
    lfpool *pool;
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_MEMORY_TOO_SMALL);
}

TEST_EACH(pool_stays_inside_a_buffer_at_any_address, 3 * KINDS)
{
    enum { CAP = 70, MARGIN = 8192 };
    static const size_t alignments[] = {0, 64, 4096}, offsets[] = {0, 1, 7, 8, 63, 2049, 4095};
    lfpool_config config = {.object_size = 40,
                            .alignment = alignments[_i / KINDS],
                            .max_objects = CAP,
                            .lifetime = _i % KINDS ? 5 : 0,
                            KIND(_i % KINDS)};
    size_t size = config.memory_size = lfpool_memory_size(&config);
    size_t whole = MARGIN + size + MARGIN;
    char *block = scratch(1, whole);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        char *start = config.memory = (char *)memset(block, 0xff, whole) + MARGIN - offsets[i];
        lfpool *pool = make_pool(config);
        void **objects = take(pool, CAP);
        for (size_t j = 0; j < CAP; j++) {
            REQUIRE((uintptr_t)objects[j] - (uintptr_t)start <= size - config.object_size);
            REQUIRE(is_filled_with(objects[j], config.object_size, 0));
        }
        REQUIRE_EQ(lfpool_advance(pool, 5), config.lifetime ? CAP : 0);
        lfpool_destroy(pool);
        REQUIRE(is_filled_with(block, MARGIN - offsets[i], 0xff));
        REQUIRE(is_filled_with(start + size, MARGIN + offsets[i], 0xff));
    }
}

TEST_EACH(trim_returns_nothing_from_a_buffer, KINDS)
{
    lfpool *pool = make_pool(with_storage(BUFFERED, of_kind(_i, basic)));
    recycle(pool, take(pool, MANY), MANY);
    REQUIRE_EQ(lfpool_trim(pool), 0);
    require_distinct(take(pool, ROOMY_CAP), ROOMY_CAP);
    lfpool_destroy(pool);
}

TEST_EACH(reserve_builds_up_to_the_total_and_never_shrinks, VARIANTS)
{
    struct hook_counts counts = {0};
    lfpool *pool = make_pool(of_variant(_i, counting_hooks(basic, &counts)));
    take(pool, 3);
    REQUIRE_EQ(lfpool_reserve(pool, MANY), LFPOOL_OK);
    REQUIRE_EQ(lfpool_reserve(pool, 5), LFPOOL_OK);
    REQUIRE_EQ(lfpool_reserve(pool, 0), LFPOOL_OK);
    REQUIRE(counts.constructs == (is_packed(pool) ? 0 : MANY) && counts.activates == 3);
    REQUIRE_EQ(stats_of(pool).total, MANY);
    take(pool, MANY - 3);
    REQUIRE_EQ(stats_of(pool).total, MANY);
    lfpool_destroy(pool);
}

TEST_EACH(reserve_beyond_reach_builds_nothing, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, basic));
    REQUIRE(lfpool_reserve(pool, SIZE_MAX) != LFPOOL_OK);
    if (_i / KINDS != GROWING)
        REQUIRE_EQ(lfpool_reserve(pool, ROOMY_CAP + 1), LFPOOL_EXHAUSTED);
    REQUIRE_EQ(stats_of(pool).total, 10);
    REQUIRE_EQ(lfpool_reserve(pool, ROOMY_CAP), LFPOOL_OK);
    lfpool_destroy(pool);
}

TEST_EACH(clear_releases_live_retired_and_timed_objects, ENTITY_ROUTES)
{
    struct hook_counts counts = {0};
    struct route route = open_entity_route(_i, counting_hooks(basic, &counts));
    lfpool *pool = route.pool;
    route_recycle(route, route_take(route, 100), 40);
    REQUIRE_EQ(lfpool_retire(pool, take_handle(pool)), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release_after(pool, take_handle(pool), 3), LFPOOL_OK);
    REQUIRE_EQ(lfpool_clear(pool), 62);
    REQUIRE_EQ(lfpool_clear(pool), 0);
    REQUIRE(counts.resets == 102 && counts.destructs == 0);
    void **objects = route_take(route, 200);
    handles_of(pool, objects, 200);
    REQUIRE_EQ(advance_keeping(pool, 3, objects, 200), 0);
    require_live(pool, 1, objects, 200);
    lfpool_destroy(pool);
}

TEST_EACH(clear_releases_every_object_and_keeps_the_slots, ROUTES)
{
    struct hook_counts counts = {0};
    struct route route = open_route(_i, counting_hooks(basic, &counts));
    route_recycle(route, route_take(route, MANY), 40);
    REQUIRE_EQ(lfpool_clear(route.pool), MANY - 40);
    REQUIRE(counts.resets == MANY && counts.destructs == 0);
    require_live(route.pool, 1, NULL, 0);
    require_distinct(route_take(route, MANY), MANY);
    REQUIRE_EQ(lfpool_destroy(route.pool), MANY);
}

TEST_EACH(trim_goes_down_to_the_initial_objects, UNBUFFERED_VARIANTS)
{
    static const size_t initials[] = {LFPOOL_NONE, 1, 10, 3000};
    for (size_t i = 0; i < COUNT_OF(initials); i++) {
        struct hook_counts counts = {0};
        lfpool_config config = {.object_size = SIZE, .initial_objects = initials[i]};
        lfpool *pool = make_pool(of_variant(_i, counting_hooks(config, &counts)));
        uint64_t initial = stats_of(pool).total;
        recycle(pool, take(pool, MANY), MANY);
        /* The pool's first, small blocks share their pages with other memory. */
        REQUIRE(lfpool_trim(pool) + 8 * page_size() >= (MANY - initial) * SIZE);
        REQUIRE_EQ(stats_of(pool).total, initial);
        REQUIRE_EQ(counts.constructs - counts.destructs, is_packed(pool) ? 0 : initial);
        REQUIRE_EQ(lfpool_trim(pool), 0);
        lfpool_destroy(pool);
    }
}

TEST_EACH(trimmed_slots_are_foreign_and_come_back_zeroed, UNBUFFERED_VARIANTS)
{
    struct hook_counts counts = {0};
    lfpool_config config = {.object_size = SIZE, .initial_objects = LFPOOL_NONE};
    lfpool *pool = make_pool(of_variant(_i, counting_misuse(config, &counts)));
    void **objects = take(pool, MANY);
    for (size_t i = 0; i < MANY; i++)
        memset(objects[i], 0xff, SIZE);
    recycle(pool, objects, MANY);
    lfpool_trim(pool);
    for (size_t i = 0; i < MANY; i++) {
        /* A packed pool has no slots to unbuild, only places where no object is. */
        bool is_owned = lfpool_owns(pool, objects[i]);
        REQUIRE(!is_owned || is_packed(pool));
        REQUIRE_EQ(lfpool_release(pool, objects[i]), is_owned ? LFPOOL_NOT_LIVE : LFPOOL_FOREIGN);
    }
    objects = take(pool, MANY);
    for (size_t i = 0; i < MANY; i++)
        REQUIRE(is_filled_with(objects[i], SIZE, 0));
    lfpool_destroy(pool);
}

static void cycle_many(size_t index, void *pool)
{
    (void)index;
    give(pool, take(pool, MANY / 2), MANY / 2);
}

TEST_EACH(clear_and_trim_reach_the_caches_of_sleeping_threads, UNBUFFERED_VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, basic));
    struct crew *sleepers = crew_start(3, cycle_many, pool);
    lfpool_advance(pool, 0);
    lfpool_trim(pool);
    REQUIRE_EQ(stats_of(pool).total, 10);
    crew_run(sleepers, cycle_many, pool);
    lfpool_advance(pool, 0);
    take(pool, MANY);
    REQUIRE_EQ(lfpool_clear(pool), MANY);
    void **mine = take(pool, 100);
    crew_run(sleepers, cycle_many, pool);
    require_live(pool, 1, mine, 100);
    crew_finish(sleepers);
    lfpool_destroy(pool);
}

static const struct {
    size_t size, cap, period;
} scatterings[] = {{8, 100000, 20011}, {64, 60000, 9001}, {1000, 9000, 1499}, {70000, 120, 17}};

TEST_WITH(trim_keeps_scattered_objects_and_the_pool_regrows_to_its_cap,
          COUNT_OF(scatterings) * KINDS, "slow")
{
    size_t size = scatterings[_i / KINDS].size, cap = scatterings[_i / KINDS].cap;
    struct hook_counts counts = {0};
    lfpool *pool = make_pool(
        counting_hooks(CONFIG(.object_size = size, .max_objects = cap, KIND(_i % KINDS)), &counts));
    void **objects = take(pool, cap);
    for (size_t round = 0; round < 2; round++) {
        size_t kept = thin_out(pool, objects, cap, scatterings[_i / KINDS].period + round);
        for (size_t i = 0; i < kept; i++)
            memset(objects[i], 0x6b, size);
        ck_assert_uint_gt(lfpool_trim(pool), cap * size / 3);
        REQUIRE(is_packed(pool) || stats_of(pool).total == counts.constructs - counts.destructs);
        require_live(pool, 3, objects, kept);

        memcpy(objects + kept, take(pool, cap - kept), (cap - kept) * sizeof *objects);
        REQUIRE(!lfpool_acquire(pool));
        REQUIRE_EQ(stats_of(pool).total, cap);
        require_live(pool, 1, objects, cap);
        for (size_t i = 0; i < kept; i++)
            REQUIRE(is_filled_with(objects[i], size, 0x6b));
    }
    REQUIRE_EQ(lfpool_destroy(pool), cap);
    REQUIRE_EQ(counts.destructs, counts.constructs);
}

TEST_EACH(trim_keeps_retired_objects_and_timers, (ENTITY_KINDS * BUFFERED))
{
    lfpool *pool =
        make_pool(of_variant(_i / ENTITY_KINDS * KINDS + ENTITY + _i % ENTITY_KINDS, basic));
    void **objects = take(pool, ROOMY_CAP);
    REQUIRE_EQ(thin_out(pool, objects, ROOMY_CAP, ROOMY_CAP / 2), 2);
    lfpool_handle *handles = handles_of(pool, objects, 2);
    memset(objects[0], 0x6b, SIZE);
    REQUIRE_EQ(lfpool_retire(pool, handles[0]), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release_after(pool, handles[1], 100), LFPOOL_OK);
    REQUIRE(lfpool_trim(pool) > 0);
    REQUIRE(is_filled_with(objects[0], SIZE, 0x6b));
    REQUIRE_EQ(advance_keeping(pool, 99, objects, 2), 1);
    REQUIRE(objects[1] && lfpool_resolve(pool, handles[1]) == objects[1]);
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    lfpool_destroy(pool);
}

TEST_EACH(timers_of_trimmed_slots_are_forgotten, ENTITY_KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = SIZE, .lifetime = 1000, KIND(ENTITY + _i)));
    void **objects = take(pool, MANY);
    REQUIRE_EQ(advance_keeping(pool, 1, objects, MANY), 0);
    give(pool, objects, MANY);
    REQUIRE_EQ(lfpool_advance(pool, 1), MANY);
    REQUIRE(lfpool_trim(pool) > 0);
    take(pool, MANY / 2);
    REQUIRE_EQ(lfpool_advance(pool, 999), 0);
    REQUIRE_EQ(lfpool_advance(pool, 1), MANY / 2);
    lfpool_destroy(pool);
}

TEST_EACH(spike_leaves_no_trace_after_clear_and_trim, ENTITY_KINDS)
{
    enum { SPIKE = SCALED(1000000), SAMPLE_PERIOD = 500 };
    struct hook_counts counts = {0};
    lfpool_handle handles[SPIKE / SAMPLE_PERIOD] = {0};
    lfpool *pool = make_pool(
        counting_hooks(CONFIG(.object_size = SIZE, .lifetime = 150, KIND(ENTITY + _i)), &counts));
    size_t before = resident_bytes();
    for (size_t i = 0; i < SPIKE; i++) {
        char *object = take_one(pool);
        object[0] = 1;
        if (i % SAMPLE_PERIOD == 0)
            handles[i / SAMPLE_PERIOD] = lfpool_handle_of(pool, object);
    }
    REQUIRE_EQ(lfpool_advance(pool, 1), 0);
    size_t spike = resident_bytes() - before;
    ck_assert_uint_ge(spike, (size_t)SPIKE * SIZE);

    REQUIRE_EQ(lfpool_clear(pool), SPIKE);
    ck_assert_uint_ge(lfpool_trim(pool), (size_t)SPIKE * SIZE);
    REQUIRE_EQ(stats_of(pool).total, 10);
#ifndef SANITIZED /* whose shadow memory stays */
    ck_assert_uint_le(resident_bytes(), before + spike / 20);
#endif

    for (size_t i = 0; i < SPIKE; i++)
        take_one(pool);
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        REQUIRE(handles[i] && !lfpool_resolve(pool, handles[i]));
    lfpool_destroy(pool);
    REQUIRE_EQ(counts.destructs, counts.constructs);
}

enum { WORKERS = 16 };

/* Each worker spawns one object, through a cache of its own or in a part of its own. */
TEST_EACH(prewarmed_entity_pool_does_not_grow_while_it_has_room, 2 * ENTITY_KINDS)
{
    enum { LIVE = 72000, SPARE = WORKERS * 2 * 1023 };
    lfpool *pool = make_pool(CONFIG(.object_size = 32, .initial_objects = LIVE + SPARE,
                                    KIND(ENTITY + _i % ENTITY_KINDS)));
    take(pool, LIVE);
    lfpool_advance(pool, 1);
    for (size_t i = 0; i < WORKERS; i++) {
        if (_i / ENTITY_KINDS)
            spawn_in(pool, i, WORKERS, 1);
        else
            route_take(route_to(pool, true), 1);
    }
    lfpool_advance(pool, 1);
    REQUIRE_EQ(stats_of(pool).growths, 0);
    REQUIRE_EQ(stats_of(pool).total, LIVE + SPARE);
    lfpool_destroy(pool);
}
