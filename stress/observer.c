/* The observer thread, and its checks of the stats. */
#define _POSIX_C_SOURCE 200809L
#include "observer.h"

#include <errno.h>
#include <signal.h>

#include "sync.h"

enum { CACHES_READ = 16 };

static void stall(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    nap();
    errno = saved;
}

static void check_stats(const subject *tested)
{
    lfpool_stats stats = lfpool_get_stats(tested->pool);
    REQUIRE(stats.in_use <= stats.total);
    REQUIRE_EQ(stats.available, stats.total - stats.in_use);
    REQUIRE(stats.cached <= stats.available);
    REQUIRE(stats.retired <= stats.in_use);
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
        check_stats(self->tested);
        check_cache_stats(self->tested);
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
