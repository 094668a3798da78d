/* Counts calls for memory. The linker's --wrap sends each call of a COUNTED function here, from the
 * demo and from the static library alike. examples.mk reads the names from this file. */
#include "allocations.h"

#include <stdatomic.h>
#include <sys/types.h>

/* One for each thread, as a shared counter would slow the malloc run down. */
static _Thread_local uint64_t calls;

#define COUNTED(name, type, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        calls++;                                                                                   \
        return __real_##name arguments;                                                            \
    }

COUNTED(malloc, void *, (size_t size), (size))
COUNTED(calloc, void *, (size_t count, size_t size), (count, size))
COUNTED(realloc, void *, (void *old, size_t size), (old, size))
COUNTED(aligned_alloc, void *, (size_t alignment, size_t size), (alignment, size))
COUNTED(posix_memalign, int, (void **out, size_t alignment, size_t size), (out, alignment, size))
COUNTED(mprotect, int, (void *start, size_t size, int access), (start, size, access))
COUNTED(mmap, void *, (void *start, size_t size, int access, int flags, int file, off_t offset),
        (start, size, access, flags, file, offset))

static void contribute(void *total, size_t index, size_t worker)
{
    (void)index, (void)worker;
    /* Relaxed: the total is read only after the job system has joined the workers. */
    atomic_fetch_add_explicit((_Atomic uint64_t *)total, calls, memory_order_relaxed);
}

uint64_t allocations_count(struct jobs *jobs, size_t workers)
{
    _Atomic uint64_t total = 0;
    jobs_run(jobs, contribute, &total, workers);
    return atomic_load_explicit(&total, memory_order_relaxed);
}
