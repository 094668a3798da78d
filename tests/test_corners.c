/* Corners of the entity store, where its blocks, segments and index could show through. */
#include "faults.h"
#include "fixtures.h"

enum { LINKS = 40 };

struct chain {
    lfpool *pool;
    lfpool_handle *handles;
    size_t order[LINKS], resets;
};

static void retire_next_link(void *object, void *context)
{
    struct chain *chain = context;
    size_t link = *(size_t *)object;
    chain->order[chain->resets++] = link;
    if (link + 1 < LINKS)
        lfpool_retire(chain->pool, chain->handles[link + 1]);
}

TEST_EACH(order_of_a_cascade_does_not_depend_on_initial_objects, ENTITY_KINDS)
{
    for (size_t initial = 1; initial < 100; initial *= 3) {
        struct chain chain = {0};
        chain.pool =
            make_pool(CONFIG(.object_size = sizeof(size_t), .initial_objects = initial,
                             .reset = retire_next_link, .context = &chain, KIND(ENTITY + _i)));
        void **objects = take(chain.pool, LINKS);
        for (size_t i = 0; i < LINKS; i++)
            *(size_t *)objects[i] = i;
        chain.handles = handles_of(chain.pool, objects, LINKS);
        for (size_t i = 0; i < LINKS; i += 3)
            lfpool_retire(chain.pool, chain.handles[i]);
        REQUIRE_EQ(lfpool_advance(chain.pool, 1), LINKS);
        for (size_t i = 0; i < LINKS; i++)
            REQUIRE_EQ(chain.order[i], i);
        lfpool_destroy(chain.pool);
    }
}

struct escort {
    lfpool_cursor cursor;
    bool is_spawning;
};

static void spawn_escort(void *object, void *context)
{
    struct escort *escort = context;
    *(bool *)object = escort->is_spawning;
    if (escort->is_spawning)
        return;
    escort->is_spawning = true;
    REQUIRE(lfpool_acquire_in(&escort->cursor));
    escort->is_spawning = false;
}

TEST_EACH(run_whose_activate_spawns_gives_the_order_of_single_acquires, ENTITY_KINDS)
{
    enum { LEADERS = 100 };
    struct escort escort = {0};
    lfpool *pool = make_pool(CONFIG(.object_size = sizeof(bool), .activate = spawn_escort,
                                    .context = &escort, KIND(ENTITY + _i)));
    escort.cursor = lfpool_iterate(pool, 0, 1);
    for (size_t left = LEADERS, count; left; left -= count)
        REQUIRE(lfpool_acquire_run(&escort.cursor, left, &count));
    lfpool_advance(pool, 1);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t i = 0; i < (size_t)2 * LEADERS; i++)
        REQUIRE_EQ(*(bool *)lfpool_next(&cursor), i % 2);
    lfpool_destroy(pool);
}

TEST_EACH(large_batch_that_a_pool_was_made_for_asks_the_system_for_nothing, ENTITY_VARIANTS)
{
    enum { COUNT = 10000 };
    lfpool *pool = make_entities(_i, CONFIG(.object_size = 256, .initial_objects = COUNT + 1));
    void **objects = scratch(COUNT, sizeof *objects);
    lfpool_cache *cache = lfpool_cache_create(pool);
    faults_arm(0, SIZE_MAX);
    REQUIRE_EQ(lfpool_cache_acquire_n(cache, objects, COUNT), LFPOOL_OK);
    REQUIRE_EQ(faults_injected(), 0);
    faults_disarm();
    lfpool_destroy(pool);
}

enum { PARTS = 8, FULL = 40000 };

/* The parts from `first` on share FULL births, while the system has no memory to give. */
static void fill_without_the_system(lfpool *pool, size_t first)
{
    for (size_t part = first; part < PARTS; part++)
        spawn_in(pool, part, PARTS, 1);
    faults_arm(0, SIZE_MAX);
    for (size_t part = first; part < PARTS; part++)
        spawn_in(pool, part, PARTS, FULL / (PARTS - first) - 1);
    REQUIRE_EQ(faults_injected(), 0);
    faults_disarm();
    lfpool_destroy(pool);
}

TEST_EACH(prewarmed_pool_that_equal_parts_fill_asks_the_system_for_nothing, ENTITY_VARIANTS)
{
    fill_without_the_system(
        make_entities(_i, CONFIG(.object_size = 8, .initial_objects = FULL, .max_objects = FULL)),
        0);
}

TEST_EACH(prewarmed_pool_that_one_part_of_several_fills_asks_the_system_for_nothing, ENTITY_KINDS)
{
    fill_without_the_system(
        make_pool(CONFIG(.object_size = 8, .initial_objects = FULL, KIND(ENTITY + _i))), PARTS - 1);
}

TEST_EACH(reserved_pool_that_equal_parts_fill_asks_the_system_for_nothing, ENTITY_KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 8, KIND(ENTITY + _i)));
    REQUIRE_EQ(lfpool_reserve(pool, FULL), LFPOOL_OK);
    fill_without_the_system(pool, 0);
}

/* One part's number then has several shares of the ids, and must not lose its place in each. */
TEST_EACH(acquire_in_never_fails_though_the_number_of_parts_keeps_changing, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, CONFIG(.object_size = 8)));
    for (size_t turn = 0; turn < 100; turn++) {
        lfpool_cursor cursor = lfpool_iterate(pool, 1, turn % 2 ? 2 : 8);
        for (size_t i = 0; i < 600; i++)
            REQUIRE(lfpool_acquire_in(&cursor));
    }
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

TEST(restore_makes_no_lanes_for_parts_that_the_cap_leaves_without_a_share)
{
    lfpool_config config = CONFIG(.object_size = 8, .packed = true, .max_objects = 200);
    lfpool *from = make_pool(config), *to = make_pool(config);
    lfpool_cursor cursor = lfpool_iterate(from, 0, 65536);
    REQUIRE(lfpool_acquire_in(&cursor));
    restore(to, snapshot_of(from));
    REQUIRE(stats_of(to).bytes < 64 * KIB);
    REQUIRE(are_equal(snapshot_of(to), snapshot_of(from)));
    lfpool_destroy(from);
    lfpool_destroy(to);
}
