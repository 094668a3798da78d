/* The memory of os.h, and its entropy, on POSIX calls and each system's own. */
#ifndef _WIN32

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os.h"

#include <lfpool/detail/atomics.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

size_t lfp_os_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

#ifdef __wasm__
/* WebAssembly has no mappings. Its mmap() only imitates them, and cannot unmap part of one. */
void *lfp_os_map(size_t size, size_t alignment)
{
    (void)alignment;
    void *start = aligned_alloc((size_t)64 << 10, size);
    return start ? memset(start, 0, size) : NULL;
}

void lfp_os_unmap(void *start, size_t size)
{
    (void)size;
    free(start);
}
#else
/* Where the last mapping began, or the last unmapped one ended. The aligned place below that is
 * usually free, and then one call is enough. Relaxed: it is only a hint to the kernel. */
static _Atomic(uintptr_t) free_below;

static char *map_near(uintptr_t hint, size_t size)
{
    void *start = mmap((void *)hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static char *map_with_padding(size_t size, size_t alignment)
{
    char *padded = map_near(0, size + alignment);
    if (!padded)
        return NULL;
    size_t before = alignment - (uintptr_t)padded % alignment;
    munmap(padded, before);
    if (before < alignment)
        munmap(padded + before + size, alignment - before);
    return padded + before;
}

void *lfp_os_map(size_t size, size_t alignment)
{
    uintptr_t above = LFPOOL_LOAD(&free_below, relaxed);
    char *start = map_near(above > size ? (above - size) / alignment * alignment : 0, size);
    if ((uintptr_t)start % alignment != 0) {
        munmap(start, size);
        start = map_with_padding(size, alignment);
    }
    LFPOOL_STORE(&free_below, (uintptr_t)start, relaxed);
    return start;
}

void lfp_os_unmap(void *start, size_t size)
{
    if ((uintptr_t)start + size > LFPOOL_LOAD(&free_below, relaxed))
        LFPOOL_STORE(&free_below, (uintptr_t)start + size, relaxed);
    /* It fails if the hole would take the process past the limit on its number of mappings. */
    if (munmap(start, size) != 0)
        lfp_os_discard(start, size);
}
#endif

#if defined(__linux__)
#define DISCARD MADV_DONTNEED
#elif defined(MADV_FREE_REUSABLE)
/* After MADV_FREE, macOS would still count the pages in the process's footprint. */
#define DISCARD MADV_FREE_REUSABLE
#elif defined(MADV_FREE) && !defined(__wasm__)
#define DISCARD MADV_FREE
#endif

#ifdef DISCARD
/* All of them, where the system cannot say. */
static size_t resident_bytes(char *start, size_t size)
{
#ifdef __OpenBSD__
    (void)start;
    return size;
#else
    unsigned char is_resident[512];
    size_t page = lfp_os_page_size(), bytes = 0;
    for (size_t left = size / page, count; left; left -= count, start += count * page) {
        count = left < sizeof is_resident ? left : sizeof is_resident;
        /* Systems differ in whether these chars are signed. */
        if (mincore(start, count * page, (void *)is_resident) != 0)
            return size;
        for (size_t i = 0; i < count; i++)
            bytes += (is_resident[i] & 1) * page;
    }
    return bytes;
#endif
}

size_t lfp_os_discard(void *start, size_t size)
{
    size_t bytes = resident_bytes(start, size);
    return madvise(start, size, DISCARD) == 0 ? bytes : 0;
}
#else
size_t lfp_os_discard(void *start, size_t size)
{
    (void)start, (void)size;
    return 0;
}
#endif

void lfp_os_advise_huge(void *start, size_t size, bool is_dense)
{
#ifdef __linux__
    madvise(start, size, is_dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#else
    (void)start, (void)size, (void)is_dense;
#endif
}

void lfp_os_reuse(void *start, size_t size)
{
#ifdef MADV_FREE_REUSE
    size_t before = (uintptr_t)start % lfp_os_page_size();
    madvise((char *)start - before, before + size, MADV_FREE_REUSE);
#else
    (void)start, (void)size;
#endif
}

uint64_t lfp_os_entropy(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec) + ((uint64_t)(uintptr_t)&now << 20);
}

#else
typedef int lfp_no_posix_memory; /* C forbids an empty file */
#endif
