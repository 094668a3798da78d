#include "actions.h"

#include <lfpool/lfpool.h>
#include <string.h>

#include "../../src/core.h"
#include "ledger.h"
#include "memory.h"
#include "system.h"
#include "threads.h"
#include "trace.h"

enum { MOST_CACHES = 8, UNCAPPED_PROBE = 5, ROOMY_ADDRESS_SPACE = 128 << 10 };

typedef struct actor {
    lfpool_cache *caches[MOST_CACHES];
    size_t opened, closed, in_use;
    unsigned fuse; /* the construct that counts it down to 0 fails */
    bool construct_has_failed;
    lfpool_cursor cursor;
} actor;

static const scenario *setting;

static struct {
    lfpool *pool;
    lfpool_prefabs *set;
    actor actors[THREADS];
    void *shared;
    lfpool_handle handle;
    size_t acquires, built, activated, reset, drops, retirements;
    bool is_sweeping;
} world;

static actor *self(void)
{
    return &world.actors[running];
}

/* One of the thread's explicit caches; or NULL, for its own. */
static lfpool_cache *cache_in_use(void)
{
    return self()->opened > self()->closed ? self()->caches[self()->in_use] : NULL;
}

/* Each owner writes the payload, so a handover that orders too little is a data race. */
static void scribble(void *object)
{
    memory_plain_access(object, true);
}

static bool on_construct(void *object, void *context)
{
    (void)context;
    scribble(object);
    if (self()->fuse && --self()->fuse == 0) {
        self()->construct_has_failed = true;
        return false;
    }
    world.built++;
    return true;
}

static void on_destruct(void *object, void *context)
{
    (void)context;
    scribble(object);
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

static void create(void)
{
    const lfpool_config config = {
        .object_size = sizeof(uint64_t),
        .initial_objects = setting->initial ? setting->initial : LFPOOL_NONE,
        .max_objects = setting->cap,
        .construct = on_construct,
        .destruct = on_destruct,
        .activate = setting->has_hooks ? on_activate : NULL,
        .reset = setting->has_hooks ? on_reset : NULL,
    };
    if (!setting->is_prefab)
        lfpool_create(&config, &world.pool);
    else if (lfpool_prefabs_create(&config, 1, &world.set) == LFPOOL_OK)
        world.pool = lfpool_prefabs_at(world.set, 0);
    EXPECT(world.pool, "create fails");
    world.acquires = world.activated = world.reset = 0;
}

static void check_failure_is_fair(bool saw_stale_memory)
{
    if (self()->construct_has_failed || simulated_system.refuses_memory)
        return;
    /* A thread that reads stale memory may take a finished release for one that is in flight. */
    size_t demand = saw_stale_memory ? ledger_worst_demand() : ledger_peak_demand();
    EXPECT(setting->cap && demand > setting->cap,
           "false exhaustion: thread %d is refused, though at most %zu objects were wanted",
           running, demand);
}

static bool call_acquire(void **out, size_t count)
{
    lfpool_cache *cache = cache_in_use();
    if (count == 1)
        return (*out = cache ? lfpool_cache_acquire(cache) : lfpool_acquire(world.pool)) != NULL;
    return (cache ? lfpool_cache_acquire_n(cache, out, count)
                  : lfpool_acquire_n(world.pool, out, count)) == LFPOOL_OK;
}

static bool acquire(size_t count)
{
    void *objects[MOST_OBJECTS];
    unsigned stale_loads = memory_stale_loads();
    self()->construct_has_failed = false;
    ledger_raise_demand(count);
    if (!call_acquire(objects, count)) {
        check_failure_is_fair(memory_stale_loads() != stale_loads);
        ledger_lower_demand(count);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        ledger_add(running, objects[i]);
        scribble(objects[i]);
    }
    world.acquires += count;
    EXPECT(!setting->cap || ledger_total() <= setting->cap, "more objects are live than the cap");
    return true;
}

static lfpool_result call_release(void *const *objects, size_t count)
{
    lfpool_cache *cache = cache_in_use();
    if (count == 1 && world.set)
        return lfpool_despawn(world.set, *objects);
    if (count == 1)
        return cache ? lfpool_cache_release(cache, *objects) : lfpool_release(world.pool, *objects);
    return cache ? lfpool_cache_release_n(cache, objects, count)
                 : lfpool_release_n(world.pool, objects, count);
}

/* Releases fewer if an acquire has failed. */
static void release(size_t count)
{
    void *objects[MOST_OBJECTS];
    count = lfp_min(count, ledger_count(running));
    for (size_t i = 0; i < count; i++)
        scribble(objects[i] = ledger_remove(running));
    EXPECT(call_release(objects, count) == LFPOOL_OK, "a good release is refused");
    ledger_lower_demand(count);
}

static void get(void)
{
    acquire(1);
}

static void get2(void)
{
    acquire(2);
}

static void put(void)
{
    release(1);
}

static void put2(void)
{
    release(2);
}

static void open_cache(void)
{
    lfpool_cache *cache = lfpool_cache_create(world.pool);
    EXPECT(cache && self()->opened < MOST_CACHES, "no cache can be created");
    self()->in_use = self()->opened++;
    self()->caches[self()->in_use] = cache;
}

static void close_cache(void)
{
    lfpool_cache_destroy(self()->caches[self()->closed++]);
}

static void next_cache(void)
{
    self()->in_use++;
}

static void previous_cache(void)
{
    self()->in_use--;
}

static void reserve(void)
{
    ledger_raise_demand(1);
    EXPECT(lfpool_reserve(world.pool, setting->cap) == LFPOOL_OK, "reserve fails");
    ledger_lower_demand(1);
}

static void break_construct(void)
{
    self()->fuse++;
}

static void starve(void)
{
    simulated_system.refuses_memory = true;
    while (lfpool_cache_create(world.pool))
        continue;
}

static void feed(void)
{
    simulated_system.refuses_memory = false;
}

static void hoard(void)
{
    while (lfp_depot_take_roomy(&world.pool->depot, false))
        continue;
}

static void share(void)
{
    ledger_add(SHARED, world.shared = ledger_remove(running));
}

static void drop(void)
{
    if (ledger_count(SHARED))
        ledger_remove(SHARED);
    if (call_release(&world.shared, 1) == LFPOOL_OK)
        EXPECT(++world.retirements == 1 || !setting->has_sanitizer, "both releases are accepted");
    if (++world.drops == 2)
        ledger_lower_demand(1);
}

static void make_handle(void)
{
    share();
    world.handle = lfpool_handle_of(world.pool, world.shared);
}

static void doom_shared(void)
{
    if (ledger_count(SHARED))
        ledger_add(DOOMED, ledger_remove(SHARED));
}

static void note_retirement(lfpool_result result)
{
    EXPECT(result != LFPOOL_OK || ++world.retirements == 1, "two calls both retire an object");
    doom_shared();
}

static void retire(void)
{
    note_retirement(lfpool_retire(world.pool, world.handle));
}

static void hit(void)
{
    void *object = lfpool_resolve(world.pool, world.handle);
    if (object) {
        memory_plain_access(object, false);
        note_retirement(call_release(&object, 1));
    }
}

static void set_timer(void)
{
    lfpool_release_after(world.pool, world.handle, 1);
    doom_shared();
}

static void retire_own(void)
{
    void *object = ledger_remove(running);
    ledger_add(DOOMED, object);
    EXPECT(lfpool_retire(world.pool, lfpool_handle_of(world.pool, object)) == LFPOOL_OK,
           "an owner cannot retire its object");
}

static size_t forget(int owner)
{
    size_t count = ledger_count(owner);
    while (ledger_count(owner))
        ledger_remove(owner);
    return count;
}

static void advance(void)
{
    size_t due = forget(DOOMED), released = lfpool_advance(world.pool, 1);
    EXPECT(released == due, "advance releases %zu objects of %zu", released, due);
    ledger_lower_demand(due);
}

static size_t forget_all(void)
{
    size_t count = 0;
    for (int owner = 0; owner < OWNERS; owner++)
        count += forget(owner);
    ledger_lower_demand(count);
    return count;
}

static void clear(void)
{
    world.is_sweeping = true;
    EXPECT(lfpool_clear(world.pool) == forget_all(), "clear miscounts the objects");
}

static void trim(void)
{
    world.is_sweeping = true;
    lfpool_trim(world.pool);
}

static void destroy(void)
{
    world.is_sweeping = true;
    size_t live = world.set ? lfpool_prefabs_destroy(world.set) : lfpool_destroy(world.pool);
    EXPECT(live == forget_all(), "destroy miscounts the live objects");
    EXPECT(world.built == 0, "constructs and destructs do not balance");
    EXPECT(system_mapping_count() == 0, "destroy leaves memory mapped");
    EXPECT(!setting->has_hooks || world.activated == world.acquires, "activate is miscalled");
    EXPECT(!setting->has_hooks || world.reset == world.acquires, "reset is miscalled");
}

static void read_stats(void)
{
    lfpool_stats stats = lfpool_get_stats(world.pool);
    EXPECT(stats.in_use <= stats.total && stats.in_use + stats.available == stats.total &&
               (!setting->cap || stats.total <= setting->cap),
           "the stats contradict themselves");
}

static void expect_given_once(int owner, void *const *given, size_t count)
{
    for (size_t held = 0; held < ledger_count(owner); held++) {
        size_t times = 0;
        for (size_t i = 0; i < count; i++)
            times += given[i] == ledger_object(owner, held);
        EXPECT(times == 1, "iteration gives a live object %zu times", times);
    }
}

static void begin_iteration(void)
{
    self()->cursor = lfpool_iterate(world.pool, 0, 1);
}

static void finish_iteration(void)
{
    void *given[MOST_OBJECTS];
    size_t count = 0;
    while (count < MOST_OBJECTS && (given[count] = lfpool_next(&self()->cursor)))
        count++;
    for (int owner = 0; owner < THREADS; owner++)
        if (owner == running || !is_racing)
            expect_given_once(owner, given, count);
}

static void iterate(void)
{
    begin_iteration();
    finish_iteration();
}

static const action actions[] = {
    {"get", get},
    {"get2", get2}, /* one call for two objects */
    {"put", put},
    {"put2", put2},
    {"open", open_cache},   /* an explicit cache, which later calls use */
    {"close", close_cache}, /* the oldest that is open */
    {"next", next_cache},
    {"previous", previous_cache},
    {"yield", threads_yield},
    {"exit", system_exit_thread},
    {"reserve", reserve},       /* up to the cap */
    {"break", break_construct}, /* this thread's next construct fails; said twice, the second */
    {"starve", starve},         /* the system refuses memory, and no explicit cache is left */
    {"feed", feed},
    {"hoard", hoard},        /* no empty magazine is left */
    {"share", share},        /* gives an object to all threads, two of which then... */
    {"drop", drop},          /* ...release it, against the rules */
    {"handle", make_handle}, /* shares an object by its handle, for the next three */
    {"retire", retire},
    {"hit", hit}, /* resolves, reads and releases it */
    {"timer", set_timer},
    {"retire-own", retire_own},
    {"advance", advance},
    {"clear", clear},
    {"trim", trim},
    {"destroy", destroy},
    {"create", create},
    {"stats", read_stats},
    {"iterate", iterate},
    {"begin", begin_iteration}, /* the same in two halves */
    {"finish", finish_iteration},
};

const action *action_named(const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        if (strlen(actions[i].name) == length && memcmp(actions[i].name, name, length) == 0)
            return &actions[i];
    return NULL;
}

void actions_begin(const scenario *chosen)
{
    setting = chosen;
    memset(&world, 0, sizeof world);
    ledger_reset();
    system_reset((system_settings){
        .spare_address_space = setting->has_small_home ? 0 : ROOMY_ADDRESS_SPACE,
        .lacks_barrier = setting->lacks_barrier,
        .has_sanitizer = setting->has_sanitizer,
    });
    create();
}

void actions_probe(void)
{
    /* No acquire may overlap a sync point, or a racing double release. */
    if (world.is_sweeping || (world.shared && !world.handle))
        return;
    while ((setting->cap || ledger_count(running) < UNCAPPED_PROBE) && acquire(1))
        continue;
    release(MOST_OBJECTS);
}

/* Without a cap, only what exited threads and closed caches held is sure to be found. */
static void dismiss_threads(void)
{
    for (int thread = THREADS; thread--;) {
        threads_become(thread);
        while (cache_in_use())
            close_cache();
        system_exit_thread();
    }
}

static void take_every_object(void)
{
    if (!setting->cap) {
        dismiss_threads();
        /* A seat could come with objects that were never reaped. */
        open_cache();
    }
    size_t total = setting->cap ? setting->cap : world.built;
    while (ledger_total() < total)
        acquire(1);
    EXPECT(world.built == total, "loss: the pool grows, though it has free objects");
    /* This also turns up any duplicate that is left. */
    acquire(1);
}

static void check_stats(void)
{
    lfpool_stats stats = lfpool_get_stats(world.pool);
    EXPECT(stats.in_use == ledger_total() && stats.total == world.built &&
               stats.acquires == world.acquires,
           "the stats disagree with the ledger");
}

void actions_audit(void)
{
    feed();
    if (!world.drops)
        check_stats();
    iterate();
    advance();
    take_every_object();
    check_stats();
    iterate();
    EXPECT(lfpool_get_stats(world.pool).refused_releases == world.drops / 2,
           "the refused releases are miscounted");

    for (size_t i = 0; world.handle && i < ledger_count(running); i++)
        EXPECT(lfpool_handle_of(world.pool, ledger_object(running, i)) != world.handle,
               "a stale handle names the slot's next occupant");
    destroy();
}
