/* What the library must not ask of the threads of macOS, the BSDs and illumos. The linker sends its
 * calls here. */
#include <pthread.h>

#include "fixture.h"

static size_t fork_handlers;
static atomic_bool is_exiting;
static atomic_size_t keys_set_at_exit;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_pthread_setspecific(pthread_key_t key, const void *value);

int __wrap_pthread_setspecific(pthread_key_t key, const void *value)
{
    keys_set_at_exit += is_exiting && value;
    return __real_pthread_setspecific(key, value);
}

int __wrap_pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    (void)prepare, (void)parent, (void)child;
    fork_handlers++;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void no_fork_handler_is_left_to_outlive_the_library(void)
{
    destroy_balanced(create_pool((lfpool_config){0}), 0);
    REQUIRE_EQ(fork_handlers, 0);
}

static void borrow_and_exit(size_t worker, void *pool)
{
    (void)worker;
    borrow(pool, 1);
    is_exiting = true;
}

static void exiting_thread_is_seen_and_sets_no_key_again(void)
{
    lfpool *pool = create_pool((lfpool_config){0});
    run_threads(1, borrow_and_exit, pool);
    REQUIRE_EQ(lfpool_get_stats(pool).cached, 0);
    REQUIRE_EQ(keys_set_at_exit, 0);
    destroy_balanced(pool, 1);
}

int main(void)
{
    RUN(no_fork_handler_is_left_to_outlive_the_library);
    RUN(exiting_thread_is_seen_and_sets_no_key_again);
    return 0;
}
