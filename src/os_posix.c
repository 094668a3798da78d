#ifndef _WIN32

#define _GNU_SOURCE

#include "os.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#endif

#include "bits.h"

size_t lfp_os_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t lfp_os_spare_address_space(void)
{
    /* The address space's size differs between kernels. Where libc keeps errno is usually near its
     * top, and every 64-bit system can spare the floor. */
    const uint64_t floor = sizeof(size_t) > 4 ? UINT64_C(8) << 30 : UINT64_C(256) << 20;
    size_t spare = lfp_max((uintptr_t)&errno / 256, (size_t)floor);

    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        limit.rlim_cur / 8 < spare)
        spare = (size_t)(limit.rlim_cur / 8);
    return spare;
}

void *lfp_os_map(size_t size, bool commit)
{
    int access = commit ? PROT_READ | PROT_WRITE : PROT_NONE;
    void *start = mmap(NULL, size, access, MAP_PRIVATE | MAP_ANON, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void lfp_os_unmap(void *start, size_t size)
{
    munmap(start, size);
}

bool lfp_os_commit(void *start, size_t size)
{
    return mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

void lfp_os_decommit(void *start, size_t size)
{
    /* Only a new mapping returns the commit charge. It fails at the limit on their number. */
    if (mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) == MAP_FAILED)
        lfp_os_discard(start, size);
}

void lfp_os_discard(void *start, size_t size)
{
#ifdef __linux__
    madvise(start, size, MADV_DONTNEED);
#else
    madvise(start, size, MADV_FREE);
#endif
}

void lfp_os_advise_huge(void *start, size_t size, bool dense)
{
#ifdef MADV_HUGEPAGE
    madvise(start, size, dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#else
    (void)start, (void)size, (void)dense;
#endif
}

#ifdef __linux__
bool lfp_os_barrier_prepare(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

bool lfp_os_barrier(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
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

bool lfp_os_watch_forks(void (*in_child)(void))
{
    /* Relaxed: if first calls race, it runs twice. */
    static atomic_bool is_registered;
    if (LFPOOL_LOAD(&is_registered, relaxed))
        return true;
    if (pthread_atfork(NULL, NULL, in_child) != 0)
        return false;
    LFPOOL_STORE(&is_registered, true, relaxed);
    return true;
}

/* The one key that the library uses, plus one; or 0. pthread_once could make a caller wait. */
static _Atomic(uintptr_t) exit_key;
static _Atomic(void (*)(void)) exit_function;

static void run_exit_function(void *unused)
{
    (void)unused;
    /* Relaxed: this thread acquired the key, which was published after the function. */
    LFPOOL_LOAD(&exit_function, relaxed)();
}

bool lfp_os_watch_prepare(void (*on_exit)(void))
{
    /* Relaxed: only lfp_os_watch_thread() uses the key. */
    if (LFPOOL_LOAD(&exit_key, relaxed))
        return true;

    pthread_key_t key;
    if (pthread_key_create(&key, run_exit_function) != 0)
        return false;
    LFPOOL_STORE(&exit_function, on_exit, relaxed);
    uintptr_t none = 0;
    /* Release: pairs with the acquire in lfp_os_watch_thread(). */
    if (!LFPOOL_CAS(&exit_key, &none, (uintptr_t)key + 1, release, relaxed))
        pthread_key_delete(key);
    return true;
}

bool lfp_os_watch_thread(void)
{
    /* Acquire: pairs with the release in lfp_os_watch_prepare(), so the key is set up. */
    uintptr_t key = LFPOOL_LOAD(&exit_key, acquire);
    return key && pthread_setspecific((pthread_key_t)(key - 1), &exit_key) == 0;
}

static _Thread_local size_t thread_word;

/* Out of line, both, as a caller may be in a fiber that moves: see detail/seat.h. */
LFP_NOINLINE size_t lfp_os_thread_word(void)
{
    return *(volatile size_t *)&thread_word;
}

LFP_NOINLINE void lfp_os_set_thread_word(size_t value)
{
    thread_word = value;
}

/* A key that outlived the library would send exiting threads into unmapped code. */
__attribute__((destructor)) static void delete_exit_key(void)
{
    /* Relaxed: unloading overlaps no call, and at process exit a lost key only loses a seat. */
    uintptr_t key = LFPOOL_RMW(exchange, &exit_key, 0, relaxed);
    if (key)
        pthread_key_delete((pthread_key_t)(key - 1));
}

#else
typedef int lfp_not_posix; /* C forbids an empty file */
#endif
