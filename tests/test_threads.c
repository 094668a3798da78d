/* Threads that come, sleep and go. */
#include "fixtures.h"
#include "system.h"

enum { BATCH = 1500 };

static void cycle_batch(size_t index, void *pool)
{
    (void)index;
    give(pool, take(pool, BATCH), BATCH);
}

/* Each thread fills a batch, and its neighbour checks and releases it. */
enum { RING = 4, LAPS = SCALED(20) };

struct ring {
    lfpool *pool;
    void **batches[RING];
};

static void pass_batches_on(size_t index, void *context)
{
    struct ring *ring = context;
    size_t neighbour = (index + 1) % RING;
    for (int lap = 0; lap < LAPS; lap++) {
        ring->batches[index] = take(ring->pool, BATCH);
        for (size_t i = 0; i < BATCH; i++)
            *(size_t *)ring->batches[index][i] = index * BATCH + i;
        rendezvous();
        void **theirs = ring->batches[neighbour];
        rendezvous();
        for (size_t i = 0; i < BATCH; i++)
            REQUIRE_EQ(*(size_t *)theirs[i], neighbour * BATCH + i);
        give(ring->pool, theirs, BATCH);
        end_frame(index, ring->pool);
    }
}

TEST_EACH(any_thread_may_release_an_object, VARIANTS)
{
    struct ring ring = {.pool = make_pool(of_variant(_i, CONFIG(.object_size = 32)))};
    run_threads(RING, pass_batches_on, &ring);
    REQUIRE_EQ(stats_of(ring.pool).releases, (size_t)RING * LAPS * BATCH);
    REQUIRE_EQ(lfpool_destroy(ring.pool), 0);
}

TEST_EACH(exited_threads_objects_are_reused_before_the_pool_grows, ROUTES_OF_A_KIND)
{
    struct route route = open_route_of(PLAIN, _i, CONFIG(.object_size = 32));
    route_take(route, 1);
    run_threads(3, cycle_batch, route.pool);
    lfpool_stats before = stats_of(route.pool);
    require_distinct(route_take(route, before.available), before.available);
    REQUIRE_EQ(stats_of(route.pool).total, before.total);
    lfpool_destroy(route.pool);
}

TEST_EACH(threads_one_after_another_do_not_grow_the_pool, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 32, .initial_objects = BATCH)));
    for (int i = 0; i < 20; i++) {
        run_threads(1, cycle_batch, pool);
        lfpool_advance(pool, 0);
    }
    REQUIRE_EQ(stats_of(pool).total, BATCH);
    lfpool_destroy(pool);
}

enum { CROWD = 300 };

struct crowd {
    lfpool *pool;
    void *held[CROWD];
};

static void hold_one(size_t index, void *context)
{
    struct crowd *crowd = context;
    touch_pool(index, crowd->pool);
    end_frame(index, crowd->pool);
    crowd->held[index] = take_one(crowd->pool);
}

static void release_neighbours(size_t index, void *context)
{
    struct crowd *crowd = context;
    void *object = crowd->held[(index + 1) % CROWD];
    REQUIRE_EQ(lfpool_release_n(crowd->pool, &object, 1), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release(crowd->pool, &object), LFPOOL_FOREIGN);
}

TEST_EACH(hundreds_of_threads_may_live_at_once, UNBUFFERED_VARIANTS)
{
    struct hook_counts counts = {0};
    struct crowd crowd = {
        .pool = make_pool(of_variant(
            _i, counting_misuse(CONFIG(.object_size = 8, .max_objects = CROWD), &counts)))};
    struct crew *crew = crew_start(CROWD, hold_one, &crowd);
    require_live(crowd.pool, 1, crowd.held, CROWD);
    crew_run(crew, release_neighbours, &crowd);
    lfpool_advance(crowd.pool, 0);
    crew_run(crew, hold_one, &crowd);
    crew_run(crew, release_neighbours, &crowd);
    crew_finish(crew);
    lfpool_advance(crowd.pool, 0);
    lfpool_stats stats = stats_of(crowd.pool);
    REQUIRE_EQ(stats.acquires, 4 * (size_t)CROWD);
    REQUIRE_EQ(stats.releases, stats.acquires);
    take(crowd.pool, stats.total);
    REQUIRE_EQ(lfpool_destroy(crowd.pool), stats.total);
}

TEST_EACH(pool_may_be_destroyed_while_its_threads_idle, VARIANTS)
{
    lfpool_config config = of_variant(_i, CONFIG(.object_size = 8));
    lfpool *pool = make_pool(config);
    struct crew *crew = crew_start(3, cycle_batch, pool);
    for (int round = 0; round < 5; round++) {
        REQUIRE_EQ(stats_of(pool).acquires, 3 * (size_t)BATCH);
        REQUIRE_EQ(lfpool_destroy(pool), 0);
        pool = make_pool(config);
        crew_run(crew, cycle_batch, pool);
    }
    lfpool_destroy(pool);
    crew_finish(crew);
}

static size_t (*const sync_points[])(lfpool *) = {lfpool_clear, lfpool_trim, lfpool_destroy};

TEST_EACH(clear_trim_and_destroy_may_overlap_thread_exit, COUNT_OF(sync_points))
{
    for (int round = 0; round < SCALED(15); round++) {
        struct hook_counts counts = {0};
        lfpool *pool =
            make_pool(counting_hooks(CONFIG(.object_size = 8, KIND(round % KINDS)), &counts));
        struct crew *crew = crew_start(3, cycle_batch, pool);
        crew_dismiss(crew);
        sync_points[_i](pool);
        crew_finish(crew);
        if (sync_points[_i] != lfpool_destroy) {
            require_live(pool, 1, take(pool, BATCH), BATCH);
            lfpool_destroy(pool);
        }
        REQUIRE_EQ(counts.destructs, counts.constructs);
    }
}

static void take_whole_cap(void *pool)
{
    lfpool_advance(pool, 0);
    require_live(pool, 1, take(pool, BATCH), BATCH);
    REQUIRE_EQ(lfpool_destroy(pool), BATCH);
}

TEST_EACH(forked_child_may_use_a_pool, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 8, .max_objects = BATCH)));
    struct crew *sleeper = crew_start(1, cycle_batch, pool);
    REQUIRE(run_in_child(take_whole_cap, pool) == 0);
    take_whole_cap(pool);
    crew_finish(sleeper);
}

#ifndef SANITIZED /* which keeps memory of its own for each thread */
static void work_and_bequeath(size_t index, void *pool)
{
    static void *bequest;
    (void)index;
    REQUIRE_EQ(lfpool_release(pool, bequest), LFPOOL_OK);
    bequest = take_one(pool);
    cycle(pool, 100);
    advance_keeping(pool, 0, &bequest, 1);
}

static void run_short_threads(lfpool *pool, size_t count)
{
    while (count--)
        run_threads(1, work_and_bequeath, pool);
}

TEST_WITH(memory_stays_flat_while_short_threads_leave_objects_to_each_other, UNBUFFERED_VARIANTS,
          "slow")
{
    enum { THREADS = 5000 };
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 64)));
    run_short_threads(pool, 100);
    lfpool_stats warm = stats_of(pool);
    size_t resident = resident_bytes(), mapped = address_space_bytes();

    run_short_threads(pool, THREADS);
    ck_assert_uint_le(resident_bytes(), resident + 128 * KIB);
    REQUIRE_EQ(address_space_bytes(), mapped);
    lfpool_stats stats = stats_of(pool);
    REQUIRE_EQ(stats.total, warm.total);
    ck_assert_uint_lt(stats.bytes, warm.bytes + KIB);
    REQUIRE_EQ(stats.acquires - warm.acquires, THREADS * UINT64_C(101));
    REQUIRE_EQ(lfpool_clear(pool), 1);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
}
#endif
