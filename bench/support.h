/* Errors, text, time, memory and chance, for all of the benchmark's programs. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include "../tests/support/require.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define INLINE static inline __attribute__((always_inline, unused))

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn, cold, format(printf, 1, 2))) void die(const char *format, ...);

/* A string that is never freed: the programs that call this are short. */
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);

/* Copies a string that must fit. */
void set_text(char *field, size_t size, const char *value);

bool is_same(const char *one, const char *other);

uint64_t now_ns(void);

/* Zeroed and resident until exit. It bypasses malloc, which may be the thing under test. */
void *map_array(size_t count, size_t size);

/* The process's resident memory, less its files. */
double resident_bytes(void);

/* Ends the process unless `function` comes from `library`. That needs checking, as preloading fails
 * with no more than a warning, and a library need not replace malloc. */
typedef void (*any_function)(void);
void require_from_library(any_function function, const char *library);

/* A number below `bound`. Every process draws the same sequence, so all peers get the same work. */
uint32_t random_index(size_t bound);

/* Fills `order` with 0 to count - 1, shuffled. */
void shuffle(uint32_t *order, size_t count);

/* The value that `fraction` of the values lie below, interpolated. Sorts them. */
double quantile(double *values, size_t count, double fraction);

#ifdef __cplusplus
}
#endif

#endif
