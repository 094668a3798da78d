/* Drives seeded sequences of all calls, over varied configs of every kind, against a simple model.
 * After each call the results, the stats and the hook counts must agree. A failure's `_i` is its
 * seed. */
#include "fixtures.h"

enum { SEEDS = SCALED(120), STEPS = 1500, MOST_IN_USE = 2600, CACHES = 3, REMEMBERED = 64 };
enum { PARTS = 3 };

/* An object in use. */
struct entry {
    unsigned char *object; /* NULL if it was retired when it moved or was restored */
    lfpool_handle handle;  /* 0 in a plain pool */
    bool is_new, retired, timed;
    bool is_due, born_in_hook; /* within an advance */
    uint64_t deadline;
    uint64_t birth;     /* the advances before it */
    unsigned char mark; /* fills the object and its elements */
};

/* What a snapshot holds. */
static struct contents {
    struct entry entries[MOST_IN_USE];
    size_t count;
    uint64_t now, advances;
    bool is_divided;               /* lfpool_acquire_in has been called in this frame */
    struct entry gone[REMEMBERED]; /* some that were released */
} model, saved_model;

/* What it does not. */
static struct tally {
    uint64_t acquires, releases, failures, refusals, peak;
} tally;

static struct snapshot saved;
static bool is_advancing;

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
    return below(20) ? below(ONE_OF(2, 10, 100, 5000)) : random_bits(&seed) >> (8 + below(56));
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

static void expire(void *object, void *context);

static void choose_columns(void)
{
    static lfpool_column columns[3];
    config.columns = columns;
    config.column_count = below(1 + COUNT_OF(columns));
    for (size_t i = 0; i < config.column_count; i++) {
        size_t size = columns[i].size = ONE_OF(1, 2, 4, 8, 12, 16, 33);
        columns[i].prototype = below(2) ? memset(scratch(1, size), PROTOTYPE_BYTE, size) : NULL;
    }
}

static void choose_config(int kind)
{
    config = of_kind(kind, config);
    config.object_size = ONE_OF(1, 8, 12, 24, 64, 100, 600);
    config.alignment = ONE_OF(0, 0, 0, 1, 16, 128);
    config.max_objects = ONE_OF(1, 7, 32, 200, 1100, 2500);
    config.initial_objects = ONE_OF(0, LFPOOL_NONE, 1 + below(config.max_objects));
    config.lifetime = config.entities ? ONE_OF(0, 0, 1, 150) : 0;
    config.expire = config.entities && below(2) ? expire : NULL;
    config.keep_newest = config.entities ? ONE_OF(0, 0, 0, 5, 150) : 0;
    config.parallel_for = config.entities && below(2) ? run_jobs_backwards : NULL;
    if (config.packed)
        choose_columns();
    if (below(3) == 0)
        config.prototype =
            memset(scratch(1, config.object_size), PROTOTYPE_BYTE, config.object_size);
    config = below(2) ? counting_hooks(config, &counts) : counting_misuse(config, &counts);
    if (below(2)) { /* which allows snapshots */
        config.construct = NULL;
        config.destruct = NULL;
    }
    config = with_storage((int)ONE_OF(GROWING, GROWING, CAPPED, CAPPED, BUFFERED), config);
}

/* The model */

static uint64_t after(uint64_t ticks)
{
    return ticks > UINT64_MAX - model.now ? UINT64_MAX : model.now + ticks;
}

static size_t stride(void)
{
    size_t alignment = config.alignment ? config.alignment : 1;
    return (config.object_size + alignment - 1) / alignment * alignment;
}

static bool has_room_for(size_t count)
{
    return !config.max_objects || model.count + count <= config.max_objects;
}

static void note_acquired(unsigned char *object)
{
    REQUIRE(!config.alignment || (uintptr_t)object % config.alignment == 0);
    if (config.prototype || config.packed)
        REQUIRE(is_filled_with(object, config.object_size, config.prototype ? PROTOTYPE_BYTE : 0));
    struct entry *entry = &model.entries[model.count++];
    *entry = (struct entry){.object = object,
                            .handle = config.entities ? lfpool_handle_of(pool, object) : 0,
                            .is_new = config.entities,
                            .born_in_hook = is_advancing,
                            .timed = config.lifetime != 0,
                            .deadline = after(config.lifetime),
                            .birth = model.advances,
                            .mark = (unsigned char)++tally.acquires};
    memset(object, entry->mark, config.object_size);
    for (size_t i = 0; i < config.column_count; i++) {
        const lfpool_column *column = &config.columns[i];
        void *element = lfpool_field(pool, object, i);
        REQUIRE(is_filled_with(element, column->size, column->prototype ? PROTOTYPE_BYTE : 0));
        memset(element, entry->mark, column->size);
    }
    tally.peak = model.count > tally.peak ? model.count : tally.peak;
}

static void require_mark(const struct entry *entry)
{
    REQUIRE(!entry->object || is_filled_with(entry->object, config.object_size, entry->mark));
    for (size_t i = 0; entry->object && i < config.column_count; i++)
        REQUIRE(is_filled_with(lfpool_field(pool, entry->object, i), config.columns[i].size,
                               entry->mark));
}

/* After a sync point that may have moved the objects. */
static void find_objects(void)
{
    for (struct entry *entry = model.entries; entry < model.entries + model.count; entry++) {
        entry->object = lfpool_resolve(pool, entry->handle);
        REQUIRE_EQ(!entry->object, entry->retired);
        require_mark(entry);
    }
}

/* The last entry takes its place. */
static void note_freed(struct entry *entry)
{
    model.gone[tally.releases++ % REMEMBERED] = *entry;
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
    if (!entry || !entry->object)
        return LFPOOL_OK;
    require_mark(entry);
    if (config.entities)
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
        tally.failures++;
}

/* The parts divide what is free at the first call. Other acquires may then take from any share. */
static size_t checked_room(const lfpool_cursor *cursor)
{
    size_t room = lfpool_room(cursor), free = config.max_objects - model.count;
    if (!config.max_objects || !config.entities)
        REQUIRE_EQ(room, config.max_objects ? free : SIZE_MAX);
    else if (model.is_divided)
        REQUIRE(room <= free);
    else
        REQUIRE(room == free / PARTS || room == (free + PARTS - 1) / PARTS);
    return room;
}

static void acquire_in_part(void)
{
    size_t part = below(PARTS), wanted = some(MOST_IN_USE - model.count), count;
    if (wanted == 0)
        return;
    lfpool_cursor cursor = lfpool_iterate(pool, part, PARTS);
    size_t room = checked_room(&cursor);
    unsigned char *run;
    if (below(2)) {
        run = lfpool_acquire_run(&cursor, wanted, &count);
    } else {
        run = lfpool_acquire_in(&cursor);
        count = run != NULL;
    }
    REQUIRE((run != NULL) == (room > 0) && (count > 0) == (room > 0));
    REQUIRE(count <= wanted && count <= room);
    REQUIRE(!config.max_objects || lfpool_room(&cursor) == room - count);
    for (size_t i = 0; i < count; i++)
        note_acquired(run + i * stride());
    model.is_divided = true;
    tally.failures += !run;
}

static void acquire_batch(void)
{
    size_t count = some(MOST_IN_USE - model.count);
    bool fits = has_room_for(count);
    REQUIRE_EQ(route_acquire_n(any_route(), batch, count), fits ? LFPOOL_OK : LFPOOL_EXHAUSTED);
    for (size_t i = 0; fits && i < count; i++)
        note_acquired(batch[i]);
    tally.failures += !fits;
}

static void release_one(void)
{
    struct entry *entry = any_entry();
    void *object = entry ? entry->object : NULL;
    lfpool_result expected = note_released(entry);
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
        tally.refusals += is_foreign;
        lfpool_result result = is_foreign ? LFPOOL_FOREIGN : note_released(entry);
        first_error = first_error == LFPOOL_OK ? result : first_error;
    }
    REQUIRE_EQ(route_release_n(any_route(), batch, count), first_error);
}

static void release_again(void)
{
    void *object = model.gone[below(REMEMBERED)].object;
    for (size_t i = 0; i < model.count; i++)
        if (model.entries[i].object == object || !model.entries[i].object)
            return;
    if (!object || config.packed)
        return;
    REQUIRE(!config.entities || !lfpool_handle_of(pool, object));
    REQUIRE_EQ(route_release(any_route(), object),
               lfpool_owns(pool, object) ? LFPOOL_NOT_LIVE : LFPOOL_FOREIGN);
    tally.refusals++;
}

static void resolve(void)
{
    const struct entry *entry = any_entry();
    if (!entry)
        return;
    uint64_t time_left = entry->deadline > model.now ? entry->deadline - model.now : 0;
    REQUIRE(lfpool_resolve(pool, entry->handle) == (entry->retired ? NULL : entry->object));
    REQUIRE_EQ(lfpool_handle_of(pool, entry->object), entry->retired ? 0 : entry->handle);
    REQUIRE_EQ(lfpool_time_left(pool, entry->handle), entry->retired ? 0
                                                      : entry->timed ? time_left
                                                                     : LFPOOL_NEVER);
}

static void retire(void)
{
    struct entry *entry = any_entry();
    if (entry)
        REQUIRE_EQ(lfpool_retire(pool, entry->handle), note_retired(entry));
}

static void retire_in_runs(void)
{
    size_t count, doomed = below(256), expected = 0, ended = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (unsigned char *run; (run = lfpool_next_run(&cursor, &count));) {
        uint8_t flags[LFPOOL_MAX_RUN];
        for (size_t i = 0; i < count; i++)
            flags[i] = (run[i * stride()] & doomed) == doomed;
        ended += lfpool_retire_where(pool, run, flags, count);
    }
    for (struct entry *entry = model.entries; entry < model.entries + model.count; entry++)
        if (!entry->is_new && (entry->mark & doomed) == doomed)
            expected += note_retired(entry) == LFPOOL_OK;
    REQUIRE_EQ(ended, expected);
}

/* The object whose expire hook is running, and the deadline that has passed. */
static struct entry *expiring;
static uint64_t passed;

static void set_timer(struct entry *entry)
{
    uint64_t ticks = below(10) ? some_ticks() : LFPOOL_NEVER;
    REQUIRE_EQ(lfpool_release_after(pool, entry->handle, ticks),
               entry->retired ? LFPOOL_NOT_LIVE : LFPOOL_OK);
    entry->timed = ticks != LFPOOL_NEVER;
    entry->deadline = after(ticks);
    if (entry == expiring)
        entry->deadline = ticks > model.now - passed ? passed + ticks : model.now;
    entry->is_due = false;
}

static void set_timers(void)
{
    for (size_t left = some(model.count / 4 + !!model.count); left > 0; left--)
        set_timer(any_entry());
}

static void use_stale_handle(void)
{
    lfpool_handle handle = model.gone[below(REMEMBERED)].handle;
    REQUIRE(!lfpool_resolve(pool, handle));
    REQUIRE_EQ(lfpool_retire(pool, handle), LFPOOL_NOT_LIVE);
    REQUIRE_EQ(lfpool_release_after(pool, handle, 0), LFPOOL_NOT_LIVE);
}

/* The entry of an object whose hook is called. No other may have been due before it. */
static struct entry *due_entry(lfpool_handle handle)
{
    struct entry *found = NULL;
    uint64_t earliest = UINT64_MAX;
    for (struct entry *entry = model.entries; entry < model.entries + model.count; entry++) {
        if (!entry->is_due || entry->retired)
            continue;
        earliest = entry->deadline < earliest ? entry->deadline : earliest;
        found = entry->handle == handle ? entry : found;
    }
    REQUIRE(found && found->deadline == earliest);
    return found;
}

static void expire(void *object, void *context)
{
    (void)context;
    struct entry *entry = due_entry(lfpool_handle_of(pool, object));
    REQUIRE(object == entry->object || config.packed);
    entry->object = object;
    require_mark(entry);
    expiring = entry;
    passed = entry->deadline;
    if (below(4) == 0)
        set_timer(entry);
    if (below(8) == 0)
        set_timer(any_entry());
    if (below(8) == 0)
        retire();
    if (below(4) == 0)
        acquire_one();
    entry->retired |= entry->is_due;
    expiring = NULL;
}

static size_t count_live(void)
{
    size_t live = 0;
    for (size_t i = 0; i < model.count; i++)
        live += !model.entries[i].retired;
    return live;
}

/* The pool chooses among objects of one age, so the model follows it and checks the choice. */
static void note_oldest_retired(void)
{
    size_t live = count_live();
    uint64_t last_gone = 0, first_kept = UINT64_MAX;
    for (struct entry *entry = model.entries; entry < model.entries + model.count; entry++) {
        if (entry->retired)
            continue;
        entry->retired = !lfpool_resolve(pool, entry->handle);
        if (entry->retired && entry->birth > last_gone)
            last_gone = entry->birth;
        if (!entry->retired && entry->birth < first_kept)
            first_kept = entry->birth;
    }
    REQUIRE(last_gone <= first_kept);
    REQUIRE_EQ(count_live(), live < config.keep_newest ? live : config.keep_newest);
}

static void advance(void)
{
    uint64_t ticks = some_ticks(), releases = tally.releases;
    model.now = config.entities ? after(ticks) : 0;
    for (struct entry *entry = model.entries; entry < model.entries + model.count; entry++) {
        require_mark(entry);
        entry->is_due = entry->timed && entry->deadline <= model.now;
        entry->retired |= entry->is_due && !config.expire;
    }
    is_advancing = true;
    size_t freed = lfpool_advance(pool, ticks);
    is_advancing = false;
    model.advances++;
    model.is_divided = false;
    if (config.keep_newest)
        note_oldest_retired();
    for (size_t i = model.count; i-- > 0;) {
        struct entry *entry = &model.entries[i];
        bool is_freed = entry->retired && !entry->born_in_hook;
        REQUIRE(entry->retired || !entry->is_due);
        entry->is_new = entry->born_in_hook = false;
        if (is_freed)
            note_freed(entry);
    }
    REQUIRE_EQ(freed, tally.releases - releases);
    if (config.packed)
        find_objects();
    REQUIRE(!config.entities || lfpool_now(pool) == model.now);
}

static void save(void)
{
    if (lfpool_snapshot_size(pool) == 0)
        return;
    saved = snapshot_of(pool);
    saved_model = model;
    if (config.packed)
        find_objects();
}

static void roll_back(void)
{
    if (!saved.bytes)
        return;
    restore(pool, saved);
    REQUIRE(are_equal(snapshot_of(pool), saved));
    model = saved_model;
    find_objects();
    audit(pool);

    /* The counters never go back, and still differ by what is in use. No hook has run. */
    lfpool_stats stats = stats_of(pool);
    REQUIRE(stats.acquires >= tally.acquires && stats.releases >= tally.releases);
    REQUIRE_EQ(stats.acquires - stats.releases, model.count);
    counts.activates += config.activate ? stats.acquires - tally.acquires : 0;
    counts.resets += config.reset ? stats.releases - tally.releases : 0;
    tally.acquires = stats.acquires;
    tally.releases = stats.releases;
}

static void clear(void)
{
    size_t before = model.count;
    while (model.count > 0)
        note_freed(model.entries);
    model.is_divided = false;
    REQUIRE_EQ(lfpool_clear(pool), before);
}

static void trim(void)
{
    lfpool_stats before = stats_of(pool);
    size_t bytes = lfpool_trim(pool);
    REQUIRE(stats_of(pool).total <= before.total);
    REQUIRE(stats_of(pool).bytes <= before.bytes);
    REQUIRE(bytes == 0 || !config.memory);
}

static void reserve(void)
{
    size_t total = some(MOST_IN_USE), before = stats_of(pool).total;
    bool fits = !config.max_objects || total <= config.max_objects;
    REQUIRE_EQ(lfpool_reserve(pool, total), fits ? LFPOOL_OK : LFPOOL_EXHAUSTED);
    REQUIRE_EQ(stats_of(pool).total, fits && total > before ? total : before);
}

static void iterate(void)
{
    size_t count = 0;
    for (size_t i = 0; i < model.count; i++)
        if (!model.entries[i].retired && !model.entries[i].is_new)
            batch[count++] = model.entries[i].object;
    require_iterated(pool, 1 + below(5), batch, count);
    if (config.entities)
        audit(pool);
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
    size_t weights[2]; /* in a plain pool, and in an entity pool */
} steps[] = {
    {acquire_one, {50, 50}},
    {acquire_in_part, {10, 25}},
    {retire_in_runs, {0, 3}},
    {acquire_batch, {16, 16}},
    {release_one, {40, 40}},
    {release_batch, {20, 20}},
    {release_again, {8, 8}},
    {resolve, {0, 8}},
    {retire, {0, 8}},
    {set_timers, {0, 8}},
    {use_stale_handle, {0, 8}},
    {advance, {1, 20}},
    {save, {1, 3}},
    {roll_back, {0, 3}},
    {clear, {1, 1}},
    {trim, {3, 3}},
    {reserve, {2, 2}},
    {iterate, {3, 3}},
    {replace_cache, {2, 2}},
    {visit_another_thread, {1, 1}},
};

static void take_any_step(void)
{
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        total += steps[i].weights[config.entities];
    size_t chosen = 0;
    for (size_t draw = below(total); draw >= steps[chosen].weights[config.entities]; chosen++)
        draw -= steps[chosen].weights[config.entities];
    steps[chosen].take();
}

static void compare_counts(lfpool_stats before)
{
    lfpool_stats stats = stats_of(pool);
    REQUIRE_EQ(stats.in_use, model.count);
    REQUIRE_EQ(stats.retired, model.count - count_live());
    REQUIRE_EQ(stats.acquires, tally.acquires);
    REQUIRE_EQ(stats.releases, tally.releases);
    REQUIRE_EQ(stats.failed_acquires, tally.failures);
    REQUIRE_EQ(stats.refused_releases, tally.refusals);
    REQUIRE(!config.max_objects || stats.total <= config.max_objects);
    /* An entity pool builds slots one by one, and counts many as one growth. */
    REQUIRE(stats.growths >= before.growths + (!config.entities && stats.total > before.total));

    REQUIRE(stats.peak_in_use >= tally.peak);
    REQUIRE(
        stats.peak_in_use <=
        (config.entities ? tally.peak : tally.peak + 2048 * lfpool_get_cache_stats(pool, NULL, 0)));

    REQUIRE_EQ(counts.misuses, tally.refusals);
    REQUIRE_EQ(counts.activates, config.activate ? tally.acquires : 0);
    REQUIRE_EQ(counts.resets, config.reset ? tally.releases : 0);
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
    choose_config(_i % KINDS);
    pool = make_pool(config);
    for (size_t i = 0; i < CACHES; i++)
        routes[i] = route_to(pool, i > 0);
    take_steps(0, &(size_t){STEPS});

    if (config.entities && !config.expire && !config.keep_newest && below(2)) {
        audit_and_empty(pool);
        lfpool_destroy(pool);
        return;
    }
    size_t destructs_due = counts.destructs + stats_of(pool).total;
    REQUIRE_EQ(lfpool_destroy(pool), count_live());
    REQUIRE_EQ(counts.resets, config.reset ? tally.acquires : 0);
    REQUIRE_EQ(counts.destructs, config.destruct ? destructs_due : 0);
}
