/* Bad releases. */
#define _DEFAULT_SOURCE
#include <signal.h>
#include <sys/mman.h>

#include "fixtures.h"
#include "system.h"

enum { SIZE = 64, HELD = 10 };

static struct hook_counts counts;
static enum kind watched_kind;

/* Each route, with and without the hooks that take a release off the fast path. */
enum { CASES = 2 * ROUTES };

static struct route open_watched(int variant)
{
    lfpool_config config = {.object_size = SIZE, .initial_objects = HELD};
    watched_kind = kind_of_route(variant);
    return open_route(variant % ROUTES, variant < ROUTES ? counting_misuse(config, &counts)
                                                         : counting_hooks(config, &counts));
}

/* Alone and in bulk, the release is refused, counted and reported, and nothing else changes. */
static void require_refused(struct route route, void *address, lfpool_result why)
{
    lfpool_stats expected = stats_of(route.pool);
    size_t misuses = counts.misuses, resets = counts.resets;
    REQUIRE_EQ(route_release(route, address), why);
    REQUIRE_EQ(route_release_n(route, &address, 1), why);
    REQUIRE_EQ(counts.misuses, misuses + 2);
    REQUIRE_EQ(counts.last_why, why);
    REQUIRE(counts.last_refused == address);
    REQUIRE_EQ(counts.resets, resets);
    expected.refused_releases += 2;
    lfpool_stats actual = stats_of(route.pool);
    REQUIRE(memcmp(&actual, &expected, sizeof actual) == 0);
}

static void require_foreign(struct route route, void *address)
{
    require_refused(route, address, LFPOOL_FOREIGN);
    REQUIRE(!lfpool_owns(route.pool, address));
    if (watched_kind != PLAIN)
        REQUIRE_EQ(lfpool_handle_of(route.pool, address), 0);
}

TEST_EACH(stack_heap_and_static_addresses_are_refused, CASES)
{
    static uint64_t in_static[3];
    uint64_t on_stack[3];
    struct route route = open_watched(_i);
    void **held = route_take(route, HELD);
    uint64_t *const decoys[] = {in_static, on_stack, scratch(1, sizeof on_stack)};
    /* Each lies just after a copy of a live object's header. */
    uint64_t key = lfpool_make_key(route.pool, 0);
    for (size_t i = 0; i < COUNT_OF(decoys); i++) {
        decoys[i][1] = decoys[i][2] = key;
        require_foreign(route, &decoys[i][2]);
        REQUIRE(decoys[i][1] == key && decoys[i][2] == key);
    }
    require_foreign(route, route.pool);
    require_live(route.pool, 1, held, HELD);
    lfpool_destroy(route.pool);
}

TEST_EACH(interior_addresses_are_refused, CASES)
{
    struct route route = open_watched(_i);
    void **held = route_take(route, HELD);
    uint64_t decoy[SIZE / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(decoy); i++)
        decoy[i] = 1;
    for (size_t i = 0; i < HELD; i++) {
        memcpy(held[i], decoy, SIZE);
        for (size_t offset = 1; offset < SIZE; offset++)
            require_foreign(route, (char *)held[i] + offset);
        require_foreign(route, (char *)held[i] - 1);
        REQUIRE(memcmp(held[i], decoy, SIZE) == 0);
    }
    require_live(route.pool, 1, held, HELD);
    lfpool_destroy(route.pool);
}

TEST_EACH(another_pools_objects_are_refused, CASES)
{
    struct route route = open_watched(_i), other = open_watched(_i);
    route_take(route, 1);
    void **theirs = route_take(other, HELD);
    for (size_t i = 0; i < HELD; i++)
        require_foreign(route, theirs[i]);
    route_give(other, theirs, HELD);
    lfpool_destroy(other.pool);
    lfpool_destroy(route.pool);
}

TEST_EACH(unreadable_addresses_are_refused, CASES)
{
    struct route route = open_watched(_i);
    route_take(route, 1);
    char *guard = mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(guard != MAP_FAILED);
    require_foreign(route, guard + MIB / 2);
    REQUIRE(munmap(guard, MIB) == 0);
    require_foreign(route, guard + MIB / 2);
    const uintptr_t extremes[] = {1, 8, 4096, UINTPTR_MAX / 2 + 1, UINTPTR_MAX - 15, UINTPTR_MAX};
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        require_foreign(route, (void *)extremes[i]);
    lfpool_destroy(route.pool);
}

TEST_EACH(places_where_slots_could_be_built_are_refused, CASES)
{
    struct route route = open_watched(_i);
    void **held = route_take(route, HELD);
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    for (size_t i = 0; i < HELD; i++) {
        uintptr_t address = (uintptr_t)held[i];
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
    }
    uintptr_t stride = (highest - lowest) / (HELD - 1);
    for (uintptr_t slots = 1; slots < MIB; slots *= 2) {
        void *above = (void *)(highest + slots * stride);
        if (watched_kind == PACKED && lfpool_owns(route.pool, above))
            require_refused(route, above, LFPOOL_NOT_LIVE);
        else
            require_foreign(route, above);
        require_foreign(route, (void *)(lowest - slots * stride));
    }
    lfpool_destroy(route.pool);
}

/* Under ASan, a packed pool's memory moves at each sync point. */
static lfpool_result why_stale(void)
{
#ifdef UNDER_ASAN
    if (watched_kind == PACKED)
        return LFPOOL_FOREIGN;
#endif
    return LFPOOL_NOT_LIVE;
}

TEST_EACH(second_release_is_refused_through_any_cache, CASES)
{
    enum { COUNT = 3000 };
    struct route route = open_watched(_i), other = route_to(route.pool, true);
    route_take(other, 1);
    void **objects = route_take(route, COUNT);
    route_recycle(route, objects, COUNT);
    for (size_t i = 0; i < COUNT; i += 7) {
        require_refused(route, objects[i], why_stale());
        require_refused(other, objects[i], why_stale());
    }
    require_distinct(route_take(route, COUNT + 100), COUNT + 100);
    lfpool_destroy(route.pool);
}

TEST_EACH(release_after_advance_or_clear_is_refused, CASES)
{
    struct route route = open_watched(_i);
    void **held = route_take(route, 2);
    route_recycle(route, held + 1, 1);
    require_refused(route, held[1], why_stale());
    REQUIRE_EQ(lfpool_clear(route.pool), 1);
    require_refused(route, held[0], why_stale());
    lfpool_destroy(route.pool);
}

/* A batch looks the first object's region up, and must not take the rest on trust. */
TEST_EACH(forged_header_is_refused_in_the_middle_of_a_batch, CASES)
{
    struct route route = open_watched(_i);
    void **held = route_take(route, HELD);
    uint64_t on_stack[] = {lfpool_make_key(route.pool, 0), 0};
    char *misaligned = (char *)held[0] + 1;
    memcpy(misaligned, on_stack, sizeof on_stack);
    void *const forged[] = {&on_stack[1], misaligned + sizeof(uint64_t)};
    for (size_t i = 0; i < COUNT_OF(forged); i++) {
        void *batch[] = {held[1 + 2 * i], forged[i], held[2 + 2 * i]};
        REQUIRE_EQ(route_release_n(route, batch, COUNT_OF(batch)), LFPOOL_FOREIGN);
        REQUIRE(counts.last_refused == forged[i]);
    }
    lfpool_advance(route.pool, 0);
    REQUIRE_EQ(stats_of(route.pool).in_use, HELD - 4);
    lfpool_destroy(route.pool);
}

TEST_EACH(release_n_releases_the_good_entries_and_returns_the_first_error, CASES)
{
    struct route route = open_watched(_i);
    void **held = route_take(route, 5);
    void *foreign_first[] = {held[0], &route, held[0], held[1]};
    void *repeat_first[] = {held[2], held[2], &route, NULL, held[3]};
    REQUIRE_EQ(route_release_n(route, foreign_first, COUNT_OF(foreign_first)), LFPOOL_FOREIGN);
    REQUIRE_EQ(route_release_n(route, repeat_first, COUNT_OF(repeat_first)), LFPOOL_NOT_LIVE);
    require_live(route.pool, 1, &held[4], 1);
    REQUIRE_EQ(stats_of(route.pool).releases, 4);
    /* To retire an entity twice is no misuse. */
    REQUIRE_EQ(counts.misuses, watched_kind != PLAIN ? 2 : 4);
    REQUIRE_EQ(stats_of(route.pool).refused_releases, counts.misuses);
    lfpool_destroy(route.pool);
}

TEST_EACH(without_a_hook_only_a_pools_first_misuse_writes_a_line_to_stderr, ROUTES)
{
    for (int pools = 0; pools < 2; pools++) {
        struct route route =
            open_route(_i, CONFIG(.name = "bullets\n%s\x1b[2J", .object_size = SIZE));
        capture_stderr();
        for (int i = 0; i < 3; i++)
            route_release(route, &route);
        const char *text = captured_stderr();
        REQUIRE(strstr(text, "bullets") && strstr(text, lfpool_result_string(LFPOOL_FOREIGN)));
        REQUIRE(strchr(text, '\n') == text + strlen(text) - 1 && !strchr(text, '\x1b'));
        REQUIRE_EQ(stats_of(route.pool).refused_releases, 3);
        lfpool_destroy(route.pool);
    }
}

TEST_EACH(with_a_hook_misuse_writes_nothing_to_stderr, CASES)
{
    struct route route = open_watched(_i);
    capture_stderr();
    route_release(route, &route);
    ck_assert_str_eq(captured_stderr(), "");
    REQUIRE_EQ(counts.misuses, 1);
    lfpool_destroy(route.pool);
}

/* Racing double releases in a plain pool */

enum { RACED = 64 };

struct race {
    struct route routes[2];
    void **objects;
    size_t accepted[2];
};

/* Each racer has a cache that is in use, and all of the pool's objects are live. */
static struct race start_race(int storage)
{
    lfpool_config config = {.object_size = SIZE, .initial_objects = RACED, .max_objects = RACED};
    lfpool *pool = make_pool(with_storage(storage, counting_misuse(config, &counts)));
    struct race race = {.routes = {route_to(pool, true), route_to(pool, true)}};
    race.objects = route_take(race.routes[0], RACED);
    route_give(race.routes[1], race.objects, 1);
    race.objects[0] = route_take(race.routes[1], 1)[0];
    counts.misuses = 0;
    return race;
}

/* Empties both caches, which finds any duplicate. */
static void require_one_owner_each(const struct race *race, size_t doubled)
{
    lfpool *pool = race->routes[0].pool;
    void *objects[4 * RACED];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        if ((objects[count] = route_acquire(race->routes[i % 2])))
            count++;
    REQUIRE(count >= RACED);
    require_live(pool, 1, objects, count);
    REQUIRE_EQ(stats_of(pool).in_use, count);
    REQUIRE_EQ(stats_of(pool).refused_releases, doubled);
    REQUIRE_EQ(counts.misuses, doubled);
    REQUIRE_EQ(lfpool_destroy(pool), count);
}

/* The racers go in opposite directions, so they must meet. */
static void release_all(size_t racer, void *context)
{
    struct race *race = context;
    size_t accepted = 0;
    rendezvous();
    for (size_t i = 0; i < RACED; i++) {
        void *object = race->objects[racer ? RACED - 1 - i : i];
        accepted += route_release(race->routes[racer], object) == LFPOOL_OK;
    }
    race->accepted[racer] = accepted;
}

TEST_EACH(racing_releases_leave_each_object_one_owner, STORAGES)
{
    for (int round = 0; round < SCALED(60); round++) {
        struct race race = start_race(_i);
        run_threads(2, release_all, &race);
#ifdef SANITIZED
        REQUIRE_EQ(race.accepted[0] + race.accepted[1], RACED);
#endif
        require_one_owner_each(&race, RACED);
    }
}

#ifndef SANITIZED
/* Threads seldom meet within one release. So this stops a release at its first write, by making the
 * object's page read-only, and runs the rival from the fault. */
static struct race paused;

static void protect_first_object(int protection)
{
    uintptr_t page = ((uintptr_t)paused.objects[0] - 1) / page_size() * page_size();
    REQUIRE(mprotect((void *)page, page_size(), protection) == 0);
}

static void release_as_rival(int signal)
{
    (void)signal;
    protect_first_object(PROT_READ | PROT_WRITE);
    paused.accepted[1] = route_release(paused.routes[1], paused.objects[0]) == LFPOOL_OK;
}

static void release_twice_at_once(int storage)
{
    paused = start_race(storage);
    REQUIRE(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = release_as_rival}, NULL) == 0);
    protect_first_object(PROT_READ);
    route_release(paused.routes[0], paused.objects[0]);
    REQUIRE_EQ(paused.accepted[1], 1);
    route_give(paused.routes[0], paused.objects + 1, RACED - 1);
}

TEST_EACH(release_overtaken_by_its_rival_leaves_one_owner, BUFFERED)
{
    release_twice_at_once(_i);
    require_one_owner_each(&paused, 1);
}

TEST_EACH(duplicate_is_counted_once_though_clear_or_trim_comes_first, 2)
{
    release_twice_at_once(CAPPED);
    lfpool *pool = paused.routes[0].pool;
    REQUIRE_EQ((_i ? lfpool_trim : lfpool_clear)(pool), 0);
    require_live(pool, 1, take(pool, RACED), RACED);
    REQUIRE(!lfpool_acquire(pool));
    REQUIRE_EQ(stats_of(pool).refused_releases, 1);
    REQUIRE_EQ(stats_of(pool).in_use, RACED);
    lfpool_destroy(pool);
}
#endif
