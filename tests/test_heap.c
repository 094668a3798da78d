/* The library's own heap reuses what destroyed pools gave back, wherever other threads sleep. */
#define _POSIX_C_SOURCE 200809L
#include <semaphore.h>
#include <signal.h>

#include "fixtures.h"
#include "system.h"

/* A sanitizer delays signals, and maps memory of its own. */
#ifndef SANITIZED

enum { POOLS = 200, STALLS = 500 };

static sem_t stalled, resumed;
static atomic_bool is_done;

static void use_pools(size_t count)
{
    lfpool *pools[POOLS];
    for (size_t i = 0; i < count; i++) {
        REQUIRE_EQ(lfpool_create(&CONFIG(.object_size = 64), &pools[i]), LFPOOL_OK);
        REQUIRE_EQ(lfpool_release(pools[i], lfpool_acquire(pools[i])), LFPOOL_OK);
    }
    for (size_t i = 0; i < count; i++)
        lfpool_destroy(pools[i]);
}

static void stall(int signal)
{
    (void)signal;
    sem_post(&stalled);
    sem_wait(&resumed);
}

/* Only this thread takes the signal. A timer sends it, which catches it at work even on one core.
 */
static void *work_until_done(void *unused)
{
    sigset_t alarm;
    REQUIRE(sigemptyset(&alarm) == 0 && sigaddset(&alarm, SIGUSR1) == 0);
    REQUIRE(pthread_sigmask(SIG_UNBLOCK, &alarm, NULL) == 0);
    while (!is_done)
        use_pools(1);
    return unused;
}

TEST(thread_that_sleeps_in_create_or_destroy_makes_no_other_take_new_memory)
{
    sigset_t alarm;
    timer_t timer;
    pthread_t worker;
    REQUIRE(sem_init(&stalled, 0, 0) == 0 && sem_init(&resumed, 0, 0) == 0);
    REQUIRE(sigemptyset(&alarm) == 0 && sigaddset(&alarm, SIGUSR1) == 0);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &alarm, NULL) == 0);
    REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stall}, NULL) == 0);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(pthread_create(&worker, NULL, work_until_done, NULL) == 0);

    size_t before = 0;
    for (long i = 0; i < STALLS; i++) {
        struct itimerspec soon = {.it_value.tv_nsec = 200000 + i};
        REQUIRE(timer_settime(timer, 0, &soon, NULL) == 0 && sem_wait(&stalled) == 0);
        use_pools(POOLS);
        before = i ? before : address_space_bytes();
        sem_post(&resumed);
    }
    is_done = true;
    REQUIRE(pthread_join(worker, NULL) == 0);
    /* The worker's one pool may begin a region for objects, and one for bookkeeping. */
    ck_assert_uint_le(address_space_bytes(), before + 128 * KIB);
}

#endif
