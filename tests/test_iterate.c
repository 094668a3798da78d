/* Iteration over live objects, in every kind of pool. test_entity.c has what only entities promise.
 */
#include "fixtures.h"

enum { MANY = 6000 };

/* Each object is a count of its visits. */
static const lfpool_config tallies = {.object_size = sizeof(int)};

static void require_live_in_any_parts(lfpool *pool, void **objects, size_t count)
{
    static const size_t partitions[] = {1, 2, 3, 7, 64, 1001};
    for (size_t i = 0; i < COUNT_OF(partitions); i++)
        require_live(pool, partitions[i], objects, count);
}

static bool is_empty(lfpool_cursor cursor)
{
    return !lfpool_next(&cursor);
}

TEST_EACH(parts_together_give_each_live_object_once, VARIANTS)
{
    static const size_t counts[] = {0, 1, 2, 10, 63, 64, 65, 1025, MANY};
    lfpool_config config = tallies;
    config.initial_objects = LFPOOL_NONE;
    lfpool *pool = make_pool(of_variant(_i, config));
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        void **objects = take(pool, counts[i]);
        require_live_in_any_parts(pool, objects, counts[i]);
        recycle(pool, objects, counts[i]);
    }
    lfpool_destroy(pool);
}

TEST_EACH(any_other_part_is_empty, KINDS)
{
    lfpool *pool = make_pool(of_kind(_i, tallies));
    take(pool, MANY);
    lfpool_advance(pool, 0);
    REQUIRE(is_empty(lfpool_iterate(pool, 0, 0)));
    REQUIRE(is_empty(lfpool_iterate(pool, 3, 3)));
    REQUIRE(is_empty(lfpool_iterate(pool, SIZE_MAX, 2)));
    REQUIRE(is_empty(lfpool_iterate(pool, SIZE_MAX, SIZE_MAX)));
    lfpool_destroy(pool);
}

TEST_EACH(cursor_stays_at_its_end, KINDS)
{
    lfpool *pool = make_pool(of_kind(_i, tallies));
    void *only = take_one(pool);
    advance_keeping(pool, 0, &only, 1);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    REQUIRE(lfpool_next(&cursor) == only);
    for (int i = 0; i < 3; i++)
        REQUIRE(!lfpool_next(&cursor) && !lfpool_next_run(&cursor, &(size_t){0}));
    lfpool_destroy(pool);
}

TEST_EACH(survivors_of_a_spike_are_found_through_advance_trim_and_regrowth, VARIANTS)
{
    enum { SPIKE = SCALED(100000) };
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 24, .max_objects = SPIKE)));
    void **objects = take(pool, SPIKE);
    size_t count = thin_out(pool, objects, SPIKE, 4999);
    for (int phase = 0; phase < 4; phase++) {
        require_live_in_any_parts(pool, objects, count);
        /* Idle frames, in which the pool may learn which slots to skip. */
        for (int frame = 0; frame < 20; frame++) {
            advance_keeping(pool, 1, objects, count);
            require_live(pool, 2, objects, count);
        }
        if (phase % 2)
            lfpool_trim(pool);
        require_live(pool, 3, objects, count);
        for (int i = 0; i < 1500; i++)
            objects[count++] = take_one(pool);
    }
    REQUIRE_EQ(lfpool_acquire_n(pool, objects + count, SPIKE - count), LFPOOL_OK);
    require_live(pool, 5, objects, SPIKE);
    lfpool_destroy(pool);
}

TEST_EACH(loop_may_release_the_object_that_it_was_given, ROUTES)
{
    struct route route = open_route(_i, tallies);
    route_take(route, MANY);
    lfpool_advance(route.pool, 0);
    lfpool_cursor cursor = lfpool_iterate(route.pool, 0, 1);
    for (void *object; (object = lfpool_next(&cursor));)
        route_give(route, &object, 1);
    lfpool_advance(route.pool, 0);
    REQUIRE_EQ(stats_of(route.pool).releases, MANY);
    REQUIRE_EQ(lfpool_destroy(route.pool), 0);
}

TEST_EACH(loop_may_retire_any_object, ENTITY_VARIANTS)
{
    lfpool *pool = make_entities(_i, CONFIG(.object_size = sizeof(lfpool_handle)));
    void **objects = take(pool, MANY);
    lfpool_handle *handles = handles_of(pool, objects, MANY);
    /* The objects are rivals in pairs, and whichever is given first retires the other. */
    for (size_t i = 0; i < MANY; i++)
        *(lfpool_handle *)objects[i] = handles[MANY - 1 - i];
    lfpool_advance(pool, 0);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (lfpool_handle *rival; (rival = lfpool_next(&cursor));)
        REQUIRE_EQ(lfpool_retire(pool, *rival), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(pool, 0), MANY / 2);
    lfpool_destroy(pool);
}

static void require_one_visit_each(void *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE_EQ(*(unsigned *)objects[i], 1);
}

TEST_EACH(object_acquired_by_the_loop_is_given_at_most_once, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, tallies));
    void **objects = take(pool, MANY);
    size_t count = thin_out(pool, objects, MANY, 2), spawned = 0;
    for (size_t part = 0; part < 3; part++) {
        lfpool_cursor cursor = lfpool_iterate(pool, part, 3);
        for (int *visits; (visits = lfpool_next(&cursor));) {
            REQUIRE(++*visits == 1);
            for (int i = 0; i < 3 && spawned < ROOMY_CAP - count; i++, spawned++)
                take_one(pool);
        }
    }
    require_one_visit_each(objects, count);
    lfpool_destroy(pool);
}

enum { PARTS = 3 };

static void visit_part(size_t part, void *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, part, PARTS);
    rendezvous();
    for (int *visits; (visits = lfpool_next(&cursor));)
        ++*visits;
}

TEST_EACH(parts_may_run_in_parallel, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, tallies));
    void **objects = take(pool, MANY);
    size_t count = thin_out(pool, objects, MANY, 2);
    run_threads(PARTS, visit_part, pool);
    require_one_visit_each(objects, count);
    lfpool_destroy(pool);
}
