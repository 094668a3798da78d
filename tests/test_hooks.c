/* When hooks run, and what they may do. */
#include "fixtures.h"

/* For hooks. It is NULL until create returns. */
static lfpool *own;

/* An object that each hook moves on by one stage, and which checks the order. */
enum stage { ZEROED, IDLE, ACTIVE };

static void step(void *object, enum stage from, enum stage to)
{
    REQUIRE_EQ(*(enum stage *)object, from);
    *(enum stage *)object = to;
}

static bool construct_stage(void *object, void *built)
{
    step(object, ZEROED, IDLE);
    ++*(size_t *)built;
    return true;
}

static void activate_stage(void *object, void *built)
{
    (void)built;
    step(object, IDLE, ACTIVE);
}

static void reset_stage(void *object, void *built)
{
    (void)built;
    step(object, ACTIVE, IDLE);
}

static void destruct_stage(void *object, void *built)
{
    step(object, IDLE, ZEROED);
    --*(size_t *)built;
}

TEST_EACH(hooks_run_in_order_once_for_each_event, STABLE_ROUTES)
{
    enum { COUNT = 3000 };
    size_t built = 0;
    struct route route = open_route(
        stable_route(_i), CONFIG(.object_size = sizeof(enum stage), .construct = construct_stage,
                                 .activate = activate_stage, .reset = reset_stage,
                                 .destruct = destruct_stage, .context = &built));
    for (int round = 0; round < 2; round++) {
        void **objects = route_take(route, COUNT);
        REQUIRE_EQ(route_release_n(route, objects, COUNT), LFPOOL_OK);
        lfpool_advance(route.pool, 1);
        REQUIRE_EQ(route_acquire_n(route, objects, COUNT), LFPOOL_OK);
        route_recycle(route, objects, COUNT / 2);
        REQUIRE_EQ(lfpool_clear(route.pool), COUNT / 2);
        lfpool_trim(route.pool);
        REQUIRE_EQ(built, stats_of(route.pool).total);
    }
    route_take(route, COUNT);
    lfpool_destroy(route.pool);
    REQUIRE_EQ(built, 0);
}

static void increment(void *object, void *context)
{
    (void)context;
    ++*(int *)object;
}

TEST_EACH(activate_runs_after_the_prototype_copy, ROUTES)
{
    struct route route = open_route(
        _i, CONFIG(.object_size = sizeof(int), .prototype = &(int){41}, .activate = increment));
    for (int round = 0; round < 3; round++) {
        void *objects[2] = {route_acquire(route)};
        REQUIRE_EQ(route_acquire_n(route, &objects[1], 1), LFPOOL_OK);
        REQUIRE(*(int *)objects[0] == 42 && *(int *)objects[1] == 42);
        route_recycle(route, objects, 2);
    }
    lfpool_destroy(route.pool);
}

static enum kind own_kind;

static void note_liveness(void *object, void *live)
{
    lfpool_cursor cursor = lfpool_iterate(own, 0, 1);
    *(bool *)live = own_kind != PLAIN ? lfpool_resolve(own, lfpool_handle_of(own, object)) == object
                                      : lfpool_next(&cursor) == object;
}

TEST_EACH(object_is_live_in_activate_and_not_in_reset, ROUTES)
{
    bool live = false;
    struct route route = open_route(_i, CONFIG(.object_size = 8, .activate = note_liveness,
                                               .reset = note_liveness, .context = &live));
    own = route.pool;
    own_kind = kind_of_route(_i);
    void **objects = route_take(route, 1);
    REQUIRE(live);
    route_recycle(route, objects, 1);
    REQUIRE(!live);
    route_take(route, 1);
    REQUIRE_EQ(lfpool_clear(own), 1);
    REQUIRE(!live);
    lfpool_destroy(own);
}

static void try_to_reach_self(void *object, void *counts)
{
    REQUIRE_EQ(++((struct hook_counts *)counts)->resets, 1);
    REQUIRE_EQ(lfpool_release(own, object), LFPOOL_NOT_LIVE);
    REQUIRE(!lfpool_acquire(own));
}

TEST_EACH(object_is_not_reused_until_its_reset_returns, KINDS)
{
    struct hook_counts counts = {0};
    lfpool_config config = {.object_size = 8, .max_objects = 1, .reset = try_to_reach_self};
    own = make_pool(of_kind(_i, counting_misuse(config, &counts)));
    recycle(own, take(own, 1), 1);
    REQUIRE_EQ(counts.resets, 1);
    lfpool_destroy(own);
}

/* Failing construct */

static size_t constructs_left;

static bool construct_while_allowed(void *object, void *context)
{
    if (constructs_left == 0)
        return false;
    constructs_left--;
    ((struct hook_counts *)context)->constructs++;
    memset(object, 1, 8);
    return true;
}

static lfpool_config fallible(struct hook_counts *counts, size_t allowed)
{
    lfpool_config config = counting_hooks(CONFIG(.object_size = 8, .max_objects = 100), counts);
    config.construct = construct_while_allowed;
    constructs_left = allowed;
    return config;
}

TEST_EACH(failed_construct_fails_create_and_undoes_the_rest, STABLE_VARIANTS)
{
    struct hook_counts counts = {0};
    lfpool_config config = of_variant(stable_variant(_i), fallible(&counts, 6));
    lfpool *pool;
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_NO_MEMORY);
    REQUIRE(!pool);
    REQUIRE_EQ(counts.destructs, 6);
}

TEST_EACH(failed_construct_costs_no_capacity, STABLE_ROUTES)
{
    struct hook_counts counts = {0};
    struct route route = open_route(stable_route(_i), fallible(&counts, 10));
    void **objects = route_take(route, 10);
    for (int attempt = 0; attempt < 300; attempt++)
        REQUIRE(!route_acquire(route));
    REQUIRE_EQ(stats_of(route.pool).failed_acquires, 300);
    constructs_left = 3;
    REQUIRE_EQ(route_acquire_n(route, objects, 10), LFPOOL_NO_MEMORY);
    REQUIRE_EQ(lfpool_reserve(route.pool, 50), LFPOOL_NO_MEMORY);
    REQUIRE_EQ(stats_of(route.pool).in_use, 10);
    REQUIRE_EQ(stats_of(route.pool).total, counts.constructs - counts.destructs);
    REQUIRE_EQ(counts.activates, 10);
    REQUIRE_EQ(counts.resets, 0);

    constructs_left = SIZE_MAX;
    objects = route_take(route, 90);
    for (size_t i = 0; i < 90; i++)
        REQUIRE(is_filled_with(objects[i], 8, 1));
    REQUIRE_EQ(lfpool_destroy(route.pool), 100);
    REQUIRE_EQ(counts.destructs, counts.constructs);
}

/* Hooks that use pools */

struct parent {
    void *child;
};

static void acquire_child(void *object, void *pool)
{
    ((struct parent *)object)->child = take_one(pool);
}

static bool construct_child(void *object, void *pool)
{
    acquire_child(object, pool);
    return true;
}

static void release_child(void *object, void *pool)
{
    give(pool, &((struct parent *)object)->child, 1);
}

TEST_EACH(any_hook_may_use_another_pool, KINDS + STABLE_KINDS)
{
    enum { COUNT = 3000 };
    bool per_slot = _i / KINDS;
    lfpool *children = make_pool(CONFIG(.object_size = 16));
    lfpool_config config = per_slot
                               ? CONFIG(.construct = construct_child, .destruct = release_child)
                               : CONFIG(.activate = acquire_child, .reset = release_child);
    config.object_size = sizeof(struct parent);
    config.context = children;
    lfpool *pool = make_pool(of_kind(_i % KINDS, config));
    recycle(pool, take(pool, COUNT), COUNT - 5);
    lfpool_trim(pool);
    REQUIRE_EQ(stats_of(children).in_use, per_slot ? stats_of(pool).total : 5);
    lfpool_destroy(pool);
    REQUIRE_EQ(lfpool_destroy(children), 0);
}

/* Each object that a test acquires heads a chain of CHAIN objects from the same pool. */
enum { CHAIN = 4, CHAINS = 1500, LINKS = CHAIN * CHAINS };

static void extend_chain(void *object, void *context)
{
    static int depth;
    (void)context;
    ((struct parent *)object)->child = NULL;
    if (++depth < CHAIN)
        acquire_child(object, own);
    depth--;
}

static void release_chain(void *object, void *counts)
{
    ((struct hook_counts *)counts)->resets++;
    release_child(object, own);
}

static struct route open_chains(int variant, struct hook_counts *counts)
{
    lfpool_config config = {
        .object_size = sizeof(struct parent), .activate = extend_chain, .reset = release_chain};
    struct route route = open_route(variant, counting_misuse(config, counts));
    own = route.pool;
    return route;
}

TEST_EACH(activate_and_reset_may_use_their_own_pool, ROUTES)
{
    struct hook_counts counts = {0};
    struct route route = open_chains(_i, &counts);
    void **heads = route_take(route, CHAINS);
    REQUIRE_EQ(route_release_n(route, heads, CHAINS), LFPOOL_OK);
    lfpool_advance(own, 0);
    REQUIRE_EQ(route_acquire_n(route, heads, CHAINS), LFPOOL_OK);
    REQUIRE_EQ(stats_of(own).in_use, LINKS);
    route_recycle(route, heads, CHAINS);
    REQUIRE_EQ(counts.resets, LINKS + LINKS);
    REQUIRE_EQ(lfpool_destroy(own), 0);
}

TEST_EACH(releasing_what_clear_or_destroy_just_took_is_not_misuse, ROUTES)
{
    struct hook_counts counts = {0};
    struct route route = open_chains(_i, &counts);
    route_take(route, CHAINS);
    REQUIRE_EQ(lfpool_clear(own), LINKS);
    REQUIRE_EQ(stats_of(own).releases, LINKS);
    route_take(route, CHAINS);
    REQUIRE_EQ(lfpool_destroy(own), LINKS);
    REQUIRE_EQ(counts.resets, LINKS + LINKS);
    REQUIRE_EQ(counts.misuses, 0);
}

static size_t refusals;

static void count_refused_acquire(void *object, void *route)
{
    refusals += !route_acquire(*(struct route *)route) &&
                route_acquire_n(*(struct route *)route, &object, 1) != LFPOOL_OK;
}

TEST_EACH(acquire_gives_null_during_clear_and_destroy, ROUTES)
{
    struct route route =
        open_route(_i, CONFIG(.object_size = 8, .reset = count_refused_acquire, .context = &route));
    route_take(route, 3000);
    REQUIRE_EQ(lfpool_clear(route.pool), 3000);
    REQUIRE_EQ(refusals, 3000);
    route_take(route, 2);
    REQUIRE_EQ(lfpool_destroy(route.pool), 2);
    REQUIRE_EQ(refusals, 3002);
}

static void acquire_again_and_again(void *object, void *context)
{
    (void)object;
    (void)context;
    for (int attempt = 0; attempt < 5000; attempt++)
        REQUIRE(!lfpool_acquire(own));
}

TEST_EACH(clear_refuses_one_hook_any_number_of_acquires, KINDS)
{
    own = make_pool(CONFIG(.object_size = 8, .reset = acquire_again_and_again, KIND(_i)));
    take_one(own);
    REQUIRE_EQ(lfpool_clear(own), 1);
    REQUIRE_EQ(stats_of(own).failed_acquires, 5000);
    lfpool_destroy(own);
}

static _Thread_local size_t hooks_on_this_thread;

/* Returns only once every thread is inside the hook. */
static void meet_inside_hook(void *object, void *context)
{
    (void)object;
    (void)context;
    hooks_on_this_thread++;
    rendezvous();
}

/* An entity's reset waits for the advance. */
static void run_hooks(size_t index, void *pool)
{
    touch_pool(index, pool);
    REQUIRE_EQ(hooks_on_this_thread, own_kind != PLAIN ? 1 : 2);
}

TEST_EACH(hooks_run_concurrently_on_the_calling_threads, VARIANTS)
{
    own_kind = (enum kind)(_i % KINDS);
    lfpool *pool =
        make_pool(of_variant(_i, CONFIG(.object_size = 8, .activate = meet_inside_hook,
                                        .reset = own_kind == PLAIN ? meet_inside_hook : NULL)));
    run_threads(4, run_hooks, pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}
