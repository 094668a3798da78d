/* Which slot an acquire gets, and so the order of everything else, depends on nothing hidden. */
#include "fixtures.h"

enum { MANY = 6000 };

static const lfpool_config entities = {.object_size = 16, .entities = true};

static void require_iterated_in_order(lfpool *pool, void *const *objects, size_t count)
{
    lfpool_advance(pool, 0);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t i = 0; i < count; i++)
        REQUIRE(lfpool_next(&cursor) == objects[i]);
    REQUIRE(!lfpool_next(&cursor));
}

TEST_EACH(new_pool_gives_one_thread_its_slots_in_order, ROUTES_OF_A_KIND)
{
    struct route route = open_route_of(ENTITY, _i, entities);
    void **objects = scratch(MANY, sizeof *objects);
    for (size_t count = 0; count < MANY; count += 100) {
        objects[count] = route_acquire(route);
        REQUIRE_EQ(route_acquire_n(route, objects + count + 1, 99), LFPOOL_OK);
    }
    require_iterated_in_order(route.pool, objects, MANY);
    lfpool_destroy(route.pool);
}

/* Histories that leave a pool empty, but with other caches, slots and addresses. */

static void churn(size_t index, void *pool)
{
    struct route route = route_to(pool, index % 2);
    route_give(route, route_take(route, 1000 + 37 * index), 700);
}

enum history { FRESH, RESERVED, CHURNED, TRIMMED, HISTORIES };

static void live_through(int history, lfpool *pool)
{
    if (history == RESERVED)
        REQUIRE_EQ(lfpool_reserve(pool, 12345), LFPOOL_OK);
    if (history < CHURNED)
        return;
    for (int frame = 0; frame < 3; frame++) {
        churn(0, pool);
        run_threads(4, churn, pool);
        lfpool_advance(pool, 0);
    }
    lfpool_clear(pool);
    if (history == TRIMMED)
        lfpool_trim(pool);
}

static bool is_hole(size_t slot)
{
    return scramble(slot) % 3 == 0 || slot / 1000 == 2;
}

/* Makes the same holes whatever the history, but in another order and in other frames. Each object
 * holds the number of its slot. */
static lfpool *make_pool_with_holes(int history, int storage)
{
    lfpool *pool = make_entities(storage, entities);
    live_through(history, pool);
    void **slots = take(pool, MANY);
    require_iterated_in_order(pool, slots, MANY);

    uint64_t seed = (uint64_t)history * STORAGES + (uint64_t)storage;
    for (size_t i = 0, start = random_below(&seed, MANY); i < MANY; i++) {
        size_t slot = (start + i * 7) % MANY;
        *(size_t *)slots[slot] = slot;
        if (is_hole(slot))
            give(pool, &slots[slot], 1);
        if (random_below(&seed, 500) == 0)
            lfpool_advance(pool, 0);
    }
    lfpool_advance(pool, 0);
    return pool;
}

TEST_EACH(one_thread_gets_the_lowest_free_slot_whatever_the_history, (HISTORIES * STORAGES))
{
    lfpool *pool = make_pool_with_holes(_i / STORAGES, _i % STORAGES);
    for (size_t slot = 0; slot < MANY; slot++)
        if (is_hole(slot))
            REQUIRE_EQ(*(size_t *)take_one(pool), slot);
    lfpool_destroy(pool);
}

TEST_EACH(same_calls_through_several_caches_get_the_same_slots_whatever_the_history,
          (HISTORIES * STORAGES))
{
    enum { CACHES = 3 };
    lfpool *pools[] = {make_pool_with_holes(FRESH, GROWING),
                       make_pool_with_holes(_i / STORAGES, _i % STORAGES)};
    struct route routes[2][CACHES];
    for (size_t i = 0; i < 2 * (size_t)CACHES; i++)
        routes[i % 2][i / 2] = route_to(pools[i % 2], i / 2);
    uint64_t seed = 1;
    for (size_t i = 0; i < MANY / 5; i++) {
        size_t cache = random_below(&seed, CACHES);
        REQUIRE_EQ(*(size_t *)route_acquire(routes[1][cache]),
                   *(size_t *)route_acquire(routes[0][cache]));
    }
    lfpool_destroy(pools[0]);
    lfpool_destroy(pools[1]);
}

/* A batch builds its slots ahead if there is a construct hook, and that must not show. */
TEST(batch_gets_the_same_slots_whether_or_not_they_are_built_yet)
{
    uint64_t distances[2];
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        struct hook_counts counts = {0};
        lfpool *pool = make_pool(counting_hooks(
            CONFIG(.object_size = 8, .initial_objects = i * 4096, .entities = true), &counts));
        struct route other = route_to(pool, true);
        take(pool, 1024);
        lfpool_advance(pool, 1);
        void *batch[2];
        lfpool_handle first = take_handle(pool);
        REQUIRE_EQ(route_acquire_n(other, batch, 2), LFPOOL_OK);
        distances[i] = lfpool_handle_of(pool, batch[0]) - first;
        lfpool_destroy(pool);
    }
    REQUIRE_EQ(distances[0], distances[1]);
}

TEST(two_caches_get_the_same_slots_after_a_snapshot_as_after_its_restore)
{
    for (size_t count = 1020; count < 1100; count++) {
        lfpool *pool = make_pool(entities);
        struct route other = route_to(pool, true);
        take(pool, count);
        lfpool_advance(pool, 1);
        touch_pool(0, pool);
        struct snapshot saved = snapshot_of(pool);
        void *own = take_one(pool), *others = route_acquire(other);
        restore(pool, saved);
        REQUIRE(take_one(pool) == own && route_acquire(other) == others);
        lfpool_destroy(pool);
    }
}

/* lfpool_acquire_in */

static void **take_in(lfpool_cursor *cursor, size_t count)
{
    void **objects = scratch(count, sizeof *objects);
    for (size_t i = 0; i < count; i++)
        REQUIRE((objects[i] = lfpool_acquire_in(cursor)));
    return objects;
}

TEST_EACH(acquire_in_takes_a_slot_of_the_cursors_part_even_at_its_end, STORAGES)
{
    enum { EACH = 700 };
    for (size_t parts = 1; parts <= 9; parts += 2) {
        lfpool *pool = make_entities(_i, entities);
        for (size_t part = parts; part-- > 0;) {
            lfpool_cursor cursor = lfpool_iterate(pool, part, parts);
            REQUIRE(!lfpool_next(&cursor));
            void **objects = take_in(&cursor, EACH);
            REQUIRE(!lfpool_next(&cursor));
            lfpool_advance(pool, 0);
            cursor = lfpool_iterate(pool, part, parts);
            for (size_t i = 0; i < EACH; i++)
                REQUIRE(lfpool_next(&cursor) == objects[i]);
            REQUIRE(!lfpool_next(&cursor));
        }
        audit_and_empty(pool);
        lfpool_destroy(pool);
    }
}

TEST_EACH(acquire_in_is_otherwise_acquire_with_its_hooks_stats_and_exact_cap, VARIANTS - KINDS)
{
    enum { CAP = 1000 };
    struct hook_counts counts = {0};
    lfpool_config config = {.object_size = sizeof(int), .prototype = &(int){7}, .max_objects = CAP};
    lfpool *pool = make_pool(of_variant(KINDS + _i, counting_hooks(config, &counts)));
    lfpool_cursor cursor = lfpool_iterate(pool, 2, 4);
    void **objects = take_in(&cursor, CAP);
    REQUIRE(!lfpool_acquire_in(&cursor));
    for (size_t i = 0; i < CAP; i++)
        REQUIRE(*(int *)objects[i] == 7);
    lfpool_stats stats = stats_of(pool);
    REQUIRE(counts.activates == CAP && stats.acquires == CAP && stats.failed_acquires == 1);
    require_live(pool, 4, objects, CAP);
    lfpool_destroy(pool);
}

/* A game in which handles, iteration order and hook order all feed back into the objects. */

enum { PARTS = 8, FRAMES = SCALED(40), GAME_CAP = 60000 };

struct bullet {
    uint64_t state;
    lfpool_handle parent;
};

struct game {
    lfpool *pool;
    uint64_t hook_order;
    atomic_size_t parts_taken;
};

static void note_hook(void *object, void *context)
{
    struct game *game = context;
    game->hook_order = scramble(game->hook_order + ((struct bullet *)object)->state);
}

static void fire(struct game *game, lfpool_cursor *cursor, struct bullet bullet)
{
    struct bullet *fired = lfpool_acquire_in(cursor);
    REQUIRE(fired);
    *fired = bullet;
    lfpool_handle handle = lfpool_handle_of(game->pool, fired);
    REQUIRE_EQ(lfpool_release_after(game->pool, handle, 1 + bullet.state % 12), LFPOOL_OK);
}

static void update_part(struct game *game, size_t part)
{
    uint64_t seed = lfpool_now(game->pool) * PARTS + part;
    lfpool_cursor cursor = lfpool_iterate(game->pool, part, PARTS);
    for (struct bullet *bullet; (bullet = lfpool_next(&cursor));) {
        lfpool_handle handle = lfpool_handle_of(game->pool, bullet);
        bullet->state = scramble(bullet->state + handle + random_bits(&seed));
        if (bullet->state % 16 == 0)
            fire(game, &cursor, (struct bullet){random_bits(&seed), handle});
        else if (bullet->state % 16 == 1)
            REQUIRE_EQ(lfpool_retire(game->pool, handle), LFPOOL_OK);
    }
    for (size_t left = random_below(&seed, 40 * (part + 1)); left > 0; left--)
        fire(game, &cursor, (struct bullet){.state = random_bits(&seed)});
}

/* Whichever thread is free takes the next part. */
static void update_parts(size_t index, void *context)
{
    struct game *game = context;
    (void)index;
    rendezvous();
    for (size_t taken;
         (taken = atomic_fetch_add_explicit(&game->parts_taken, 1, memory_order_relaxed)) < PARTS;)
        update_part(game, taken);
}

/* Returns the hooks' order, as a hash. */
static uint64_t play(struct game *game, size_t threads)
{
    struct crew *crew = crew_create(threads);
    game->hook_order = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        game->parts_taken = 0;
        crew_run(crew, update_parts, game);
        lfpool_advance(game->pool, 1);
    }
    crew_finish(crew);
    return game->hook_order;
}

static void open_game(struct game *game, int storage)
{
    game->pool =
        make_entities(storage, CONFIG(.object_size = sizeof(struct bullet), .max_objects = GAME_CAP,
                                      .expire = note_hook, .reset = note_hook, .context = game));
}

static const size_t thread_counts[] = {1, 2, 8};

TEST_EACH(game_from_one_snapshot_is_the_same_on_1_2_and_8_threads_after_any_history,
          (HISTORIES * STORAGES))
{
    struct game first = {0};
    open_game(&first, GROWING);
    play(&first, 1);
    struct snapshot start = snapshot_of(first.pool);
    uint64_t hook_order = play(&first, 1);
    struct snapshot end = snapshot_of(first.pool);
    REQUIRE(stats_of(first.pool).in_use > 1000);
    lfpool_destroy(first.pool);

    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        struct game game = {0};
        open_game(&game, _i % STORAGES);
        live_through(_i / STORAGES, game.pool);
        restore(game.pool, start);
        REQUIRE_EQ(play(&game, thread_counts[i]), hook_order);
        REQUIRE(are_equal(snapshot_of(game.pool), end));
        lfpool_destroy(game.pool);
    }
}

TEST_EACH(restore_and_the_same_calls_repeat_the_past_exactly, STORAGES)
{
    struct game game = {0};
    open_game(&game, _i);
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        struct snapshot start = snapshot_of(game.pool);
        uint64_t hook_order = play(&game, 2);
        struct snapshot end = snapshot_of(game.pool);
        restore(game.pool, start);
        REQUIRE_EQ(play(&game, thread_counts[i]), hook_order);
        REQUIRE(are_equal(snapshot_of(game.pool), end));
    }
    lfpool_destroy(game.pool);
}
