/* Fails the calls by which the library gets memory, and counts what it holds. */
#define _GNU_SOURCE
#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MAX_BLOCKS = 64 };

static bool watching;
static size_t calls_to_spare, calls_to_fail, injected, bytes_mapped, block_count;
static void *blocks[MAX_BLOCKS];

void faults_arm(size_t spared, size_t failing)
{
    watching = true;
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

size_t faults_blocks_allocated(void)
{
    return block_count;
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
__typeof__(mprotect) __real_mprotect;
__typeof__(calloc) __real_calloc;
__typeof__(free) __real_free;
__typeof__(pthread_key_create) __real_pthread_key_create;
__typeof__(pthread_setspecific) __real_pthread_setspecific;

void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset)
{
    void *start = must_fail() ? MAP_FAILED : __real_mmap(at, size, protection, flags, file, offset);
    if (watching && start != MAP_FAILED && !(flags & MAP_FIXED))
        bytes_mapped += size;
    return start;
}

int __wrap_munmap(void *start, size_t size)
{
    if (watching)
        bytes_mapped -= size;
    return __real_munmap(start, size);
}

int __wrap_mprotect(void *start, size_t size, int protection)
{
    return must_fail() ? -1 : __real_mprotect(start, size, protection);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *block = must_fail() ? NULL : __real_calloc(count, size);
    if (watching && block) {
        if (block_count == MAX_BLOCKS)
            abort();
        blocks[block_count++] = block;
    }
    return block;
}

/* Check's own blocks come here too. */
void __wrap_free(void *block)
{
    for (size_t i = 0; i < block_count; i++)
        if (blocks[i] == block)
            blocks[i] = blocks[--block_count];
    __real_free(block);
}

int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    return must_fail() ? EAGAIN : __real_pthread_key_create(key, destructor);
}

/* It allocates, for any but a process's first keys. */
int __wrap_pthread_setspecific(pthread_key_t key, const void *value)
{
    return must_fail() ? ENOMEM : __real_pthread_setspecific(key, value);
}
/* NOLINTEND(bugprone-reserved-identifier) */
