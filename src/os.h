/* All that the library asks of the operating system. One file implements it for each. */
#ifndef LFP_OS_H
#define LFP_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

size_t lfp_os_page_size(void);

/* How much address space all pools together may set aside without starving the process. */
size_t lfp_os_spare_address_space(void);

/* Page-aligned address space, or NULL. With `commit`, it is usable at once, and reads as zeros. */
void *lfp_os_map(size_t size, bool commit);
void lfp_os_unmap(void *start, size_t size);

/* The next four take whole pages of one mapping. */

/* Makes pages usable. New ones read as zeros; those that are usable already keep their contents. */
bool lfp_os_commit(void *start, size_t size);

/* Gives pages back. They must be committed again before use. */
void lfp_os_decommit(void *start, size_t size);

/* Frees the memory behind pages that stay usable. Each keeps its contents, or reads as zeros. */
void lfp_os_discard(void *start, size_t size);

/* A hint: whether the pages are dense enough to be worth huge pages. */
void lfp_os_advise_huge(void *start, size_t size, bool dense);

/* Whether lfp_os_barrier() can be used. */
bool lfp_os_barrier_prepare(void);

/* Acts as a full fence on every thread of the process. False if the system refuses. */
bool lfp_os_barrier(void);

/* The first prepares lfp_os_watch_thread(); the second has `in_child` run in the child of a fork.
 * Every call passes the same function, which is not called once the library is unloaded. */
bool lfp_os_watch_prepare(void (*on_exit)(void));
bool lfp_os_watch_forks(void (*in_child)(void));

/* Has `on_exit` run on the calling thread when it exits. */
bool lfp_os_watch_thread(void);

/* Whether this copy of the library is the earliest that is still loaded. For 64-bit Linux alone. */
bool lfp_os_is_first_copy(void);

/* One word for each thread, 0 at first, that lasts through all its exit functions. Only a watched
 * thread sets it. */
size_t lfp_os_thread_word(void);
void lfp_os_set_thread_word(size_t value);

#endif
