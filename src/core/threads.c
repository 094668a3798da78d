/* The lists of threads.h, which with the heap are all the global state of the library. */
#include "threads.h"

#include <string.h>

#include "../os/os.h"
#include "../os/sanitizers.h"

#define BUCKETS (1 << LFPOOL_BUCKET_BITS)

/* In `users`, while the heap is being emptied. */
#define CLOSED (PTRDIFF_MIN / 2)

/* In `pinned_by`, once the cache's pool is destroyed. */
#define POOL_IS_GONE ((uintptr_t)1)

/* A thread's cache, and its links in the lists of its bucket. */
typedef struct listed_cache {
    union {
        lfpool_cache cache;
        char either_kind[LFP_CACHE_SIZE];
    };
    struct listed_cache *older;
    size_t bucket;
    /* The pointer of the thread that has it in a lookaside entry, or 0. Whichever lets go last,
     * that thread or the pool, frees the cache. */
    lfpool_atomic_address pinned_by;
    lfpool_cache_head **entry; /* that one */
} listed_cache;

struct lfp_threads {
    uint32_t (*watch_thread)(void); /* this copy's, whoever calls it */
    lfp_records *records;           /* its heap's, which made one for each cache */
    _Atomic(ptrdiff_t) users; /* pools, pinned caches, and threads that are reading the lists */
    _Atomic(size_t) exits;
    struct bucket_lists {
        _Atomic(listed_cache *) newest;
        lfp_free_list unused;
    } buckets[BUCKETS];
};

static lfp_heap own_heap;
static lfp_threads own_threads = {.watch_thread = lfp_os_watch_thread,
                                  .records = &own_heap.records};

/* False if the library is being unloaded. */
static bool enter(void)
{
    /* Acquire: pairs with the release in on_unload(), after which the heap is empty. */
    if (LFPOOL_RMW(fetch_add, &own_threads.users, 1, acquire) >= 0)
        return true;
    lfp_threads_leave(&own_threads);
    return false;
}

void lfp_threads_leave(lfp_threads *threads)
{
    /* Release: pairs with the acquire in on_unload(). */
    LFPOOL_RMW(fetch_sub, &threads->users, 1, release);
}

static void list_as_unused(lfp_threads *threads, listed_cache *listed)
{
    /* Relaxed: the list orders it. */
    LFPOOL_STORE(&listed->pinned_by, 0, relaxed);
    lfp_free_list_push(&threads->buckets[listed->bucket].unused, threads->records, listed);
}

bool lfp_threads_pin(lfpool_cache *cache, lfpool_cache_head **entry)
{
    listed_cache *listed = (listed_cache *)cache;
    if (cache->pool->threads != &own_threads)
        return false;
    /* Relaxed: the user orders this call before the pool's destroy. It is pinned already if a
     * thread at this address ended without its exit being seen. */
    if (!LFPOOL_LOAD(&listed->pinned_by, relaxed)) {
        enter(); /* which cannot fail while the pool exists */
        LFPOOL_STORE(&listed->pinned_by, lfpool_thread_pointer(), relaxed);
    }
    listed->entry = entry;
    *entry = &cache->head;
    return true;
}

static void drop_pin(listed_cache *listed)
{
    /* Acquire and release: they pair with those in lfp_threads_free_cache(), so that both sides
     * have finished with the cache before it is used again. */
    if (LFPOOL_RMW(fetch_and, &listed->pinned_by, POOL_IS_GONE, acq_rel) & POOL_IS_GONE)
        list_as_unused(&own_threads, listed);
    lfp_threads_leave(&own_threads);
}

void lfp_threads_unpin(lfpool_cache *cache)
{
    listed_cache *listed = (listed_cache *)cache;
    *listed->entry = NULL;
    drop_pin(listed);
}

static listed_cache *newest_in(size_t bucket)
{
    /* Acquire: pairs with the release in lfp_threads_allocate_cache(). */
    return LFPOOL_LOAD(&own_threads.buckets[bucket].newest, acquire);
}

/* Drops the pins in a bucket that are the calling thread's; or, in a forked child, any other's. */
static void drop_pins(size_t bucket, bool own)
{
    uintptr_t self = lfpool_thread_pointer();
    for (listed_cache *listed = newest_in(bucket); listed; listed = listed->older) {
        /* Relaxed: only this thread can have written this thread's pointer. */
        uintptr_t thread = LFPOOL_LOAD(&listed->pinned_by, relaxed) & ~POOL_IS_GONE;
        if (own && thread == self)
            lfp_threads_unpin(&listed->cache);
        else if (!own && thread && thread != self)
            drop_pin(listed);
    }
}

/* Marks the caches in a bucket that belong to the calling thread, or to any other. */
static void abandon_caches(size_t bucket, bool own)
{
    uintptr_t self = lfpool_thread_pointer();
    for (listed_cache *listed = newest_in(bucket); listed; listed = listed->older) {
        lfpool_atomic_address *owner = &listed->cache.head.owner;
        uintptr_t seen = LFPOOL_LOAD(owner, relaxed);
        /* Release: pairs with the acquire in take_over() in cache.c, so the cache passes on whole.
         * Failure means that its pool has been destroyed. */
        if (seen > LFP_EMPTYING && (seen == self) == own)
            LFPOOL_CAS(owner, &seen, (uintptr_t)LFP_ABANDONED, release, relaxed);
    }
}

static void count_exit(void)
{
    /* Release: pairs with the acquire in lfp_threads_exits(). */
    LFPOOL_RMW(fetch_add, &own_threads.exits, 1, release);
}

static void on_thread_exit(void)
{
    if (!enter())
        return;
    drop_pins(lfp_own_bucket(), true);
    abandon_caches(lfp_own_bucket(), true);
    count_exit();
    lfp_threads_leave(&own_threads);
}

/* In a forked child, every other thread is as good as exited. */
static void on_fork(void)
{
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        drop_pins(bucket, false);
        abandon_caches(bucket, false);
    }
    count_exit();
}

/* This also runs when the process exits, and other threads may then still be using pools. */
static void on_unload(void)
{
    drop_pins(lfp_own_bucket(), true);
    ptrdiff_t none = 0;
    /* Acquire: pairs with the release in lfp_threads_leave(). */
    if (!LFPOOL_CAS(&own_threads.users, &none, CLOSED, acquire, relaxed))
        return;
    lfp_annotate_take(&own_heap);
    memset(own_threads.buckets, 0, sizeof own_threads.buckets);
    lfp_heap_empty(&own_heap);
    /* Release: pairs with the acquire in enter(). */
    LFPOOL_RMW(fetch_sub, &own_threads.users, CLOSED, release);
}

lfp_threads *lfp_threads_join(lfp_heap **heap)
{
    static const lfp_os_events events = {on_thread_exit, on_fork, on_unload};
    *heap = &own_heap;
    return lfp_os_subscribe(&events) && enter() ? &own_threads : NULL;
}

uint32_t lfp_threads_watch(lfp_threads *threads)
{
    return threads->watch_thread();
}

size_t lfp_threads_exits(const lfp_threads *threads)
{
    /* Acquire: pairs with the release in count_exit(), so those caches are seen abandoned. */
    return LFPOOL_LOAD(&threads->exits, acquire);
}

/* Leaves `owner` alone, as exiting threads may be reading it. */
static void zero_cache(listed_cache *listed)
{
    size_t before = offsetof(lfpool_cache, head.owner), after = before + sizeof(uintptr_t);
    memset(listed->either_kind, 0, before);
    memset(listed->either_kind + after, 0, LFP_CACHE_SIZE - after);
}

lfpool_cache *lfp_threads_allocate_cache(lfp_threads *threads, lfp_heap *heap)
{
    size_t bucket = lfp_own_bucket();
    struct bucket_lists *lists = &threads->buckets[bucket];
    listed_cache *listed = lfp_free_list_pop(&lists->unused, threads->records);
    if (listed) {
        zero_cache(listed);
        return &listed->cache;
    }

    listed = lfp_heap_allocate(heap, LFP_FOR_BOOKKEEPING, sizeof *listed);
    if (!listed)
        return NULL;
    listed->bucket = bucket;
    listed->older = LFPOOL_LOAD(&lists->newest, relaxed);
    /* Release: pairs with the acquire in abandon_caches(). */
    while (!LFPOOL_CAS(&lists->newest, &listed->older, listed, release, relaxed))
        continue;
    return &listed->cache;
}

void lfp_threads_free_cache(lfp_threads *threads, lfpool_cache *cache)
{
    listed_cache *listed = (listed_cache *)cache;
    /* Or the pointers that are left in it would hide the user's leaks. */
    if (lfp_annotate_has_leak_checker())
        zero_cache(listed);
    /* Relaxed: they only stop the cache's thread from abandoning it, and from finding it. */
    LFPOOL_STORE(&cache->head.owner, (uintptr_t)LFP_VACANT, relaxed);
    LFPOOL_STORE(&cache->head.key, 0, relaxed);
    /* Acquire and release: see drop_pin(). */
    if (!LFPOOL_RMW(fetch_or, &listed->pinned_by, POOL_IS_GONE, acq_rel))
        list_as_unused(threads, listed);
}
