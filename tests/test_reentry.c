/* Hooks that lead back to their own pool by way of another, or that move their fiber. */
#define _GNU_SOURCE
#include <ucontext.h>

#include "fixtures.h"

/* A hook of `home` uses `detour`, whose reset hook releases `hostage` into `home`. */
static lfpool *home, *detour;
static void *hostage;

static void release_hostage(void *object, void *context)
{
    (void)object;
    (void)context;
    void *released = hostage;
    hostage = NULL;
    if (released)
        REQUIRE_EQ(lfpool_release(home, released), LFPOOL_OK);
}

static void take_detour(void *object, void *context)
{
    (void)object;
    (void)context;
    touch_pool(0, detour);
}

static bool construct_by_detour(void *object, void *context)
{
    take_detour(object, context);
    return true;
}

static void require_sound(size_t in_use)
{
    REQUIRE(!hostage);
    lfpool_advance(home, 0);
    REQUIRE_EQ(stats_of(home).in_use, in_use);
    require_distinct(take(home, 5000), 5000);
    REQUIRE_EQ(stats_of(home).refused_releases, 0);
    REQUIRE_EQ(lfpool_destroy(home), in_use + 5000);
    lfpool_destroy(detour);
}

TEST_EACH(construct_may_release_into_its_pool_by_way_of_another, STABLE_VARIANTS)
{
    detour = make_pool(CONFIG(.object_size = 8, .reset = release_hostage));
    home = make_pool(
        of_variant(stable_variant(_i), CONFIG(.object_size = 8, .construct = construct_by_detour)));
    hostage = take(home, 10)[0];
    take_one(home);
    require_sound(10);
}

TEST_EACH(destruct_may_release_into_its_pool_by_way_of_another, STABLE_KINDS)
{
    detour = make_pool(CONFIG(.object_size = 8, .reset = release_hostage));
    home = make_pool(CONFIG(.object_size = 8, .destruct = take_detour, KIND(_i)));
    void **objects = take(home, 20000);
    size_t kept = thin_out(home, objects, 20000, 5000);
    hostage = objects[0];
    lfpool_trim(home);
    require_sound(kept - 1);
}

static lfpool_prefabs *set;

static void clear_sister(void *object, void *context)
{
    (void)object;
    (void)context;
    lfpool_clear(lfpool_prefabs_at(set, 1));
}

static void advance_sister(void *object, void *handle)
{
    (void)object;
    lfpool *sister = lfpool_prefabs_at(set, 1);
    REQUIRE_EQ(lfpool_retire(sister, *(lfpool_handle *)handle), LFPOOL_OK);
    lfpool_advance(sister, 0);
}

TEST_EACH(hook_may_run_a_sister_pools_sync_point_during_prefabs_advance, 2)
{
    lfpool_handle second;
    const lfpool_config configs[] = {{.object_size = 8,
                                      .reset = _i ? advance_sister : clear_sister,
                                      .context = &second,
                                      .entities = true},
                                     {.object_size = 8, .entities = true}};
    set = make_prefabs(configs, 2);
    for (size_t i = 0; i < 2; i++) {
        lfpool *pool = lfpool_prefabs_at(set, i);
        REQUIRE_EQ(lfpool_retire(pool, take_handle(pool)), LFPOOL_OK);
    }
    second = take_handle(lfpool_prefabs_at(set, 1));

    lfpool_prefabs_advance(set, 1);
    REQUIRE_EQ(lfpool_prefabs_get_stats(set).in_use, 0);
    REQUIRE_EQ(lfpool_prefabs_get_stats(set).releases, 3);
    lfpool_prefabs_destroy(set);
}

static bool spawn_child(void *object, void *context)
{
    (void)context;
    *(void **)object = lfpool_spawn(set, 0);
    return true;
}

static void despawn_child(void *object, void *results)
{
    *(lfpool_result *)results = lfpool_despawn(set, *(void **)object);
}

TEST(destruct_may_release_into_an_earlier_prefab_at_destroy)
{
    struct hook_counts counts = {0};
    lfpool_result result = LFPOOL_NO_MEMORY;
    const lfpool_config configs[] = {counting_hooks(CONFIG(.object_size = 8), &counts),
                                     {.object_size = sizeof(void *),
                                      .initial_objects = LFPOOL_NONE,
                                      .construct = spawn_child,
                                      .destruct = despawn_child,
                                      .context = &result}};
    set = make_prefabs(configs, 2);
    REQUIRE(lfpool_spawn(set, 1));
    lfpool_prefabs_destroy(set);
    REQUIRE_EQ(result, LFPOOL_OK);
    REQUIRE_EQ(counts.misuses, 0);
}

static bool meet_in_first_construct(void *object, void *context)
{
    (void)object;
    (void)context;
    static _Thread_local bool has_met;
    if (!has_met)
        rendezvous();
    has_met = true;
    return true;
}

static void reserve_many(size_t index, void *pool)
{
    (void)index;
    REQUIRE_EQ(lfpool_reserve(pool, 50000), LFPOOL_OK);
}

TEST_EACH(racing_reserves_share_the_work, STABLE_KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 8, .initial_objects = LFPOOL_NONE,
                                    .construct = meet_in_first_construct, KIND(_i)));
    /* The first step of each is under way before either has built a slot. */
    run_threads(2, reserve_many, pool);
    REQUIRE(stats_of(pool).total >= 50000 && stats_of(pool).total <= 50000 + 1024);
    lfpool_destroy(pool);
}

/* The sanitizers would have to be told of each switch. */
#ifndef SANITIZED

static ucontext_t fiber, scheduler;

static void yield_fiber(void *object, void *context)
{
    (void)object;
    (void)context;
    swapcontext(&fiber, &scheduler);
}

static void run_fiber(void)
{
    touch_pool(0, home);
    yield_fiber(NULL, NULL);
}

static void resume_fiber(size_t index, void *context)
{
    (void)index;
    (void)context;
    swapcontext(&scheduler, &fiber);
}

static void start_fiber(void (*body)(void))
{
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = scratch(256, KIB), .ss_size = 256 * KIB};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, body, 0);
    resume_fiber(0, NULL);
}

static void require_refusal(void)
{
    REQUIRE(!lfpool_acquire(home));
}

/* Two stacks, so that the hook's may be the higher or the lower. */
static char stacks[2][64 * KIB];
static int stack_of_clear;

static void run_on_stack(int stack, void (*body)(void))
{
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stacks[stack], .ss_size = sizeof stacks[0]};
    callee.uc_link = &caller;
    makecontext(&callee, body, 0);
    swapcontext(&caller, &callee);
}

static void acquire_on_the_other_stack(void *object, void *context)
{
    (void)object;
    (void)context;
    run_on_stack(!stack_of_clear, require_refusal);
}

static void clear_home(void)
{
    REQUIRE_EQ(lfpool_clear(home), 100);
}

TEST_EACH(clear_refuses_a_hooks_acquire_from_any_stack, (2 * KINDS))
{
    home =
        make_pool(CONFIG(.object_size = 8, .reset = acquire_on_the_other_stack, KIND(_i % KINDS)));
    take(home, 100);
    stack_of_clear = _i / KINDS;
    run_on_stack(stack_of_clear, clear_home);
    REQUIRE_EQ(stats_of(home).failed_acquires, 100);
    REQUIRE_EQ(lfpool_destroy(home), 0);
}

TEST(fiber_that_moves_in_reset_releases_into_its_new_threads_cache)
{
    home = make_pool(CONFIG(.object_size = 8, .reset = yield_fiber));
    start_fiber(run_fiber);
    run_threads(1, resume_fiber, NULL);

    lfpool_cache_stats caches[2];
    REQUIRE_EQ(lfpool_get_cache_stats(home, caches, 2), 2);
    REQUIRE(caches[0].acquires == 1 && caches[0].releases == 0);
    REQUIRE(caches[1].acquires == 0 && caches[1].releases == 1);
    lfpool_destroy(home);
}

#endif
