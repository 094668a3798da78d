/* A pool costs what it uses, in an engine with hundreds of pools and dozens of workers. */
#include "fixtures.h"
#include "inline_path.h"
#include "system.h"

enum { WORKERS = 32 };

struct pools {
    size_t count;
    lfpool **each;
};

static struct pools make_pools(size_t count, lfpool_config config)
{
    struct pools pools = {count, scratch(count, sizeof(lfpool *))};
    for (size_t i = 0; i < count; i++)
        pools.each[i] = make_pool(config);
    return pools;
}

static void destroy_pools(struct pools pools)
{
    for (size_t i = 0; i < pools.count; i++)
        REQUIRE_EQ(lfpool_destroy(pools.each[i]), 0);
}

static void use_one_object_of_each(size_t index, void *context)
{
    const struct pools *pools = context;
    (void)index;
    for (size_t i = 0; i < pools->count; i++) {
        lfpool *pool = pools->each[i];
        void *object = memset(take_one(pool), 1, lfpool_object_size(pool));
        recycle(pool, &object, 1);
    }
}

/* The workers take turns, so only one object is ever live. They stay, and keep their caches. */
static void start_in_turn(struct crew **workers, size_t count, struct pools *pools)
{
    for (size_t i = 0; i < count; i++)
        workers[i] = crew_start(1, use_one_object_of_each, pools);
}

static void finish_all(struct crew *const *workers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        crew_finish(workers[i]);
}

TEST_EACH(peak_is_within_twice_the_truth_and_16_for_each_thread, ROUTES)
{
    struct route route = open_route(_i, CONFIG(.object_size = 64, .initial_objects = ROOMY_CAP));
    for (size_t peak = 1; peak < ROOMY_CAP / 2; peak += 1 + peak / 2) {
        route_recycle(route, route_take(route, peak), peak);
        ck_assert_uint_ge(stats_of(route.pool).peak_in_use, peak);
        ck_assert_uint_le(stats_of(route.pool).peak_in_use, 2 * peak + 16);
    }
    lfpool_destroy(route.pool);
}

TEST_EACH(workers_who_each_use_one_object_raise_the_peak_by_16_at_most, VARIANTS)
{
    struct crew *workers[WORKERS];
    struct pools pools =
        make_pools(1, of_variant(_i, CONFIG(.object_size = 256, .initial_objects = 5000)));
    start_in_turn(workers, WORKERS, &pools);
    ck_assert_uint_le(stats_of(pools.each[0]).peak_in_use, 2 + 16 * WORKERS);
    finish_all(workers, WORKERS);
    destroy_pools(pools);
}

TEST_EACH(cache_gives_a_surplus_back, STORAGES)
{
    enum { BURST = 10000 };
    lfpool *pool = make_pool(with_storage(_i, CONFIG(.object_size = 64)));
    cycle(pool, BURST);
    ck_assert_uint_le(stats_of(pool).cached, 2048);
    lfpool_destroy(pool);
}

/* A sanitizer closes the inline path, multiplies the memory in use, and maps terabytes. */
#ifndef SANITIZED

static void require_inline_path(size_t index, void *pool)
{
    touch_pool(index, pool);
    rendezvous();
    REQUIRE(has_inline_path(pool));
}

TEST_EACH(threads_take_the_inline_path_after_300_short_ones_have_left_idle_pools, 2)
{
    struct pools idle = make_pools(300, CONFIG(.object_size = 64));
    for (size_t i = 0; i < idle.count; i++)
        run_threads(1, touch_pool, idle.each[i]);
    lfpool *pool = _i ? idle.each[0] : make_pool(CONFIG(.object_size = 64));
    run_threads(8, require_inline_path, pool);
    if (!_i)
        lfpool_destroy(pool);
    destroy_pools(idle);
}

TEST(threads_take_the_inline_path_after_a_crowd_of_300_has_gone)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64));
    run_threads(300, touch_pool, pool);
    run_threads(8, require_inline_path, pool);
    lfpool_destroy(pool);
}

TEST_EACH(workers_who_each_use_one_object_of_200_pools_cost_under_30_mib, UNBUFFERED_VARIANTS)
{
    struct crew *workers[WORKERS];
    size_t before = resident_bytes();
    struct pools pools = make_pools(200, of_variant(_i, CONFIG(.object_size = 256)));
    start_in_turn(workers, WORKERS, &pools);
    ck_assert_uint_lt(resident_bytes(), before + 30 * MIB);
    finish_all(workers, WORKERS);
    destroy_pools(pools);
}

/* Address space is what mlockall() counts, and what a debugger's core file holds. */
TEST_WITH(address_space_is_in_proportion_to_use, UNBUFFERED_VARIANTS, "slow")
{
    enum { SIZE = 64 };
    size_t before = address_space_bytes();
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = SIZE, .max_objects = 100000000)));
    for (size_t count = 1; count < 1000000; count *= 3) {
        cycle(pool, count);
        lfpool_advance(pool, 0);
        ck_assert_uint_le(address_space_bytes(), before + 2 * MIB + 4 * count * SIZE);
    }
    lfpool_destroy(pool);
}

TEST_WITH(trim_reports_only_what_it_really_freed, UNBUFFERED_VARIANTS, "slow")
{
    static const size_t counts[] = {0, 5, 300, 20000, 300000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 64, .max_objects = 1000000)));
        cycle(pool, counts[i]);
        lfpool_advance(pool, 0);
        size_t before = resident_bytes(), reported = lfpool_trim(pool);
        /* The margin is for the bookkeeping that trim itself touches. */
        ck_assert_uint_le(reported + resident_bytes(), before + reported / 50 + 4 * page_size());
        lfpool_destroy(pool);
    }
}

/* An entity pool has a table, an index and lanes as well. */
static size_t most_when_idle(int kind)
{
    return kind == PLAIN ? 4 * KIB : 13 * KIB / 2;
}

TEST_WITH(hundred_thousand_small_pools_work_and_an_idle_one_costs_a_few_kib, KINDS, "slow")
{
    enum { POOLS = 100000, THREADS = 2 };
    size_t before = resident_bytes(), mappings = mapping_count();
    struct pools pools = make_pools(POOLS, of_kind(_i, CONFIG(.object_size = 8)));
    ck_assert_uint_lt(resident_bytes(), before + most_when_idle(_i) * POOLS);
    struct crew *workers[THREADS];
    start_in_turn(workers, THREADS, &pools);
    ck_assert_uint_lt(mapping_count(), mappings + POOLS / 100);
    finish_all(workers, THREADS);
    destroy_pools(pools);
}

TEST_WITH(idle_pool_costs_a_few_kib_after_a_thread_has_used_it, KINDS, "slow")
{
    enum { POOLS = 50000 };
    size_t before = resident_bytes();
    struct pools pools = make_pools(POOLS, of_kind(_i, CONFIG(.object_size = 64)));
    use_one_object_of_each(0, &pools);
    ck_assert_uint_lt(resident_bytes(), before + most_when_idle(_i) * POOLS);
    destroy_pools(pools);
}

static const struct {
    size_t parts, spawning, each, size;
} emitters[] = {{8, 1, 100000, 64}, {64, 1, 100000, 64}, {1024, 1, 20000, 64}, {64, 64, 1, 4096}};

TEST_EACH(memory_follows_the_objects_and_not_the_number_of_parts, COUNT_OF(emitters) * ENTITY_KINDS)
{
    size_t parts = emitters[_i / 2].parts, spawning = emitters[_i / 2].spawning;
    size_t each = emitters[_i / 2].each, size = emitters[_i / 2].size;
    size_t resident = resident_bytes(), mapped = address_space_bytes();
    lfpool *pool = make_pool(CONFIG(.object_size = size, KIND(ENTITY + _i % 2)));
    for (size_t part = 0; part < spawning; part++) {
        lfpool_cursor cursor = lfpool_iterate(pool, part, parts);
        for (size_t i = 0; i < each; i++)
            memset(lfpool_acquire_in(&cursor), 1, size);
    }
    lfpool_advance(pool, 1);
    ck_assert_uint_le(resident_bytes(), resident + 3 * spawning * each * size + 4 * MIB);
    ck_assert_uint_le(address_space_bytes(), mapped + 4 * spawning * each * size + 8 * MIB);
    lfpool_destroy(pool);
}

static bool refuse_to_construct(void *object, void *context)
{
    (void)object;
    (void)context;
    return false;
}

TEST_EACH(construct_that_keeps_failing_uses_no_more_memory, STABLE_KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 4096, .initial_objects = LFPOOL_NONE,
                                    .construct = refuse_to_construct, KIND(_i)));
    size_t before = resident_bytes();
    for (int i = 0; i < 20000; i++)
        REQUIRE(!lfpool_acquire(pool));
    ck_assert_uint_lt(resident_bytes(), before + MIB);
    lfpool_destroy(pool);
}

static void create_and_destroy(size_t index, void *rounds)
{
    rendezvous();
    for (size_t i = 0; i < *(size_t *)rounds; i++) {
        lfpool *pool = make_pool(CONFIG(.object_size = 64));
        touch_pool(index, pool);
        lfpool_destroy(pool);
    }
}

TEST(pools_that_come_and_go_on_several_threads_use_no_more_memory)
{
    struct crew *crew = crew_start(4, create_and_destroy, &(size_t){1000});
    size_t before = resident_bytes();
    crew_run(crew, create_and_destroy, &(size_t){50000});
    ck_assert_uint_lt(resident_bytes(), before + MIB);
    crew_finish(crew);
}

TEST_EACH(default_pool_of_huge_objects_touches_none_at_create, KINDS)
{
    size_t before = resident_bytes();
    lfpool *pool = make_pool(of_kind(_i, CONFIG(.object_size = 128 * MIB)));
    ck_assert_uint_lt(resident_bytes(), before + 2 * MIB);
    lfpool_destroy(pool);
}

#endif
