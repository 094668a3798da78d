/* Every counter that can wrap is put just short of it, through the library's private headers, and
 * the pool is then worked until it has wrapped. */
#include "../src/entity/entity_pool.h"
#include "../src/plain/magazine_cache.h"
#include "fixtures.h"

enum { CAP = 512, THREADS = 3, ROUNDS = 200, MARGIN = 5, OBJECT_SIZE = 64 };

static lfpool *create_capped_pool(void)
{
    return make_pool(
        CONFIG(.object_size = OBJECT_SIZE, .initial_objects = CAP, .max_objects = CAP));
}

/* Sets the bits of a word from `shift` up to MARGIN short of wrapping. */
static void age(lfpool_word *word, unsigned shift)
{
    *word = (*word & ((UINT64_C(1) << shift) - 1)) | (0 - (uint64_t)MARGIN) << shift;
}

static bool has_wrapped(uint64_t word)
{
    return word >> 63 == 0;
}

static void work_within_quota(size_t index, void *pool)
{
    (void)index;
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t count = 1 + round % (CAP / THREADS);
        lfpool_cache *cache = lfpool_cache_create(pool);
        void *batch[CAP / THREADS];
        REQUIRE(cache && lfpool_cache_acquire_n(cache, batch, count) == LFPOOL_OK);
        lfpool_cache_destroy(cache);
        REQUIRE(lfpool_release_n(pool, batch, count) == LFPOOL_OK);
        cycle(pool, CAP / THREADS);
    }
}

static void work_together(lfpool *pool)
{
    run_threads(THREADS, work_within_quota, pool);
    require_no_slot_lost(pool);
}

TEST(stacks_lose_nothing_when_their_tags_wrap)
{
    lfpool *pool = create_capped_pool();
    lfp_depot *depot = &lfp_plain(pool)->depot;
    age(&depot->stocked.head, 32);
    for (size_t i = 0; i < LFP_MAGAZINE_CLASSES; i++)
        age(&depot->empty[i].head, 32);
    work_together(pool);
    size_t wrapped = 0;
    for (size_t i = 0; i < LFP_MAGAZINE_CLASSES; i++)
        wrapped += has_wrapped(depot->empty[i].head);
    REQUIRE(has_wrapped(depot->stocked.head) && wrapped > 0);
    lfpool_destroy(pool);
}

TEST(cap_stays_exact_when_magazine_versions_wrap)
{
    lfpool *pool = create_capped_pool();
    work_together(pool);
    lfp_depot *depot = &lfp_plain(pool)->depot;
    size_t count = lfp_depot_opened(depot), wrapped = 0;
    for (size_t i = 0; i < count; i++)
        age(&lfp_depot_magazine(depot, i)->control, LFP_VERSION_SHIFT);
    work_together(pool);
    for (size_t i = 0; i < count; i++)
        wrapped += has_wrapped(lfp_depot_magazine(depot, i)->control);
    REQUIRE(wrapped > 0);

    void *all[CAP];
    REQUIRE_EQ(lfpool_acquire_n(pool, all, CAP), LFPOOL_OK);
    REQUIRE(!lfpool_acquire(pool));
    REQUIRE_EQ(lfpool_destroy(pool), CAP);
}

/* Both move alike, as if the cache had made that many more pairs of calls. */
static lfpool_cache_head *age_cache(lfpool *pool, uint64_t limit)
{
    cycle(pool, 1);
    lfpool_cache_head *cache = lfpool_own_cache(pool);
    uint64_t jump = limit - MARGIN * sizeof(lfpool_entry) - cache->popped;
    cache->popped += jump;
    cache->pushed += jump;
    return cache;
}

static void take_everything(size_t index, void *pool)
{
    (void)index;
    cycle(pool, CAP);
}

TEST_EACH(cache_works_and_can_be_robbed_when_its_counters_wrap, 3)
{
    /* 32 bits, the sign bit, and all 64. */
    const uint64_t limits[] = {UINT64_C(1) << 32, UINT64_C(1) << 63, 0};
    lfpool *pool = create_capped_pool();
    lfpool_cache_head *cache = age_cache(pool, limits[_i]);
    void *held = lfpool_acquire(pool);
    for (int step = 0; step < 2 * MARGIN; step++) {
        cycle(pool, 1);
        REQUIRE_EQ(lfpool_get_stats(pool).in_use, 1);
    }
    REQUIRE_EQ(lfpool_release(pool, held), LFPOOL_OK);
    ck_assert_int_gt((int64_t)(cache->popped - limits[_i]), 0);

    run_threads(1, take_everything, pool);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
}

/* A handle's generation is the salt less the epoch, and both of those wrap here. */
static lfpool *make_old_entities(int kind, size_t cap)
{
    lfpool *pool = make_pool(
        CONFIG(.object_size = OBJECT_SIZE, .max_objects = cap, KIND(kind), .keep_newest = MARGIN));
    lfp_entities(pool)->epoch = UINT32_MAX - MARGIN;
    lfp_entities(pool)->salt = UINT32_MAX - 2;
    lfp_entities(pool)->round = UINT32_MAX - MARGIN;
    return pool;
}

TEST_EACH(handles_stay_stale_and_the_cap_exact_when_the_epoch_wraps, ENTITY_KINDS)
{
    lfpool *pool = make_old_entities(ENTITY + _i, 1);
    lfpool_handle handles[2 * MARGIN];
    for (size_t life = 0; life < COUNT_OF(handles); life++) {
        handles[life] = spawn_in(pool, 0, 1, 1)[0];
        REQUIRE(!lfpool_acquire(pool));
        for (size_t earlier = 0; earlier < life; earlier++)
            REQUIRE_EQ(lfpool_retire(pool, handles[earlier]), LFPOOL_NOT_LIVE);
        REQUIRE_EQ(lfpool_retire(pool, handles[life]), LFPOOL_OK);
        REQUIRE_EQ(life % 2 ? lfpool_clear(pool) : lfpool_advance(pool, 1), 1);
    }
    REQUIRE(lfp_entities(pool)->epoch <= MARGIN && lfp_entities(pool)->round <= MARGIN);
    lfpool_destroy(pool);
}

TEST_EACH(objects_from_both_sides_of_the_epochs_wrap_keep_their_age_in_a_snapshot, ENTITY_KINDS)
{
    lfpool *pool = make_old_entities(ENTITY + _i, 0);
    lfpool_handle handles[3 * MARGIN];
    for (size_t born = 0; born < COUNT_OF(handles); born++) {
        handles[born] = take_handle(pool);
        restore(pool, snapshot_of(pool));
        lfpool_advance(pool, 1);
        for (size_t i = 0; i <= born; i++)
            REQUIRE_EQ(lfpool_resolve(pool, handles[i]) != NULL, born - i < MARGIN);
    }
    lfpool_destroy(pool);
}

static lfpool_handle acquire_timed(lfpool *pool, uint64_t ticks)
{
    lfpool_handle handle = lfpool_handle_of(pool, lfpool_acquire(pool));
    REQUIRE_EQ(lfpool_release_after(pool, handle, ticks), LFPOOL_OK);
    return handle;
}

/* The last start ends at the last tick that can be a deadline. */
TEST_EACH(timers_keep_time_as_the_clock_crosses_a_power_of_two, 3)
{
    enum { TIMERS = 2 * MARGIN };
    const uint64_t starts[] = {(UINT64_C(1) << 32) - MARGIN, (UINT64_C(1) << 63) - MARGIN,
                               LFPOOL_NEVER - 1 - TIMERS};
    lfpool *pool = make_entities(GROWING, CONFIG(.object_size = OBJECT_SIZE));
    lfpool_advance(pool, starts[_i]);
    lfpool_handle handles[TIMERS];
    for (uint64_t i = 0; i < TIMERS; i++)
        handles[i] = acquire_timed(pool, i + 1);
    for (size_t i = 0; i < TIMERS; i++) {
        REQUIRE(lfpool_resolve(pool, handles[i]));
        REQUIRE_EQ(lfpool_advance(pool, 1), 1);
        REQUIRE(!lfpool_resolve(pool, handles[i]));
    }
    lfpool_destroy(pool);
}

TEST(deadline_past_the_clocks_end_does_not_wrap_into_the_past)
{
    lfpool *pool = make_entities(GROWING, CONFIG(.object_size = OBJECT_SIZE));
    lfpool_advance(pool, LFPOOL_NEVER - 1 - MARGIN);
    acquire_timed(pool, 1000);
    REQUIRE_EQ(lfpool_advance(pool, MARGIN - 1), 0);
    REQUIRE_EQ(lfpool_advance(pool, 1000), 1);
    lfpool_destroy(pool);
}
