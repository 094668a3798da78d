/* Handles, and the deaths that wait for lfpool_advance. */
#include "fixtures.h"

enum { SIZE = 32, MANY = 3000 };

static struct hook_counts counts;

static lfpool *make_counted(int storage, lfpool_config config)
{
    config.object_size = SIZE;
    return make_entities(storage, counting_hooks(config, &counts));
}

/* No call accepts the handle, and none takes it for misuse. */
static void require_stale(lfpool *pool, lfpool_handle handle)
{
    REQUIRE(!lfpool_resolve(pool, handle));
    REQUIRE_EQ(lfpool_retire(pool, handle), LFPOOL_NOT_LIVE);
    REQUIRE_EQ(lfpool_release_after(pool, handle, 0), LFPOOL_NOT_LIVE);
    REQUIRE_EQ(lfpool_time_left(pool, handle), 0);
    REQUIRE_EQ(counts.misuses, 0);
}

TEST_EACH(zero_is_never_a_handle, ENTITY_VARIANTS)
{
    lfpool *pool = make_counted(_i, CONFIG(.max_objects = 10));
    require_stale(pool, 0);
    void **objects = take(pool, 10);
    require_stale(pool, 0);
    handles_of(pool, objects, 10);
    require_stale(pool, 0);
    lfpool_destroy(pool);
}

TEST_EACH(only_a_live_object_has_a_handle, ENTITY_VARIANTS)
{
    lfpool *pool = make_counted(_i, CONFIG(.name = "enemies"));
    void **objects = take(pool, 2);
    handles_of(pool, objects, 1);
    give(pool, objects, 2);
    REQUIRE_EQ(lfpool_handle_of(pool, objects[0]), 0);
    REQUIRE_EQ(lfpool_handle_of(pool, objects[1]), 0);
    REQUIRE_EQ(lfpool_handle_of(pool, NULL), 0);
    lfpool_destroy(pool);
}

struct named {
    lfpool *pool;
    void **objects;
    lfpool_handle *handles;
};

static void ask_for_handles(size_t index, void *context)
{
    const struct named *named = context;
    (void)index;
    ck_assert_mem_eq(handles_of(named->pool, named->objects, 100), named->handles,
                     100 * sizeof(lfpool_handle));
}

TEST_EACH(any_thread_looks_up_the_same_handle, ENTITY_VARIANTS)
{
    struct named named = {.pool = make_counted(_i, CONFIG(.name = "enemies"))};
    named.objects = take(named.pool, 100);
    named.handles = handles_of(named.pool, named.objects, 100);
    advance_keeping(named.pool, 7, named.objects, 100);
    lfpool_trim(named.pool);
    run_threads(3, ask_for_handles, &named);
    lfpool_destroy(named.pool);
}

enum ending { BY_RETIRE, BY_RELEASE, BY_RELEASE_N, ENDINGS };

static lfpool_result end_life(enum ending how, struct route route, void *object,
                              lfpool_handle handle)
{
    if (how == BY_RETIRE)
        return lfpool_retire(route.pool, handle);
    return how == BY_RELEASE ? route_release(route, object) : route_release_n(route, &object, 1);
}

TEST_EACH(retired_object_is_dead_at_once_but_untouched_until_advance, ENTITY_ROUTES)
{
    const char prototype[SIZE] = {0};
    struct route route = open_entity_route(
        _i, counting_hooks(CONFIG(.object_size = SIZE, .prototype = prototype), &counts));
    for (enum ending how = BY_RETIRE; how < ENDINGS; how++) {
        counts.resets = 0;
        void *object = memset(route_take(route, 1)[0], 0x42, SIZE);
        lfpool_handle handle = lfpool_handle_of(route.pool, object);
        advance_keeping(route.pool, 0, &object, 1);
        REQUIRE_EQ(end_life(how, route, object, handle), LFPOOL_OK);
        REQUIRE_EQ(end_life(how, route, object, handle), LFPOOL_NOT_LIVE);
        require_stale(route.pool, handle);
        require_iterated(route.pool, 1, NULL, 0);

        route_give(route, route_take(route, MANY), MANY);
        REQUIRE(is_filled_with(object, SIZE, 0x42));
        REQUIRE_EQ(counts.resets, 0);
        REQUIRE_EQ(lfpool_advance(route.pool, 0), MANY + 1);
        REQUIRE_EQ(counts.resets, MANY + 1);
    }
    REQUIRE_EQ(stats_of(route.pool).refused_releases, 0);
    lfpool_destroy(route.pool);
}

TEST_EACH(handle_stays_stale_after_its_slot_is_reused, ENTITY_KINDS)
{
    enum { LIVES = 70000 }; /* more than a 16-bit generation could count */
    lfpool *pool = make_counted(CAPPED + _i * STORAGES, CONFIG(.max_objects = 1));
    lfpool_handle first = take_handle(pool), previous = first;
    for (int life = 0; life < LIVES; life++) {
        if (life % 3) {
            REQUIRE_EQ(lfpool_retire(pool, previous), LFPOOL_OK);
            REQUIRE_EQ(lfpool_advance(pool, 0), 1);
        } else {
            REQUIRE_EQ(lfpool_clear(pool), 1);
        }
        void *object = take_one(pool);
        require_stale(pool, previous);
        lfpool_handle handle = lfpool_handle_of(pool, object);
        require_stale(pool, previous);
        require_stale(pool, first);
        previous = handle;
    }
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}

TEST_EACH(handle_stays_stale_across_clear_trim_and_regrowth, ENTITY_VARIANTS)
{
    lfpool *pool = make_counted(_i, CONFIG(.initial_objects = LFPOOL_NONE));
    lfpool_handle *old = handles_of(pool, take(pool, MANY), MANY);
    for (int step = 0; step < 9; step++) {
        if (step % 3 == 0)
            lfpool_clear(pool);
        else if (step % 3 == 1)
            lfpool_trim(pool);
        else
            handles_of(pool, take(pool, MANY), MANY);
        for (size_t i = 0; i < MANY; i++)
            require_stale(pool, old[i]);
    }
    REQUIRE_EQ(lfpool_destroy(pool), MANY);
}

/* A value either is the handle of a live object, or is stale. */
static void try_value(lfpool *pool, lfpool_handle value)
{
    void *object = lfpool_resolve(pool, value);
    if (object)
        REQUIRE_EQ(lfpool_handle_of(pool, object), value);
    else
        require_stale(pool, value);
}

TEST_EACH(any_64_bit_value_is_safe_as_a_handle, ENTITY_VARIANTS)
{
    lfpool *pool = make_counted(_i, CONFIG(.name = "enemies"));
    void **objects = take(pool, ROOMY_CAP);
    size_t kept = thin_out(pool, objects, ROOMY_CAP, ROOMY_CAP / 4);
    lfpool_handle *handles = handles_of(pool, objects, kept - 1);
    lfpool_trim(pool);
    uint64_t seed = 1;
    for (unsigned i = 0; i < 30000; i++) {
        uint64_t bits = random_bits(&seed);
        try_value(pool, bits);
        try_value(pool, bits >> i % 64);
        try_value(pool, bits << i % 64);
        try_value(pool, UINT64_MAX - i);
        try_value(pool, handles[0] + i);
        try_value(pool, handles[i % (kept - 1)] ^ UINT64_C(1) << i % 64);
    }
    require_live(pool, 1, objects, kept);
    REQUIRE_EQ(stats_of(pool).retired, 0);
    lfpool_destroy(pool);
}

/* Workers hit every bullet in the frame in which it expires. */
struct bullet {
    size_t damage;
};

struct volley {
    struct named bullets;
    size_t dealt[ENDINGS];
};

static void hit_every_bullet(size_t worker, void *context)
{
    struct volley *volley = context;
    struct route route = route_to(volley->bullets.pool, false);
    rendezvous();
    for (size_t i = 0; i < MANY; i++) {
        size_t target = worker % 2 ? MANY - 1 - i : i;
        struct bullet *bullet = volley->bullets.objects[target];
        lfpool_handle handle = volley->bullets.handles[target];
        void *resolved = lfpool_resolve(route.pool, handle);
        REQUIRE(!resolved || resolved == bullet);
        lfpool_result result = end_life((enum ending)worker, route, bullet, handle);
        REQUIRE(result == LFPOOL_OK || result == LFPOOL_NOT_LIVE);
        REQUIRE_EQ(bullet->damage, 1);
        volley->dealt[worker] += result == LFPOOL_OK ? bullet->damage : 0;
    }
}

static void disarm(void *bullet, void *context)
{
    ((struct hook_counts *)context)->resets++;
    ((struct bullet *)bullet)->damage = 0;
}

TEST_EACH(bullet_hit_by_several_workers_as_it_expires_does_damage_once, ENTITY_VARIANTS)
{
    lfpool_config config = {.object_size = sizeof(struct bullet),
                            .prototype = &(struct bullet){1},
                            .reset = disarm,
                            .lifetime = 2};
    lfpool *pool = make_entities(_i, counting_misuse(config, &counts));
    for (int round = 0; round < SCALED(10); round++) {
        counts.resets = 0;
        struct volley volley = {.bullets = {.pool = pool, .objects = take(pool, MANY)}};
        volley.bullets.handles = handles_of(pool, volley.bullets.objects, MANY);
        REQUIRE_EQ(advance_keeping(pool, 1, volley.bullets.objects, MANY), 0);
        run_threads(ENDINGS, hit_every_bullet, &volley);
        REQUIRE_EQ(volley.dealt[0] + volley.dealt[1] + volley.dealt[2], MANY);
        REQUIRE_EQ(stats_of(pool).retired, MANY);
        REQUIRE_EQ(lfpool_advance(pool, 1), MANY);
        REQUIRE_EQ(counts.resets, MANY);
    }
    REQUIRE(counts.misuses == 0 && stats_of(pool).refused_releases == 0);
    lfpool_destroy(pool);
}

/* In reset */

static lfpool *indexed;
static size_t forgotten;

static void forget(void *object, void *context)
{
    (void)context;
    REQUIRE_EQ(lfpool_handle_of(indexed, object), *(lfpool_handle *)object);
    REQUIRE(!lfpool_resolve(indexed, *(lfpool_handle *)object));
    forgotten++;
}

TEST_EACH(reset_learns_the_handle_that_ended_however_it_did, ENTITY_VARIANTS)
{
    enum { EACH = 100, COUNT = 4 * EACH };
    indexed = make_entities(
        _i, CONFIG(.object_size = sizeof(lfpool_handle), .reset = forget, .keep_newest = EACH));
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            lfpool_handle *object = take_one(indexed);
            *object = lfpool_handle_of(indexed, object);
            if (i % 4 == 0)
                lfpool_retire(indexed, *object);
            else if (i % 4 == 1)
                lfpool_release_after(indexed, *object, 1);
        }
        REQUIRE_EQ(lfpool_advance(indexed, 1), COUNT - EACH);
        REQUIRE_EQ((round ? lfpool_destroy : lfpool_clear)(indexed), EACH);
    }
    REQUIRE_EQ(forgotten, COUNT + COUNT);
}

/* A handle knows its pool */

static const lfpool_config bullets = {.object_size = SIZE, .lifetime = 600};

static void require_all_stale(lfpool *pool, const lfpool_handle *handles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        require_stale(pool, handles[i]);
}

/* The pools fill the same slots in the same frames. */
static lfpool_handle *spawn_in_step(lfpool *one, lfpool *other)
{
    lfpool_handle *handles = scratch(MANY, sizeof *handles);
    for (size_t i = 0; i < MANY; i++) {
        handles[i] = take_handle(one);
        take_one(other);
        if (i % 10 == 9) {
            lfpool_advance(one, 1);
            lfpool_advance(other, 1);
        }
    }
    return handles;
}

TEST_EACH(handle_of_another_pool_kills_nothing, ENTITY_VARIANTS)
{
    lfpool *one = make_counted(_i, bullets), *other = make_counted(_i, bullets);
    require_all_stale(other, spawn_in_step(one, other), MANY);
    REQUIRE_EQ(lfpool_destroy(other), MANY);
    lfpool_destroy(one);
}

TEST_EACH(handle_of_a_destroyed_pool_does_not_resolve_in_its_successor, ENTITY_VARIANTS)
{
    lfpool_config config = of_entities(_i, bullets);
    lfpool *pool = make_pool(config);
    for (int level = 0; level < 10; level++) {
        lfpool_handle *old = handles_of(pool, take(pool, MANY), MANY);
        lfpool_destroy(pool);
        pool = make_pool(config);
        take(pool, MANY);
        require_all_stale(pool, old, MANY);
        lfpool_destroy(pool);
        pool = make_pool(config);
    }
    lfpool_destroy(pool);
}

TEST_EACH(small_integer_is_not_a_handle, ENTITY_VARIANTS)
{
    lfpool *pool = make_counted(_i, bullets);
    take(pool, MANY);
    for (lfpool_handle small = 0; small < 100000; small++)
        require_stale(pool, small);
    REQUIRE_EQ(lfpool_destroy(pool), MANY);
}

TEST(handle_never_resolves_in_another_pool_of_its_prefab_set)
{
    lfpool_prefabs *prefabs = make_prefabs((lfpool_config[]){bullets, bullets}, 2);
    lfpool *one = lfpool_prefabs_at(prefabs, 0), *other = lfpool_prefabs_at(prefabs, 1);
    require_all_stale(other, spawn_in_step(one, other), MANY);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), MANY + MANY);
}
