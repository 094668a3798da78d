/* os.h on POSIX calls, with Linux's own where they help. */
#ifndef _WIN32

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os.h"

#include <lfpool/detail/thread_pointer.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "sanitizers.h"

size_t lfp_os_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static char *map_anywhere(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *lfp_os_map(size_t size, size_t alignment)
{
    /* The kernel usually puts a mapping next to the last, so this is often aligned already. */
    char *start = map_anywhere(size);
    if ((uintptr_t)start % alignment == 0)
        return start;
    munmap(start, size);

    char *padded = map_anywhere(size + alignment);
    if (!padded)
        return NULL;
    size_t before = alignment - (uintptr_t)padded % alignment;
    munmap(padded, before);
    if (before < alignment)
        munmap(padded + before + size, alignment - before);
    return padded + before;
}

void lfp_os_unmap(void *start, size_t size)
{
    /* It fails if the hole would take the process past the limit on its number of mappings. */
    if (munmap(start, size) != 0)
        lfp_os_discard(start, size);
}

#ifdef __linux__
static size_t resident_bytes(char *start, size_t size)
{
    unsigned char is_resident[512];
    size_t page = lfp_os_page_size(), bytes = 0;
    for (size_t left = size / page, count; left; left -= count, start += count * page) {
        count = left < sizeof is_resident ? left : sizeof is_resident;
        if (mincore(start, count * page, is_resident) != 0)
            return size;
        for (size_t i = 0; i < count; i++)
            bytes += (is_resident[i] & 1) * page;
    }
    return bytes;
}

size_t lfp_os_discard(void *start, size_t size)
{
    size_t bytes = resident_bytes(start, size);
    return madvise(start, size, MADV_DONTNEED) == 0 ? bytes : 0;
}

void lfp_os_populate(void *start, size_t size)
{
    enum { POPULATE_WRITE = 23 }; /* Linux 5.14; older headers lack the name */
    madvise(start, size, POPULATE_WRITE);
}

void lfp_os_advise_huge(void *start, size_t size, bool is_dense)
{
    madvise(start, size, is_dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

/* From <linux/membarrier.h>, which musl lacks. */
enum { PRIVATE_EXPEDITED = 1 << 3, REGISTER_PRIVATE_EXPEDITED = 1 << 4 };

bool lfp_os_barrier_prepare(void)
{
    return syscall(SYS_membarrier, REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

bool lfp_os_barrier(void)
{
    return syscall(SYS_membarrier, PRIVATE_EXPEDITED, 0, 0) == 0;
}
#else
size_t lfp_os_discard(void *start, size_t size)
{
    return madvise(start, size, MADV_FREE) == 0 ? size : 0;
}

void lfp_os_populate(void *start, size_t size)
{
    (void)start, (void)size;
}

void lfp_os_advise_huge(void *start, size_t size, bool is_dense)
{
    (void)start, (void)size, (void)is_dense;
}

bool lfp_os_barrier_prepare(void)
{
    return false;
}

bool lfp_os_barrier(void)
{
    return false;
}
#endif

/* Out of line, as a caller may be in a fiber that moves. */
__attribute__((noinline)) uintptr_t lfpool_detail_thread_pointer(void)
{
#ifdef LFPOOL_READ_THREAD_POINTER
    return lfpool_thread_pointer();
#else
    __asm__ volatile("");
    return (uintptr_t)pthread_self();
#endif
}

static _Atomic(const lfp_os_events *) subscriber;

/* The one key that the library uses, plus one; or 0. pthread_once could make a caller wait. Its
 * value is the thread's number, or HAS_EXITED. */
static _Atomic(uintptr_t) exit_key;
#define HAS_EXITED ((void *)&exit_key)

static const lfp_os_events *subscribed_events(void)
{
    /* Relaxed: the events are constants. */
    return LFPOOL_LOAD(&subscriber, relaxed);
}

static void report_exit(void *value)
{
    if (value != HAS_EXITED)
        subscribed_events()->thread_exits();
    /* Later destructors may still use a pool, and no exit would be reported after the last of them.
     * So the mark is renewed in every round, but not for TSan, which forgets the thread in the last
     * round and cannot run this again. Relaxed: this thread acquired the key before. */
    uintptr_t key = LFPOOL_LOAD(&exit_key, relaxed);
    if (key && !lfp_annotate_has_tsan())
        pthread_setspecific((pthread_key_t)(key - 1), HAS_EXITED);
}

static void report_fork(void)
{
    if (subscribed_events())
        subscribed_events()->forked();
}

static bool watch_forks(void)
{
    /* Relaxed: if first calls race, the handler runs twice, which is harmless. */
    static atomic_bool is_registered;
    if (LFPOOL_LOAD(&is_registered, relaxed))
        return true;
    if (pthread_atfork(NULL, NULL, report_fork) != 0)
        return false;
    LFPOOL_STORE(&is_registered, true, relaxed);
    return true;
}

/* At load, so that the fork handler runs before the program's, which may start threads. */
__attribute__((constructor(101))) static void on_load(void)
{
    watch_forks();
}

bool lfp_os_subscribe(const lfp_os_events *events)
{
    /* Relaxed: only lfp_os_watch_thread() uses the key. */
    if (LFPOOL_LOAD(&exit_key, relaxed))
        return true;

    pthread_key_t key;
    if (!watch_forks() || pthread_key_create(&key, report_exit) != 0)
        return false;
    LFPOOL_STORE(&subscriber, events, relaxed);
    uintptr_t none = 0;
    /* Release: pairs with the acquire in lfp_os_watch_thread(). */
    if (!LFPOOL_CAS(&exit_key, &none, (uintptr_t)key + 1, release, relaxed))
        pthread_key_delete(key);
    return true;
}

uint32_t lfp_os_watch_thread(void)
{
    /* Acquire: pairs with the release in lfp_os_subscribe(), so the key is set up. */
    uintptr_t key = LFPOOL_LOAD(&exit_key, acquire);
    if (!key)
        return 0;
    void *value = pthread_getspecific((pthread_key_t)(key - 1));
    if (value)
        return value == HAS_EXITED ? 0 : (uint32_t)(uintptr_t)value;
    /* Relaxed: it only has to be unique. */
    static _Atomic(uint32_t) watched;
    uint32_t number = LFPOOL_RMW(fetch_add, &watched, 1, relaxed) + 1;
    return pthread_setspecific((pthread_key_t)(key - 1), (void *)(uintptr_t)number) ? 0 : number;
}

/* A key that outlived the library would send exiting threads into unmapped code. */
__attribute__((destructor(101))) static void on_unload(void)
{
    /* Relaxed: unloading overlaps no call. */
    uintptr_t key = LFPOOL_RMW(exchange, &exit_key, 0, relaxed);
    if (!key)
        return;
    pthread_key_delete((pthread_key_t)(key - 1));
    subscribed_events()->unloads();
}

uint64_t lfp_os_entropy(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec) + ((uint64_t)(uintptr_t)&now << 20);
}

#else
typedef int lfp_not_posix; /* C forbids an empty file */
#endif
