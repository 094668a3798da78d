/* A program of its own, to be built with -O2 -flto together with the library.
 *
 * Two fibers swap threads at every turn of a loop that has acquire and release inlined in it. A
 * compiler that keeps the thread pointer across the switch leaves each fiber on its
 * first thread's cache. One fiber does more work than the other, so the caches' counts show it. */
#define _GNU_SOURCE
#include <lfpool/lfpool.h>
#include <pthread.h>
#include <stdlib.h>
#include <ucontext.h>

#include "../inline_path.h"
#include "../support/require.h"

enum { FIBERS = 2, TURNS = 2000, STACK_BYTES = 1 << 18 };

typedef struct fiber {
    ucontext_t context;
    ucontext_t *volatile host; /* the scheduler of the thread that it runs on */
    int moves;
    char stack[STACK_BYTES];
} fiber;

static lfpool *pool;
static fiber fibers[FIBERS];
static pthread_barrier_t turn_over;

/* Fiber 0 acquires one object in a turn, and fiber 1 two. One is held across the switch. */
static void run_fiber(int number)
{
    fiber *self = &fibers[number];
    for (;;) {
        if (number == 1)
            REQUIRE(lfpool_release(pool, lfpool_acquire(pool)) == LFPOOL_OK);
        int *object = lfpool_acquire(pool);
        REQUIRE(object);
        *object = number;

        ucontext_t *host = self->host;
        swapcontext(&self->context, host);
        self->moves += self->host != host;

        REQUIRE(*object == number);
        REQUIRE(lfpool_release(pool, object) == LFPOOL_OK);
    }
}

static void *run_thread(void *first_fiber)
{
    ucontext_t scheduler;
    ptrdiff_t first = (fiber *)first_fiber - fibers;
    /* A cache first: without one the fibers would take the slow path, which is always right. */
    lfpool_release(pool, lfpool_acquire(pool));
    REQUIRE(has_inline_path(pool));
    for (int turn = 0; turn < TURNS; turn++) {
        fiber *next = &fibers[(first + turn) % FIBERS];
        next->host = &scheduler;
        swapcontext(&scheduler, &next->context);
        next->host = NULL;
        pthread_barrier_wait(&turn_over);
    }
    return NULL;
}

static void create_fiber(int number)
{
    fiber *self = &fibers[number];
    REQUIRE(getcontext(&self->context) == 0);
    self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = STACK_BYTES};
    makecontext(&self->context, (void (*)(void))run_fiber, 1, number);
}

static void check_counts(void)
{
    const uint64_t share = (uint64_t)TURNS / 2 * 3;
    lfpool_cache_stats caches[FIBERS];
    REQUIRE(lfpool_get_cache_stats(pool, caches, FIBERS) == FIBERS);
    for (int i = 0; i < FIBERS; i++) {
        REQUIRE(fibers[i].moves == TURNS - 1);
        REQUIRE(caches[i].acquires == 1 + share && caches[i].releases == share);
    }
}

int main(void)
{
    lfpool_config config = {.object_size = sizeof(int)};
    REQUIRE(lfpool_create(&config, &pool) == LFPOOL_OK);
    pthread_barrier_init(&turn_over, NULL, FIBERS);
    pthread_t threads[FIBERS];
    for (int i = 0; i < FIBERS; i++) {
        create_fiber(i);
        REQUIRE(pthread_create(&threads[i], NULL, run_thread, &fibers[i]) == 0);
    }
    for (int i = 0; i < FIBERS; i++)
        pthread_join(threads[i], NULL);

    check_counts();
    REQUIRE(lfpool_destroy(pool) == FIBERS);
    printf("%d fibers each moved %d times, and always used their thread's cache\n", FIBERS,
           TURNS - 1);
    return EXIT_SUCCESS;
}
