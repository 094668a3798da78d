/* Which calls may reach the system, and what happens when it says no. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <semaphore.h>

#include "fixtures.h"
#include "system.h"

/* One thread stops in a hook, until another has acquired and released `others_take` objects. */
struct stall {
    lfpool *pool;
    size_t hooks_until_stall, others_take;
    sem_t stalled, resumed;
};

static _Thread_local size_t hooks_until_stall;

static void stall_in_hook(void *object, void *context)
{
    struct stall *stall = context;
    (void)object;
    if (hooks_until_stall == 0 || --hooks_until_stall > 0)
        return;
    sem_post(&stall->stalled);
    sem_wait(&stall->resumed);
}

static bool stall_in_construct(void *object, void *context)
{
    stall_in_hook(object, context);
    return true;
}

static void stall_or_work(size_t index, void *context)
{
    struct stall *stall = context;
    if (index == 0) {
        hooks_until_stall = stall->hooks_until_stall;
        touch_pool(index, stall->pool);
        /* A growth may be too small to reach the stall. */
        if (hooks_until_stall > 0)
            sem_post(&stall->stalled);
        return;
    }
    sem_wait(&stall->stalled);
    give(stall->pool, take(stall->pool, stall->others_take), stall->others_take);
    sem_post(&stall->resumed);
}

/* The initial objects are taken first, so that the stalling thread must grow the pool. */
static void work_round_a_stall(int variant, lfpool_config config, size_t hooks)
{
    enum { INITIAL = 32, CAP = 3000 };
    struct stall stall = {.hooks_until_stall = hooks, .others_take = CAP - INITIAL - 1};
    REQUIRE(sem_init(&stall.stalled, 0, 0) == 0 && sem_init(&stall.resumed, 0, 0) == 0);
    config.object_size = 8;
    config.initial_objects = INITIAL;
    config.max_objects = CAP;
    config.context = &stall;
    stall.pool = make_pool(of_variant(variant, config));
    take(stall.pool, INITIAL);
    run_threads(2, stall_or_work, &stall);
    REQUIRE_EQ(lfpool_destroy(stall.pool), INITIAL);
}

TEST_EACH(stuck_call_holds_up_no_thread_and_claims_one_object, VARIANTS)
{
    if (_i % KINDS != PACKED) {
        work_round_a_stall(_i, CONFIG(.construct = stall_in_construct), 1);
        work_round_a_stall(_i, CONFIG(.construct = stall_in_construct), 5);
    }
    work_round_a_stall(_i, CONFIG(.activate = stall_in_hook), 1);
    if (_i % KINDS == PLAIN)
        work_round_a_stall(_i, CONFIG(.reset = stall_in_hook), 1);
}

/* A sanitizer's runtime makes system calls of its own, and dies if they fail. */
#ifndef SANITIZED

enum { BUDGET = 6000 };

static void *held[BUDGET];

static void grow(void *pool)
{
    REQUIRE_EQ(lfpool_reserve(pool, MIB), LFPOOL_OK);
}

TEST(watch_on_system_calls_sees_a_growth)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 8));
    REQUIRE(makes_system_call(grow, pool));
    lfpool_destroy(pool);
}

static enum kind loaded_kind;

static void time_and_retire(lfpool *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    uint64_t ticks = 0;
    for (void *object; (object = lfpool_next(&cursor)); ticks++) {
        lfpool_handle handle = lfpool_handle_of(pool, object);
        REQUIRE(lfpool_owns(pool, lfpool_resolve(pool, handle)));
        REQUIRE_EQ(ticks % 2 ? lfpool_retire(pool, handle)
                             : lfpool_release_after(pool, handle, ticks),
                   LFPOOL_OK);
    }
}

/* Uses the whole budget, and every call that must keep away from the system. */
static void play_level(void *context)
{
    struct route route = *(struct route *)context;
    lfpool *pool = route.pool;
    for (int frame = 0; frame < 5; frame++) {
        REQUIRE_EQ(route_acquire_n(route, held, BUDGET / 2), LFPOOL_OK);
        for (size_t i = BUDGET / 2; i < BUDGET; i++)
            REQUIRE((held[i] = route_acquire(route)));
        REQUIRE_EQ(route_release(route, &route), LFPOOL_FOREIGN);
        REQUIRE_EQ(route_release_n(route, held, BUDGET / 4), LFPOOL_OK);
        route_recycle(route, held + BUDGET / 4, BUDGET / 4);
        if (loaded_kind != PLAIN)
            time_and_retire(pool);
        size_t gone = lfpool_advance(pool, BUDGET / 4);
        REQUIRE_EQ(stats_of(pool).in_use, BUDGET / 2 - gone);
        REQUIRE_EQ(lfpool_clear(pool), BUDGET / 2 - gone);
    }
}

/* Loading is create, and the cache's first use. Misuse has a hook, or it would go to stderr. */
static void require_silence_after_load(int variant, lfpool_config config)
{
    struct hook_counts counts = {0};
    struct route route = open_route(variant, counting_misuse(config, &counts));
    loaded_kind = kind_of_route(variant);
    route_recycle(route, route_take(route, 1), 1);
    REQUIRE(!makes_system_call(play_level, &route));
    lfpool_destroy(route.pool);
}

/* A console's budget is the BUFFERED case. */
TEST_EACH(loaded_pool_makes_no_system_call, ROUTES)
{
    require_silence_after_load(
        _i, CONFIG(.object_size = 64, .initial_objects = BUDGET, .max_objects = BUDGET));
}

TEST_EACH(growth_inside_a_buffer_makes_no_system_call, 2 * KINDS)
{
    require_silence_after_load(2 * UNBUFFERED_VARIANTS + _i,
                               CONFIG(.object_size = 64, .max_objects = BUDGET));
}

enum { RELEASERS = 30 };

static void release_through_each(void *routes)
{
    for (size_t i = RELEASERS; i < BUDGET; i++)
        route_give(((struct route *)routes)[i % RELEASERS], &held[i], 1);
}

TEST_WITH(caches_that_only_release_make_no_system_call, VARIANTS, "slow")
{
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 4096, .max_objects = BUDGET)));
    REQUIRE_EQ(lfpool_acquire_n(pool, held, BUDGET), LFPOOL_OK);
    struct route routes[RELEASERS];
    for (size_t i = 0; i < RELEASERS; i++) {
        routes[i] = route_to(pool, true);
        route_give(routes[i], &held[i], 1);
    }
    REQUIRE(!makes_system_call(release_through_each, routes));
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

static void fail_to_acquire(void *route)
{
    for (int attempt = 0; attempt < 100; attempt++) {
        REQUIRE(!route_acquire(*(struct route *)route));
        REQUIRE_EQ(route_acquire_n(*(struct route *)route, held, 5), LFPOOL_EXHAUSTED);
    }
}

static void keep_ten(size_t index, void *pool)
{
    (void)index;
    take(pool, 10);
}

TEST_EACH(failing_at_the_cap_makes_no_system_call, CAPPED_ROUTES)
{
    struct route route =
        open_route(FIRST_CAPPED_ROUTE + _i, CONFIG(.object_size = 64, .max_objects = 100));
    struct crew *sleepers = crew_start(3, keep_ten, route.pool);
    route_take(route, 70);
    REQUIRE(!makes_system_call(fail_to_acquire, &route));
    crew_finish(sleepers);
    lfpool_destroy(route.pool);
}

/* Only the calling thread goes without. */
static void refuse_memory(void)
{
    refuse_system_call("mmap", ENOMEM);
    refuse_system_call("mprotect", ENOMEM);
}

static void release_without_memory(size_t index, void *pool)
{
    enum { SHARE = BUDGET / 40 };
    refuse_memory();
    give(pool, held + index * SHARE, SHARE);
}

TEST_EACH(release_needs_no_memory_even_as_a_threads_first_call, VARIANTS)
{
    lfpool *pool = make_pool(of_variant(_i, CONFIG(.object_size = 64, .max_objects = BUDGET)));
    REQUIRE_EQ(lfpool_acquire_n(pool, held, BUDGET), LFPOOL_OK);
    run_threads(40, release_without_memory, pool);
    lfpool_advance(pool, 0);
    lfpool_stats stats = stats_of(pool);
    REQUIRE(stats.in_use == 0 && stats.releases == BUDGET);
    require_distinct(take(pool, BUDGET), BUDGET);
    REQUIRE_EQ(stats_of(pool).total, stats.total);
    lfpool_destroy(pool);
}

static void fail_to_grow(size_t index, void *pool)
{
    (void)index;
    recycle(pool, take(pool, 1), 1);
    refuse_memory();
    for (int attempt = 0; attempt < 10; attempt++) {
        REQUIRE_EQ(lfpool_acquire_n(pool, held, BUDGET), LFPOOL_NO_MEMORY);
        REQUIRE_EQ(lfpool_reserve(pool, BUDGET), LFPOOL_NO_MEMORY);
    }
    lfpool *other;
    REQUIRE_EQ(lfpool_create(&CONFIG(.object_size = 4096, .initial_objects = BUDGET), &other),
               LFPOOL_NO_MEMORY);
}

TEST_EACH(failed_growth_costs_no_capacity, KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 4096, .max_objects = BUDGET, KIND(_i)));
    run_threads(1, fail_to_grow, pool);
    require_live(pool, 1, take(pool, BUDGET), BUDGET);
    lfpool_destroy(pool);
}

#endif
