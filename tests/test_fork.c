/* A forked child has the caches of threads that did not come with it, and that count as exited. */
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "fixtures.h"
#include "system.h"

/* TSan allows no new thread in the child of a process that has several. */
#ifndef SANITIZED

enum { OBJECTS = 500 };

static void fill_cache(size_t index, void *pool)
{
    (void)index;
    lfpool_advance(pool, 0);
    cycle(pool, OBJECTS);
    lfpool_advance(pool, 0);
}

static void use_in_child(lfpool *pool, void *inherited)
{
    uint64_t total = lfpool_get_stats(pool).total;
    REQUIRE_EQ(lfpool_release(pool, inherited), LFPOOL_OK);
    fill_cache(0, pool);
    REQUIRE_EQ(lfpool_get_stats(pool).total, total);
    run_threads(1, fill_cache, pool);
    lfpool_stats stats = lfpool_get_stats(pool);
    REQUIRE_EQ(stats.releases, 1 + 3 * OBJECTS);
    REQUIRE_EQ(stats.in_use, 0);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

/* The child must get its objects from the absent thread's cache, and not by growing. */
TEST_EACH(forked_child_uses_its_own_copy_of_the_pool, UNBUFFERED_VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 64, .max_objects = OBJECTS)));
    struct crew *worker = crew_create(1);
    crew_run(worker, fill_cache, pool);
    void *object = lfpool_acquire(pool);

    pid_t child = fork();
    if (child == 0) {
        use_in_child(pool, object);
        exit(EXIT_SUCCESS);
    }
    REQUIRE(wait_for(child) == 0);

    recycle(pool, &object, 1);
    REQUIRE_EQ(lfpool_get_stats(pool).releases, 1 + OBJECTS);
    crew_finish(worker);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
}

static lfpool *engines_pool;
static struct crew *engines_worker;

static void start_worker(void)
{
    engines_worker = crew_create(1);
    crew_run(engines_worker, touch_pool, engines_pool);
}

static void note_cache(size_t index, void *cache)
{
    (void)index;
    touch_pool(0, engines_pool);
    *(lfpool_cache_head **)cache = lfpool_own_cache(engines_pool);
}

/* With a worker in the parent too, the child's gets the stack of one that is gone. */
TEST_EACH(worker_that_a_fork_handler_restarts_has_a_cache_of_its_own, 2)
{
    REQUIRE(pthread_atfork(NULL, NULL, start_worker) == 0);
    engines_pool = make_pool(CONFIG(.object_size = 64));
    bool parent_has_worker = _i;
    if (parent_has_worker)
        start_worker();

    pid_t child = fork();
    if (child == 0) {
        lfpool_cache_head *own, *workers;
        note_cache(0, &own);
        crew_run(engines_worker, note_cache, (void *)&workers);
        REQUIRE(own != workers && own && workers);
        _exit(EXIT_SUCCESS);
    }
    REQUIRE(wait_for(child) == 0);
    if (parent_has_worker)
        crew_finish(engines_worker);
    lfpool_destroy(engines_pool);
}

static void create_in_child(size_t index, void *unused)
{
    (void)index;
    (void)unused;
    pid_t child = fork();
    if (child == 0) {
        lfpool_destroy(make_pool(CONFIG(.object_size = 64)));
        _exit(EXIT_SUCCESS);
    }
    REQUIRE(wait_for(child) == 0);
}

static int fork_on_another_thread(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size;
    run_threads(1, create_in_child, unused);
    return 1;
}

/* As an unwinder or a profiler may hold it. glibc leaves it locked in the child. */
TEST(child_creates_its_first_pool_though_the_loader_was_locked)
{
    REQUIRE(dl_iterate_phdr(fork_on_another_thread, NULL) == 1);
}

#endif
