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
    for (int thread = 0; thread < THREADS; thread++)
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
    scribble(object);
    world.reset++;
}

static void on_misuse(lfpool_result why, const void *object, void *context)
{
    (void)object, (void)context;
    EXPECT(world.double_releases, "the pool reports misuse: %s", lfpool_result_string(why));
}

void world_create(void)
{
    const scenario *setting = world.setting;
    const lfpool_config config = {
        .object_size = sizeof(uint64_t),
        .initial_objects = setting->initial ? setting->initial : LFPOOL_NONE,
        .max_objects = setting->cap,
        .construct = setting->lacks_construct ? NULL : on_construct,
        .destruct = setting->lacks_construct ? NULL : on_destruct,
        .activate = setting->has_hooks ? on_activate : NULL,
        .reset = setting->has_hooks || setting->uses_marks ? on_reset : NULL,
        .on_misuse = on_misuse,
        .entities = setting->is_entities,
        .expire = setting->is_entities && setting->has_hooks ? entities_on_expire : NULL,
        .lifetime = setting->has_lifetime ? SOON : 0,
    };
    if (!setting->is_prefab)
        lfpool_create(&config, &world.pool);
    else if (lfpool_prefabs_create(&config, 1, &world.set) == LFPOOL_OK)
        world.pool = lfpool_prefabs_at(world.set, 0);
    EXPECT(world.pool, "create fails");
    if (!setting->is_entities)
        lfp_plain(world.pool)->depot.most_capacity = LFP_MAGAZINE_UNIT - 1;
    if (setting->uses_marks)
        lfpool_detail_use_marks(world.pool);
    world.acquires = world.activated = world.reset = 0;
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

static void check_failure_is_fair(bool saw_stale_memory)
{
    if (own_actor()->construct_has_failed)
        return;
    /* A thread that reads stale memory may take a finished release for one that is in flight. */
    size_t demand = saw_stale_memory ? ledger_worst_demand() : ledger_peak_demand();
    EXPECT(world.setting->cap && demand > world.setting->cap,
           "false exhaustion: thread %d is refused, though at most %zu objects were wanted",
           running, demand);
}

static bool call_acquire(void **out, size_t count, lfpool_cursor *cursor)
{
    lfpool_cache *cache = world_cache();
    if (count > 1)
        return (cache ? lfpool_cache_acquire_n(cache, out, count)
                      : lfpool_acquire_n(world.pool, out, count)) == LFPOOL_OK;
    *out = cursor  ? lfpool_acquire_in(cursor)
           : cache ? lfpool_cache_acquire(cache)
                   : lfpool_acquire(world.pool);
    return *out != NULL;
}

static bool acquire(size_t count, lfpool_cursor *cursor)
{
    void *objects[MOST_OBJECTS];
    unsigned stale_loads = memory_stale_loads();
    own_actor()->construct_has_failed = false;
    ledger_raise_demand(count);
    if (!call_acquire(objects, count, cursor)) {
        check_failure_is_fair(memory_stale_loads() != stale_loads);
        ledger_lower_demand(count);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (world.setting->is_entities)
            entities_note_birth(objects[i]);
        ledger_add(running, objects[i]);
        if (!world.setting->owners_never_write)
            scribble(objects[i]);
    }
    world.acquires += count;
    EXPECT(!world.setting->cap || ledger_total() <= world.setting->cap,
           "more objects are live than the cap");
    return true;
}

bool world_acquire(size_t count)
{
    return acquire(count, NULL);
}

bool world_acquire_in(size_t part, size_t parts)
{
    lfpool_cursor cursor = lfpool_iterate(world.pool, part, parts);
    return acquire(1, &cursor);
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
