/* The game's use of lfpool. It keeps no list of bullets and no deadlines, because the entity pools
 * know what is live, and for how long. */
#include "pool_store.h"

#include "bullets.h"
#include "enemies.h"
#include "flight.h"
#include "jobs.h"
#include "layouts.h"

LFPOOL_TYPED(impact, struct impact);
LFPOOL_TYPED(job, struct job);

/* Prewarmed slots beyond the peak, for a plain pool's caches. */
enum { SPARE_PER_WORKER = 2048 };

/* Through these, what a part spawns does not depend on the other workers. */
struct cursors {
    _Alignas(CACHE_LINE) lfpool_cursor of[KINDS];
};

/* The context of one entity pool's hooks. */
struct hook_context {
    struct store *store;
    enum kind kind;
};

struct pool_store {
    struct store store;
    bool is_prewarmed;
    struct pools pools;
    impact_pool *impacts;
    job_pool *jobs;
    struct hook_context hook_contexts[KINDS];
    struct cursors cursors[PARTS];
    impact_cache *impact_caches[]; /* one for each worker */
};

static struct pool_store *self(struct store *store)
{
    return (struct pool_store *)store;
}

static lfpool *pool_of(struct store *store, size_t kind)
{
    return self(store)->pools.at[kind];
}

void pool_check(lfpool_result result)
{
    if (result != LFPOOL_OK)
        errx(EXIT_FAILURE, "lfpool: %s", lfpool_result_string(result));
}

/* A cache may ask the system for memory when it is first used, so that happens here, at load. */
static void attach(struct store *store, size_t worker)
{
    self(store)->impact_caches[worker] = or_exit(impact_cache_create(self(store)->impacts));
    store->release_impact(store, worker, store->acquire_impact(store, worker));
    store->release_job(store, store->acquire_job(store));
}

static void spawn_spark(struct part *part, struct motion bullet)
{
    lfpool_cursor *cursor = &self(part->store)->cursors[part->index].of[SPARK];
    struct vec2 *position = or_exit(lfpool_acquire_in(cursor));
    struct vec2 *velocity = field(pool_of(part->store, SPARK), position, VELOCITY);
    *position = bullet.position;
    *velocity = spark_velocity(bullet.velocity);
}

/* Some objects that lie side by side, and their velocities. */
struct run {
    lfpool *pool;
    struct vec2 *position, *velocity;
    size_t count;
};

static void curve(struct run run, lfpool_cursor *cursor, struct part *part)
{
    const struct vec2 *turn = field(run.pool, run.position, TURN);
    uint8_t *fuse = field(run.pool, run.position, FUSE);
    flight_turn(run.velocity, turn, run.count);
    for (uint8_t *due = fuse; (due = memchr(due, 1, (size_t)(fuse + run.count - due))); due++) {
        ptrdiff_t i = due - fuse;
        struct vec2 *twin = or_exit(lfpool_acquire_in(cursor));
        *twin = run.position[i];
        *(struct vec2 *)field(run.pool, twin, VELOCITY) = run.velocity[i];
        *(struct vec2 *)field(run.pool, twin, TURN) = twin_turn(turn[i]);
        *(uint8_t *)field(run.pool, twin, FUSE) = 0;
        part->splits++;
    }
    flight_burn(fuse, run.count);
}

static void steer(struct run run, lfpool *drones)
{
    const drone_handle *target = field(run.pool, run.position, TARGET);
    const struct drone *drone = NULL;
    for (size_t i = 0; i < run.count; i++) {
        if (i == 0 || target[i] != target[i - 1]) /* neighbours are mostly of one fan */
            drone = lfpool_resolve(drones, target[i]);
        run.velocity[i] = missile_steer((struct motion){run.position[i], run.velocity[i]}, drone);
    }
}

static void collide(struct run run, enum kind kind, const uint32_t *cell, struct part *part)
{
    uint32_t near[LFPOOL_MAX_RUN];
    size_t count = grid_list_near(part->grid, cell, run.count, near);
    for (size_t n = 0; n < count; n++) {
        size_t i = near[n];
        struct motion bullet = {run.position[i], run.velocity[i]};
        if (bullet_strike(kind, bullet, part)) {
            spawn_spark(part, bullet);
            pool_check(lfpool_release(run.pool, &run.position[i]));
        }
    }
}

static void fly_kind(struct store *store, enum kind kind, struct part *part)
{
    struct run run = {.pool = pool_of(store, kind)};
    lfpool_cursor *cursor = &self(store)->cursors[part->index].of[kind];
    *cursor = lfpool_iterate(run.pool, part->index, PARTS);
    while ((run.position = lfpool_next_run(cursor, &run.count))) {
        uint32_t cell[LFPOOL_MAX_RUN];
        run.velocity = field(run.pool, run.position, VELOCITY);
        if (kind == SPINNER)
            curve(run, cursor, part);
        if (kind == MISSILE)
            steer(run, pool_of(store, DRONE));
        flight_move(run.position, run.velocity, cell, run.count);
        if (kind != SPARK)
            collide(run, kind, cell, part);
    }
}

/* Sparks come first, as the others spawn through their cursor. */
static void fly(struct store *store, struct part *part)
{
    fly_kind(store, SPARK, part);
    for (enum kind kind = PELLET; kind != DRONE; kind++)
        fly_kind(store, kind, part);
}

/* A spinner's turn and fuse start as their columns' prototypes. */
static void fire(struct store *store, size_t part, enum kind kind, struct fan fan)
{
    lfpool *pool = pool_of(store, kind);
    lfpool_cursor *cursor = &self(store)->cursors[part].of[kind];
    for (size_t left = fan.shots, count; left > 0; left -= count) {
        struct vec2 *position = or_exit(lfpool_acquire_run(cursor, left, &count));
        struct vec2 *velocity = field(pool, position, VELOCITY);
        drone_handle *target = kind == MISSILE ? field(pool, position, TARGET) : NULL;
        for (size_t i = 0; i < count; i++) {
            position[i] = fan.muzzle;
            velocity[i] = fan_next(&fan);
            if (target)
                target[i] = fan.target;
        }
    }
}

/* Only the main thread spawns drones, so an ordinary acquire is deterministic too. */
static drone_handle spawn_drone(struct store *store)
{
    struct drone *drone = or_exit(lfpool_spawn(self(store)->pools.entities, DRONE));
    return lfpool_handle_of(pool_of(store, DRONE), drone);
}

static void retire_drone(struct store *store, drone_handle handle)
{
    pool_check(lfpool_retire(pool_of(store, DRONE), handle));
}

static struct drone *resolve_drone(struct store *store, drone_handle handle)
{
    return lfpool_resolve(pool_of(store, DRONE), handle);
}

static struct impact *acquire_impact(struct store *store, size_t worker)
{
    return or_exit(impact_cache_acquire(self(store)->impact_caches[worker]));
}

static void release_impact(struct store *store, size_t worker, struct impact *impact)
{
    pool_check(impact_cache_release(self(store)->impact_caches[worker], impact));
}

static struct job *acquire_job(struct store *store)
{
    return or_exit(job_pool_acquire(self(store)->jobs));
}

static void release_job(struct store *store, struct job *job)
{
    pool_check(job_pool_release(self(store)->jobs, job));
}

static void advance(struct store *store)
{
    lfpool_prefabs_advance(self(store)->pools.entities, 1);
}

static struct digest digest_part(struct store *store, size_t part)
{
    struct digest digest = {0};
    for (enum kind kind = PELLET; kind <= SPARK; kind++) {
        if (kind == DRONE)
            continue;
        lfpool *pool = pool_of(store, kind);
        lfpool_cursor cursor = lfpool_iterate(pool, part, PARTS);
        for (const struct vec2 *position; (position = lfpool_next(&cursor));) {
            uint64_t handles = lfpool_handle_of(pool, position);
            if (kind == MISSILE)
                handles = mix(handles, *(drone_handle *)field(pool, position, TARGET));
            digest_add(&digest, kind, *position, handles);
        }
    }
    return digest;
}

static void clear(struct store *store)
{
    for (size_t kind = 0; kind < KINDS; kind++) {
        lfpool_clear(pool_of(store, kind));
        /* A prewarmed pool keeps its memory for the next level. */
        if (!self(store)->is_prewarmed)
            lfpool_trim(pool_of(store, kind));
    }
}

static void destroy(struct store *store)
{
    lfpool_prefabs_destroy(self(store)->pools.entities);
    size_t leaked = impact_pool_destroy(self(store)->impacts) + job_pool_destroy(self(store)->jobs);
    if (leaked)
        errx(EXIT_FAILURE, "%zu impacts and jobs were never released", leaked);
    free(store);
}

struct pool_work {
    void (*job)(void *work, size_t index);
    void *work;
};

static void do_pool_work(void *context, size_t index, size_t worker)
{
    const struct pool_work *work = context;
    (void)worker;
    work->job(work->work, index);
}

static void parallel_for(void (*job)(void *, size_t), void *work, size_t count, void *context)
{
    const struct hook_context *hook = context;
    jobs_run(hook->store->jobs, do_pool_work, &(struct pool_work){job, work}, count);
}

static void migrate(void *object, const void *stored, size_t size, uint32_t version, void *context)
{
    const struct hook_context *hook = context;
    (void)version; /* there is only one earlier layout */
    layout_migrate(pool_of(hook->store, hook->kind), hook->kind, object, stored, size);
}

/* The most that a pool holds in mid-tick, when its new objects lie beside those that have ended. */
static size_t peak(const struct world *world, enum kind kind)
{
    if (kind == DRONE)
        return (size_t)2 * DRONES;
    if (kind == SPARK)
        return 3 * world_most_sparks(world);
    return enemies_peak((size_t)world->bullets, kind) / 4 * 5;
}

static void create_entity_pools(struct pool_store *store, const struct world *world)
{
    lfpool_config configs[KINDS];
    for (enum kind kind = PELLET; kind <= SPARK; kind++) {
        store->hook_contexts[kind] = (struct hook_context){&store->store, kind};
        lfpool_config *config = &configs[kind];
        *config = layout_of(kind);
        config->initial_objects = store->is_prewarmed ? peak(world, kind) : LFPOOL_NONE;
        config->seed = world->seed;
        config->parallel_for = parallel_for;
        config->migrate = kind < DRONE ? migrate : NULL;
        config->context = &store->hook_contexts[kind];
    }
    configs[SPARK].keep_newest = world_most_sparks(world);
    pool_check(lfpool_prefabs_create(configs, KINDS, &store->pools.entities));
    for (size_t kind = 0; kind < KINDS; kind++)
        store->pools.at[kind] = lfpool_prefabs_at(store->pools.entities, kind);
}

static void create_plain_pools(struct pool_store *store, const struct world *world, size_t workers)
{
    size_t spare = workers * SPARE_PER_WORKER;
    lfpool_config impacts = {.name = "impact", .initial_objects = LFPOOL_NONE};
    lfpool_config jobs = {.name = "job", .initial_objects = LFPOOL_NONE};
    if (store->is_prewarmed) {
        impacts.initial_objects = (size_t)world->bullets / 50 + spare;
        jobs.initial_objects = spare;
    }
    pool_check(impact_pool_create(&impacts, &store->impacts));
    pool_check(job_pool_create(&jobs, &store->jobs));
    store->pools.at[IMPACT_POOL] = impact_pool_untyped(store->impacts);
    store->pools.at[JOB_POOL] = job_pool_untyped(store->jobs);
}

struct store *pool_store_create(const struct world *world, size_t workers, bool prewarm)
{
    struct pool_store *store = allocate_lines(sizeof *store + workers * sizeof(impact_cache *));
    store->store = (struct store){
        .attach = attach,
        .fly = fly,
        .fire = fire,
        .spawn_drone = spawn_drone,
        .retire_drone = retire_drone,
        .resolve_drone = resolve_drone,
        .acquire_impact = acquire_impact,
        .release_impact = release_impact,
        .acquire_job = acquire_job,
        .release_job = release_job,
        .advance = advance,
        .digest = digest_part,
        .clear = clear,
        .destroy = destroy,
    };
    store->is_prewarmed = prewarm;
    create_entity_pools(store, world);
    create_plain_pools(store, world, workers);
    return &store->store;
}

struct pools *pool_store_pools(struct store *store)
{
    return &self(store)->pools;
}
