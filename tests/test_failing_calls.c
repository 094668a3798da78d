/* Each call by which the library gets memory fails in turn: once, and then from there on. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults.h"
#include "fixtures.h"
#include "system.h"

enum { OBJECTS = SCALED(3000), BATCH = 100, EXIT_NO_CALL_LEFT = 77 };

static const lfpool_config configs[] = {
    {.name = "growing", .object_size = 200},
    {.name = "capped", .object_size = 200, .max_objects = OBJECTS, .initial_objects = LFPOOL_NONE},
    {.name = "timed",
     .object_size = 200,
     .initial_objects = OBJECTS / 2,
     .lifetime = 5,
     .entities = true},
    {.name = "entities", .object_size = 200, .max_objects = OBJECTS, .entities = true},
    {.name = "packed",
     .object_size = 200,
     .entities = true,
     .packed = true,
     .columns = (const lfpool_column[]){{.size = 4}, {.size = 100}},
     .column_count = 2,
     .keep_newest = OBJECTS},
};
enum { CONFIGS = sizeof configs / sizeof *configs };

static void *hand[OBJECTS];
static size_t held;

/* Nothing may fail but for an injected fault, and then only for want of memory. */
static bool went_well(lfpool_result result)
{
    REQUIRE(result == LFPOOL_OK || (result == LFPOOL_NO_MEMORY && faults_injected() > 0));
    return result == LFPOOL_OK;
}

static bool got(const void *pointer)
{
    return went_well(pointer ? LFPOOL_OK : LFPOOL_NO_MEMORY);
}

static void fill_hand(size_t index, void *pool)
{
    (void)index;
    lfpool_cache *cache = lfpool_cache_create(pool);
    bool has_cache = got(cache);
    for (size_t i = 0; i < OBJECTS / BATCH / 2; i++) {
        held += BATCH * (size_t)went_well(lfpool_acquire_n(pool, hand + held, BATCH));
        for (size_t j = 0; j < BATCH; j++) {
            lfpool_cursor cursor = lfpool_iterate(pool, j % 7, 7);
            hand[held] = has_cache && j % 2                   ? lfpool_cache_acquire(cache)
                         : j % 4 == 0 && lfpool_room(&cursor) ? lfpool_acquire_in(&cursor)
                                                              : lfpool_acquire(pool);
            held += got(hand[held]);
        }
    }
    lfpool_cache_destroy(cache);
    REQUIRE(lfpool_get_stats(pool).in_use == held);
}

static void set_timers(lfpool *pool)
{
    for (size_t i = 0; i < held; i += 7) {
        lfpool_handle handle = lfpool_handle_of(pool, hand[i]);
        REQUIRE_EQ(lfpool_release_after(pool, handle, 1 + i), LFPOOL_OK);
    }
    REQUIRE(advance_keeping(pool, 0, hand, held) == 0);
}

static void empty_hand(size_t index, void *pool)
{
    (void)index;
    size_t in_bulk = held / 2;
    while (held > in_bulk)
        REQUIRE(lfpool_release(pool, hand[--held]) == LFPOOL_OK);
    REQUIRE(lfpool_release_n(pool, hand, in_bulk) == LFPOOL_OK);
    held = 0;
    lfpool_advance(pool, 0);
    REQUIRE(lfpool_get_stats(pool).in_use == 0);
}

static void exercise(lfpool *pool, bool has_timers)
{
    fill_hand(0, pool);
    if (has_timers)
        set_timers(pool);
    run_threads(1, empty_hand, pool);
    lfpool_trim(pool);
    went_well(lfpool_reserve(pool, OBJECTS / 3));
    run_threads(1, fill_hand, pool);
    empty_hand(0, pool);
}

static void recover(lfpool *pool)
{
    faults_disarm();
    require_no_slot_lost(pool);
    lfpool_advance(pool, 0);
    cycle(pool, OBJECTS);
}

static void live_as_pool(const lfpool_config *config)
{
    lfpool *pool;
    if (!went_well(lfpool_create(config, &pool))) {
        REQUIRE(!pool);
        return;
    }
    exercise(pool, config->entities);
    recover(pool);
    REQUIRE(lfpool_destroy(pool) == 0);
}

static void live_as_prefabs(const lfpool_config *all)
{
    lfpool_prefabs *prefabs;
    if (!went_well(lfpool_prefabs_create(all, CONFIGS, &prefabs))) {
        REQUIRE(!prefabs);
        return;
    }
    for (size_t i = 0; i < CONFIGS; i++) {
        void *object = lfpool_spawn(prefabs, i);
        if (got(object))
            REQUIRE(lfpool_despawn(prefabs, object) == LFPOOL_OK);
    }
    REQUIRE(lfpool_prefabs_destroy(prefabs) == 0);
}

static void live_through_restores(const lfpool_config *all)
{
    static unsigned char saved[MIB * 4];
    lfpool_prefabs *sets[2] = {0};
    if (went_well(lfpool_prefabs_create(all, CONFIGS, &sets[0])) &&
        went_well(lfpool_prefabs_create(all, CONFIGS, &sets[1]))) {
        size_t entities = 0;
        for (size_t i = 0; i < OBJECTS; i++)
            entities += all[i % CONFIGS].entities && got(lfpool_spawn(sets[0], i % CONFIGS));
        if (went_well(lfpool_prefabs_snapshot(sets[0], saved, sizeof saved))) {
            bool is_restored = went_well(lfpool_prefabs_restore(sets[1], saved, sizeof saved));
            REQUIRE_EQ(lfpool_prefabs_get_stats(sets[1]).in_use, is_restored ? entities : 0);
        }
    }
    lfpool_prefabs_destroy(sets[0]);
    lfpool_prefabs_destroy(sets[1]);
}

static bool checks_at_exit;

/* The library keeps small allocations for reuse until it is unloaded. This runs after that: it has
 * the same priority as the library's destructor, and is linked first. */
__attribute__((destructor(101))) static void require_nothing_mapped(void)
{
    if (checks_at_exit)
        REQUIRE_EQ(faults_bytes_mapped(), 0);
}

typedef void life(const lfpool_config *config);

static _Noreturn void live_with_faults(life *live, const lfpool_config *config, size_t spared,
                                       size_t failing)
{
    faults_arm(spared, failing);
    live(config);
    faults_disarm();
    checks_at_exit = true;
    exit(faults_injected() ? EXIT_SUCCESS : EXIT_NO_CALL_LEFT);
}

/* A process for each run, so that the calls which the library makes only once fail too. */
static void fail_each_call(life *live, const lfpool_config *config, size_t failing)
{
    for (size_t spared = 0;; spared++) {
        pid_t child = fork();
        if (child == 0)
            live_with_faults(live, config, spared, failing);
        int status = wait_for(child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_CALL_LEFT && spared > 0)
            return;
        if (status != 0)
            ck_abort_msg("wait status %#x when call %zu failed", (unsigned)status, spared + 1);
    }
}

static void fail_each_call_both_ways(life *live, const lfpool_config *config)
{
    fail_each_call(live, config, 1);
    fail_each_call(live, config, SIZE_MAX);
}

TEST_EACH(pool_survives_each_failed_call_and_leaks_nothing, CONFIGS)
{
    fail_each_call_both_ways(live_as_pool, &configs[_i]);
}

TEST(prefabs_survive_each_failed_call_and_leak_nothing)
{
    fail_each_call_both_ways(live_as_prefabs, configs);
}

TEST(set_is_restored_whole_or_not_at_all_whichever_call_fails)
{
    fail_each_call_both_ways(live_through_restores, configs);
}
