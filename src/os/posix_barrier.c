/* The process-wide barrier of os.h on POSIX systems, of which only Linux has one. */
#ifndef _WIN32

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os.h"

#ifdef __linux__
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __ANDROID__
#include <android/api-level.h>
#endif

/* From <linux/membarrier.h>, which musl lacks. */
enum { PRIVATE_EXPEDITED = 1 << 3, REGISTER_PRIVATE_EXPEDITED = 1 << 4 };

static bool call_membarrier(int command)
{
    int saved = errno;
    bool is_done = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved;
    return is_done;
}

bool lfp_os_barrier_prepare(void)
{
#ifdef __ANDROID__
    /* Before Android 10, an app's sandbox may kill it for making the call. */
    if (android_get_device_api_level() < 29)
        return false;
#endif
    return call_membarrier(REGISTER_PRIVATE_EXPEDITED);
}

/* The first registration blocks for milliseconds if the process has a second thread. At load it
 * seldom has, and no frame is waiting. */
__attribute__((constructor(101))) static void register_at_load(void)
{
    lfp_os_barrier_prepare();
}

bool lfp_os_barrier(void)
{
    /* gVisor forgets the registration in the child of a fork. */
    return call_membarrier(PRIVATE_EXPEDITED) ||
           (lfp_os_barrier_prepare() && call_membarrier(PRIVATE_EXPEDITED));
}
#else
bool lfp_os_barrier_prepare(void)
{
    return false;
}

bool lfp_os_barrier(void)
{
    return false;
}
#endif

#else
typedef int lfp_no_posix_barrier; /* C forbids an empty file */
#endif
