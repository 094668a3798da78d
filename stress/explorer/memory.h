/* The memory model, which implements seam.h.
 *
 * Only the stated orders make one step happen before another. An atomic keeps its stores, and a
 * load may read any that coherence and happens-before allow. That covers store buffers, and loads
 * that run early. A store may take effect before another thread's that ran earlier, unless the
 * two are ordered. A read-modify-write reads the newest, unless it is a CAS that fails. Plain
 * accesses must be ordered.
 *
 * The process-wide barrier acts as a full fence against light fences, and against nothing else. */
#ifndef EXPLORER_MEMORY_H
#define EXPLORER_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* With the first false, every load reads the newest store. With the second, plain accesses may
 * race.
 */
extern bool memory_is_weak, memory_checks_races;

/* Also undoes the last run's changes to the library's static variables. */
void memory_reset(void);

void memory_barrier(void);
void memory_plain_access(const void *address, bool writes);

/* The explorer's build of the library calls this in place of memset(), and the next for memcpy()
 * and memmove(). */
void *memory_set(void *start, int byte, size_t size);
void *memory_copy(void *to, const void *from, size_t size);

/* Zeroes pages. That may race an atomic access, but not a plain one. */
void memory_discard(void *start, size_t size);

/* How many stale loads the running thread has made in this run. */
unsigned memory_stale_loads(void);

#endif
