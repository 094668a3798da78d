/* The lists of threads.h, which with the heap are all the global state of the library. */
#include "threads.h"

#include <string.h>

#include "../os/os.h"
#include "../os/sanitizers.h"

#define BUCKETS (1 << LFPOOL_BUCKET_BITS)

/* In `users`, while the heap is being emptied. */
#define CLOSED (PTRDIFF_MIN / 2)

/* A thread's cache, and its links in the lists of its bucket. */
typedef struct listed_cache {
    union {
        lfpool_cache cache;
        char either_kind[LFP_CACHE_SIZE];
    };
    struct listed_cache *older;
    lfp_free_node in_unused;
    size_t bucket;
} listed_cache;

struct lfp_threads {
    uint32_t (*watch_thread)(void); /* this copy's, whoever calls it */
    _Atomic(ptrdiff_t) users;       /* pools, and threads that are reading the lists */
    _Atomic(size_t) exits;
    struct bucket_lists {
        _Atomic(listed_cache *) newest;
        lfp_free_list unused;
    } buckets[BUCKETS];
};

static lfp_threads own_threads = {.watch_thread = lfp_os_watch_thread};
static lfp_heap own_heap;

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

/* Marks the caches in a bucket that belong to the calling thread, or to any other. */
static void abandon_caches(size_t bucket, bool own)
{
    uintptr_t self = lfpool_thread_pointer();
    /* Acquire: pairs with the release in lfp_threads_allocate_cache(). */
    listed_cache *listed = LFPOOL_LOAD(&own_threads.buckets[bucket].newest, acquire);
    for (; listed; listed = listed->older) {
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
    abandon_caches(lfpool_bucket_of(lfpool_thread_pointer()), true);
    count_exit();
    lfp_threads_leave(&own_threads);
}

/* In a forked child, every other thread is as good as exited. */
static void on_fork(void)
{
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        abandon_caches(bucket, false);
    count_exit();
}

/* This also runs when the process exits, and other threads may then still be using pools. */
static void on_unload(void)
{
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
    size_t bucket = lfpool_bucket_of(lfpool_thread_pointer());
    struct bucket_lists *lists = &threads->buckets[bucket];
    lfp_free_node *unused = lfp_free_list_pop(&lists->unused);
    if (unused) {
        listed_cache *listed = (void *)((char *)unused - offsetof(listed_cache, in_unused));
        zero_cache(listed);
        return &listed->cache;
    }

    listed_cache *listed = lfp_heap_allocate(heap, LFP_FOR_BOOKKEEPING, sizeof *listed);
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
    /* Relaxed: it only stops the cache's thread from abandoning it. */
    LFPOOL_STORE(&cache->head.owner, (uintptr_t)LFP_VACANT, relaxed);
    lfp_free_list_push(&threads->buckets[listed->bucket].unused, &listed->in_unused);
}
