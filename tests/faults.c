/* Fails the calls by which the library gets memory, and counts what it holds. */
#define _GNU_SOURCE
#include "faults.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

static size_t calls_to_spare, calls_to_fail, injected;

/* Relaxed: a count must not order the threads that it watches. */
static atomic_size_t bytes_mapped;

void faults_arm(size_t spared, size_t failing)
{
    calls_to_spare = spared;
    calls_to_fail = failing;
}

void faults_disarm(void)
{
    calls_to_fail = 0;
}

size_t faults_injected(void)
{
    return injected;
}

size_t faults_bytes_mapped(void)
{
    return bytes_mapped;
}

static bool must_fail(void)
{
    if (injected >= calls_to_fail)
        return false;
    if (calls_to_spare > 0) {
        calls_to_spare--;
        return false;
    }
    injected++;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
__typeof__(mmap) __real_mmap;
__typeof__(munmap) __real_munmap;
__typeof__(pthread_key_create) __real_pthread_key_create;
__typeof__(pthread_setspecific) __real_pthread_setspecific;

void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset)
{
    void *start = must_fail() ? MAP_FAILED : __real_mmap(at, size, protection, flags, file, offset);
    if (start != MAP_FAILED && !(flags & MAP_FIXED))
        atomic_fetch_add_explicit(&bytes_mapped, size, memory_order_relaxed);
    return start;
}

int __wrap_munmap(void *start, size_t size)
{
    atomic_fetch_sub_explicit(&bytes_mapped, size, memory_order_relaxed);
    return __real_munmap(start, size);
}

/* The keys that were made while faults were armed. Others may be a sanitizer's own. */
static bool is_library_key[PTHREAD_KEYS_MAX];

int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    int error = must_fail() ? EAGAIN : __real_pthread_key_create(key, destructor);
    if (!error && calls_to_fail)
        is_library_key[*key] = true;
    return error;
}

/* It may have to allocate, but only when a thread first gives a key a value. */
int __wrap_pthread_setspecific(pthread_key_t key, const void *value)
{
    static _Thread_local bool has_storage[PTHREAD_KEYS_MAX];
    if (value && is_library_key[key] && !has_storage[key] && must_fail())
        return ENOMEM;
    has_storage[key] |= value != NULL;
    return __real_pthread_setspecific(key, value);
}
/* NOLINTEND(bugprone-reserved-identifier) */
