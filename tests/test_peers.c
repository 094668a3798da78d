/* Two peers play one seeded game, and differ in all that must not matter: threads, the order of
 * jobs, caches, parallel_for, storage, prewarming, trims, pauses, snapshots and rollbacks. Handles,
 * the order of iteration and of hooks, and failed acquires all feed back into the objects, and the
 * checksums must agree in every frame. A failure's `_i` is its seed. */
#include "fixtures.h"

enum { SEEDS = SCALED(40), FRAMES = 24, POOLS = 2, THREADS = 3 };

/* What the peers agree on. */
static struct {
    uint64_t seed;
    size_t parts, births, cap, keep_newest;
    bool is_packed, has_hooks;
} rules;

struct actor {
    uint64_t state;
    lfpool_handle parent;
};

struct peer {
    lfpool_prefabs *set;
    uint64_t whim; /* 0 for the peer that does nothing but play */
    uint64_t hook_order;
    size_t first_job;
    atomic_size_t jobs_taken;
};

static bool has_whim(struct peer *peer, size_t one_in)
{
    return peer->whim && random_below(&peer->whim, one_in) == 0;
}

static void note(lfpool *pool, struct actor *actor, uint64_t event)
{
    actor->state = scramble(actor->state + event);
    uint16_t *heat = lfpool_field(pool, actor, 0);
    if (heat)
        *heat = (uint16_t)(*heat * UINT64_C(3) + actor->state);
}

static void bring_up(lfpool *pool, struct actor *actor, uint64_t state)
{
    if (!actor)
        return;
    lfpool_handle handle = lfpool_handle_of(pool, actor);
    note(pool, actor, state + handle);
    if (state % 8)
        REQUIRE_EQ(lfpool_release_after(pool, handle, 1 + state % 7), LFPOOL_OK);
}

static void expire(void *object, void *context)
{
    struct peer *peer = context;
    struct actor *actor = object;
    lfpool *pool = lfpool_prefabs_pool_of(peer->set, actor);
    lfpool_handle handle = lfpool_handle_of(pool, actor);
    peer->hook_order = scramble(peer->hook_order + handle);
    note(pool, actor, peer->hook_order);
    lfpool *target = lfpool_prefabs_at(peer->set, actor->state / 8 % POOLS);
    if (actor->state % 8 == 0)
        lfpool_release_after(pool, handle, 4);
    else if (actor->state % 8 == 1)
        bring_up(target, lfpool_acquire(target), actor->state / 8);
}

static void reset(void *object, void *context)
{
    struct peer *peer = context;
    const struct actor *actor = object;
    peer->hook_order = scramble(peer->hook_order + actor->state);
    if (actor->state % 4 == 0)
        lfpool_prefabs_retire(peer->set, actor->parent);
}

static void update_run(lfpool *pool, lfpool *target, lfpool_cursor *nursery, struct actor *run,
                       size_t count, uint64_t *seed)
{
    uint8_t is_hit[LFPOOL_MAX_RUN];
    for (size_t i = 0; i < count; i++) {
        note(pool, &run[i], random_bits(seed));
        is_hit[i] = run[i].state % 16 == 0;
        if (run[i].state % 16 != 1)
            continue;
        struct actor *child = lfpool_acquire_in(nursery);
        bring_up(target, child, random_bits(seed));
        if (child)
            child->parent = lfpool_handle_of(pool, &run[i]);
        note(pool, &run[i], child != NULL);
    }
    lfpool_retire_where(pool, run, is_hit, count);
}

/* The objects of each pool spawn into the other. */
static void update_part(struct peer *peer, size_t part)
{
    for (size_t i = 0, count; i < POOLS; i++) {
        lfpool *pool = lfpool_prefabs_at(peer->set, i), *other = lfpool_prefabs_at(peer->set, !i);
        uint64_t seed = scramble(rules.seed + lfpool_now(pool)) + part * POOLS + i;
        lfpool_cursor cursor = lfpool_iterate(pool, part, rules.parts);
        lfpool_cursor nursery = lfpool_iterate(other, part, rules.parts);
        for (struct actor *run; (run = lfpool_next_run(&cursor, &count));)
            update_run(pool, other, &nursery, run, count, &seed);

        /* Part 0 is a far busier emitter. */
        size_t left = random_below(&seed, 1 + rules.births / (part ? rules.parts : 1));
        seed += lfpool_room(&cursor);
        for (struct actor *run; left > 0 && (run = lfpool_acquire_run(&cursor, left, &count));
             left -= count)
            for (size_t born = 0; born < count; born++)
                bring_up(pool, &run[born], random_bits(&seed));
    }
}

/* Whichever thread is free takes the next part. */
static void update_parts(size_t index, void *context)
{
    struct peer *peer = context;
    (void)index;
    for (size_t job; (job = atomic_fetch_add_explicit(&peer->jobs_taken, 1, memory_order_relaxed)) <
                     rules.parts;)
        update_part(peer,
                    peer->first_job ? (peer->first_job + rules.parts - job) % rules.parts : job);
}

static void fidget(struct peer *peer)
{
    for (size_t i = 0; i < POOLS; i++) {
        lfpool *pool = lfpool_prefabs_at(peer->set, i);
        if (has_whim(peer, 6))
            lfpool_trim(pool);
        if (has_whim(peer, 6))
            lfpool_reserve(pool, random_below(&peer->whim, 8 * rules.births));
    }
}

/* Between the calls of a frame. A restore of the moment is as good as none. */
static void interrupt(struct peer *peer)
{
    fidget(peer);
    if (!has_whim(peer, 6))
        return;
    struct snapshot now = snapshot_of_set(peer->set);
    if (has_whim(peer, 2))
        REQUIRE_EQ(lfpool_prefabs_restore(peer->set, now.bytes, now.size), LFPOOL_OK);
}

static void spawn_outside_parts(struct peer *peer, uint64_t seed)
{
    lfpool *pool = lfpool_prefabs_at(peer->set, random_below(&seed, POOLS));
    struct route route = route_to(pool, has_whim(peer, 2));
    for (size_t left = random_below(&seed, 1 + rules.births / 8); left > 0; left--)
        bring_up(pool, route_acquire(route), random_bits(&seed));
    lfpool_cache_destroy(route.cache);
}

static void work(size_t index, void *context)
{
    struct peer *peer = context;
    uint64_t frame = lfpool_now(lfpool_prefabs_at(peer->set, 0));
    (void)index;
    spawn_outside_parts(peer, rules.seed + 2 * frame);
    interrupt(peer);
    peer->jobs_taken = 0;
    peer->first_job = peer->whim ? 1 + random_below(&peer->whim, rules.parts) : 0;
    if (has_whim(peer, 2))
        run_threads(THREADS, update_parts, peer);
    else
        update_parts(0, peer);
    interrupt(peer);
    spawn_outside_parts(peer, rules.seed + 2 * frame + 1);
}

/* Returns the checksum, mixed with the order of the frame's hooks. */
static uint64_t play_frame(struct peer *peer)
{
    peer->hook_order = 0;
    if (has_whim(peer, 4))
        run_threads(1, work, peer);
    else
        work(0, peer);
    interrupt(peer);
    lfpool_prefabs_advance(peer->set, 1);

    /* Hooks may have left work, so both peers pause until there is none. */
    while (lfpool_prefabs_advance(peer->set, 0) || lfpool_prefabs_get_stats(peer->set).retired)
        continue;
    if (has_whim(peer, 4))
        REQUIRE_EQ(lfpool_prefabs_advance(peer->set, 0), 0);
    fidget(peer);

    size_t size = lfpool_prefabs_snapshot_size(peer->set);
    void *bytes = malloc(size);
    REQUIRE_EQ(lfpool_prefabs_snapshot(peer->set, bytes, size), LFPOOL_OK);
    uint64_t checksum = lfpool_snapshot_checksum(bytes, size);
    free(bytes);
    REQUIRE(checksum);
    return checksum + peer->hook_order;
}

static void join(struct peer *peer)
{
    static const lfpool_column heat = {.name = "heat", .size = sizeof(uint16_t)};
    static const struct actor newborn;
    lfpool_config configs[POOLS];
    for (size_t i = 0; i < POOLS; i++) {
        bool has_column = rules.is_packed && i == 0;
        lfpool_config config = {.name = i ? "sparks" : "bullets",
                                .object_size = sizeof(struct actor),
                                .prototype = &newborn,
                                .entities = true,
                                .packed = rules.is_packed,
                                .columns = has_column ? &heat : NULL,
                                .column_count = has_column,
                                .max_objects = rules.cap,
                                .keep_newest = i ? rules.keep_newest : 0,
                                .seed = rules.seed,
                                .expire = rules.has_hooks ? expire : NULL,
                                .reset = rules.has_hooks ? reset : NULL,
                                .context = peer};
        if (peer->whim) {
            config.initial_objects = has_whim(peer, 2) ? LFPOOL_NONE : rules.cap ? rules.cap : 5000;
            config.parallel_for = has_whim(peer, 2) ? run_jobs_backwards : run_jobs_on_threads;
        }
        configs[i] = rules.cap && has_whim(peer, 2) ? in_buffer(config) : config;
    }
    peer->set = make_prefabs(configs, POOLS);
}

static void agree_on_rules(uint64_t seed, bool is_large)
{
    static const size_t parts[] = {1, 2, 8, 13, 64};
    rules.is_packed = seed % 2;
    bool is_capped = seed / 2 % 2;
    rules.seed = random_bits(&seed);
    rules.parts = parts[random_below(&seed, COUNT_OF(parts))];
    rules.births = is_large ? 8000 : 1 + random_below(&seed, 300);
    rules.cap = is_capped ? rules.births + random_below(&seed, 3 * rules.births) : 0;
    rules.cap += is_capped && is_large ? 10000 : 0;
    rules.keep_newest = random_below(&seed, 3) ? 0 : 2 * rules.births;
    rules.has_hooks = random_below(&seed, 3) != 0;
}

static void play_game(size_t frames)
{
    uint64_t checksums[FRAMES];
    struct peer steady = {0}, restless = {.whim = rules.seed};
    join(&steady);
    join(&restless);
    for (size_t frame = 0; frame < frames; frame++)
        checksums[frame] = play_frame(&steady);

    struct snapshot saved = snapshot_of_set(restless.set);
    for (size_t frame = 0, saved_frame = 0, rollbacks = 0; frame < frames;) {
        if (play_frame(&restless) != checksums[frame])
            FAIL("the peers desync in frame %zu, after %zu rollbacks", frame, rollbacks);
        frame++;
        if (has_whim(&restless, 3)) {
            saved = snapshot_of_set(restless.set);
            saved_frame = frame;
        } else if (rollbacks < 4 && has_whim(&restless, 4)) {
            REQUIRE_EQ(lfpool_prefabs_restore(restless.set, saved.bytes, saved.size), LFPOOL_OK);
            frame = saved_frame;
            rollbacks++;
        }
    }
    REQUIRE(are_equal(snapshot_of_set(steady.set), snapshot_of_set(restless.set)));
    REQUIRE_EQ(lfpool_prefabs_destroy(steady.set), lfpool_prefabs_destroy(restless.set));
    REQUIRE_EQ(steady.hook_order, restless.hook_order);
}

TEST_EACH(peers_agree_in_every_frame, SEEDS)
{
    agree_on_rules((uint64_t)_i, false);
    play_game(FRAMES);
}

TEST_EACH(peers_agree_in_a_game_that_is_large_enough_for_parallel_for, 4)
{
    agree_on_rules((uint64_t)_i, true);
    play_game(4 + SCALED(10));
    REQUIRE(parallel_fors > 0);
}
