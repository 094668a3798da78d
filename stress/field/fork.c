/* A forked child has the caches of threads that did not come with it, and that count as exited. */
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

enum { OBJECTS = 500 };

static void fill_cache(void *pool)
{
    cycle_objects(pool, OBJECTS);
}

static void use_in_child(lfpool *pool, void *inherited)
{
    uint64_t total = lfpool_get_stats(pool).total;
    ck_assert_int_eq(lfpool_release(pool, inherited), LFPOOL_OK);
    fill_cache(pool);
    ck_assert_uint_eq(lfpool_get_stats(pool).total, total);
    run_on_thread(fill_cache, pool);
    lfpool_stats stats = lfpool_get_stats(pool);
    ck_assert_uint_eq(stats.releases, 1 + 3 * OBJECTS);
    ck_assert_uint_eq(stats.in_use, 0);
    ck_assert_uint_eq(lfpool_destroy(pool), 0);
}

/* The child must get its objects from the absent thread's cache, and not by growing. */
START_TEST(forked_child_uses_its_own_copy_of_the_pool)
{
    const size_t caps[] = {0, OBJECTS};
    lfpool *pool = create_pool((lfpool_config){.object_size = 64, .max_objects = caps[_i]});
    resident worker;
    resident_start(&worker);
    resident_run(&worker, fill_cache, pool);
    void *object = lfpool_acquire(pool);

    pid_t child = fork();
    if (child == 0) {
        use_in_child(pool, object);
        exit(EXIT_SUCCESS);
    }
    assert_child_succeeds(child);

    ck_assert_int_eq(lfpool_release(pool, object), LFPOOL_OK);
    ck_assert_uint_eq(lfpool_get_stats(pool).releases, 1 + OBJECTS);
    resident_exit(&worker);
    assert_no_slot_is_lost(pool);
    lfpool_destroy(pool);
}
END_TEST

static lfpool *engines_pool;
static resident engines_worker;

/* A batch call, as those find the cache by the thread's address, which a new thread may reuse. */
static void use_once(void *pool)
{
    void *object;
    QUIETLY_ASSERT(lfpool_acquire_n(pool, &object, 1) == LFPOOL_OK);
    QUIETLY_ASSERT(lfpool_release_n(pool, &object, 1) == LFPOOL_OK);
}

static void start_worker(void)
{
    resident_start(&engines_worker);
    resident_run(&engines_worker, use_once, engines_pool);
}

static void note_lane(void *lane)
{
    use_once(engines_pool);
    *(lfpool_lane **)lane = lfpool_thread_lane(engines_pool);
}

/* With a worker in the parent too, the child's gets the stack of one that is gone. */
START_TEST(worker_that_a_fork_handler_restarts_has_a_cache_of_its_own)
{
    ck_assert_int_eq(pthread_atfork(NULL, NULL, start_worker), 0);
    engines_pool = create_pool((lfpool_config){.object_size = 64});
    bool parent_has_worker = _i;
    if (parent_has_worker)
        start_worker();

    pid_t child = fork();
    if (child == 0) {
        lfpool_lane *own, *workers;
        note_lane(&own);
        resident_run(&engines_worker, note_lane, (void *)&workers);
        ck_assert(own != workers && (void *)workers != engines_pool);
        _exit(EXIT_SUCCESS);
    }
    assert_child_succeeds(child);
    if (parent_has_worker)
        resident_exit(&engines_worker);
    lfpool_destroy(engines_pool);
}
END_TEST

static void create_in_child(void *unused)
{
    (void)unused;
    pid_t child = fork();
    if (child == 0) {
        lfpool_destroy(create_pool((lfpool_config){.object_size = 64}));
        _exit(EXIT_SUCCESS);
    }
    assert_child_succeeds(child);
}

static int fork_on_another_thread(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size;
    run_on_thread(create_in_child, unused);
    return 1;
}

/* As an unwinder or a profiler may hold it. glibc leaves it locked in the child. */
START_TEST(child_creates_its_first_pool_though_the_loader_was_locked)
{
    ck_assert_int_eq(dl_iterate_phdr(fork_on_another_thread, NULL), 1);
}
END_TEST

TCase *fork_case(void)
{
    TCase *tests = tcase_create("fork");
    tcase_set_tags(tests, TAG_UNSANITIZED); /* TSan allows no new thread after such a fork */
    tcase_add_loop_test(tests, forked_child_uses_its_own_copy_of_the_pool, 0, 2);
    tcase_add_loop_test(tests, worker_that_a_fork_handler_restarts_has_a_cache_of_its_own, 0, 2);
    tcase_add_test(tests, child_creates_its_first_pool_though_the_loader_was_locked);
    return tests;
}
