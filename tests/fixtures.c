/* Pools to test, and the steps and checks that many tests share. */
#include "fixtures.h"

#include <stdlib.h>

void *scratch(size_t count, size_t size)
{
    /* Each block is chained to the last, so that leak checkers see that it is kept on purpose. */
    static _Atomic(void *) last;
    union link {
        void *previous;
        max_align_t alignment;
    } *block = calloc(1, sizeof *block + count * size);
    REQUIRE(block);
    /* Relaxed: nothing here follows the chain. */
    block->previous = atomic_exchange_explicit(&last, block, memory_order_relaxed);
    return block + 1;
}

bool is_filled_with(const void *object, size_t size, unsigned char byte)
{
    const unsigned char *bytes = object;
    return bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

lfpool *make_pool(lfpool_config config)
{
    lfpool *pool;
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_OK);
    return pool;
}

lfpool_prefabs *make_prefabs(const lfpool_config *configs, size_t count)
{
    lfpool_prefabs *prefabs;
    REQUIRE_EQ(lfpool_prefabs_create(configs, count, &prefabs), LFPOOL_OK);
    return prefabs;
}

lfpool_config in_buffer(lfpool_config config)
{
    config.memory_size = lfpool_memory_size(&config);
    REQUIRE(config.memory_size > 0);
    config.memory = (char *)scratch(1, config.memory_size + 1) + 1;
    memset(config.memory, 0xa5, config.memory_size);
    return config;
}

lfpool_config of_kind(int kind, lfpool_config config)
{
    config.entities = kind != PLAIN;
    config.packed = kind == PACKED;
    if (config.packed) {
        config.construct = NULL;
        config.destruct = NULL;
    }
    return config;
}

lfpool_config with_storage(int storage, lfpool_config config)
{
    if (storage == GROWING)
        config.max_objects = 0;
    else if (config.max_objects == 0)
        config.max_objects = ROOMY_CAP;
    return storage == BUFFERED ? in_buffer(config) : config;
}

lfpool_config of_variant(int variant, lfpool_config config)
{
    static const lfpool_column columns[] = {{.name = "heat", .size = 4}, {.size = 1}};
    if (variant % KINDS == PACKED) {
        config.columns = columns;
        config.column_count = COUNT_OF(columns);
    }
    return with_storage(variant / KINDS, of_kind(variant % KINDS, config));
}

int stable_variant(int index)
{
    return index / STABLE_KINDS * KINDS + index % STABLE_KINDS;
}

lfpool_config of_entities(int variant, lfpool_config config)
{
    return with_storage(variant % STORAGES, of_kind(ENTITY + variant / STORAGES, config));
}

lfpool *make_entities(int variant, lfpool_config config)
{
    return make_pool(of_entities(variant, config));
}

size_t parallel_fors;

void run_jobs_backwards(void (*job)(void *, size_t), void *work, size_t count, void *context)
{
    (void)context;
    parallel_fors++;
    while (count-- > 0)
        job(work, count);
}

enum { JOB_THREADS = 2 };

struct jobs {
    void (*job)(void *, size_t);
    void *work;
    size_t count;
};

static void run_share_of_jobs(size_t index, void *context)
{
    const struct jobs *jobs = context;
    for (size_t i = index; i < jobs->count; i += JOB_THREADS)
        jobs->job(jobs->work, i);
}

void run_jobs_on_threads(void (*job)(void *, size_t), void *work, size_t count, void *context)
{
    (void)context;
    parallel_fors++;
    run_threads(JOB_THREADS, run_share_of_jobs, &(struct jobs){job, work, count});
}

/* Relaxed: a count must not order the threads that it watches. */
static void count(atomic_size_t *counter)
{
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static bool count_construct(void *object, void *counts)
{
    (void)object;
    count(&((struct hook_counts *)counts)->constructs);
    return true;
}

static void count_activate(void *object, void *counts)
{
    (void)object;
    count(&((struct hook_counts *)counts)->activates);
}

static void count_reset(void *object, void *counts)
{
    (void)object;
    count(&((struct hook_counts *)counts)->resets);
}

static void count_destruct(void *object, void *counts)
{
    (void)object;
    count(&((struct hook_counts *)counts)->destructs);
}

static void count_misuse(lfpool_result why, const void *object, void *context)
{
    struct hook_counts *counts = context;
    count(&counts->misuses);
    counts->last_why = why;
    counts->last_refused = object;
}

lfpool_config counting_misuse(lfpool_config config, struct hook_counts *counts)
{
    config.on_misuse = count_misuse;
    config.context = counts;
    return config;
}

lfpool_config counting_hooks(lfpool_config config, struct hook_counts *counts)
{
    config.construct = config.prototype || config.packed ? NULL : count_construct;
    config.activate = count_activate;
    config.reset = count_reset;
    config.destruct = config.packed ? NULL : count_destruct;
    return counting_misuse(config, counts);
}

struct route route_to(lfpool *pool, bool is_explicit)
{
    struct route route = {pool, is_explicit ? lfpool_cache_create(pool) : NULL};
    REQUIRE(route.cache || !is_explicit);
    return route;
}

struct route open_route(int route, lfpool_config config)
{
    return route_to(make_pool(of_variant(route / 2, config)), route % 2);
}

enum kind kind_of_route(int route)
{
    return (enum kind)(route / 2 % KINDS);
}

struct route open_route_of(enum kind kind, int route, lfpool_config config)
{
    return route_to(make_pool(with_storage(route / 2, of_kind((int)kind, config))), route % 2);
}

struct route open_entity_route(int route, lfpool_config config)
{
    return route_to(make_entities(route / 2, config), route % 2);
}

int stable_route(int index)
{
    return 2 * stable_variant(index / 2) + index % 2;
}

void *route_acquire(struct route route)
{
    return route.cache ? lfpool_cache_acquire(route.cache) : lfpool_acquire(route.pool);
}

lfpool_result route_release(struct route route, void *object)
{
    return route.cache ? lfpool_cache_release(route.cache, object)
                       : lfpool_release(route.pool, object);
}

lfpool_result route_acquire_n(struct route route, void **out, size_t count)
{
    return route.cache ? lfpool_cache_acquire_n(route.cache, out, count)
                       : lfpool_acquire_n(route.pool, out, count);
}

lfpool_result route_release_n(struct route route, void *const *objects, size_t count)
{
    return route.cache ? lfpool_cache_release_n(route.cache, objects, count)
                       : lfpool_release_n(route.pool, objects, count);
}

void **route_take(struct route route, size_t count)
{
    void **objects = scratch(count, sizeof *objects);
    for (size_t i = 0; i < count; i++) {
        objects[i] = route_acquire(route);
        if (!objects[i])
            FAIL("acquire %zu of %zu failed", i + 1, count);
    }
    return objects;
}

void route_give(struct route route, void *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE_EQ(route_release(route, objects[i]), LFPOOL_OK);
}

void *take_one(lfpool *pool)
{
    void *object = lfpool_acquire(pool);
    REQUIRE(object);
    return object;
}

void **take(lfpool *pool, size_t count)
{
    return route_take(route_to(pool, false), count);
}

void give(lfpool *pool, void *const *objects, size_t count)
{
    route_give(route_to(pool, false), objects, count);
}

void route_recycle(struct route route, void *const *objects, size_t count)
{
    route_give(route, objects, count);
    lfpool_advance(route.pool, 0);
}

void recycle(lfpool *pool, void *const *objects, size_t count)
{
    route_recycle(route_to(pool, false), objects, count);
}

lfpool_handle take_handle(lfpool *pool)
{
    lfpool_handle handle = lfpool_handle_of(pool, take_one(pool));
    REQUIRE(handle);
    return handle;
}

lfpool_handle *handles_of(lfpool *pool, void *const *objects, size_t count)
{
    lfpool_handle *handles = scratch(count, sizeof *handles);
    for (size_t i = 0; i < count; i++) {
        handles[i] = lfpool_handle_of(pool, objects[i]);
        REQUIRE(lfpool_resolve(pool, handles[i]) == objects[i]);
    }
    return handles;
}

lfpool_handle *spawn_in(lfpool *pool, size_t part, size_t parts, size_t count)
{
    lfpool_handle *handles = scratch(count, sizeof *handles);
    lfpool_cursor cursor = lfpool_iterate(pool, part, parts);
    for (size_t i = 0; i < count; i++)
        REQUIRE((handles[i] = lfpool_handle_of(pool, lfpool_acquire_in(&cursor))));
    return handles;
}

size_t count_iterated(lfpool *pool, size_t part, size_t parts)
{
    size_t count = 0;
    for (lfpool_cursor cursor = lfpool_iterate(pool, part, parts); lfpool_next(&cursor);)
        count++;
    return count;
}

/* At an odd address, as the buffer needs no alignment. */
static struct snapshot unaligned_buffer(size_t size)
{
    return (struct snapshot){(unsigned char *)scratch(1, size + 1) + 1, size};
}

struct snapshot snapshot_of(lfpool *pool)
{
    struct snapshot snapshot = unaligned_buffer(lfpool_snapshot_size(pool));
    REQUIRE_EQ(lfpool_snapshot(pool, snapshot.bytes, snapshot.size), LFPOOL_OK);
    return snapshot;
}

void restore(lfpool *pool, struct snapshot snapshot)
{
    REQUIRE_EQ(lfpool_restore(pool, snapshot.bytes, snapshot.size), LFPOOL_OK);
}

struct snapshot snapshot_of_set(lfpool_prefabs *set)
{
    struct snapshot snapshot = unaligned_buffer(lfpool_prefabs_snapshot_size(set));
    REQUIRE_EQ(lfpool_prefabs_snapshot(set, snapshot.bytes, snapshot.size), LFPOOL_OK);
    return snapshot;
}

/* A refusal must leave every pool as it was. */
lfpool_result try_restore_set(lfpool_prefabs *set, struct snapshot snapshot)
{
    struct snapshot before = snapshot_of_set(set);
    lfpool_result result = lfpool_prefabs_restore(set, snapshot.bytes, snapshot.size);
    REQUIRE(result == LFPOOL_OK || are_equal(snapshot_of_set(set), before));
    return result;
}

bool are_equal(struct snapshot one, struct snapshot other)
{
    return one.size == other.size && memcmp(one.bytes, other.bytes, one.size) == 0;
}

size_t thin_out(lfpool *pool, void **objects, size_t count, size_t period)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % period == period - 1)
            objects[kept++] = objects[i];
        else
            give(pool, &objects[i], 1);
    }
    advance_keeping(pool, 0, objects, kept);
    return kept;
}

/* The objects form a list, so one that comes twice is released twice, and refused. */
void cycle(lfpool *pool, size_t count)
{
    void **newest = NULL;
    for (size_t i = 0; i < count; i++) {
        void **object = take_one(pool);
        *object = newest;
        newest = object;
    }
    while (newest) {
        void **older = *newest;
        REQUIRE_EQ(lfpool_release(pool, newest), LFPOOL_OK);
        newest = older;
    }
}

void touch_pool(size_t index, void *pool)
{
    (void)index;
    REQUIRE_EQ(lfpool_release(pool, take_one(pool)), LFPOOL_OK);
}

void end_frame(size_t index, lfpool *pool)
{
    rendezvous();
    if (index == 0)
        lfpool_advance(pool, 0);
    rendezvous();
}

void require_no_slot_lost(lfpool *pool)
{
    lfpool_advance(pool, 0);
    lfpool_stats before = stats_of(pool);
    REQUIRE_EQ(before.in_use, 0);
    REQUIRE_EQ(before.acquires, before.releases);
    cycle(pool, before.total);
    REQUIRE_EQ(stats_of(pool).total, before.total);
    lfpool_advance(pool, 0);
}

void require_live(lfpool *pool, size_t parts, void **objects, size_t count)
{
    advance_keeping(pool, 0, objects, count);
    require_iterated(pool, parts, objects, count);
}
