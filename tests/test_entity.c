/* Entity pools: births and deaths at the advance, the layout, and iteration. */
#include "fixtures.h"

enum { MANY = 6000 };

static const lfpool_config numbers = {.object_size = sizeof(size_t), .entities = true};

/* Each object holds its slot's number, as a new pool gives its slots in order. */
static void **fill(lfpool *pool, size_t count)
{
    void **objects = take(pool, count);
    for (size_t i = 0; i < count; i++)
        *(size_t *)objects[i] = i;
    lfpool_advance(pool, 0);
    return objects;
}

static void punch_holes(lfpool *pool, void *const *objects, size_t count, size_t percent)
{
    uint64_t seed = percent;
    for (size_t i = 0; i < count; i++)
        if (random_below(&seed, 100) < percent)
            give(pool, &objects[i], 1);
}

TEST_EACH(new_object_resolves_at_once_and_joins_iteration_at_the_next_advance, ROUTES_OF_A_KIND)
{
    struct route route = open_route_of(ENTITY, _i, numbers);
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

TEST_EACH(retired_object_leaves_iteration_at_once, STORAGES)
{
    lfpool *pool = make_entities(_i, numbers);
    void **objects = fill(pool, MANY);
    give(pool, objects, MANY / 3);
    require_iterated(pool, 3, objects + MANY / 3, MANY - MANY / 3);
    lfpool_destroy(pool);
}

TEST(object_retired_just_ahead_of_a_cursor_is_not_given)
{
    lfpool *pool = make_pool(numbers);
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

TEST(object_born_and_retired_in_one_frame_is_never_given)
{
    lfpool *pool = make_pool(numbers);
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

TEST_EACH(loop_beside_spawning_threads_meets_no_half_built_object, STORAGES)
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

/* Layout and runs */

static const struct {
    size_t size, alignment, stride;
} layouts[] = {{1, 0, 1}, {12, 0, 12}, {32, 0, 32}, {20, 16, 32}, {65, 64, 128}, {1000, 0, 1000}};

TEST_EACH(objects_lie_side_by_side_and_a_run_is_an_array, COUNT_OF(layouts) * STORAGES)
{
    size_t stride = layouts[_i / STORAGES].stride;
    lfpool *pool = make_entities(
        _i % STORAGES, CONFIG(.object_size = layouts[_i / STORAGES].size,
                              .alignment = layouts[_i / STORAGES].alignment, .max_objects = MANY));
    void **objects = take(pool, MANY);
    lfpool_advance(pool, 0);
    size_t given = 0, runs = 0, length;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (char *first; (first = lfpool_next_run(&cursor, &length)); runs++)
        for (size_t i = 0; i < length; i++)
            REQUIRE(first + i * stride == objects[given++]);
    REQUIRE_EQ(given, MANY);
#ifdef UNDER_ASAN /* where a red zone follows each object */
    REQUIRE_EQ(runs, MANY);
#else
    ck_assert_uint_lt(runs, MANY / 32);
#endif
    lfpool_destroy(pool);
}

static const size_t hole_percents[] = {0, 1, 50, 90, 99};

TEST_EACH(runs_mix_with_single_steps_and_hold_only_what_is_live, COUNT_OF(hole_percents))
{
    lfpool *pool = make_pool(numbers);
    void **objects = fill(pool, MANY);
    punch_holes(pool, objects, MANY, hole_percents[_i]);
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

TEST_EACH(run_may_end_at_the_last_slot_of_a_capped_pool, 2)
{
    static const size_t caps[] = {2, 63, 64, 65, 128, 1000, 4096, 4097, 8192};
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        lfpool *pool =
            make_entities(CAPPED + _i, CONFIG(.object_size = 16, .initial_objects = caps[i],
                                              .max_objects = caps[i]));
        void **objects = fill(pool, caps[i]);
        audit(pool);
        recycle(pool, &objects[caps[i] - 2], 1);
        audit_and_empty(pool);
        lfpool_destroy(pool);
    }
}

/* Parts */

static const size_t partitions[] = {1, 2, 3, 8, 16};

/* Requires slot order, and returns the number of objects. */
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

TEST_EACH(iteration_is_in_slot_order_and_changes_nothing, COUNT_OF(hole_percents))
{
    enum { COUNT = 50000 };
    lfpool *pool = make_pool(numbers);
    punch_holes(pool, fill(pool, COUNT), COUNT, hole_percents[_i]);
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

TEST_EACH(parts_get_about_equal_shares_of_a_few_thousand_objects_or_more, COUNT_OF(partitions))
{
    size_t parts = partitions[_i];
    for (size_t count = 3000; count < SCALED(500000); count += count / 2) {
        /* Slots that are built but free must not count. */
        lfpool *pool = make_pool(
            CONFIG(.object_size = sizeof(size_t), .entities = true, .initial_objects = 2 * count));
        fill(pool, count);
        for (size_t part = 0; part < parts; part++) {
            size_t share = walk_part(pool, part, parts);
            if (share < count / parts * 2 / 3 || share > count / parts * 3 / 2)
                FAIL("part %zu of %zu has %zu of %zu objects", part, parts, share, count);
        }
        lfpool_destroy(pool);
    }
}

static void take_many(size_t index, void *pool)
{
    give(pool, take(pool, 100 + index), 50);
}

TEST_EACH(peak_in_use_is_exact, STORAGES)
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
