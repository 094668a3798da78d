/* Entity pools: births and deaths at the advance, the layout, and iteration. */
#include "fixtures.h"

enum { MANY = 6000 };

static const lfpool_config numbers = {.object_size = sizeof(size_t), .entities = true};

/* Each object holds its number, which is also its place in the order of iteration. */
static void **fill(lfpool *pool, size_t count)
{
    void **objects = take(pool, count);
    for (size_t i = 0; i < count; i++)
        *(size_t *)objects[i] = i;
    advance_keeping(pool, 0, objects, count);
    return objects;
}

static void punch_holes(lfpool *pool, void *const *objects, size_t count, size_t percent)
{
    uint64_t seed = percent;
    for (size_t i = 0; i < count; i++)
        if (random_below(&seed, 100) < percent)
            give(pool, &objects[i], 1);
}

TEST_EACH(new_object_resolves_at_once_and_joins_iteration_at_the_next_advance, ENTITY_ROUTES)
{
    struct route route = open_entity_route(_i, numbers);
    void **objects = scratch(MANY, sizeof *objects);
    for (size_t count = 0; count < MANY; count += MANY / 4) {
        REQUIRE_EQ(route_acquire_n(route, objects + count, MANY / 4 - 1), LFPOOL_OK);
        objects[count + MANY / 4 - 1] = route_acquire(route);
        handles_of(route.pool, objects + count, MANY / 4);
        require_iterated(route.pool, 2, objects, count);
        require_live(route.pool, 2, objects, count + MANY / 4);
    }
    lfpool_destroy(route.pool);
}

TEST_EACH(retired_object_leaves_iteration_at_once, ENTITY_VARIANTS)
{
    lfpool *pool = make_entities(_i, numbers);
    void **objects = fill(pool, MANY);
    give(pool, objects, MANY / 3);
    require_iterated(pool, 3, objects + MANY / 3, MANY - MANY / 3);
    lfpool_destroy(pool);
}

TEST_EACH(object_retired_just_ahead_of_a_cursor_is_not_given, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, numbers));
    void **objects = fill(pool, MANY);
    size_t expected = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t *number; (number = lfpool_next(&cursor)); expected += 2) {
        REQUIRE_EQ(*number, expected);
        give(pool, &objects[expected + 1], 1);
    }
    REQUIRE_EQ(expected, MANY);
    lfpool_destroy(pool);
}

TEST_EACH(object_born_and_retired_in_one_frame_is_never_given, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, numbers));
    give(pool, take(pool, 100), 100);
    require_iterated(pool, 1, NULL, 0);
    REQUIRE_EQ(lfpool_advance(pool, 0), 100);
    require_iterated(pool, 1, NULL, 0);
    lfpool_destroy(pool);
}

/* Two threads spawn, into holes and into new slots, while two others loop. */
enum { BUILT = 0x600d, LOOPS = 2, SPAWNERS = 2 };

struct frame {
    lfpool *pool;
    size_t live, given[LOOPS];
};

static void loop_or_spawn(size_t index, void *context)
{
    struct frame *frame = context;
    rendezvous();
    if (index >= LOOPS) {
        for (size_t i = 0; i < MANY / 10; i++)
            *(size_t *)take_one(frame->pool) = BUILT;
        return;
    }
    lfpool_cursor cursor = lfpool_iterate(frame->pool, index, LOOPS);
    for (size_t *object; (object = lfpool_next(&cursor));) {
        REQUIRE_EQ(*object, BUILT);
        if (frame->given[index]++ % 4 == 0)
            REQUIRE_EQ(lfpool_release(frame->pool, object), LFPOOL_OK);
    }
}

TEST_EACH(loop_beside_spawning_threads_meets_no_half_built_object, ENTITY_VARIANTS)
{
    lfpool *pool =
        make_entities(_i, CONFIG(.object_size = sizeof(size_t), .prototype = &(size_t){0}));
    struct crew *crew = crew_create(LOOPS + SPAWNERS);
    for (int i = 0; i < SCALED(50); i++) {
        struct frame frame = {.pool = pool, .live = stats_of(pool).in_use};
        crew_run(crew, loop_or_spawn, &frame);
        REQUIRE_EQ(frame.given[0] + frame.given[1], frame.live);
        lfpool_advance(pool, 1);
    }
    crew_finish(crew);
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

/* Runs */

static const size_t hole_percents[] = {0, 1, 50, 90, 99};

TEST_EACH(runs_mix_with_single_steps_and_hold_only_what_is_live,
          COUNT_OF(hole_percents) * ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i % ENTITY_KINDS, numbers));
    void **objects = fill(pool, MANY);
    punch_holes(pool, objects, MANY, hole_percents[_i / ENTITY_KINDS]);
    uint64_t seed = 1;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t slot = 0;;) {
        while (slot < MANY && !lfpool_handle_of(pool, objects[slot]))
            slot++;
        size_t length = 1;
        size_t *first =
            random_below(&seed, 2) ? lfpool_next(&cursor) : lfpool_next_run(&cursor, &length);
        REQUIRE(first == (slot < MANY ? objects[slot] : NULL));
        if (!first)
            break;
        for (size_t i = 0; i < length; i++)
            REQUIRE(lfpool_handle_of(pool, first + i) && first[i] == slot++);
        if (slot + 2 < MANY && random_below(&seed, 4) == 0)
            lfpool_release(pool, objects[slot + 2]);
    }
    lfpool_destroy(pool);
}

TEST_EACH(run_may_end_at_the_last_slot_of_a_capped_pool, 2 * ENTITY_KINDS)
{
    static const size_t caps[] = {2, 63, 64, 65, 128, 1000, 4096, 4097, 8192};
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        lfpool *pool = make_entities(
            CAPPED + _i % 2 + _i / 2 * STORAGES,
            CONFIG(.object_size = 16, .initial_objects = caps[i], .max_objects = caps[i]));
        void **objects = fill(pool, caps[i]);
        audit(pool);
        recycle(pool, &objects[caps[i] - 2], 1);
        audit_and_empty(pool);
        lfpool_destroy(pool);
    }
}

/* Parts */

static const size_t partitions[] = {1, 2, 3, 8, 16};

/* Requires the order of the acquires, and returns the number of objects. */
static size_t walk_part(lfpool *pool, size_t part, size_t parts)
{
    size_t count = 0, least = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, part, parts);
    for (size_t *slot; (slot = lfpool_next(&cursor)); count++) {
        REQUIRE(*slot >= least);
        least = *slot + 1;
    }
    return count;
}

TEST_EACH(iteration_keeps_its_order_until_a_sync_point_and_changes_nothing,
          COUNT_OF(hole_percents) * ENTITY_KINDS)
{
    enum { COUNT = 50000 };
    lfpool *pool = make_pool(of_kind(ENTITY + _i % ENTITY_KINDS, numbers));
    punch_holes(pool, fill(pool, COUNT), COUNT, hole_percents[_i / ENTITY_KINDS]);
    struct snapshot before = snapshot_of(pool);
    lfpool_stats stats = stats_of(pool);
    for (size_t i = 0; i < COUNT_OF(partitions); i++) {
        size_t given = 0;
        for (size_t part = 0; part < partitions[i]; part++)
            given += walk_part(pool, part, partitions[i]);
        REQUIRE_EQ(given, stats.in_use - stats.retired);
    }
    REQUIRE(are_equal(snapshot_of(pool), before));
    lfpool_stats after = stats_of(pool);
    ck_assert_mem_eq(&after, &stats, sizeof after);
    lfpool_destroy(pool);
}

static void require_equal_parts(lfpool *pool)
{
    size_t count = stats_of(pool).in_use;
    for (size_t i = 0; i < COUNT_OF(partitions); i++) {
        size_t parts = partitions[i], least = SIZE_MAX, most = 0, sum = 0;
        for (size_t part = 0; part < parts; part++) {
            size_t share = count_iterated(pool, part, parts);
            least = share < least ? share : least;
            most = share > most ? share : most;
            sum += share;
        }
        if (sum != count || (most > least + 1 && most - least > count / parts / 10))
            FAIL("%zu parts of %zu objects have from %zu to %zu", parts, count, least, most);
    }
}

TEST_EACH(parts_are_equal_at_any_size_and_after_any_deaths, ENTITY_KINDS)
{
    for (size_t count = 0; count < SCALED(100000); count += 1 + count / 2) {
        /* Slots that are built but free must not count. */
        lfpool *pool = make_pool(
            CONFIG(.object_size = sizeof(size_t), KIND(ENTITY + _i), .initial_objects = 2 * count));
        void **objects = fill(pool, count);
        require_equal_parts(pool);
        punch_holes(pool, objects, count / 2, 90);
        lfpool_advance(pool, 0);
        require_equal_parts(pool);
        lfpool_destroy(pool);
    }
}

TEST_EACH(parts_are_equal_though_one_emitter_spawns_nearly_all, ENTITY_KINDS)
{
    enum { PARTS = 16 };
    lfpool *pool = make_pool(of_kind(ENTITY + _i, numbers));
    for (size_t part = 0; part < PARTS; part++)
        spawn_in(pool, part, PARTS, part ? 1000 : 51000);
    lfpool_advance(pool, 1);
    require_equal_parts(pool);
    lfpool_destroy(pool);
}

static void take_many(size_t index, void *pool)
{
    give(pool, take(pool, 100 + index), 50);
}

TEST_EACH(peak_in_use_is_exact, ENTITY_VARIANTS)
{
    lfpool *pool = make_entities(_i, CONFIG(.object_size = 8, .initial_objects = MANY));
    take_one(pool);
    REQUIRE_EQ(stats_of(pool).peak_in_use, 1);
    run_threads(4, take_many, pool);
    REQUIRE_EQ(lfpool_advance(pool, 0), 200);
    REQUIRE_EQ(stats_of(pool).peak_in_use, 407);
    take(pool, 201);
    lfpool_clear(pool);
    REQUIRE_EQ(stats_of(pool).peak_in_use, 408);
    lfpool_destroy(pool);
}
