/* When the library calls membarrier. The linker sends its system calls here to be counted, and
 * API_LEVEL in the environment gives the version of Android to a library that is built for it. */
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"
#include "stand_ins/android/api-level.h"

enum { CAP = 8 };

static size_t calls;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
long __real_syscall(long number, ...);

long __wrap_syscall(long number, ...)
{
    va_list arguments;
    va_start(arguments, number);
    int command = va_arg(arguments, int);
    va_end(arguments);
    REQUIRE(number == SYS_membarrier);
    calls++;
    return __real_syscall(number, command, 0, 0);
}
/* NOLINTEND(bugprone-reserved-identifier) */

int android_get_device_api_level(void)
{
    const char *level = getenv("API_LEVEL");
    return level ? (int)strtol(level, NULL, 10) : 29;
}

/* Later, a second thread may exist, and the kernel would then block the caller. */
static void the_process_has_registered_before_main(void)
{
    REQUIRE_EQ(calls, 1);
}

static void take_from_another_cache(lfpool *pool)
{
    lfpool_cache *cache = lfpool_cache_create(pool);
    void *objects[CAP];
    REQUIRE(cache && lfpool_cache_acquire_n(cache, objects, CAP) == LFPOOL_OK);
    for (size_t i = 0; i < CAP; i++)
        REQUIRE_EQ(lfpool_cache_release(cache, objects[i]), LFPOOL_OK);
    REQUIRE_EQ(lfpool_acquire_n(pool, objects, CAP), LFPOOL_OK);
    lfpool_trim(pool);
    REQUIRE_EQ(lfpool_destroy(pool), CAP);
}

/* gVisor forgets the registration in the child. */
static void a_forked_child_can_take_from_another_cache(void)
{
    lfpool *pool = create_pool((lfpool_config){.max_objects = CAP});
    pid_t child = fork();
    REQUIRE(child >= 0);
    take_from_another_cache(pool);
    if (child == 0)
        _Exit(EXIT_SUCCESS);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void an_old_android_gets_an_exact_cap_and_no_call(void)
{
    take_from_another_cache(create_pool((lfpool_config){.max_objects = CAP}));
    REQUIRE_EQ(calls, 0);
}

int main(void)
{
    if (android_get_device_api_level() < 29) {
        RUN(an_old_android_gets_an_exact_cap_and_no_call);
    } else {
        RUN(the_process_has_registered_before_main);
        RUN(a_forked_child_can_take_from_another_cache);
    }
    return 0;
}
