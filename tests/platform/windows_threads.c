/* What only Windows does to a thread: fibers, TLS callbacks and the last error. */
#include <windows.h>

#include "fixture.h"

enum { PLAIN_BORROW = 16, UNLIKELY_ERROR = 12345 };

/* The pool that this thread's TLS callbacks are to use, if any. */
static DWORD exit_pool;

static void NTAPI borrow_at_exit(void *module, DWORD reason, void *reserved)
{
    (void)module, (void)reserved;
    if (reason == DLL_THREAD_DETACH && exit_pool && TlsGetValue(exit_pool))
        borrow(TlsGetValue(exit_pool), PLAIN_BORROW);
}

/* Linked statically, lfpool's callback runs between these two. A DLL's runs before both. */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK early = borrow_at_exit;
__attribute__((section(".CRT$XLYZ"), used)) static const PIMAGE_TLS_CALLBACK late = borrow_at_exit;

static void borrow_only_at_exit(size_t worker, void *pool)
{
    (void)worker;
    REQUIRE(TlsSetValue(exit_pool, pool));
}

static void borrow_now_and_at_exit(size_t worker, void *pool)
{
    borrow(pool, PLAIN_BORROW);
    borrow_only_at_exit(worker, pool);
}

static void exit_callbacks_before_and_after_ours_may_use_a_pool(void)
{
    require_flat_across_threads(borrow_now_and_at_exit, (size_t)3 * PLAIN_BORROW);
}

static void an_exit_callback_may_be_a_threads_first_use(void)
{
    require_flat_across_threads(borrow_only_at_exit, (size_t)2 * PLAIN_BORROW);
}

typedef struct traveller {
    lfpool *pool;
    void *fiber, *host;
    atomic_size_t turn;
} traveller;

enum { HOPS = 200 };

static void WINAPI borrow_between_hops(void *shared)
{
    traveller *t = shared;
    for (;;) {
        item *held = own(lfpool_acquire(t->pool));
        SwitchToFiber(t->host);
        REQUIRE(lfpool_release(t->pool, disown(held)) == LFPOOL_OK);
    }
}

static void host_every_other_hop(size_t worker, void *shared)
{
    traveller *t = shared;
    void *self = ConvertThreadToFiber(NULL);
    REQUIRE(self);
    for (size_t hop = worker; hop < HOPS; hop += 2) {
        while (atomic_load(&t->turn) < hop)
            yield_core();
        t->host = self;
        SwitchToFiber(t->fiber);
        atomic_fetch_add(&t->turn, 1);
    }
    rendezvous();
    REQUIRE(ConvertFiberToThread());
}

static void a_fiber_uses_the_cache_of_the_thread_that_runs_it(void)
{
    traveller t = {.pool = create_pool((lfpool_config){0})};
    t.fiber = CreateFiber(0, borrow_between_hops, &t);
    REQUIRE(t.fiber);
    run_threads(2, host_every_other_hop, &t);
    DeleteFiber(t.fiber);

    lfpool_cache_stats caches[2];
    REQUIRE(lfpool_get_cache_stats(t.pool, caches, 2) == 2);
    REQUIRE(caches[0].acquires == HOPS / 2 && caches[1].acquires == HOPS / 2);
    REQUIRE(lfpool_destroy(t.pool) == 1);
}

static void borrow_once(size_t worker, void *pool)
{
    (void)worker;
    borrow(pool, 1);
}

/* Had deleting the fiber passed for this thread's exit, the next thread would share its cache. */
static void deleting_a_fiber_leaves_its_thread_its_cache(void)
{
    traveller t = {.pool = create_pool((lfpool_config){0}), .host = ConvertThreadToFiber(NULL)};
    t.fiber = CreateFiber(0, borrow_between_hops, &t);
    REQUIRE(t.host && t.fiber);
    SwitchToFiber(t.fiber);
    DeleteFiber(t.fiber);
    REQUIRE(ConvertFiberToThread());

    run_threads(1, borrow_once, t.pool);
    REQUIRE(lfpool_get_cache_stats(t.pool, NULL, 0) == 2);
    REQUIRE(lfpool_destroy(t.pool) == 1);
}

static void the_fast_path_keeps_the_last_error(void)
{
    lfpool *pool = create_pool((lfpool_config){0});
    borrow(pool, 1);
    SetLastError(UNLIKELY_ERROR);
    borrow(pool, 1);
    REQUIRE(GetLastError() == UNLIKELY_ERROR);
    destroy_balanced(pool, 2);
}

int main(void)
{
    /* Index 0 stands for none, so it is left unused. */
    while (exit_pool == 0)
        exit_pool = TlsAlloc();
    REQUIRE(exit_pool != TLS_OUT_OF_INDEXES);

    RUN(exit_callbacks_before_and_after_ours_may_use_a_pool);
    RUN(an_exit_callback_may_be_a_threads_first_use);
    RUN(a_fiber_uses_the_cache_of_the_thread_that_runs_it);
    RUN(deleting_a_fiber_leaves_its_thread_its_cache);
    RUN(the_fast_path_keeps_the_last_error);
    return 0;
}
