/* The promises that rest on the processor, the word size or the OS, run on every platform. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

enum { WORKERS = 8, MAILBOXES = 4096, SWAPS = 50000, CROWD = 40000 };

typedef struct scene {
    lfpool *pool;
    lfpool_prefabs *prefabs;
    atomic_size_t arrivals, count;
    _Atomic(item *) mailboxes[MAILBOXES];
    item *crowd[CROWD];
} scene;

static scene *scene_with(lfpool *pool)
{
    static scene only;
    memset(&only, 0, sizeof only);
    only.pool = pool;
    return &only;
}

/* Leaves an object in a mailbox, and returns what some thread left there before, or NULL. */
static item *swap(scene *s, size_t worker, size_t turn, item *mine)
{
    item *theirs = atomic_exchange(&s->mailboxes[turn * (2 * worker + 1) % MAILBOXES], own(mine));
    return theirs ? disown(theirs) : NULL;
}

static item *empty_mailbox(scene *s, size_t mailbox)
{
    return disown(atomic_exchange(&s->mailboxes[mailbox], NULL));
}

static void swap_through_both_kinds_of_cache(void *shared, size_t worker)
{
    scene *s = shared;
    lfpool_cache *cache = lfpool_cache_create(s->pool);
    REQUIRE(cache);
    meet(&s->arrivals, WORKERS);
    /* Each object leaves one cache and returns to the other, so magazines cross the stack. */
    for (size_t turn = 0; turn < SWAPS; turn++) {
        item *mine = worker % 2 ? lfpool_acquire(s->pool) : lfpool_cache_acquire(cache);
        item *theirs = swap(s, worker, turn, mine);
        REQUIRE((worker % 2 ? lfpool_cache_release(cache, theirs)
                            : lfpool_release(s->pool, theirs)) == LFPOOL_OK);
    }
    lfpool_cache_destroy(cache);
}

static void objects_released_on_other_threads_have_one_owner(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    team_run(WORKERS, swap_through_both_kinds_of_cache, s);
    for (size_t i = 0; i < MAILBOXES; i++)
        REQUIRE(lfpool_release(s->pool, empty_mailbox(s, i)) == LFPOOL_OK);
    destroy_balanced(s->pool, (uint64_t)WORKERS * SWAPS);
}

static void take_one_and_sleep(void *shared, size_t worker)
{
    (void)worker;
    scene *s = shared;
    borrow(s->pool, 32);
    item *held = own(lfpool_acquire(s->pool));
    meet(&s->arrivals, 2);
    REQUIRE(lfpool_release(s->pool, disown(held)) == LFPOOL_OK);
}

static void a_sleeping_thread_keeps_nothing_from_a_capped_pool(void)
{
    scene *s = scene_with(create_pool((lfpool_config){.max_objects = 32}));
    team *sleeper = team_start(1, take_one_and_sleep, s);
    sleep_until(&s->arrivals, 1);
    for (size_t i = 0; i < 31; i++)
        own(lfpool_acquire(s->pool));
    REQUIRE(lfpool_acquire(s->pool) == NULL);
    meet(&s->arrivals, 2);
    team_join(sleeper);
    REQUIRE(lfpool_destroy(s->pool) == 31);
}

enum { SHARE = 25, SHARE_ROUNDS = 2000 };

static void borrow_a_share(void *shared, size_t worker)
{
    (void)worker;
    scene *s = shared;
    meet(&s->arrivals, WORKERS);
    for (size_t round = 0; round < SHARE_ROUNDS; round++)
        borrow(s->pool, SHARE);
}

static void workers_within_their_share_of_a_cap_never_fail(void)
{
    scene *s = scene_with(create_pool((lfpool_config){.max_objects = (size_t)WORKERS * SHARE}));
    team_run(WORKERS, borrow_a_share, s);
    REQUIRE(lfpool_get_stats(s->pool).total <= (uint64_t)WORKERS * SHARE);
    destroy_balanced(s->pool, (uint64_t)WORKERS * SHARE * SHARE_ROUNDS);
}

static void borrow_and_exit(void *pool, size_t worker)
{
    (void)worker;
    borrow(pool, MOST_HELD);
}

static void an_exited_threads_objects_are_reused(void)
{
    require_flat_across_threads(borrow_and_exit, MOST_HELD);
}

enum { MANY_THREADS = 300 };

static void borrow_while_all_are_alive(void *shared, size_t worker)
{
    (void)worker;
    scene *s = shared;
    borrow(s->pool, 8);
    meet(&s->arrivals, MANY_THREADS);
    borrow(s->pool, 8);
}

static void hundreds_of_threads_share_a_pool_at_once(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    team_run(MANY_THREADS, borrow_while_all_are_alive, s);
    destroy_balanced(s->pool, (uint64_t)MANY_THREADS * 16);
}

static void gather_crowd(scene *s)
{
    for (size_t i = 0; i < CROWD; i++) {
        s->crowd[i] = lfpool_acquire(s->pool);
        REQUIRE(s->crowd[i]);
        s->crowd[i]->handle = lfpool_handle_of(s->pool, s->crowd[i]);
        REQUIRE(lfpool_resolve(s->pool, s->crowd[i]->handle) == s->crowd[i]);
    }
}

static void retire_everyone(void *shared, size_t worker)
{
    (void)worker;
    scene *s = shared;
    meet(&s->arrivals, WORKERS);
    for (size_t i = 0; i < CROWD; i++)
        if (lfpool_retire(s->pool, s->crowd[i]->handle) == LFPOOL_OK)
            atomic_fetch_add(&s->crowd[i]->visits, 1);
}

static void one_of_many_racing_retires_wins(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    gather_crowd(s);
    team_run(WORKERS, retire_everyone, s);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(s->crowd[i]->visits == 1 && !lfpool_resolve(s->pool, s->crowd[i]->handle));
    REQUIRE(lfpool_advance(s->pool, 0) == CROWD);
    destroy_balanced(s->pool, CROWD);
}

/* Beyond 32 bits, which a clock the size of a word would lose. */
static const uint64_t AGE = UINT64_C(1) << 33;

static void time_own_part(void *shared, size_t worker)
{
    scene *s = shared;
    meet(&s->arrivals, WORKERS);
    for (size_t i = worker; i < CROWD; i += WORKERS)
        REQUIRE(lfpool_release_after(s->pool, s->crowd[i]->handle, (worker + 1) * AGE) ==
                LFPOOL_OK);
}

static void timers_set_on_many_threads_expire_on_their_tick(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    gather_crowd(s);
    team_run(WORKERS, time_own_part, s);
    for (size_t worker = 0; worker < WORKERS; worker++) {
        lfpool_handle due = s->crowd[worker]->handle;
        REQUIRE(lfpool_advance(s->pool, AGE - 1) == 0 && lfpool_resolve(s->pool, due));
        REQUIRE(lfpool_advance(s->pool, 1) == CROWD / WORKERS && !lfpool_resolve(s->pool, due));
    }
    destroy_balanced(s->pool, CROWD);
}

static void visit_own_part(void *shared, size_t worker)
{
    scene *s = shared;
    lfpool_cursor cursor = lfpool_iterate(s->pool, worker, WORKERS);
    for (item *live; (live = lfpool_next(&cursor));)
        atomic_fetch_add(&live->visits, 1);
}

static void parallel_parts_give_each_live_object_once(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    gather_crowd(s);
    for (size_t i = 0; i < CROWD; i += 4)
        REQUIRE(lfpool_retire(s->pool, s->crowd[i]->handle) == LFPOOL_OK);
    team_run(WORKERS, visit_own_part, s);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(s->crowd[i]->visits == (i % 4 != 0));
    lfpool_destroy(s->pool);
}

static bool count_construct(void *object, void *built)
{
    item *fresh = object;
    REQUIRE(fresh->handle == 0);
    atomic_fetch_add((atomic_size_t *)built, 1);
    return true;
}

static void count_destruct(void *object, void *built)
{
    (void)object;
    atomic_fetch_sub((atomic_size_t *)built, 1);
}

static void spike(void *shared, size_t worker)
{
    (void)worker;
    scene *s = shared;
    for (size_t i = 0; i < CROWD; i++) {
        item *live = lfpool_acquire(s->pool);
        REQUIRE(live);
        live->handle = lfpool_handle_of(s->pool, live);
        if (worker == 0)
            s->crowd[i] = live;
    }
}

static void trim_gives_a_spike_back_and_regrowth_starts_from_zeros(void)
{
    scene *s = scene_with(NULL);
    s->pool = create_pool((lfpool_config){
        .construct = count_construct, .destruct = count_destruct, .context = &s->count});
    lfpool_handle old = 0;
    for (size_t level = 0; level < 2; level++) {
        team_run(WORKERS, spike, s);
        REQUIRE(lfpool_resolve(s->pool, old) == NULL);
        old = s->crowd[0]->handle;
        uint64_t at_peak = lfpool_get_stats(s->pool).bytes;
        REQUIRE(lfpool_clear(s->pool) == (size_t)WORKERS * CROWD);
        REQUIRE(lfpool_trim(s->pool) > at_peak / 10 * 9);
        REQUIRE(lfpool_get_stats(s->pool).total == s->count);
    }
    REQUIRE(lfpool_destroy(s->pool) == 0 && s->count == 0);
}

enum { KINDS = 3 };

static void swap_prefabs(void *shared, size_t worker)
{
    scene *s = shared;
    meet(&s->arrivals, WORKERS);
    for (size_t turn = 0; turn < SWAPS; turn++) {
        item *mine = lfpool_spawn(s->prefabs, turn % KINDS);
        REQUIRE(mine && mine->handle == turn % KINDS);
        mine->handle = KINDS;
        REQUIRE(lfpool_despawn(s->prefabs, swap(s, worker, turn, mine)) == LFPOOL_OK);
    }
}

static void prefabs_spawn_fresh_and_despawn_on_any_thread(void)
{
    static const item prototypes[KINDS][KINDS] = {
        {{.handle = 0}}, {{.handle = 1}}, {{.handle = 2}}};
    lfpool_config configs[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++)
        configs[kind] = (lfpool_config){.object_size = (kind + 1) * sizeof(item),
                                        .prototype = prototypes[kind]};
    scene *s = scene_with(NULL);
    REQUIRE(lfpool_prefabs_create(configs, KINDS, &s->prefabs) == LFPOOL_OK);
    team_run(WORKERS, swap_prefabs, s);
    REQUIRE(lfpool_prefabs_get_stats(s->prefabs).acquires == (uint64_t)WORKERS * SWAPS);
    REQUIRE(lfpool_prefabs_destroy(s->prefabs) == MAILBOXES);
}

static void bad_releases_are_refused_at_any_size_and_alignment(void)
{
    for (size_t size = 1; size < 10000; size += size / 2 + 1) {
        size_t alignment = (size_t)1 << size % 13;
        lfpool *pool = create_pool((lfpool_config){.object_size = size, .alignment = alignment});
        char *object = lfpool_acquire(pool);
        REQUIRE(object && (uintptr_t)object % alignment == 0);
        REQUIRE(lfpool_release(pool, &size) == LFPOOL_FOREIGN);
        for (size_t offset = 1; offset < size; offset++)
            REQUIRE(lfpool_release(pool, object + offset) == LFPOOL_FOREIGN);
        REQUIRE(lfpool_release(pool, object) == LFPOOL_OK);
        REQUIRE(lfpool_release(pool, object) == LFPOOL_NOT_LIVE);
        destroy_balanced(pool, 1);
    }
}

static void a_pool_lives_in_an_unaligned_dirty_buffer(void)
{
    lfpool_config config = {.object_size = sizeof(item), .max_objects = (size_t)WORKERS * SHARE};
    config.memory_size = lfpool_memory_size(&config);
    char *buffer = malloc(config.memory_size + 1);
    REQUIRE(buffer);
    config.memory = memset(buffer + 1, 0xa5, config.memory_size);
    scene *s = scene_with(create_pool(config));
    team_run(WORKERS, borrow_a_share, s);
    destroy_balanced(s->pool, (uint64_t)WORKERS * SHARE * SHARE_ROUNDS);
    free(buffer);
}

static void two_thousand_pools_fit_the_address_space(void)
{
    enum { POOLS = 2000 };
    static lfpool *pools[POOLS];
    for (size_t i = 0; i < POOLS; i++) {
        pools[i] = create_pool((lfpool_config){0});
        borrow(pools[i], MOST_HELD);
    }
    for (size_t i = 0; i < POOLS; i++)
        destroy_balanced(pools[i], MOST_HELD);
}

static void a_thread_gets_the_inline_path(void)
{
    lfpool *pool = create_pool((lfpool_config){0});
    borrow(pool, 1);
    REQUIRE((void *)lfpool_thread_lane(pool) != pool);
    destroy_balanced(pool, 1);
}

int main(void)
{
    RUN(a_thread_gets_the_inline_path);
    RUN(objects_released_on_other_threads_have_one_owner);
    RUN(a_sleeping_thread_keeps_nothing_from_a_capped_pool);
    RUN(workers_within_their_share_of_a_cap_never_fail);
    RUN(an_exited_threads_objects_are_reused);
    RUN(hundreds_of_threads_share_a_pool_at_once);
    RUN(one_of_many_racing_retires_wins);
    RUN(timers_set_on_many_threads_expire_on_their_tick);
    RUN(parallel_parts_give_each_live_object_once);
    RUN(trim_gives_a_spike_back_and_regrowth_starts_from_zeros);
    RUN(prefabs_spawn_fresh_and_despawn_on_any_thread);
    RUN(bad_releases_are_refused_at_any_size_and_alignment);
    RUN(a_pool_lives_in_an_unaligned_dirty_buffer);
    RUN(two_thousand_pools_fit_the_address_space);
    return 0;
}
