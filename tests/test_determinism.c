/* Handles, order and failures depend on nothing hidden. test_peers.c plays whole games. */
#include <pthread.h>

#include "faults.h"
#include "fixtures.h"

enum { MANY = 6000 };

static const lfpool_config seeded = {.name = "bullets", .object_size = 16, .seed = 1};

TEST_EACH(pool_that_one_thread_has_filled_iterates_in_the_order_of_the_acquires, ENTITY_ROUTES)
{
    struct route route = open_entity_route(_i, seeded), other = route_to(route.pool, true);
    void **objects = scratch(MANY, sizeof *objects);
    for (size_t count = 0; count < MANY; count += 100) {
        objects[count] = route_acquire(other);
        REQUIRE_EQ(route_acquire_n(route, objects + count + 1, 99), LFPOOL_OK);
        if (count % 1700 == 0)
            advance_keeping(route.pool, 1, objects, count + 100);
    }
    advance_keeping(route.pool, 0, objects, MANY);
    lfpool_cursor cursor = lfpool_iterate(route.pool, 0, 1);
    for (size_t i = 0; i < MANY; i++)
        REQUIRE(lfpool_next(&cursor) == objects[i]);
    lfpool_destroy(route.pool);
}

static lfpool_handle first_handle(lfpool_config config, size_t place)
{
    lfpool_config configs[] = {{.object_size = 1}, {.object_size = 1}};
    configs[place] = config;
    lfpool_prefabs *set = make_prefabs(configs, COUNT_OF(configs));
    lfpool_handle handle = take_handle(lfpool_prefabs_at(set, place));
    lfpool_prefabs_destroy(set);
    return handle;
}

TEST(handles_depend_on_the_seed_the_name_and_the_place_alone)
{
    lfpool_config config = of_kind(ENTITY, seeded), changed = config;
    lfpool_handle handle = first_handle(config, 0);
    for (int variant = 0; variant < ENTITY_VARIANTS; variant++)
        REQUIRE_EQ(first_handle(of_entities(variant, config), 0), handle);
    REQUIRE(first_handle(config, 1) != handle);
    changed.name = "sparks";
    REQUIRE(first_handle(changed, 0) != handle);
    for (unsigned bit = 1; bit < 64; bit++) {
        config.seed = seeded.seed | UINT64_C(1) << bit;
        REQUIRE(first_handle(config, 0) != handle);
    }
}

TEST_EACH(fresh_pools_with_one_seed_are_equal_from_frame_0, ENTITY_VARIANTS)
{
    lfpool *one = make_entities(_i, seeded), *other = make_entities(_i, seeded);
    REQUIRE(are_equal(snapshot_of(one), snapshot_of(other)));
    lfpool_destroy(one);
    lfpool_destroy(other);
}

TEST_EACH(paused_frame_with_nothing_to_do_changes_nothing, ENTITY_VARIANTS)
{
    lfpool *pool = make_entities(_i, seeded), *paused = make_entities(_i, seeded);
    for (int frame = 0; frame < 10; frame++) {
        lfpool_advance(paused, 0);
        REQUIRE(are_equal(snapshot_of(pool), snapshot_of(paused)));
        lfpool_handle handle = take_handle(pool);
        REQUIRE_EQ(take_handle(paused), handle);
        lfpool_release_after(pool, handle, 3);
        lfpool_release_after(paused, handle, 3);
        REQUIRE_EQ(lfpool_advance(pool, 1), lfpool_advance(paused, 1));
    }
    lfpool_destroy(pool);
    lfpool_destroy(paused);
}

/* One peer's system refuses memory now and then, and that peer tries again. */
TEST_EACH(acquire_that_lacks_memory_fails_and_takes_no_other_handle, ENTITY_KINDS)
{
    enum { COUNT = 20000, PARTS = 1024 };
    lfpool *roomy = make_pool(of_kind(ENTITY + _i, seeded));
    lfpool *tight = make_pool(of_kind(ENTITY + _i, seeded));
    const lfpool_handle *handles = spawn_in(roomy, 5, PARTS, COUNT);
    lfpool_cursor cursor = lfpool_iterate(tight, 5, PARTS);
    size_t failures = 0;
    for (size_t i = 0; i < COUNT; i++) {
        faults_arm(0, SIZE_MAX);
        void *object = lfpool_acquire_in(&cursor);
        faults_disarm();
        failures += !object;
        REQUIRE_EQ(lfpool_handle_of(tight, object ? object : lfpool_acquire_in(&cursor)),
                   handles[i]);
    }
    REQUIRE(failures > 0 && stats_of(tight).failed_acquires == failures);
    REQUIRE(are_equal(snapshot_of(tight), snapshot_of(roomy)));
    lfpool_destroy(roomy);
    lfpool_destroy(tight);
}

/* Under a cap */

static const struct {
    size_t cap, parts;
} budgets[] = {{256, 8}, {100, 4}, {500, 16}, {2000, 64}, {5, 8}, {1001, 3}, {7, 1}};

enum { CAPPED_VARIANTS = 2 * ENTITY_KINDS, BUDGETS = COUNT_OF(budgets) * CAPPED_VARIANTS };

static lfpool *make_budget(int index)
{
    lfpool_config config = seeded;
    config.max_objects = budgets[index / CAPPED_VARIANTS].cap;
    return make_entities(CAPPED + index % 2 + index / 2 % 2 * STORAGES, config);
}

/* Returns the part's share. */
static size_t fill_part(lfpool *pool, size_t part, size_t parts)
{
    lfpool_cursor cursor = lfpool_iterate(pool, part, parts);
    size_t share = lfpool_room(&cursor);
    for (size_t left = share; left > 0; left--) {
        size_t *object = lfpool_acquire_in(&cursor);
        REQUIRE(object && lfpool_room(&cursor) == left - 1);
        object[0] = part, object[1] = left;
    }
    REQUIRE(!lfpool_acquire_in(&cursor));
    return share;
}

TEST_EACH(parts_divide_the_free_slots_equally_in_whatever_order_they_run, BUDGETS)
{
    size_t cap = budgets[_i / CAPPED_VARIANTS].cap, parts = budgets[_i / CAPPED_VARIANTS].parts;
    lfpool *pools[] = {make_budget(_i), make_budget(_i)};
    for (size_t frame = 0, free = cap; frame < 4; frame++) {
        for (size_t i = 0; i < 2; i++) {
            for (size_t job = 0; job < parts; job++) {
                size_t share = fill_part(pools[i], i ? job : parts - 1 - job, parts);
                REQUIRE(share == free / parts || share == (free + parts - 1) / parts);
            }
            REQUIRE(stats_of(pools[i]).in_use == cap && !lfpool_acquire(pools[i]));
            lfpool_cursor cursor = lfpool_iterate(pools[i], 0, 2 + frame);
            for (void *object; (object = lfpool_next(&cursor));)
                lfpool_release(pools[i], object);
        }
        free = lfpool_advance(pools[0], 1);
        REQUIRE_EQ(lfpool_advance(pools[1], 1), free);
        REQUIRE(are_equal(snapshot_of(pools[0]), snapshot_of(pools[1])));
    }
    lfpool_destroy(pools[0]);
    lfpool_destroy(pools[1]);
}

TEST_EACH(acquire_takes_any_free_slot_before_or_after_the_parts, BUDGETS)
{
    size_t cap = budgets[_i / CAPPED_VARIANTS].cap, parts = budgets[_i / CAPPED_VARIANTS].parts;
    lfpool *pool = make_budget(_i);
    size_t early = cap / 3, share = (cap - early) / parts;
    take(pool, early);
    size_t taken = fill_part(pool, parts - 1, parts);
    REQUIRE(taken == share || taken == share + 1);
    take(pool, cap - early - taken);
    REQUIRE(!lfpool_acquire(pool));
    for (size_t part = 0; part < parts; part++)
        REQUIRE_EQ(fill_part(pool, part, parts), 0);
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

TEST_EACH(room_has_no_limit_without_a_cap, KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 8, KIND(_i)));
    lfpool_cursor cursor = lfpool_iterate(pool, 2, 4);
    REQUIRE(lfpool_acquire_in(&cursor) && lfpool_room(&cursor) == SIZE_MAX);
    lfpool_destroy(pool);
}

TEST_EACH(acquire_in_is_otherwise_acquire_with_its_hooks_and_stats, VARIANTS - KINDS)
{
    enum { CAP = 1000 };
    struct hook_counts counts = {0};
    lfpool_config config = {.object_size = sizeof(int), .prototype = &(int){7}, .max_objects = CAP};
    lfpool *pool = make_pool(of_variant(KINDS + _i, counting_hooks(config, &counts)));
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    REQUIRE(!lfpool_next(&cursor));
    void *objects[CAP];
    for (size_t i = 0; i < CAP; i++)
        REQUIRE((objects[i] = lfpool_acquire_in(&cursor)) && *(int *)objects[i] == 7);
    REQUIRE(!lfpool_acquire_in(&cursor) && lfpool_room(&cursor) == 0);
    lfpool_stats stats = stats_of(pool);
    REQUIRE(counts.activates == CAP && stats.acquires == CAP && stats.failed_acquires == 1);
    require_live(pool, 4, objects, CAP);
    lfpool_destroy(pool);
}

/* Outside the rules of determinism */

enum { RACERS = 4, EACH = 1500 };

/* Two threads share a part, a third has another number of parts, and a fourth has none. */
static void acquire_against_the_rules(size_t index, void *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, 1, index < 2 ? 2 : 5);
    rendezvous();
    for (size_t i = 0; i < EACH; i++) {
        lfpool_handle *object = index < 3 ? lfpool_acquire_in(&cursor) : lfpool_acquire(pool);
        if (object) {
            REQUIRE_EQ(*object, 0);
            *object = lfpool_handle_of(pool, object);
        }
    }
}

TEST_EACH(every_acquire_is_safe_from_any_thread, ENTITY_VARIANTS)
{
    enum { CAP = RACERS * EACH * 2 / 3 };
    lfpool *pool =
        make_entities(_i, CONFIG(.object_size = sizeof(lfpool_handle), .max_objects = CAP,
                                 .prototype = &(lfpool_handle){0}, .lifetime = 2));
    for (int frame = 0; frame < SCALED(10); frame++) {
        run_threads(RACERS, acquire_against_the_rules, pool);
        REQUIRE(_i % STORAGES == GROWING || stats_of(pool).in_use <= CAP);
        lfpool_advance(pool, 1);
        lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
        for (lfpool_handle *object; (object = lfpool_next(&cursor));)
            REQUIRE(lfpool_resolve(pool, *object) == object);
        REQUIRE_EQ(count_iterated(pool, 0, 1), stats_of(pool).in_use);
    }
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

TEST_EACH(acquire_in_is_safe_for_any_part_of_any_number, ENTITY_VARIANTS)
{
    static const size_t cursors[][2] = {
        {0, 0}, {3, 3}, {SIZE_MAX, 2}, {0, SIZE_MAX}, {SIZE_MAX - 1, SIZE_MAX}, {99999, 100000}};
    struct hook_counts counts = {0};
    lfpool *pool = make_entities(_i, counting_misuse(seeded, &counts));
    for (size_t i = 0; i < COUNT_OF(cursors); i++) {
        lfpool_cursor cursor = lfpool_iterate(pool, cursors[i][0], cursors[i][1]);
        size_t acquired = lfpool_acquire_in(&cursor) != NULL;
        REQUIRE_EQ(stats_of(pool).in_use, acquired);
        audit_and_empty(pool);
    }
    lfpool_destroy(pool);
}

/* parallel_for */

static pthread_t caller;
static bool is_in_jobs;

static void require_no_job_running(void *object, void *context)
{
    (void)object;
    (void)context;
    REQUIRE(!is_in_jobs);
}

static void watch_jobs(void (*job)(void *, size_t), void *work, size_t count, void *context)
{
    REQUIRE(pthread_equal(pthread_self(), caller) && context == &caller && !is_in_jobs);
    is_in_jobs = true;
    run_jobs_on_threads(job, work, count, context);
    is_in_jobs = false;
}

static void require_shared(void)
{
    REQUIRE(parallel_fors > 0);
    parallel_fors = 0;
}

TEST_EACH(large_work_is_shared_from_the_callers_thread_and_no_job_runs_a_hook, ENTITY_KINDS)
{
    enum { COUNT = 60000 };
    caller = pthread_self();
    lfpool *pool =
        make_pool(CONFIG(.object_size = 32, KIND(ENTITY + _i), .lifetime = 2,
                         .parallel_for = watch_jobs, .context = &caller,
                         .expire = require_no_job_running, .reset = require_no_job_running));
    take(pool, COUNT);
    lfpool_advance(pool, 1);
    take(pool, COUNT);
    REQUIRE_EQ(lfpool_advance(pool, 1), COUNT);
    require_shared();
    struct snapshot saved = snapshot_of(pool);
    require_shared();
    restore(pool, saved);
    require_shared();
    REQUIRE_EQ(lfpool_destroy(pool), COUNT);
}
