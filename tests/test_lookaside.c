/* The thread-local table through which an executable finds its caches. Whatever becomes of pools
 * and threads, an entry must never lead to another thread's cache. */
#define _POSIX_C_SOURCE 200809L
#include "fixtures.h"
#include "system.h"

#ifdef LFPOOL_READS_LOOKASIDE

enum { ENTRIES = 1 << LFPOOL_LOOKASIDE_BITS };

static bool is_in_lookaside(lfpool *pool)
{
    uintptr_t place = lfpool_lookaside_place(lfpool_lookaside_offset(), pool);
    return lfpool_own_cache(pool) && lfpool_read_lookaside(place) == lfpool_own_cache(pool);
}

static void use_through_lookaside(size_t index, void *pool)
{
    touch_pool(index, pool);
    REQUIRE(is_in_lookaside(pool));
}

TEST_EACH(first_pair_fills_the_entry, KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64, KIND(_i)));
    use_through_lookaside(0, pool);
    run_threads(4, use_through_lookaside, pool);
    lfpool_destroy(pool);
}

TEST(thread_that_began_with_a_batch_fills_the_entry_too)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64));
    void *objects[4];
    REQUIRE_EQ(lfpool_acquire_n(pool, objects, 4), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release_n(pool, objects, 4), LFPOOL_OK);
    use_through_lookaside(0, pool);
    REQUIRE_EQ(lfpool_get_cache_stats(pool, NULL, 0), 1);
    lfpool_destroy(pool);
}

TEST(pools_that_share_an_entry_keep_their_objects_apart)
{
    enum { POOLS = 3 * ENTRIES };
    lfpool *pools[POOLS];
    for (size_t i = 0; i < POOLS; i++)
        touch_pool(0, pools[i] = make_pool(CONFIG(.object_size = 64)));

    size_t served = 0;
    for (size_t i = 0; i < POOLS; i++) {
        served += is_in_lookaside(pools[i]);
        void *object = take_one(pools[i]);
        REQUIRE(lfpool_owns(pools[i], object));
        REQUIRE_EQ(lfpool_release(pools[i], object), LFPOOL_OK);
        REQUIRE_EQ(lfpool_get_stats(pools[i]).releases, 2);
    }
    ck_assert_uint_gt(served, ENTRIES / 2);
    for (size_t i = 0; i < POOLS; i++)
        lfpool_destroy(pools[i]);
}

/* More workers than buckets, so that some could take the cache that another had in the last pool.
 */
TEST(successive_pools_give_each_worker_its_own_cache_in_flat_memory)
{
    enum { WORKERS = (1 << LFPOOL_BUCKET_BITS) + 1, LEVELS = 40 };
    struct crew *crew = crew_create(WORKERS);
    size_t settled = 0;
    for (size_t level = 0; level < LEVELS; level++) {
        lfpool *pool = make_pool(CONFIG(.object_size = 64));
        crew_run(crew, use_through_lookaside, pool);
        lfpool_cache_stats caches[WORKERS];
        REQUIRE_EQ(lfpool_get_cache_stats(pool, caches, WORKERS), WORKERS);
        for (size_t i = 0; i < WORKERS; i++)
            REQUIRE(caches[i].acquires == 1 && caches[i].releases == 1);
        lfpool_destroy(pool);
        if (level == LEVELS / 4)
            settled = address_space_bytes();
    }
#ifndef SANITIZED
    ck_assert_uint_le(address_space_bytes(), settled + (256 << 10));
#endif
    (void)settled;
    crew_finish(crew);
}

static struct exit_job farewell;

static void require_no_cache(size_t index, void *pool)
{
    uint64_t key;
    REQUIRE(!lfpool_look_up(pool, &key));
    touch_pool(index, pool);
}

static void use_and_arm(size_t index, void *pool)
{
    use_through_lookaside(index, pool);
    exit_job_arm(index, &farewell);
}

/* By then another thread may have taken the cache over. */
TEST(destructor_that_runs_after_the_librarys_finds_no_cache)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64));
    exit_job_init(&farewell, 1, require_no_cache, pool);
    run_threads(1, use_and_arm, pool);
    REQUIRE_EQ(lfpool_get_stats(pool).releases, 2);
    lfpool_destroy(pool);
}

#endif
