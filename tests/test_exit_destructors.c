/* A thread may use a pool from its own exit destructors. glibc runs them in the order in which
 * their keys were made, and in up to four rounds, so they may come before or after the library's
 * own. */
#define _POSIX_C_SOURCE 200809L
#include <limits.h>

#include "fixtures.h"
#include "system.h"

/* Enough threads for a cache that is lost each time to show. */
enum { THREADS = 300, OBJECTS = 40, LAST_ROUND = PTHREAD_DESTRUCTOR_ITERATIONS };

typedef struct departure {
    bool after_library; /* the order of the destructors */
    bool is_first_use;
    int round;
} departure;

enum { DEPARTURES_PER_ROUND = 4, DEPARTURES = DEPARTURES_PER_ROUND * LAST_ROUND };

/* The sanitizers take a thread apart at the start of the last round, and a use in the round before
 * may put the library's own destructor there. */
#ifdef SANITIZED
enum { TESTED_DEPARTURES = 2 * DEPARTURES_PER_ROUND };
#else
enum { TESTED_DEPARTURES = DEPARTURES };
#endif

/* A first use in the last round, after the library's turn: no destructor can run after that. The
 * cache passes to the next thread at that address, and trim reaches its objects. */
enum { UNSEEN_DEPARTURE = DEPARTURES - 1 };

static lfpool *pool;
static struct exit_job farewell;
static departure manner; /* in which the threads leave */
static size_t uses_at_exit;

static void use_pool(size_t index, void *unused)
{
    (void)index;
    (void)unused;
    cycle(pool, OBJECTS);
    lfpool_advance(pool, 0);
}

static void at_thread_exit(size_t index, void *unused)
{
    use_pool(index, unused);
    uses_at_exit++;
}

static void live(size_t index, void *unused)
{
    exit_job_arm(index, &farewell);
    if (!manner.is_first_use)
        use_pool(index, unused);
}

static void run_departures(int variant, size_t cap)
{
    int number = variant / STABLE_KINDS;
    manner = (departure){number & 1, number & 2, 1 + number / DEPARTURES_PER_ROUND};
    if (!manner.after_library)
        exit_job_init(&farewell, manner.round, at_thread_exit, NULL);
    pool = make_pool(
        CONFIG(.object_size = 64, .max_objects = cap, .entities = variant % STABLE_KINDS));
    recycle(pool, take(pool, 1), 1);
    if (manner.after_library)
        exit_job_init(&farewell, manner.round, at_thread_exit, NULL);

    for (int i = 0; i < THREADS; i++)
        run_threads(1, live, NULL);

    REQUIRE_EQ(uses_at_exit, THREADS);
    REQUIRE_EQ(lfpool_get_stats(pool).acquires,
               1 + (uint64_t)THREADS * OBJECTS * (manner.is_first_use ? 1 : 2));
}

TEST_EACH(capped_pool_stays_exact_when_used_from_exit_destructors,
          (TESTED_DEPARTURES * STABLE_KINDS))
{
    run_departures(_i, OBJECTS);
    require_no_slot_lost(pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

TEST_EACH(objects_cached_by_exit_destructors_are_reused, (TESTED_DEPARTURES * STABLE_KINDS))
{
    run_departures(_i, 0);
    ck_assert_uint_lt(lfpool_get_cache_stats(pool, NULL, 0), 5);
    if (_i / STABLE_KINDS == UNSEEN_DEPARTURE) {
        ck_assert_uint_lt(stats_of(pool).total, 4 * (size_t)OBJECTS);
        lfpool_trim(pool);
        REQUIRE_EQ(stats_of(pool).cached, 0);
    }
    require_no_slot_lost(pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}
