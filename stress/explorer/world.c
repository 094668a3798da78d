/* Makes the calls of world.h. All of the library's inline code is compiled here. */
#include "world.h"

#include "../../src/plain/magazine_cache.h"
#include "entities.h"
#include "ledger.h"
#include "memory.h"
#include "trace.h"

world_state world;

/* Each owner writes its object, so a handover that orders too little is a data race. */
static void scribble(void *object)
{
    if (!world.has_overlapped)
        memory_plain_access(object, true);
}

static bool on_construct(void *object, void *context)
{
    (void)context;
    scribble(object);
    actor *self = own_actor();
    if (self->constructs_to_failure && --self->constructs_to_failure == 0) {
        self->construct_has_failed = true;
        return false;
    }
    world.built++;
    return true;
}

static void on_destruct(void *object, void *context)
{
    (void)context;
    scribble(object);
    for (int thread = 0; thread < THREADS && !world.has_overlapped; thread++)
        EXPECT(!ledger_has(thread, object), "an object is destructed while it is in use");
    world.built--;
}

static void on_activate(void *object, void *context)
{
    (void)context;
    scribble(object);
    world.activated++;
}

static void on_reset(void *object, void *context)
{
    (void)context;
    EXPECT(object, "reset is given no object");
    scribble(object);
    world.reset++;
}

static void on_misuse(lfpool_result why, const void *object, void *context)
{
    (void)object, (void)context;
    EXPECT(world.double_releases || world.has_overlapped, "the pool reports misuse: %s",
           lfpool_result_string(why));
    world.has_reported = true;
}

static struct {
    void (*job)(void *work, size_t index);
    void *work;
} jobs;

static void run_job(void)
{
    if (running)
        jobs.job(jobs.work, (size_t)running - 1);
}

/* The audit's jobs run one after the other. */
static void parallel_for(void (*job)(void *, size_t), void *work, size_t count, void *context)
{
    (void)context;
    EXPECT(!is_racing && count < THREADS, "the explorer cannot run these jobs");
    int caller = running;
    jobs.job = job;
    jobs.work = work;
    if (caller)
        threads_race((2U << count) - 2, run_job);
    for (size_t index = 0; !caller && index < count; index++)
        job(work, index);
    running = caller;
}

void world_create(void)
{
    const scenario *setting = world.setting;
    static const lfpool_column column = {.size = sizeof(lfpool_handle)};
    bool constructs = !setting->lacks_construct && !setting->is_packed;
    seam_near_slots = setting->spills ? 0 : UINT32_MAX;
    const lfpool_config config = {
        .object_size = sizeof(uint64_t),
        .initial_objects = setting->initial ? setting->initial : LFPOOL_NONE,
        .max_objects = setting->cap,
        .construct = constructs ? on_construct : NULL,
        .destruct = constructs ? on_destruct : NULL,
        .activate = setting->has_hooks ? on_activate : NULL,
        .reset = setting->has_hooks ? on_reset : NULL,
        .on_misuse = on_misuse,
        .entities = setting->is_entities,
        .expire = setting->is_entities && setting->has_hooks ? entities_on_expire : NULL,
        .lifetime = setting->has_lifetime ? SOON : 0,
        .packed = setting->is_packed,
        .columns = setting->is_packed ? &column : NULL,
        .column_count = setting->is_packed,
        .parallel_for = setting->is_parallel ? parallel_for : NULL,
    };
    if (!setting->is_prefab)
        lfpool_create(&config, &world.pool);
    else if (lfpool_prefabs_create(&config, 1, &world.set) == LFPOOL_OK)
        world.pool = lfpool_prefabs_at(world.set, 0);
    EXPECT(world.pool, "create fails");
    if (!setting->is_entities)
        lfp_plain(world.pool)->depot.most_capacity = LFP_MAGAZINE_UNIT - 1;
    world.acquires = world.most_held = world.activated = world.reset = 0;
}

void world_destroy(size_t live)
{
    world.forbids_probe = true;
    EXPECT((world.set ? lfpool_prefabs_destroy(world.set) : lfpool_destroy(world.pool)) == live,
           "destroy miscounts the live objects");
    world.pool = NULL;
    EXPECT(world.built == 0, "constructs and destructs do not balance");
    EXPECT(!world.setting->has_hooks || world.activated == world.acquires, "activate is miscalled");
    EXPECT(!world.setting->has_hooks || world.reset == world.acquires, "reset is miscalled");
}

lfpool_cache *world_cache(void)
{
    const actor *self = own_actor();
    return self->opened > self->closed ? self->caches[self->in_use] : NULL;
}

static void check_failure_is_fair(bool saw_stale_memory, const lfpool_cursor *cursor)
{
    if (own_actor()->construct_has_failed)
        return;
    /* The audit finds any room that a part has lost. */
    if (cursor && world.setting->cap)
        return;
    /* A thread that reads stale memory may take a finished release for one that is in flight. */
    size_t demand = saw_stale_memory ? ledger_worst_demand() : ledger_peak_demand();
    EXPECT(world.setting->cap && demand > world.setting->cap,
           "false exhaustion: thread %d is refused, though at most %zu objects were wanted",
           running, demand);
}

static size_t call_acquire(void **out, size_t count, lfpool_cursor *cursor)
{
    lfpool_cache *cache = world_cache();
    if (count > 1 && cursor) {
        uint64_t *run = lfpool_acquire_run(cursor, count, &count);
        for (size_t i = 0; i < count; i++)
            out[i] = run + i;
        return count;
    }
    if (count > 1) {
        lfpool_result result = cache ? lfpool_cache_acquire_n(cache, out, count)
                                     : lfpool_acquire_n(world.pool, out, count);
        return result == LFPOOL_OK ? count : 0;
    }
    *out = cursor  ? lfpool_acquire_in(cursor)
           : cache ? lfpool_cache_acquire(cache)
                   : lfpool_acquire(world.pool);
    return *out != NULL;
}

static bool acquire(size_t wanted, lfpool_cursor *cursor)
{
    void *objects[MOST_OBJECTS];
    if (world.has_overlapped) {
        size_t count = call_acquire(objects, wanted, cursor);
        world.acquires += count;
        return count;
    }
    unsigned stale_loads = memory_stale_loads();
    own_actor()->construct_has_failed = false;
    ledger_raise_demand(wanted);
    size_t count = call_acquire(objects, wanted, cursor);
    if (!count)
        check_failure_is_fair(memory_stale_loads() != stale_loads, cursor);
    ledger_lower_demand(wanted - count);
    for (size_t i = 0; i < count; i++) {
        ledger_add(running, objects[i]);
        scribble(objects[i]);
        if (world.setting->is_entities)
            entities_note_birth(objects[i]);
    }
    world.acquires += count;
    if (!is_racing)
        world.most_held = lfp_max(world.most_held, ledger_total());
    EXPECT(!world.setting->cap || ledger_total() <= world.setting->cap,
           "more objects are live than the cap");
    return count;
}

bool world_acquire(size_t count)
{
    return acquire(count, NULL);
}

bool world_acquire_in(size_t part, size_t count)
{
    lfpool_cursor cursor = lfpool_iterate(world.pool, part, 2);
    return acquire(count, &cursor);
}

lfpool_result world_call_release(void *const *objects, size_t count)
{
    lfpool_cache *cache = world_cache();
    if (count == 1 && world.set)
        return lfpool_despawn(world.set, *objects);
    if (count == 1)
        return cache ? lfpool_cache_release(cache, *objects) : lfpool_release(world.pool, *objects);
    return cache ? lfpool_cache_release_n(cache, objects, count)
                 : lfpool_release_n(world.pool, objects, count);
}

void world_release(size_t count)
{
    void *objects[MOST_OBJECTS];
    if (count > ledger_count(running))
        count = ledger_count(running);
    for (size_t i = 0; i < count; i++) {
        scribble(objects[i] = ledger_remove(running));
        if (world.setting->is_entities)
            entities_note_release(objects[i]);
    }
    EXPECT(world_call_release(objects, count) == LFPOOL_OK, "a good release is refused");
    if (!world.setting->is_entities)
        ledger_lower_demand(count);
}

size_t world_iterate(void **given)
{
    size_t count = 0;
    for (size_t part = 0; part < 2; part++) {
        lfpool_cursor cursor = lfpool_iterate(world.pool, part, 2);
        while (count < MOST_OBJECTS && (given[count] = lfpool_next(&cursor)))
            count++;
    }
    return count;
}
