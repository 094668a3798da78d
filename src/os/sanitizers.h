/* What the library tells ASan, TSan and Valgrind.
 *
 * The sanitizers are found at run time, so a sanitized program needs no special build of the
 * library. Valgrind needs LFPOOL_VALGRIND. */
#ifndef LFP_SANITIZERS_H
#define LFP_SANITIZERS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether any such tool is watching. */
bool lfp_annotate_is_watched(void);

bool lfp_annotate_has_tsan(void);

/* Whether the tool needs lfp_annotate_reveal() at each acquire. */
bool lfp_annotate_needs_reveal(void);

/* The forbidden bytes to leave after each object. */
size_t lfp_annotate_red_zone(void);

/* Forbids the bytes until they are revealed, which may happen on another thread. */
void lfp_annotate_hide(void *start, size_t size);
void lfp_annotate_reveal(void *start, size_t size);

/* A release and an acquire on `key`, for a TSan that cannot see this library's atomics. */
void lfp_annotate_give(void *key);
void lfp_annotate_take(void *key);

bool lfp_annotate_has_leak_checker(void);

/* Has the leak checker look for pointers in a mapping, or stop. */
void lfp_annotate_roots(void *start, size_t size, bool present);

#endif
