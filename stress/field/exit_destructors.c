/* A thread may use a pool from its own exit destructors. glibc runs them in the order in which
 * their keys were made, and in up to four rounds, so they may come before or after the library's
 * own. */
#define _POSIX_C_SOURCE 200809L
#include <limits.h>

#include "support.h"

/* More threads than have inline seats, so a seat that is lost each time shows. */
enum { THREADS = 300, OBJECTS = 40, LAST_ROUND = PTHREAD_DESTRUCTOR_ITERATIONS };

typedef struct departure {
    bool after_library; /* the order of the destructors */
    bool is_first_use;
    int round;
} departure;

enum { DEPARTURES_PER_ROUND = 4, DEPARTURES = DEPARTURES_PER_ROUND * LAST_ROUND };

/* A first use in the last round, after the library's turn: no destructor can run after that. The
 * cache passes to the next thread on that stack, and is given up when one's exit is seen. */
enum { UNSEEN_DEPARTURE = DEPARTURES - 1 };

static lfpool *pool;
static parting farewell;
static departure manner;
static int uses_at_exit;

static void use_pool(void *unused)
{
    (void)unused;
    cycle_objects(pool, OBJECTS);
}

static void at_thread_exit(void *unused)
{
    use_pool(unused);
    uses_at_exit++;
}

static void live(void *unused)
{
    parting_arm(&farewell);
    if (!manner.is_first_use)
        use_pool(unused);
}

static void run_departures(int number, size_t cap)
{
    manner = (departure){number & 1, number & 2, 1 + number / DEPARTURES_PER_ROUND};
    if (!manner.after_library)
        parting_init(&farewell, manner.round, at_thread_exit, NULL);
    pool = create_pool((lfpool_config){.object_size = 64, .max_objects = cap});
    cycle_objects(pool, 1);
    if (manner.after_library)
        parting_init(&farewell, manner.round, at_thread_exit, NULL);

    for (int i = 0; i < THREADS; i++)
        run_on_thread(live, NULL);

    ck_assert_int_eq(uses_at_exit, THREADS);
    ck_assert_uint_eq(lfpool_get_stats(pool).acquires,
                      1 + (uint64_t)THREADS * OBJECTS * (manner.is_first_use ? 1 : 2));
}

START_TEST(capped_pool_stays_exact_when_used_from_exit_destructors)
{
    run_departures(_i, OBJECTS);
    assert_no_slot_is_lost(pool);
    ck_assert_uint_eq(lfpool_destroy(pool), 0);
}
END_TEST

START_TEST(objects_cached_by_exit_destructors_are_reused)
{
    run_departures(_i, 0);
    ck_assert_uint_lt(lfpool_get_cache_stats(pool, NULL, 0), 5);
    if (_i == UNSEEN_DEPARTURE)
        run_on_thread(use_pool, NULL);
    assert_no_slot_is_lost(pool);
    ck_assert_uint_eq(lfpool_destroy(pool), 0);
}
END_TEST

static TCase *departures_case(const char *name, int first, int end)
{
    TCase *tests = tcase_create(name);
    tcase_add_loop_test(tests, capped_pool_stays_exact_when_used_from_exit_destructors, first, end);
    tcase_add_loop_test(tests, objects_cached_by_exit_destructors_are_reused, first, end);
    return tests;
}

TCase *exit_destructors_case(void)
{
    return departures_case("exit destructors", 0, 2 * DEPARTURES_PER_ROUND);
}

/* The sanitizers take a thread apart at the start of the last round, where a use in the round
 * before may put the library's own destructor. */
TCase *late_destructors_case(void)
{
    TCase *tests = departures_case("late exit destructors", 2 * DEPARTURES_PER_ROUND, DEPARTURES);
    tcase_set_tags(tests, TAG_UNSANITIZED);
    return tests;
}
