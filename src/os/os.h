/* All that the library asks of the operating system. The posix_*.c files implement it, and so
 * does windows.c. */
#ifndef LFP_OS_H
#define LFP_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Memory ---- */

size_t lfp_os_page_size(void);

/* Zeroed memory, or NULL. `size` is a multiple of 64 KiB, and so is the address. An `alignment`
 * above that is a wish, which helps huge pages. */
void *lfp_os_map(size_t size, size_t alignment);
void lfp_os_unmap(void *start, size_t size);

/* Says that bytes whose pages may have been discarded are in use again. macOS needs this to count
 * them in the process's footprint. */
void lfp_os_reuse(void *start, size_t size);

/* The next two take whole pages of one mapping. */

/* Frees the memory behind pages that stay usable. Each keeps its contents, or reads as zeros.
 * Returns how many of the bytes were resident. */
size_t lfp_os_discard(void *start, size_t size);

/* A hint: whether the pages are dense enough to be worth huge pages. */
void lfp_os_advise_huge(void *start, size_t size, bool is_dense);

/* ---- The process-wide barrier ---- */

/* Whether lfp_os_barrier() can be used. */
bool lfp_os_barrier_prepare(void);

/* Acts as a full fence on every thread of the process. False if the system refuses. */
bool lfp_os_barrier(void);

/* ---- Threads ---- */

typedef struct lfp_os_events {
    void (*thread_exits)(void); /* on each watched thread, as it exits */
    void (*forked)(void);       /* in a forked child, first of its handlers; not on every system */
    void (*unloads)(void);      /* when the library is unloaded; no event follows it */
} lfp_os_events;

/* Has the events reported from now on. Every call passes the same ones. */
bool lfp_os_subscribe(const lfp_os_events *events);

/* Has the calling thread's exit reported, and returns its number, which counts from 1 and stays the
 * same. Returns 0 if the exit cannot be reported. That may be so once it has been reported. */
uint32_t lfp_os_watch_thread(void);

/* ---- The rest ---- */

/* A value that differs from one process to the next. It need not be secret. */
uint64_t lfp_os_entropy(void);

#endif
