/* keep_newest: advance retires the oldest objects beyond a number. */
#include "fixtures.h"

static lfpool *pool;
static size_t expiries, resets;

static void count_expiry(void *object, void *context)
{
    (void)object;
    (void)context;
    expiries++;
}

static void count_reset(void *object, void *context)
{
    (void)object;
    (void)context;
    resets++;
}

static void open_pool(int variant, size_t keep)
{
    pool = make_entities(variant, CONFIG(.object_size = 8, .keep_newest = keep,
                                         .expire = count_expiry, .reset = count_reset));
}

static size_t count_live(const lfpool_handle *handles, size_t count)
{
    size_t live = 0;
    for (size_t i = 0; i < count; i++)
        live += lfpool_resolve(pool, handles[i]) != NULL;
    return live;
}

TEST_EACH(oldest_go_first_with_reset_and_without_expire, ENTITY_VARIANTS)
{
    enum { EACH = 300, KEEP = 1000, FRAMES = 30 };
    lfpool_handle *born[FRAMES];
    open_pool(_i, KEEP);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        born[frame] = spawn_in(pool, frame % 4, 4, EACH);
        REQUIRE_EQ(count_live(born[frame], EACH), EACH);
        size_t before = resets, freed = lfpool_advance(pool, frame % 2);
        REQUIRE_EQ(resets - before, freed);
        for (size_t age = 0, left = KEEP; age <= frame; age++) {
            size_t expected = left < EACH ? left : EACH;
            REQUIRE_EQ(count_live(born[frame - age], EACH), expected);
            left -= expected;
        }
    }
    REQUIRE_EQ(expiries, 0);
    REQUIRE_EQ(lfpool_destroy(pool), KEEP);
}

TEST_EACH(objects_that_timers_or_calls_end_make_room_first, ENTITY_VARIANTS)
{
    open_pool(_i, 10);
    lfpool_handle *old = spawn_in(pool, 0, 1, 10);
    lfpool_advance(pool, 1);
    lfpool_handle *young = spawn_in(pool, 0, 1, 5);
    lfpool_retire(pool, young[0]);
    lfpool_release_after(pool, young[1], 1);
    lfpool_release_after(pool, young[2], 1);
    REQUIRE_EQ(lfpool_advance(pool, 1), 5);
    REQUIRE(count_live(old, 10) == 8 && count_live(young, 5) == 2 && expiries == 2);
    lfpool_destroy(pool);
}

TEST_EACH(one_frames_births_may_exceed_the_number, ENTITY_VARIANTS)
{
    open_pool(_i, 1);
    take(pool, 10000);
    REQUIRE_EQ(lfpool_advance(pool, 0), 9999);
    lfpool_handle last = take_handle(pool);
    REQUIRE(lfpool_advance(pool, 0) == 1 && lfpool_resolve(pool, last));
    lfpool_destroy(pool);
}

/* Deaths reorder the objects meanwhile, and their ages are far apart. */
TEST_EACH(age_outlasts_moves_and_a_restore, ENTITY_VARIANTS)
{
    enum { KEEP = 40 };
    lfpool_handle kept[KEEP];
    open_pool(_i, KEEP);
    for (size_t i = 0; i < KEEP; i++) {
        lfpool_handle filler = take_handle(pool);
        kept[i] = take_handle(pool);
        lfpool_retire(pool, filler);
        for (size_t frame = 0; frame < 1 + i * i; frame++) {
            touch_pool(0, pool);
            lfpool_advance(pool, 1);
        }
    }
    struct snapshot saved = snapshot_of(pool);
    lfpool_destroy(pool);
    open_pool(ENTITY_VARIANTS - 1 - _i, KEEP);
    restore(pool, saved);
    for (size_t i = 0; i < KEEP; i++) {
        take_one(pool);
        REQUIRE(lfpool_advance(pool, 0) == 1 && !lfpool_resolve(pool, kept[i]));
    }
    lfpool_destroy(pool);
}

static void spawn_two(void *object, void *context)
{
    (void)object;
    (void)context;
    take(pool, 2);
}

TEST_EACH(what_expire_spawns_counts_towards_the_number, ENTITY_VARIANTS)
{
    pool = make_entities(
        _i, CONFIG(.object_size = 8, .keep_newest = 100, .lifetime = 1, .expire = spawn_two));
    take(pool, 100);
    for (int frame = 0; frame < 5; frame++) {
        lfpool_advance(pool, 1);
        REQUIRE_EQ(count_iterated(pool, 0, 1), 100);
    }
    lfpool_destroy(pool);
}
