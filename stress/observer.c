/* The observer thread, and its checks of the stats. */
#define _POSIX_C_SOURCE 200809L
#include "observer.h"

#include <errno.h>
#include <signal.h>

#include "../src/core/caches.h"
#include "../src/plain/magazine_cache.h"
#include "sync.h"

enum { CACHES_READ = 16 };

static void stall(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    nap();
    errno = saved;
}

static size_t count_caches(const lfpool *pool)
{
    size_t count = 0;
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(pool, cache));)
        count++;
    return count;
}

/* lfpool_get_stats() clamps its figures so that they agree, so this checks the sums behind them.
 * Those blend different moments. They may be wrong by the objects that were acquired while they
 * were being read, and in a plain pool by the magazine that each cache is in the middle of
 * changing. */
static void check_sums(const lfpool *pool)
{
    lfp_counts before = lfp_sum_counts(pool), sum = lfp_sum_counts(pool),
               after = lfp_sum_counts(pool);
    size_t magazine = pool->config.entities ? 0 : lfp_plain(pool)->depot.most_capacity + 1;
    int64_t in_caches = (int64_t)(2 * magazine * count_caches(pool));
    int64_t error = (int64_t)(after.acquires - before.acquires) + 2 * in_caches;
    int64_t most = (int64_t)lfp_slots_count(&pool->slots);
    /* A packed pool has no slots, and its table may have shrunk by now. */
    if (pool->config.packed)
        most = (int64_t)pool->slots.layout.limit;

    int64_t in_use = (int64_t)(sum.acquires - sum.releases);
    if (in_use < -error || in_use > most + error)
        FAIL("the sums show %" PRId64 " objects in use, of %" PRId64, in_use, most);
    REQUIRE(sum.cached <= (uint64_t)in_caches);
    REQUIRE(sum.retired <= before.acquires - before.releases + (uint64_t)(2 * error));
}

static void check_stats(const subject *tested)
{
    lfpool_stats stats = lfpool_get_stats(tested->pool);
    REQUIRE(!tested->config.max_objects || stats.total <= tested->config.max_objects);
    REQUIRE_EQ(stats.refused_releases, 0);
}

/* A count that is read in mid-call must not have gone below zero. */
static void check_cache_stats(const subject *tested)
{
    lfpool_cache_stats caches[CACHES_READ];
    size_t count = lfpool_get_cache_stats(tested->pool, caches, CACHES_READ);
    for (size_t i = 0; i < count && i < CACHES_READ; i++)
        REQUIRE((caches[i].cached | caches[i].acquires | caches[i].releases) >> 56 == 0);
}

static void observe(size_t index, void *argument)
{
    (void)index;
    observer *self = argument;
    /* Relaxed: the join orders the rest. */
    while (!atomic_load_explicit(&self->stopping, memory_order_relaxed)) {
        if (self->tested->may_overlap) {
            lfpool_get_stats(self->tested->pool);
        } else {
            check_sums(self->tested->pool);
            check_stats(self->tested);
            check_cache_stats(self->tested);
        }
        pthread_kill(self->targets[roll_between(&self->die, 0, self->target_count - 1)], SIGUSR1);
        nap();
    }
}

void observer_start(observer *self)
{
    struct sigaction action = {.sa_handler = stall, .sa_flags = SA_RESTART};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    self->crew = crew_create(1);
    crew_begin(self->crew, observe, self);
}

void observer_stop(observer *self)
{
    atomic_store_explicit(&self->stopping, true, memory_order_relaxed);
    crew_finish(self->crew);
}
