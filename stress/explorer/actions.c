/* The table of the actions that scripts name, and the checks that end each run. */
#include "actions.h"

#include <string.h>

#include "../../src/core/caches.h"
#include "../../src/plain/magazine_cache.h"
#include "entities.h"
#include "late.h"
#include "ledger.h"
#include "memory.h"
#include "system.h"
#include "trace.h"
#include "world.h"

enum { UNCAPPED_PROBE = 5, NEARLY_A_GROUP = 62 };

static const lfp_heap *heap;
static void *doubly_released;
static size_t accepted_releases;

static void get(void)
{
    world_acquire(1);
}

static void get2(void)
{
    world_acquire(2);
}

static void fill(void)
{
    world_acquire(NEARLY_A_GROUP);
}

static void get_in_first_part(void)
{
    world_acquire_in(0, 1);
}

static void get_in_second_part(void)
{
    world_acquire_in(1, 1);
}

static void get_run(void)
{
    world_acquire_in(0, 2);
}

static void put(void)
{
    world_release(1);
}

static void put2(void)
{
    world_release(2);
}

static void open_cache(void)
{
    actor *self = own_actor();
    lfpool_cache *cache = lfpool_cache_create(world.pool);
    EXPECT(cache && self->opened < MOST_CACHES, "no cache can be created");
    self->in_use = self->opened++;
    self->caches[self->in_use] = cache;
}

static void close_cache(void)
{
    lfpool_cache_destroy(own_actor()->caches[own_actor()->closed++]);
}

static void next_cache(void)
{
    own_actor()->in_use++;
}

static void previous_cache(void)
{
    own_actor()->in_use--;
}

static void stock_depot(void)
{
    open_cache();
    world_acquire(world.setting->initial);
    world_release(world.setting->initial);
    close_cache();
}

static void reserve(void)
{
    size_t total = world.setting->cap ? world.setting->cap : lfp_total(world.pool) + 1;
    ledger_raise_demand(1);
    EXPECT(lfpool_reserve(world.pool, total) == LFPOOL_OK, "reserve fails");
    ledger_lower_demand(1);
}

/* Trim claims free slots while it works on them. */
static void trim(void)
{
    ledger_raise_demand(world.setting->cap);
    lfpool_trim(world.pool);
    ledger_lower_demand(world.setting->cap);
}

static void break_construct(void)
{
    own_actor()->constructs_to_failure++;
}

/* It also overstates the caches, so that the next new one makes the array of magazines grow. */
static void hoard(void)
{
    lfp_depot *depot = &lfp_plain(world.pool)->depot;
    while (lfp_depot_take_empty(depot, 0))
        continue;
    LFPOOL_STORE(&depot->caches, lfp_depot_opened(depot), relaxed);
}

static void allow_larger_magazines(void)
{
    lfp_plain(world.pool)->depot.most_capacity = 2 * LFP_MAGAZINE_UNIT - 1;
}

static void share(void)
{
    ledger_add(SHARED, doubly_released = ledger_remove(running));
    accepted_releases = 0;
    world.forbids_probe = true;
}

static void drop(void)
{
    ledger_forget(doubly_released);
    bool is_second = ++world.double_releases == 2;
    if (world_call_release(&doubly_released, 1) == LFPOOL_OK)
        EXPECT(++accepted_releases == 1 || !world.setting->has_sanitizer,
               "both releases are accepted");
    ledger_lower_demand(is_second);
}

static size_t forget_all(void)
{
    size_t count = 0;
    for (int owner = 0; owner < OWNERS; owner++)
        for (; ledger_count(owner); count++)
            ledger_remove(owner);
    ledger_lower_demand(count);
    return count;
}

static void clear(void)
{
    if (world.has_overlapped) {
        world.has_ended_all = true;
        lfpool_clear(world.pool);
        return;
    }
    world.forbids_probe = true;
    size_t live = forget_all();
    EXPECT(lfpool_clear(world.pool) == live, "clear miscounts the objects");
}

static void destroy(void)
{
    world_destroy(forget_all());
}

/* A second pool, which shares only the library's heap and its lists of threads. */
static void create_and_destroy(const lfpool_config *config)
{
    lfpool *other;
    EXPECT(lfpool_create(config, &other) == LFPOOL_OK || world.setting->unloads, "create fails");
    lfpool_destroy(other);
}

static void use_small_pool(void)
{
    create_and_destroy(&(lfpool_config){.object_size = 8, .initial_objects = 1});
}

static void use_large_pool(void)
{
    create_and_destroy(&(lfpool_config){.object_size = 8, .alignment = 4096, .initial_objects = 4});
}

static void acquire_from_other_pool(void)
{
    lfpool *other;
    EXPECT(lfpool_create(&(lfpool_config){.object_size = 8, .initial_objects = 1}, &other) ==
                   LFPOOL_OK &&
               lfpool_acquire(other),
           "a second pool gives no object");
    lfpool_destroy(other);
}

/* So that the heap's next record needs a block. */
static void use_up_records(void)
{
    lfp_records *records = &world.pool->slots.heap->records;
    while (LFPOOL_LOAD(&records->count, relaxed) < LFP_FIRST_RECORDS)
        lfp_records_add(records);
}

static void read_stats(void)
{
    lfp_counts sum = lfp_sum_counts(world.pool);
    EXPECT(sum.acquires <= MOST_OBJECTS && sum.cached <= MOST_OBJECTS &&
               sum.retired <= MOST_OBJECTS,
           "a count in the stats is below zero");
    EXPECT(!world.setting->cap || lfpool_get_stats(world.pool).total <= world.setting->cap,
           "the stats show more slots than the cap");
}

/* A foreign address is looked for in every block. */
static void ask_ownership(void)
{
    EXPECT(!lfpool_owns(world.pool, &world), "the pool owns a foreign address");
}

static void iterate(void)
{
    void *given[MOST_OBJECTS];
    size_t count = world_iterate(given);
    if (world.has_overlapped)
        return;
    if (world.setting->is_entities) {
        entities_check_iteration(given, count);
        return;
    }
    for (int owner = 0; owner < THREADS; owner++)
        for (size_t i = 0; (owner == running || !is_racing) && i < ledger_count(owner); i++)
            ledger_expect_once(ledger_object(owner, i), given, count);
}

static const action actions[] = {
    {"get", get},
    {"get2", get2}, /* one call for two objects */
    {"fill", fill}, /* one call for all but two of a group's slots */
    {"put", put},
    {"put2", put2},
    {"open", open_cache},   /* an explicit cache, which later calls use */
    {"close", close_cache}, /* the oldest that is open */
    {"next", next_cache},
    {"previous", previous_cache},
    {"yield", threads_yield},
    {"exit", system_exit_thread},
    {"restart", system_restart_thread},
    {"reserve", reserve},       /* up to the cap, or one more */
    {"break", break_construct}, /* this thread's next construct fails; said twice, the second */
    {"trim", trim},
    {"clear", clear},
    {"destroy", destroy},
    {"create", world_create},
    {"get-elsewhere", acquire_from_other_pool},
    {"small-pool", use_small_pool},
    {"large-pool", use_large_pool}, /* whose block has a region to itself */
    {"no-records", use_up_records},
    {"owns", ask_ownership},
    {"unload", system_unload},
    {"stats", read_stats},
    {"iterate", iterate},

    /* For plain pools. */
    {"stock", stock_depot}, /* moves the initial objects into the depot's magazines */
    {"hoard", hoard},       /* leaves no empty magazine */
    {"enlarge", allow_larger_magazines},
    {"share", share}, /* gives an object to all threads... */
    {"drop", drop},   /* ...two of which release it, against the rules */

    /* For entity pools. */
    {"get-in-0", get_in_first_part},
    {"get-in-1", get_in_second_part},
    {"run-in-0", get_run}, /* of up to two objects */
    {"handle", entities_share},
    {"retire", entities_retire},
    {"hit", entities_hit},
    {"sweep", entities_sweep},
    {"soon", entities_time_soon},
    {"later", entities_time_later},
    {"never", entities_cancel_timer},
    {"time-left", entities_read_timer},
    {"guess", entities_guess},
    {"advance", entities_advance},
    {"save", entities_save},
    {"restore", entities_restore},
};

const action *action_named(const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        if (strlen(actions[i].name) == length && memcmp(actions[i].name, name, length) == 0)
            return &actions[i];
    return NULL;
}

bool action_is_sync_point(const action *it)
{
    return it->perform == entities_advance || it->perform == entities_save ||
           it->perform == entities_restore;
}

void actions_begin(const scenario *chosen)
{
    world = (world_state){.setting = chosen, .forbids_probe = chosen->is_late};
    memory_is_weak = !chosen->is_late;
    memory_checks_races = !chosen->is_late || chosen->checks_races;
    ledger_reset();
    entities_reset();
    system_reset((system_settings){
        .lacks_barrier = chosen->lacks_barrier,
        .has_sanitizer = chosen->has_sanitizer,
        .has_one_bucket = chosen->has_one_bucket,
        .is_executable = chosen->is_executable,
    });
    world_create();
    heap = world.pool->slots.heap;
}

void actions_probe(void)
{
    if (world.forbids_probe || !world.pool)
        return;
    while ((world.setting->cap || ledger_count(running) < UNCAPPED_PROBE) && world_acquire(1))
        continue;
    world_release(MOST_OBJECTS);
}

/* Without a cap, only what exited threads and closed caches held is sure to be found. */
static void dismiss_threads(void)
{
    for (running = THREADS - 1;; running--) {
        while (world_cache())
            close_cache();
        system_exit_thread();
        if (running == 0)
            break;
    }
    /* A new thread's own cache could be one that an exited thread left, and that was not flushed.
     */
    open_cache();
}

static void take_every_object(void)
{
    size_t total = world.setting->cap;
    if (!total && !world.setting->is_entities) {
        dismiss_threads();
        total = lfp_total(world.pool);
    }
    while (ledger_total() < total)
        world_acquire(1);
    EXPECT(world.setting->is_entities || !total || lfp_total(world.pool) == total,
           "loss: the pool grows, though it has free objects");
    /* This also turns up any duplicate that is left. */
    world_acquire(1);
}

static void check_stats(void)
{
    lfp_counts sum = lfp_sum_counts(world.pool);
    EXPECT(sum.acquires == world.acquires && sum.acquires - sum.releases == ledger_total() &&
               sum.retired == 0,
           "the stats disagree with the ledger");
    EXPECT(lfpool_get_stats(world.pool).peak_in_use >= world.most_held,
           "the peak is under the true one");
    EXPECT(!world.pool->config.construct || lfp_total(world.pool) == world.built,
           "the stats miscount the slots");
}

static void audit_pool(void)
{
    if (world.setting->is_entities && !entities_audit())
        return;
    if (!world.double_releases)
        check_stats();
    iterate();
    take_every_object();
    check_stats();
    iterate();
    EXPECT(lfpool_get_stats(world.pool).refused_releases == world.double_releases / 2,
           "the refused releases are miscounted");
    destroy();
}

void actions_audit(void)
{
    if (world.has_overlapped)
        late_audit();
    if (world.pool)
        audit_pool();
    system_unload();
    EXPECT(system_mapping_count() == 0, "memory is still mapped after the library is unloaded");
    for (size_t place = 0; place < LFPOOL_MAP_SIZE; place++)
        EXPECT(!LFPOOL_LOAD(&heap->contents[place], relaxed), "the address map loses a place");
}
