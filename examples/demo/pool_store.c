/* The game's use of lfpool. It keeps no list of bullets and no deadlines, because the entity pools
 * know what is live, and for how long. */
#include "pool_store.h"

#include "bullets.h"

LFPOOL_TYPED(impact, struct impact);
LFPOOL_TYPED(job, struct job);

/* Prewarmed slots beyond the peak: for parts of unequal size, or for a plain pool's caches. */
enum { SPARE_PER_PART = 256, SPARE_PER_WORKER = 512 };

/* Through these, a part's new bullets get slots that do not depend on the other workers. */
struct cursors {
    _Alignas(CACHE_LINE) lfpool_cursor of[BULLET_KINDS];
};

struct pool_store {
    struct store store;
    bool is_prewarmed;
    lfpool_prefabs *prefabs;
    impact_pool *impacts;
    job_pool *jobs;
    struct pools pools;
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

/* Walks each run of adjacent bullets as an array, which spares the pool's test of each one. */
ALWAYS_INLINE void fly_kind(struct store *store, enum kind kind, size_t size, struct part *part)
{
    lfpool *pool = pool_of(store, kind);
    const struct grid *grid = part->grid;
    lfpool_cursor *cursor = &self(store)->cursors[part->index].of[kind];
    *cursor = lfpool_iterate(pool, part->index, PARTS);
    size_t count;
    for (char *next; (next = lfpool_next_run(cursor, &count));)
        for (const char *end = next + count * size; next != end; next += size)
            if (!bullet_fly(kind, (struct bullet *)next, grid, part))
                pool_check(lfpool_release(pool, next));
}

static void fly(struct store *store, struct part *part)
{
    fly_kind(store, PELLET, sizeof(struct bullet), part);
    fly_kind(store, SPINNER, sizeof(struct spinner), part);
    fly_kind(store, MISSILE, sizeof(struct missile), part);
}

static struct bullet *spawn(struct store *store, enum kind kind, size_t part)
{
    return or_exit(lfpool_acquire_in(&self(store)->cursors[part].of[kind]));
}

/* Only the main thread spawns drones, so an ordinary acquire is deterministic too. */
static drone_handle spawn_drone(struct store *store)
{
    struct drone *drone = or_exit(lfpool_spawn(self(store)->prefabs, DRONE));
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

static void advance(struct store *store, enum kind kind)
{
    lfpool_advance(pool_of(store, kind), 1);
}

static struct digest digest_part(struct store *store, size_t part)
{
    const lfpool_handle *first = self(store)->pools.first_handles;
    struct digest digest = {0};
    for (enum kind kind = PELLET; kind != DRONE; kind++) {
        lfpool *pool = pool_of(store, kind);
        lfpool_cursor cursor = lfpool_iterate(pool, part, PARTS);
        for (struct bullet *bullet; (bullet = lfpool_next(&cursor));) {
            uint64_t handles = lfpool_handle_of(pool, bullet) - first[kind];
            if (kind == MISSILE)
                handles = mix(handles, ((struct missile *)bullet)->target - first[DRONE]);
            digest_add(&digest, kind, bullet, handles);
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
    lfpool_prefabs_destroy(self(store)->prefabs);
    size_t leaked = impact_pool_destroy(self(store)->impacts) + job_pool_destroy(self(store)->jobs);
    if (leaked)
        errx(EXIT_FAILURE, "%zu impacts and jobs were never released", leaked);
    free(store);
}

/* No pool has a cap, as a part that filled its share of one would end the determinism. */
static void create_entity_pools(struct pool_store *store, const size_t *peaks)
{
    lfpool_config configs[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++) {
        size_t spare =
            kind == DRONE || !peaks ? 0 : peaks[kind] / 4 + (size_t)PARTS * SPARE_PER_PART;
        configs[kind] = (lfpool_config){
            .name = blueprints[kind].name,
            .object_size = blueprints[kind].size,
            .prototype = blueprints[kind].prototype,
            .initial_objects = peaks ? peaks[kind] + spare : LFPOOL_NONE,
            .entities = true,
            .lifetime = blueprints[kind].lifetime,
        };
    }
    pool_check(lfpool_prefabs_create(configs, KINDS, &store->prefabs));

    for (size_t kind = 0; kind < KINDS; kind++) {
        lfpool *pool = store->pools.at[kind] = lfpool_prefabs_at(store->prefabs, kind);
        store->pools.first_handles[kind] = lfpool_handle_of(pool, or_exit(lfpool_acquire(pool)));
        lfpool_clear(pool);
    }
}

static void create_plain_pools(struct pool_store *store, size_t workers, const size_t *peaks)
{
    size_t spare = workers * SPARE_PER_WORKER;
    lfpool_config impacts = {
        .name = "impact",
        .initial_objects = peaks ? peaks[PELLET] / 50 + spare : LFPOOL_NONE,
    };
    lfpool_config jobs = {.name = "job", .initial_objects = peaks ? spare : LFPOOL_NONE};
    pool_check(impact_pool_create(&impacts, &store->impacts));
    pool_check(job_pool_create(&jobs, &store->jobs));
    store->pools.at[IMPACT_POOL] = impact_pool_untyped(store->impacts);
    store->pools.at[JOB_POOL] = job_pool_untyped(store->jobs);
}

struct store *pool_store_create(size_t workers, const size_t *peaks)
{
    struct pool_store *store = allocate_lines(sizeof *store + workers * sizeof(impact_cache *));
    store->store = (struct store){
        .attach = attach,
        .fly = fly,
        .spawn = spawn,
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
    store->is_prewarmed = peaks != NULL;
    create_entity_pools(store, peaks);
    create_plain_pools(store, workers, peaks);
    return &store->store;
}

struct pools *pool_store_pools(struct store *store)
{
    return &self(store)->pools;
}
