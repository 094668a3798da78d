/* max_objects is exact, with the caches on. */
#include <errno.h>

#include "fixtures.h"
#include "system.h"

/* Where the caches meet, each test runs on the capped routes twice: the second time, the system
 * has no process-wide barrier. */
enum { CASES = 2 * CAPPED_ROUTES };

static struct route open_capped(int variant, lfpool_config config)
{
    if (variant >= CAPPED_ROUTES)
        refuse_system_call("membarrier", ENOSYS);
    return open_route(FIRST_CAPPED_ROUTE + variant % CAPPED_ROUTES, config);
}

/* Exactly `left` more objects can be had. They are then freed. */
static void require_room_for(struct route route, size_t left)
{
    void **objects = route_take(route, left);
    REQUIRE(!route_acquire(route));
    require_distinct(objects, left);
    route_recycle(route, objects, left);
}

TEST_EACH(exactly_max_objects_can_be_live, CASES)
{
    static const size_t caps[] = {1, 2, 3, 10, 11, 32, 200, 1023, 1024, 1025, 5000};
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        struct route route = open_capped(_i, CONFIG(.object_size = 24, .max_objects = caps[i]));
        require_room_for(route, caps[i]);
        require_room_for(route_to(route.pool, true), caps[i]);
        require_room_for(route, caps[i]);
        REQUIRE_EQ(stats_of(route.pool).total, caps[i]);
        REQUIRE_EQ(stats_of(route.pool).failed_acquires, 3);
        lfpool_destroy(route.pool);
    }
}

static void keep_one(size_t index, void *pool)
{
    (void)index;
    take_one(pool);
}

TEST_EACH(sleeper_with_one_of_32_leaves_the_other_31, CASES)
{
    struct route route =
        open_capped(_i, CONFIG(.object_size = 64, .initial_objects = 32, .max_objects = 32));
    struct crew *sleeper = crew_start(1, keep_one, route.pool);
    require_room_for(route, 31);
    crew_run(sleeper, keep_one, route.pool);
    require_room_for(route, 30);
    crew_finish(sleeper);
    REQUIRE_EQ(lfpool_destroy(route.pool), 2);
}

TEST(theft_fails_for_lack_of_memory_once_the_barrier_is_forbidden)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64, .max_objects = 1));
    struct route owner = route_to(pool, true), thief = route_to(pool, true);
    route_give(owner, route_take(owner, 1), 1);

    refuse_system_call("membarrier", EPERM);
    void *object;
    REQUIRE_EQ(route_acquire_n(thief, &object, 1), LFPOOL_NO_MEMORY);
    require_room_for(owner, 1);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

static void fill_cache(size_t index, void *pool)
{
    (void)index;
    void **objects = take(pool, 1000);
    rendezvous();
    give(pool, objects, 1000);
}

TEST_EACH(acquire_n_gathers_from_every_sleepers_cache, CASES)
{
    enum { CAP = 4000 };
    struct route route = open_capped(_i, CONFIG(.object_size = 16, .max_objects = CAP));
    struct crew *sleepers = crew_start(4, fill_cache, route.pool);
    lfpool_advance(route.pool, 0);
    void **objects = scratch(CAP, sizeof *objects);
    REQUIRE_EQ(route_acquire_n(route, objects, CAP), LFPOOL_OK);
    require_live(route.pool, 1, objects, CAP);
    crew_finish(sleepers);
    lfpool_destroy(route.pool);
}

TEST_EACH(acquire_n_past_the_cap_takes_none_and_runs_no_hook, CASES)
{
    struct hook_counts counts = {0};
    struct route route =
        open_capped(_i, counting_hooks(CONFIG(.object_size = 16, .max_objects = 50), &counts));
    route_take(route, 20);
    void *objects[51];
    REQUIRE_EQ(route_acquire_n(route, objects, 31), LFPOOL_EXHAUSTED);
    REQUIRE_EQ(route_acquire_n(route, objects, 51), LFPOOL_EXHAUSTED);
    REQUIRE(counts.activates == 20 && counts.resets == 0);
    lfpool_stats stats = stats_of(route.pool);
    REQUIRE(stats.in_use == 20 && stats.acquires == 20 && stats.releases == 0);
    require_room_for(route_to(route.pool, true), 30);
    lfpool_destroy(route.pool);
}

TEST_EACH(retired_objects_count_against_the_cap_until_advance, 2 * ENTITY_KINDS)
{
    struct route route =
        open_route(2 * (KINDS * CAPPED + ENTITY) + _i, CONFIG(.object_size = 16, .max_objects = 8));
    REQUIRE_EQ(lfpool_retire(route.pool, take_handle(route.pool)), LFPOOL_OK);
    void **others = route_take(route, 7);
    REQUIRE(!route_acquire(route));
    route_give(route, others, 7);
    REQUIRE(!route_acquire(route));
    REQUIRE_EQ(lfpool_advance(route.pool, 0), 8);
    require_room_for(route, 8);
    lfpool_destroy(route.pool);
}

/* Workers take up to SHARE objects, mark them, and give them back. */
enum { WORKERS = 8, SHARE = 25, FULL_SHARES = WORKERS * SHARE };

struct fight {
    struct route route;
    enum kind kind;
    size_t cap;
    atomic_size_t live; /* relaxed, so that only the pool orders the workers */
};

static size_t take_share(struct route route, void **held, size_t wanted, bool in_bulk)
{
    if (in_bulk)
        return route_acquire_n(route, held, wanted) == LFPOOL_OK ? wanted : 0;
    size_t count = 0;
    while (count < wanted && (held[count] = route_acquire(route)))
        count++;
    return count;
}

static void fight_for_shares(size_t index, void *context)
{
    struct fight *fight = context;
    struct route route = route_to(fight->route.pool, fight->route.cache != NULL);
    uint64_t seed = index;
    for (int round = 0; round < (fight->kind != PLAIN ? 110 : SCALED(1000)); round++) {
        void *held[SHARE];
        size_t wanted = round % 2 ? SHARE : 1 + random_below(&seed, SHARE);
        size_t count = take_share(route, held, wanted, round % 3 == 0);
        size_t others = atomic_fetch_add_explicit(&fight->live, count, memory_order_relaxed);
        REQUIRE(others + count <= fight->cap);
        for (size_t i = 0; i < count; i++)
            *(size_t *)held[i] = index * SHARE + i;
        /* Now and then, all hold their whole shares at once. */
        if (round % 100 == 1)
            rendezvous();
        for (size_t i = 0; i < count; i++)
            REQUIRE_EQ(*(size_t *)held[i], index * SHARE + i);
        atomic_fetch_sub_explicit(&fight->live, count, memory_order_relaxed);
        route_give(route, held, count);
        if (fight->kind != PLAIN)
            end_frame(index, route.pool);
    }
}

/* Returns how many acquires failed. */
static uint64_t run_fight(int variant, size_t cap)
{
    struct fight fight = {.route =
                              open_capped(variant, CONFIG(.object_size = 64, .max_objects = cap)),
                          .kind = kind_of_route(variant),
                          .cap = cap};
    run_threads(WORKERS, fight_for_shares, &fight);
    uint64_t failures = stats_of(fight.route.pool).failed_acquires;
    require_room_for(fight.route, cap);
    REQUIRE_EQ(lfpool_destroy(fight.route.pool), 0);
    return failures;
}

TEST_EACH(eight_workers_with_25_each_never_fail_at_a_cap_of_200, CASES)
{
    REQUIRE_EQ(run_fight(_i, FULL_SHARES), 0);
}

TEST_EACH(workers_who_want_more_than_the_cap_never_get_it, CASES)
{
    REQUIRE(run_fight(_i, FULL_SHARES / 5) > 0);
}

/* A cache that holds every object is destroyed, just as another thread wants them all. */
enum { FEW = 6 };

static void destroy_cache_or_acquire(size_t index, void *context)
{
    struct route *route = context;
    uint64_t seed = 1;
    for (int round = 0; round < SCALED(10000); round++) {
        if (index == 0) {
            *route = route_to(route->pool, true);
            require_room_for(*route, FEW);
        }
        rendezvous();
        if (index == 0) {
            lfpool_cache_destroy(route->cache);
        } else {
            for (volatile size_t delay = random_below(&seed, 600); delay > 0; delay--)
                continue;
            cycle(route->pool, FEW);
        }
        rendezvous();
    }
}

TEST(destroying_a_cache_fails_no_acquire_within_the_cap)
{
    struct route route = {.pool = make_pool(CONFIG(.object_size = 64, .max_objects = FEW))};
    run_threads(2, destroy_cache_or_acquire, &route);
    REQUIRE_EQ(lfpool_destroy(route.pool), 0);
}

enum { LARGE_CAP = 4000 };

static void trim_or_burst(size_t index, void *pool)
{
    static atomic_bool is_done;
    for (int round = 0; index == 0 && round < SCALED(200); round++) {
        cycle(pool, (size_t)LARGE_CAP / 5 * 3);
        lfpool_advance(pool, 0);
    }
    if (index == 0)
        is_done = true;
    for (; !is_done; yield_core())
        lfpool_trim(pool);
}

TEST_EACH(trim_fails_no_acquire_far_from_the_cap, KINDS)
{
    lfpool *pool = make_pool(
        CONFIG(.object_size = 1024, .initial_objects = 2049, .max_objects = LARGE_CAP, KIND(_i)));
    run_threads(2, trim_or_burst, pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}
