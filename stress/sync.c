/* Queues and barriers. This file is built without TSan, which would take ConcurrencyKit's own
 * accesses for races. */
#define _GNU_SOURCE
#include "sync.h"

#include <ck_ec.h>
#include <ck_ring.h>
#include <limits.h>
#include <linux/futex.h>
#include <sanitizer/tsan_interface.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../tests/support/require.h"

#pragma weak __tsan_acquire
#pragma weak __tsan_release

enum { NAP_MICROSECONDS = 20 };

struct queue {
    ck_ring_t ring;
    ck_ring_buffer_t items[QUEUE_CAPACITY + 1];
};

/* Not a ck_barrier: those only spin, which costs a time slice for each waiter without a core. */
struct barrier {
    struct ck_ec32 openings;
    unsigned arrived, parties;
};

static void tell_tsan_of_release(void *address)
{
    if (__tsan_release)
        __tsan_release(address);
}

static void tell_tsan_of_acquire(void *address)
{
    if (__tsan_acquire)
        __tsan_acquire(address);
}

queue *queue_create(void)
{
    queue *line = malloc(sizeof *line);
    REQUIRE(line);
    ck_ring_init(&line->ring, QUEUE_CAPACITY + 1);
    return line;
}

/* The edge is named after the item, so that it orders nothing that the pool ought to. */
bool queue_push(queue *line, void *item)
{
    tell_tsan_of_release(item);
    return ck_ring_enqueue_spmc(&line->ring, line->items, item);
}

void *queue_pop(queue *line)
{
    void *item;
    if (!ck_ring_dequeue_spmc(&line->ring, line->items, &item))
        return NULL;
    tell_tsan_of_acquire(item);
    return item;
}

static int read_clock(const struct ck_ec_ops *ops, struct timespec *now)
{
    (void)ops;
    return clock_gettime(CLOCK_MONOTONIC, now);
}

static void sleep_on(const struct ck_ec_wait_state *state, const uint32_t *word, uint32_t expected,
                     const struct timespec *deadline)
{
    (void)state;
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

static void wake_all(const struct ck_ec_ops *ops, const uint32_t *word)
{
    (void)ops;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static const struct ck_ec_ops futexes = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all};
static const struct ck_ec_mode sleeping = {.ops = &futexes};

void nap(void)
{
    select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = NAP_MICROSECONDS});
}

barrier *barrier_create(size_t parties)
{
    barrier *gate = malloc(sizeof *gate);
    REQUIRE(gate);
    *gate = (barrier){.parties = (unsigned)parties};
    return gate;
}

void barrier_wait(barrier *gate)
{
    uint32_t opening = ck_ec32_value(&gate->openings);
    /* Successive openings use different edges, or a late waker would gain a later round's. */
    char *edge = (char *)gate + opening % 2;
    tell_tsan_of_release(edge);
    /* Pairs with the acquire fence below, in the last thread to arrive. */
    ck_pr_fence_release();
    if (ck_pr_faa_uint(&gate->arrived, 1) + 1 == gate->parties) {
        ck_pr_fence_acquire();
        ck_pr_store_uint(&gate->arrived, 0);
        ck_ec32_inc(&gate->openings, &sleeping);
    }
    /* A wait may end early. */
    while (ck_ec32_value(&gate->openings) == opening)
        ck_ec32_wait(&gate->openings, &sleeping, opening, NULL);
    tell_tsan_of_acquire(edge);
}
