/* Mistakes that every team makes once. The pool carries on, or reports them as misuse, and neither
 * loses nor duplicates an object. */
#include <setjmp.h>

#include "fixtures.h"

static struct hook_counts counts;
static lfpool *pool;

/* Takes all that a capped pool will give, checks that none comes twice, and returns how many. */
static size_t drain(size_t cap)
{
    void **objects = scratch(cap + 1, sizeof *objects);
    size_t count = 0;
    while ((objects[count] = lfpool_acquire(pool)))
        REQUIRE(++count <= cap);
    require_distinct(objects, count);
    return count;
}

/* A late job overlaps a sync point */

enum { LATE_WORKERS = 2, HANDFUL = 300, ROUNDS = SCALED(300) };

static atomic_size_t workers_done;

static void trim(void)
{
    lfpool_trim(pool);
}

static void clear(void)
{
    lfpool_clear(pool);
}

static void run_beside(crew_job *late_job, void (*sync_point)(void))
{
    struct crew *crew = crew_create(LATE_WORKERS);
    crew_begin(crew, late_job, NULL);
    while (atomic_load_explicit(&workers_done, memory_order_relaxed) < LATE_WORKERS)
        sync_point();
    crew_finish(crew);
}

static size_t take_handful(struct route route, void **held)
{
    size_t count = 0;
    while (count < HANDFUL && (held[count] = route_acquire(route)))
        count++;
    return count;
}

/* Each object is marked, so one with two owners, or whose page was given back, shows. */
static void mark_and_release(size_t index, void *context)
{
    struct route route = route_to(pool, index % 2);
    (void)context;
    for (size_t round = 0; round < ROUNDS; round++) {
        void *held[HANDFUL];
        size_t count = take_handful(route, held);
        for (size_t i = 0; i < count; i++)
            *(size_t *)held[i] = 1 + index * HANDFUL + i;
        for (size_t i = 0; i < count; i++)
            REQUIRE_EQ(*(size_t *)held[i], 1 + index * HANDFUL + i);
        route_give(route, held, count);
    }
    lfpool_cache_destroy(route.cache);
    workers_done++;
}

static void require_sound(void)
{
    lfpool_advance(pool, 100);
    REQUIRE_EQ(counts.resets, counts.activates);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
    REQUIRE_EQ(counts.destructs, counts.constructs);
}

/* With hooks, and without, which leaves a plain pool its inline path. */
static void open_for_overlap(int variant)
{
    lfpool_config config = {.object_size = 256};
    config = (variant % 2 ? counting_hooks : counting_misuse)(config, &counts);
    pool = make_pool(of_variant(variant / 2, config));
}

TEST_EACH(trim_may_run_beside_any_work, (2 * UNBUFFERED_VARIANTS))
{
    open_for_overlap(_i);
    run_beside(mark_and_release, trim);
    REQUIRE_EQ(counts.misuses, 0);
    require_sound();
}

/* A clear takes the objects from under the worker, who therefore does not touch them. */
static void take_and_release(size_t index, void *context)
{
    struct route route = route_to(pool, index % 2);
    (void)context;
    for (size_t round = 0; round < ROUNDS; round++) {
        void *held[HANDFUL];
        for (size_t left = take_handful(route, held); left > 0; left--)
            route_release(route, held[left - 1]);
    }
    lfpool_cache_destroy(route.cache);
    workers_done++;
}

TEST_EACH(clear_beside_a_late_job_leaves_every_plain_slot_one_owner, 2)
{
    open_for_overlap(2 * KINDS * CAPPED + _i);
    run_beside(take_and_release, clear);
    lfpool_clear(pool);
    REQUIRE_EQ(drain(ROOMY_CAP), ROOMY_CAP);
    REQUIRE_EQ(lfpool_destroy(pool), ROOMY_CAP);
}

static lfpool_handle survivor;

/* As a job system may run a late job while it waits for these. */
static void run_late_job_first(void (*job)(void *, size_t), void *work, size_t count, void *context)
{
    size_t misuses = counts.misuses;
    REQUIRE_EQ(lfpool_retire(pool, survivor), LFPOOL_BUSY);
    REQUIRE_EQ(lfpool_release_after(pool, survivor, 0), LFPOOL_BUSY);
    REQUIRE(!lfpool_acquire(pool));
    REQUIRE_EQ(lfpool_advance(pool, 1), 0);
    REQUIRE(counts.misuses == misuses + 4 && counts.last_why == LFPOOL_BUSY);
    run_jobs_backwards(job, work, count, context);
}

TEST_EACH(call_in_the_middle_of_an_advance_is_reported_and_does_nothing, ENTITY_KINDS)
{
    enum { COUNT = 30000 };
    pool = make_pool(counting_misuse(
        CONFIG(.object_size = 8, .parallel_for = run_late_job_first, KIND(ENTITY + _i)), &counts));
    void **objects = take(pool, COUNT);
    survivor = lfpool_handle_of(pool, objects[COUNT - 1]);
    advance_keeping(pool, 1, objects, COUNT);
    give(pool, objects, COUNT / 2);
    REQUIRE_EQ(lfpool_advance(pool, 1), COUNT / 2);
    REQUIRE(parallel_fors > 0 && lfpool_time_left(pool, survivor) == LFPOOL_NEVER);
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

/* The overlap is a data race, and its pointers are stale, which the sanitizers rightly report. */
#ifndef SANITIZED
static void make_every_call(size_t index, void *context)
{
    struct route route = route_to(pool, index % 2);
    (void)context;
    for (size_t round = 0; round < ROUNDS; round++) {
        lfpool_cursor cursor = lfpool_iterate(pool, index, LATE_WORKERS);
        for (size_t i = 0, count; i < HANDFUL; i++) {
            void *object = i % 3 == 0   ? route_acquire(route)
                           : i % 3 == 1 ? lfpool_acquire_run(&cursor, 3, &count)
                                        : lfpool_next_run(&cursor, &count);
            lfpool_handle handle = lfpool_handle_of(pool, object);
            lfpool_release_after(pool, handle, lfpool_time_left(pool, handle) % 5);
            if (i % 4 == 0)
                lfpool_retire(pool, handle);
            else if (i % 4 == 1)
                route_release(route, lfpool_resolve(pool, handle));
            else if (i % 4 == 2 && object)
                lfpool_retire_where(pool, object, (const uint8_t[]){1}, 1);
        }
    }
    lfpool_cache_destroy(route.cache);
    workers_done++;
}

static void advance_by_one(void)
{
    lfpool_advance(pool, 1);
}

static void roll_back(void)
{
    static unsigned char saved[8 * MIB];
    advance_by_one();
    if (lfpool_snapshot(pool, saved, sizeof saved) == LFPOOL_OK)
        lfpool_restore(pool, saved, sizeof saved);
}

static void (*const sync_points[])(void) = {advance_by_one, clear, roll_back};

TEST_EACH(late_job_leaves_an_entity_pool_sound_or_is_reported,
          COUNT_OF(sync_points) * ENTITY_VARIANTS)
{
    pool = make_entities(_i % ENTITY_VARIANTS,
                         counting_misuse(CONFIG(.object_size = 64, .lifetime = 3), &counts));
    run_beside(make_every_call, sync_points[_i / ENTITY_VARIANTS]);
    if (counts.misuses == 0)
        audit_and_empty(pool);
    lfpool_destroy(pool);
}
#endif

/* An object overruns into what follows it. ASan would stop that at its red zone. */
#ifndef UNDER_ASAN

enum { SIZE = 24, CAP = 2000 };

static const struct {
    size_t length;
    unsigned char byte;
} overruns[] = {{1, 0}, {1, 1}, {1, 'a'}, {1, 'd'}, {1, 0xff}, {8, 0}, {8, 0x5a}};

/* Fills the pool. Returns the objects, in which `*neighbour` lies just after `*culprit`. */
static void **fill_with_neighbours(int kind, char **culprit, char **neighbour)
{
    pool = make_pool(
        of_kind(kind, counting_misuse(CONFIG(.object_size = SIZE, .max_objects = CAP), &counts)));
    void **objects = take(pool, CAP);
    *culprit = objects[CAP / 2];
    *neighbour = NULL;
    for (size_t i = 0; i < CAP; i++)
        if ((uintptr_t)objects[i] - (uintptr_t)*culprit - 1 < SIZE + 8)
            *neighbour = objects[i];
    REQUIRE(*neighbour);
    return objects;
}

/* Returns whether that changed anything. */
static bool overrun(char *culprit, int how)
{
    bool changes = !is_filled_with(culprit + SIZE, overruns[how].length, overruns[how].byte);
    memset(culprit + SIZE, overruns[how].byte, overruns[how].length);
    return changes;
}

TEST_EACH(live_neighbour_of_an_overrun_survives_trim_and_is_not_handed_out, COUNT_OF(overruns))
{
    char *culprit, *neighbour;
    void **objects = fill_with_neighbours(PLAIN, &culprit, &neighbour);
    memset(neighbour, 7, SIZE);
    overrun(culprit, _i);
    for (size_t i = 0; i < CAP; i++)
        if (objects[i] != neighbour)
            give(pool, &objects[i], 1);
    lfpool_trim(pool);
    objects = take(pool, CAP - 1);
    for (size_t i = 0; i < CAP - 1; i++)
        REQUIRE(objects[i] != neighbour);
    REQUIRE(!lfpool_acquire(pool) && is_filled_with(neighbour, SIZE, 7));
    lfpool_destroy(pool);
}

TEST_EACH(release_of_an_overrun_neighbour_is_reported_and_costs_no_other_slot, COUNT_OF(overruns))
{
    char *culprit, *neighbour;
    fill_with_neighbours(PLAIN, &culprit, &neighbour);
    bool is_damaged = overrun(culprit, _i);
    REQUIRE_EQ(lfpool_release(pool, neighbour) != LFPOOL_OK, is_damaged);
    REQUIRE_EQ(counts.misuses, is_damaged);
    bool is_short = overruns[_i].length == 1;
    if (is_damaged && is_short)
        REQUIRE_EQ(counts.last_why, LFPOOL_DAMAGED);
    lfpool_clear(pool);
    lfpool_trim(pool);
    /* With its whole header gone, nothing shows that the neighbour was live. */
    ck_assert_uint_ge(drain(CAP), is_short ? CAP : CAP - 1);
    lfpool_destroy(pool);
}

TEST_EACH(free_neighbour_of_an_overrun_is_handed_out_once_or_reported, COUNT_OF(overruns))
{
    char *culprit, *neighbour;
    fill_with_neighbours(PLAIN, &culprit, &neighbour);
    REQUIRE_EQ(lfpool_release(pool, neighbour), LFPOOL_OK);
    overrun(culprit, _i);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (void *object; (object = lfpool_next(&cursor));)
        REQUIRE(object != neighbour);
    void *object = lfpool_acquire(pool);
    REQUIRE(object == neighbour || (!object && counts.misuses > 0));
    REQUIRE(!lfpool_acquire(pool));
    lfpool_destroy(pool);
}

TEST(cleared_neighbour_of_an_overrun_is_reported_and_never_handed_out_twice)
{
    char *culprit, *neighbour;
    fill_with_neighbours(PLAIN, &culprit, &neighbour);
    lfpool_clear(pool);
    culprit[SIZE] = 'a';
    size_t count = drain(CAP);
    REQUIRE(count >= CAP - 1 && counts.misuses == CAP - count);
    lfpool_destroy(pool);
}

TEST_EACH(overrun_of_every_entity_leaves_the_pool_sound, ENTITY_KINDS)
{
    char *culprit, *neighbour;
    void **objects = fill_with_neighbours(ENTITY + _i, &culprit, &neighbour);
    give(pool, objects, CAP / 2);
    for (size_t i = 0; i < CAP; i++)
        if (lfpool_owns(pool, (char *)objects[i] + SIZE))
            overrun(objects[i], (int)(i % COUNT_OF(overruns)));
    REQUIRE_EQ(advance_keeping(pool, 1, objects, CAP), CAP / 2);
    lfpool_trim(pool);
    require_live(pool, 1, objects + CAP / 2, CAP / 2);
    REQUIRE_EQ(drain(CAP), CAP / 2);
    lfpool_destroy(pool);
}

#endif

/* A hook does not return, as after a Lua error or an exception. It may cost that one object. */

enum { BUDGET = 1000, LIFETIME = 5 };

static jmp_buf escape;
static size_t calls_until_escape;

static void escape_in_time(void *object, void *context)
{
    (void)object;
    (void)context;
    if (calls_until_escape && --calls_until_escape == 0)
        longjmp(escape, 1);
}

static bool escape_from_construct(void *object, void *context)
{
    escape_in_time(object, context);
    return true;
}

static void open_with(int kind, lfpool_config hooks)
{
    hooks.object_size = 64;
    hooks.max_objects = BUDGET;
    pool = make_pool(of_kind(kind, counting_misuse(hooks, &counts)));
}

static void escape_from(void (*call)(void), size_t hook_calls)
{
    calls_until_escape = hook_calls;
    if (setjmp(escape) == 0) {
        call();
        FAIL("the hook was called too few times");
    }
}

static void require_whole_budget_but_one(void)
{
    lfpool_clear(pool);
    ck_assert_uint_ge(drain(BUDGET), BUDGET - 1);
    lfpool_destroy(pool);
}

static void expire_all(void)
{
    lfpool_advance(pool, LIFETIME);
}

TEST_EACH(timers_still_fire_after_a_hook_escapes_from_advance, 2 * ENTITY_KINDS)
{
    open_with(ENTITY + _i / 2, _i % 2 ? CONFIG(.lifetime = LIFETIME, .expire = escape_in_time)
                                      : CONFIG(.lifetime = LIFETIME, .reset = escape_in_time));
    lfpool_handle *old = handles_of(pool, take(pool, BUDGET / 2), BUDGET / 2);
    escape_from(expire_all, 10);
    for (size_t frame = 0; frame < 50; frame++) {
        take(pool, 10);
        lfpool_retire(pool, old[frame * 7]);
        lfpool_advance(pool, 1);
        audit(pool);
    }
    expire_all();
    ck_assert_uint_le(stats_of(pool).in_use, 1);
    ck_assert_uint_ge(drain(BUDGET), BUDGET - 1);
    lfpool_destroy(pool);
}

static void require_refusals(size_t index, void *context)
{
    (void)index;
    (void)context;
    for (int attempt = 0; attempt < 2000; attempt++)
        REQUIRE(!lfpool_acquire(pool));
}

TEST_EACH(after_reset_escapes_from_clear_acquires_fail_until_the_next_clear, KINDS)
{
    open_with(_i, CONFIG(.reset = escape_in_time));
    take(pool, BUDGET / 2);
    escape_from(clear, 10);
    require_refusals(0, NULL);
    run_threads(1, require_refusals, NULL);
    lfpool_advance(pool, 1);
    require_refusals(0, NULL);
    require_whole_budget_but_one();
}

static void *batch[BUDGET];

static void take_singly(void)
{
    take(pool, BUDGET);
}

static void take_in_bulk(void)
{
    lfpool_acquire_n(pool, batch, BUDGET);
}

static void take_most_in_bulk(void)
{
    lfpool_acquire_n(pool, batch, BUDGET - BUDGET / 4);
}

static void reserve(void)
{
    lfpool_reserve(pool, BUDGET);
}

static void (*const growing_calls[])(void) = {take_singly, take_in_bulk, reserve};

TEST_EACH(cap_is_still_reached_after_construct_escapes, COUNT_OF(growing_calls) * STABLE_KINDS)
{
    open_with(_i % STABLE_KINDS, CONFIG(.construct = escape_from_construct));
    escape_from(growing_calls[_i / STABLE_KINDS], 600);
    require_whole_budget_but_one();
}

TEST(batch_loses_nothing_when_construct_escapes_while_another_cache_holds_free_objects)
{
    open_with(PLAIN, CONFIG(.construct = escape_from_construct));
    lfpool_cache *other = lfpool_cache_create(pool);
    ck_assert_int_eq(lfpool_cache_acquire_n(other, batch, BUDGET / 2), LFPOOL_OK);
    lfpool_cache_release_n(other, batch, BUDGET / 2);
    escape_from(take_most_in_bulk, BUDGET / 4 + 10);
    ck_assert_uint_ge(drain(BUDGET), BUDGET - 1);
    lfpool_destroy(pool);
}

TEST_EACH(batch_loses_no_object_that_it_had_gathered_when_construct_escapes, STABLE_KINDS)
{
    open_with(_i, CONFIG(.construct = escape_from_construct));
    escape_from(take_in_bulk, 600);
    ck_assert_uint_ge(drain(BUDGET), BUDGET - 1);
    lfpool_destroy(pool);
}

TEST_EACH(cap_is_still_reached_after_activate_escapes, (2 * KINDS))
{
    open_with(_i % KINDS, CONFIG(.activate = escape_in_time));
    escape_from(growing_calls[_i / KINDS], 600);
    require_whole_budget_but_one();
}

static void release_in_bulk(void)
{
    lfpool_release_n(pool, batch, BUDGET);
    lfpool_advance(pool, 0);
}

TEST_EACH(cap_is_still_reached_after_reset_escapes_from_a_batch, KINDS)
{
    open_with(_i, CONFIG(.reset = escape_in_time));
    take_in_bulk();
    escape_from(release_in_bulk, 600);
    require_whole_budget_but_one();
}

TEST_EACH(cap_is_still_reached_after_destruct_escapes_from_trim, STABLE_KINDS)
{
    open_with(_i, CONFIG(.destruct = escape_in_time));
    recycle(pool, take(pool, BUDGET), BUDGET);
    escape_from(trim, 100);
    ck_assert_uint_ge(drain(BUDGET), BUDGET - 1);
    require_whole_budget_but_one();
}

/* Nobody calls advance */

/* A level's load may have made one sync point, of any sort. */
TEST_WITH(pile_of_retired_objects_is_reported_once_when_nobody_advances, 4 * ENTITY_KINDS, "slow")
{
    enum { PILE = 1500000 };
    pool = make_pool(counting_misuse(CONFIG(.object_size = 8, KIND(ENTITY + _i / 4)), &counts));
    if (_i % 4 == 1)
        lfpool_clear(pool);
    else if (_i % 4 == 2)
        lfpool_advance(pool, 1);
    else if (_i % 4 == 3)
        restore(pool, snapshot_of(pool));
    for (size_t i = 0; i < PILE; i++)
        touch_pool(0, pool);
    REQUIRE_EQ(counts.misuses, 1);
    REQUIRE_EQ(counts.last_why, LFPOOL_NEVER_ADVANCED);
    REQUIRE_EQ(lfpool_advance(pool, 0), PILE);
    lfpool_destroy(pool);
}

/* A cache is destroyed twice */

TEST_EACH(cache_destroyed_twice_is_misuse_and_goes_to_one_user, VARIANTS)
{
    pool = make_pool(of_variant(_i, counting_misuse(CONFIG(.object_size = 8), &counts)));
    struct route route = route_to(pool, true);
    route_recycle(route, route_take(route, 100), 100);
    lfpool_cache_destroy(route.cache);
    lfpool_cache_destroy(route.cache);
    REQUIRE(counts.misuses == 1 && counts.last_why == LFPOOL_CACHE_DESTROYED);
    void *caches[3];
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        caches[i] = route_to(pool, true).cache;
    require_distinct(caches, COUNT_OF(caches));
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
}

TEST_EACH(use_of_a_destroyed_cache_is_misuse_and_loses_nothing, VARIANTS)
{
    pool = make_pool(of_variant(_i, counting_misuse(CONFIG(.object_size = 8), &counts)));
    struct route route = route_to(pool, true);
    route_recycle(route, route_take(route, 100), 100);
    lfpool_cache_destroy(route.cache);
    route_recycle(route, route_take(route, 100), 100);
    REQUIRE(counts.misuses >= 100 && counts.last_why == LFPOOL_CACHE_DESTROYED);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
}
