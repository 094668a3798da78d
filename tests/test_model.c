/* Drives seeded sequences of all calls, over varied configs, against a simple model. After each
 * call the results, the stats and the hook counts must agree. A failure's `_i` is its seed. */
#include "fixtures.h"

enum { SEEDS = SCALED(60), STEPS = 1500, MOST_IN_USE = 2600, CACHES = 3, REMEMBERED = 64 };

/* An object in use. */
struct entry {
    unsigned char *object;
    lfpool_handle handle; /* 0 until it has one */
    bool retired, timed;
    uint64_t deadline;
    unsigned char mark; /* fills the object */
};

static struct {
    struct entry entries[MOST_IN_USE];
    size_t count;
    uint64_t now;
    uint64_t acquires, releases, failures, refusals, peak, most_cached;
    struct entry gone[REMEMBERED]; /* some that were released */
} model;

static uint64_t seed;
static lfpool_config config;
static struct hook_counts counts;
static lfpool *pool;
static struct route routes[CACHES];
static void *batch[MOST_IN_USE];

enum { PROTOTYPE_BYTE = 0x70 };

/* Chance */

static size_t below(size_t bound)
{
    return random_below(&seed, bound);
}

#define ONE_OF(...) ((const size_t[]){__VA_ARGS__})[below(COUNT_OF(((size_t[]){__VA_ARGS__})))]

/* Mostly a few, and now and then enough to pass through whole magazines. */
static size_t some(size_t most)
{
    size_t bound = ONE_OF(4, 4, 4, 4, 40, 40, 300, MOST_IN_USE);
    return below(1 + (bound < most ? bound : most));
}

static uint64_t some_ticks(void)
{
    return below(20) ? below(ONE_OF(2, 10, 100, 5000)) : random_bits(&seed) >> (3 + below(61));
}

static struct route any_route(void)
{
    return routes[below(CACHES)];
}

/* NULL if nothing is in use. */
static struct entry *any_entry(void)
{
    return model.count ? &model.entries[below(model.count)] : NULL;
}

static void choose_config(void)
{
    config.object_size = ONE_OF(1, 8, 12, 24, 64, 100, 600);
    config.alignment = ONE_OF(0, 0, 0, 1, 16, 128);
    config.max_objects = ONE_OF(1, 7, 32, 200, 1100, 2500);
    config.initial_objects = ONE_OF(0, LFPOOL_NONE, 1 + below(config.max_objects));
    config.lifetime = ONE_OF(0, 0, 0, 1, 150);
    if (below(3) == 0)
        config.prototype =
            memset(scratch(1, config.object_size), PROTOTYPE_BYTE, config.object_size);
    config = below(2) ? counting_hooks(config, &counts) : counting_misuse(config, &counts);
    config = of_kind((int)ONE_OF(GROWING, GROWING, CAPPED, CAPPED, BUFFERED), config);
}

/* The model */

static uint64_t after(uint64_t ticks)
{
    return ticks > UINT64_MAX - model.now ? UINT64_MAX : model.now + ticks;
}

static bool has_room_for(size_t count)
{
    return !config.max_objects || model.count + count <= config.max_objects;
}

static void note_acquired(unsigned char *object)
{
    REQUIRE(!config.alignment || (uintptr_t)object % config.alignment == 0);
    REQUIRE(!config.prototype || is_filled_with(object, config.object_size, PROTOTYPE_BYTE));
    struct entry *entry = &model.entries[model.count++];
    *entry = (struct entry){.object = object,
                            .handle = config.lifetime ? lfpool_handle_of(pool, object) : 0,
                            .timed = config.lifetime != 0,
                            .deadline = after(config.lifetime),
                            .mark = (unsigned char)++model.acquires};
    memset(object, entry->mark, config.object_size);
    model.peak = model.count > model.peak ? model.count : model.peak;
}

/* Call this while the object may still be read. The last entry takes its place. */
static void note_freed(struct entry *entry)
{
    REQUIRE(is_filled_with(entry->object, config.object_size, entry->mark));
    model.gone[model.releases++ % REMEMBERED] = *entry;
    *entry = model.entries[--model.count];
}

static lfpool_result note_retired(struct entry *entry)
{
    bool was_retired = entry->retired;
    entry->retired = true;
    return was_retired ? LFPOOL_NOT_LIVE : LFPOOL_OK;
}

static lfpool_result note_released(struct entry *entry)
{
    if (entry->handle)
        return note_retired(entry);
    note_freed(entry);
    return LFPOOL_OK;
}

/* Steps: each makes calls on the pool and on the model, and compares their results. */

static void acquire_one(void)
{
    if (model.count == MOST_IN_USE)
        return;
    void *object = route_acquire(any_route());
    REQUIRE_EQ(object != NULL, has_room_for(1));
    if (object)
        note_acquired(object);
    else
        model.failures++;
}

static void acquire_batch(void)
{
    size_t count = some(MOST_IN_USE - model.count);
    bool fits = has_room_for(count);
    REQUIRE_EQ(route_acquire_n(any_route(), batch, count), fits ? LFPOOL_OK : LFPOOL_EXHAUSTED);
    for (size_t i = 0; fits && i < count; i++)
        note_acquired(batch[i]);
    model.failures += !fits;
}

static void release_one(void)
{
    struct entry *entry = any_entry();
    void *object = entry ? entry->object : NULL;
    lfpool_result expected = entry ? note_released(entry) : LFPOOL_OK;
    REQUIRE_EQ(route_release(any_route(), object), expected);
}

static void release_batch(void)
{
    size_t count = some(model.count);
    lfpool_result first_error = LFPOOL_OK;
    for (size_t i = 0; i < count; i++) {
        bool is_foreign = below(100) == 0;
        struct entry *entry = any_entry();
        batch[i] = entry->object;
        if (is_foreign)
            batch[i] = &model;
        model.refusals += is_foreign;
        lfpool_result result = is_foreign ? LFPOOL_FOREIGN : note_released(entry);
        first_error = first_error == LFPOOL_OK ? result : first_error;
    }
    REQUIRE_EQ(route_release_n(any_route(), batch, count), first_error);
}

static void release_again(void)
{
    void *object = model.gone[below(REMEMBERED)].object;
    for (size_t i = 0; i < model.count; i++)
        if (model.entries[i].object == object)
            return;
    if (!object)
        return;
    REQUIRE_EQ(lfpool_handle_of(pool, object), 0);
    REQUIRE_EQ(route_release(any_route(), object),
               lfpool_owns(pool, object) ? LFPOOL_NOT_LIVE : LFPOOL_FOREIGN);
    model.refusals++;
}

/* Some entry, which now has a handle. */
static struct entry *any_named_entry(void)
{
    struct entry *entry = any_entry();
    if (!entry)
        return NULL;
    lfpool_handle handle = lfpool_handle_of(pool, entry->object);
    if (!entry->handle)
        entry->handle = handle;
    REQUIRE(entry->handle);
    REQUIRE_EQ(handle, entry->retired ? 0 : entry->handle);
    return entry;
}

static void resolve(void)
{
    const struct entry *entry = any_named_entry();
    if (entry)
        REQUIRE(lfpool_resolve(pool, entry->handle) == (entry->retired ? NULL : entry->object));
}

static void retire(void)
{
    struct entry *entry = any_named_entry();
    if (entry)
        REQUIRE_EQ(lfpool_retire(pool, entry->handle), note_retired(entry));
}

static void set_timers(void)
{
    for (size_t left = some(model.count / 4 + !!model.count); left > 0; left--) {
        struct entry *entry = any_named_entry();
        uint64_t ticks = below(50) ? some_ticks() : UINT64_MAX;
        REQUIRE_EQ(lfpool_release_after(pool, entry->handle, ticks),
                   entry->retired ? LFPOOL_NOT_LIVE : LFPOOL_OK);
        entry->timed = true;
        entry->deadline = after(ticks);
    }
}

static void use_stale_handle(void)
{
    lfpool_handle handle = model.gone[below(REMEMBERED)].handle;
    REQUIRE(!lfpool_resolve(pool, handle));
    REQUIRE_EQ(lfpool_retire(pool, handle), LFPOOL_NOT_LIVE);
    REQUIRE_EQ(lfpool_release_after(pool, handle, 0), LFPOOL_NOT_LIVE);
}

static void advance(void)
{
    uint64_t ticks = some_ticks();
    size_t before = model.count;
    model.now = after(ticks);
    for (size_t i = before; i-- > 0;) {
        struct entry *entry = &model.entries[i];
        if (entry->retired || (entry->timed && entry->deadline <= model.now))
            note_freed(entry);
    }
    REQUIRE_EQ(lfpool_advance(pool, ticks), before - model.count);
}

static void clear(void)
{
    size_t before = model.count;
    while (model.count > 0)
        note_freed(model.entries);
    REQUIRE_EQ(lfpool_clear(pool), before);
}

static void trim(void)
{
    lfpool_stats before = stats_of(pool);
    size_t bytes = lfpool_trim(pool);
    REQUIRE(stats_of(pool).total <= before.total);
    REQUIRE_EQ(bytes, config.memory ? 0 : before.bytes - stats_of(pool).bytes);
}

static void reserve(void)
{
    size_t total = some(MOST_IN_USE), before = stats_of(pool).total;
    bool fits = !config.max_objects || total <= config.max_objects;
    REQUIRE_EQ(lfpool_reserve(pool, total), fits ? LFPOOL_OK : LFPOOL_EXHAUSTED);
    REQUIRE_EQ(stats_of(pool).total, fits && total > before ? total : before);
}

/* Lists the live objects in `batch`, and returns their number. */
static size_t list_live(void)
{
    size_t live = 0;
    for (size_t i = 0; i < model.count; i++)
        if (!model.entries[i].retired)
            batch[live++] = model.entries[i].object;
    return live;
}

static void iterate(void)
{
    require_live(pool, 1 + below(5), batch, list_live());
}

static void replace_cache(void)
{
    struct route *route = &routes[1 + below(CACHES - 1)];
    lfpool_cache_destroy(route->cache);
    *route = route_to(pool, true);
}

static void take_steps(size_t index, void *count);

static void visit_another_thread(void)
{
    static bool visiting;
    if (visiting)
        return;
    visiting = true;
    run_threads(1, take_steps, &(size_t){20});
    visiting = false;
}

static const struct {
    void (*take)(void);
    size_t weight;
} steps[] = {
    {acquire_one, 50},     {acquire_batch, 16}, {release_one, 40},  {release_batch, 20},
    {release_again, 8},    {resolve, 8},        {retire, 8},        {set_timers, 8},
    {use_stale_handle, 8}, {advance, 14},       {clear, 1},         {trim, 3},
    {reserve, 2},          {iterate, 3},        {replace_cache, 2}, {visit_another_thread, 1},
};

static void take_any_step(void)
{
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        total += steps[i].weight;
    size_t chosen = 0;
    for (size_t draw = below(total); draw >= steps[chosen].weight; chosen++)
        draw -= steps[chosen].weight;
    steps[chosen].take();
}

static void compare_counts(lfpool_stats before)
{
    lfpool_stats stats = stats_of(pool);
    REQUIRE_EQ(stats.in_use, model.count);
    REQUIRE_EQ(stats.retired, model.count - list_live());
    REQUIRE_EQ(stats.acquires, model.acquires);
    REQUIRE_EQ(stats.releases, model.releases);
    REQUIRE_EQ(stats.failed_acquires, model.failures);
    REQUIRE_EQ(stats.refused_releases, model.refusals);
    REQUIRE(!config.max_objects || stats.total <= config.max_objects);
    REQUIRE(stats.growths >= before.growths + (stats.total > before.total));

    model.most_cached = stats.cached > model.most_cached ? stats.cached : model.most_cached;
    REQUIRE(stats.peak_in_use >= model.peak);
    REQUIRE(stats.peak_in_use <= model.peak + model.most_cached);

    REQUIRE_EQ(counts.misuses, model.refusals);
    REQUIRE_EQ(counts.activates, config.activate ? model.acquires : 0);
    REQUIRE_EQ(counts.resets, config.reset ? model.releases : 0);
    if (config.construct)
        REQUIRE_EQ(counts.constructs - counts.destructs, stats.total);
}

static void take_steps(size_t index, void *count)
{
    (void)index;
    for (size_t i = 0; i < *(size_t *)count; i++) {
        lfpool_stats before = stats_of(pool);
        take_any_step();
        compare_counts(before);
    }
}

TEST_EACH(pool_agrees_with_the_model, SEEDS)
{
    seed = (uint64_t)_i;
    choose_config();
    pool = make_pool(config);
    for (size_t i = 0; i < CACHES; i++)
        routes[i] = route_to(pool, i > 0);
    take_steps(0, &(size_t){STEPS});

    size_t destructs_due = counts.destructs + stats_of(pool).total;
    REQUIRE_EQ(lfpool_destroy(pool), list_live());
    if (config.destruct) {
        REQUIRE_EQ(counts.resets, model.acquires);
        REQUIRE_EQ(counts.destructs, destructs_due);
    }
}
