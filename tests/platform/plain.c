/* The plain pool's promises that rest on the processor, the word size or the OS. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"

enum { MAILBOXES = 4096, SWAPS = 50000, CROWD = 40000 };

typedef struct scene {
    lfpool *pool;
    lfpool_prefabs *prefabs;
    atomic_size_t count;
    _Atomic(item *) mailboxes[MAILBOXES];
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

static void swap_through_both_kinds_of_cache(size_t worker, void *shared)
{
    scene *s = shared;
    lfpool_cache *cache = lfpool_cache_create(s->pool);
    REQUIRE(cache);
    rendezvous();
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
    run_threads(WORKERS, swap_through_both_kinds_of_cache, s);
    for (size_t i = 0; i < MAILBOXES; i++)
        REQUIRE(lfpool_release(s->pool, empty_mailbox(s, i)) == LFPOOL_OK);
    destroy_balanced(s->pool, (uint64_t)WORKERS * SWAPS);
}

static void fill_own_cache(size_t worker, void *pool)
{
    (void)worker;
    borrow(pool, 32);
}

static void a_sleeping_thread_keeps_nothing_from_a_capped_pool(void)
{
    lfpool *pool = create_pool((lfpool_config){.max_objects = 32});
    struct crew *sleeper = crew_start(1, fill_own_cache, pool);
    for (size_t i = 0; i < 32; i++)
        own(lfpool_acquire(pool));
    REQUIRE(lfpool_acquire(pool) == NULL);
    crew_finish(sleeper);
    REQUIRE_EQ(lfpool_destroy(pool), 32);
}

enum { SHARE = 25, SHARE_ROUNDS = 2000 };

static void borrow_a_share(size_t worker, void *shared)
{
    (void)worker;
    scene *s = shared;
    rendezvous();
    for (size_t round = 0; round < SHARE_ROUNDS; round++)
        borrow(s->pool, SHARE);
}

static void workers_within_their_share_of_a_cap_never_fail(void)
{
    scene *s = scene_with(create_pool((lfpool_config){.max_objects = (size_t)WORKERS * SHARE}));
    run_threads(WORKERS, borrow_a_share, s);
    REQUIRE(lfpool_get_stats(s->pool).total <= (uint64_t)WORKERS * SHARE);
    destroy_balanced(s->pool, (uint64_t)WORKERS * SHARE * SHARE_ROUNDS);
}

static void borrow_and_exit(size_t worker, void *pool)
{
    (void)worker;
    borrow(pool, MOST_HELD);
}

static void threads_that_come_and_go_do_not_grow_the_pool(void)
{
    require_flat_across_threads(borrow_and_exit, MOST_HELD);
}

/* This thread has another address than any of them, so it depends on their exits being seen. */
static void the_objects_of_exited_threads_are_reused(void)
{
    lfpool *pool = create_pool((lfpool_config){0});
    run_threads(WORKERS, borrow_and_exit, pool);
    uint64_t total = lfpool_get_stats(pool).total;
    for (uint64_t i = 0; i < total; i++)
        own(lfpool_acquire(pool));
    REQUIRE_EQ(lfpool_get_stats(pool).total, total);
    REQUIRE_EQ(lfpool_destroy(pool), total);
}

enum { MANY_THREADS = 300 };

static void borrow_while_all_are_alive(size_t worker, void *shared)
{
    (void)worker;
    scene *s = shared;
    borrow(s->pool, 8);
    rendezvous();
    borrow(s->pool, 8);
}

static void hundreds_of_threads_share_a_pool_at_once(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    run_threads(MANY_THREADS, borrow_while_all_are_alive, s);
    destroy_balanced(s->pool, (uint64_t)MANY_THREADS * 16);
}

static bool count_construct(void *object, void *built)
{
    item *fresh = object;
    REQUIRE(fresh->value == 0);
    atomic_fetch_add((atomic_size_t *)built, 1);
    return true;
}

static void count_destruct(void *object, void *built)
{
    (void)object;
    atomic_fetch_sub((atomic_size_t *)built, 1);
}

static void spike(size_t worker, void *shared)
{
    (void)worker;
    scene *s = shared;
    for (size_t i = 0; i < CROWD; i++) {
        item *live = lfpool_acquire(s->pool);
        REQUIRE(live);
        live->value = 1;
    }
}

static void trim_gives_a_spike_back_and_regrowth_starts_from_zeros(void)
{
    scene *s = scene_with(NULL);
    s->pool = create_pool((lfpool_config){
        .construct = count_construct, .destruct = count_destruct, .context = &s->count});
    for (size_t level = 0; level < 2; level++) {
        run_threads(WORKERS, spike, s);
        REQUIRE_EQ(lfpool_clear(s->pool), (size_t)WORKERS * CROWD);
#ifdef __wasm__
        REQUIRE_EQ(lfpool_trim(s->pool), 0);
#else
        uint64_t at_peak = lfpool_get_stats(s->pool).bytes;
        REQUIRE(lfpool_trim(s->pool) > at_peak / 10 * 9);
#endif
        REQUIRE(lfpool_get_stats(s->pool).total == s->count);
    }
    REQUIRE(lfpool_destroy(s->pool) == 0 && s->count == 0);
}

/* It builds a few objects, at the start of a block that is far larger than them. */
static void trim_does_not_count_pages_that_were_never_used(void)
{
    enum { SIZE = 1024, BLOCK = 1024, MORE = 8 };
    lfpool *pool = create_pool((lfpool_config){.object_size = SIZE, .initial_objects = BLOCK});
    for (size_t i = 0; i < BLOCK + MORE; i++)
        REQUIRE(lfpool_acquire(pool));
    lfpool_clear(pool);
    REQUIRE(lfpool_trim(pool) < (size_t)BLOCK * SIZE / 2);
    lfpool_destroy(pool);
}

static void visit_own_part(size_t worker, void *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, worker, WORKERS);
    for (item *live; (live = lfpool_next(&cursor));)
        REQUIRE(lfpool_release(pool, live) == LFPOOL_OK);
}

static void parallel_parts_give_each_live_object_once(void)
{
    scene *s = scene_with(create_pool((lfpool_config){0}));
    run_threads(WORKERS, spike, s);
    run_threads(WORKERS, visit_own_part, s->pool);
    destroy_balanced(s->pool, (uint64_t)WORKERS * CROWD);
}

enum { KINDS = 3 };

static void swap_prefabs(size_t worker, void *shared)
{
    scene *s = shared;
    rendezvous();
    for (size_t turn = 0; turn < SWAPS; turn++) {
        item *mine = lfpool_spawn(s->prefabs, turn % KINDS);
        REQUIRE(mine && mine->value == turn % KINDS);
        mine->value = KINDS;
        REQUIRE(lfpool_despawn(s->prefabs, swap(s, worker, turn, mine)) == LFPOOL_OK);
    }
}

static void prefabs_spawn_fresh_and_despawn_on_any_thread(void)
{
    static const item prototypes[KINDS][KINDS] = {{{.value = 0}}, {{.value = 1}}, {{.value = 2}}};
    lfpool_config configs[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++)
        configs[kind] = (lfpool_config){.object_size = (kind + 1) * sizeof(item),
                                        .prototype = prototypes[kind]};
    scene *s = scene_with(NULL);
    REQUIRE(lfpool_prefabs_create(configs, KINDS, &s->prefabs) == LFPOOL_OK);
    run_threads(WORKERS, swap_prefabs, s);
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
    run_threads(WORKERS, borrow_a_share, s);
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

/* As malloc does, so that an object may hold a SIMD vector. */
static void objects_are_aligned_to_16_by_default(void)
{
    for (int entities = 0; entities < 2; entities++) {
        lfpool *pool = create_pool((lfpool_config){.object_size = 48, .entities = entities});
        for (size_t i = 0; i < MOST_HELD; i++)
            REQUIRE_EQ((uintptr_t)own(lfpool_acquire(pool)) % 16, 0);
        lfpool_destroy(pool);
    }
}

static void a_thread_gets_the_inline_path(void)
{
    lfpool *pool = create_pool((lfpool_config){0});
    borrow(pool, 1);
    REQUIRE(lfpool_own_cache(pool));
    destroy_balanced(pool, 1);
}

int main(void)
{
#ifdef PAGE_BYTES
    REQUIRE(sysconf(_SC_PAGESIZE) == PAGE_BYTES);
#endif
    /* Where thread-locals are emulated, this gives them a key before the library's. They are then
     * freed before its destructor runs, as on macOS. */
    static _Thread_local volatile int first_use;
    first_use++;

    RUN(a_thread_gets_the_inline_path);
    RUN(objects_released_on_other_threads_have_one_owner);
    RUN(a_sleeping_thread_keeps_nothing_from_a_capped_pool);
    RUN(workers_within_their_share_of_a_cap_never_fail);
    RUN(threads_that_come_and_go_do_not_grow_the_pool);
    RUN(the_objects_of_exited_threads_are_reused);
    RUN(hundreds_of_threads_share_a_pool_at_once);
    RUN(parallel_parts_give_each_live_object_once);
    RUN(trim_gives_a_spike_back_and_regrowth_starts_from_zeros);
    RUN(trim_does_not_count_pages_that_were_never_used);
    RUN(prefabs_spawn_fresh_and_despawn_on_any_thread);
    RUN(bad_releases_are_refused_at_any_size_and_alignment);
    RUN(objects_are_aligned_to_16_by_default);
    RUN(a_pool_lives_in_an_unaligned_dirty_buffer);
    RUN(two_thousand_pools_fit_the_address_space);
    return 0;
}
