/* Errors, text, time, memory and chance. */
#define _GNU_SOURCE
#include "support.h"

#include "../tests/support/random.h"

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

char *text(const char *format, ...)
{
    char *result;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    if (length < 0)
        die("no memory for a string");
    return result;
}

void set_text(char *field, size_t size, const char *value)
{
    if ((size_t)snprintf(field, size, "%s", value) >= size)
        die("too long: %s", value);
}

bool is_same(const char *one, const char *other)
{
    return strcmp(one, other) == 0;
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void *map_array(size_t count, size_t size)
{
    size_t bytes = count ? count * size : 1;
    void *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (array == MAP_FAILED)
        die("no memory for %zu items of %zu bytes", count, size);
    /* lfpool asks for huge pages, so the baselines that it is held against do too. */
    madvise(array, bytes, MADV_HUGEPAGE);
    return memset(array, 0, bytes);
}

static double kibibytes_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    if (!found)
        die("smaps_rollup has no %s", label);
    return 1024 * strtod(found + strlen(label), NULL);
}

/* smaps_rollup walks the page tables, so it is exact where statm lags. */
double resident_bytes(void)
{
    char text[4096] = "";
    int file = open("/proc/self/smaps_rollup", O_RDONLY);
    if (file < 0 || read(file, text, sizeof text - 1) < 0)
        err(EXIT_FAILURE, "/proc/self/smaps_rollup");
    close(file);
    return kibibytes_after(text, "Pss_Anon:") + kibibytes_after(text, "Pss_Shmem:");
}

void require_from_library(any_function function, const char *library)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD), *wanted, *found;
    Dl_info symbol;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &wanted) != 0)
        die("%s is not loaded", library);
    if (!dladdr1((void *)(uintptr_t)function, &symbol, &found, RTLD_DL_LINKMAP))
        die("%s lacks the allocator's entry point", library);
    if (found != wanted)
        die("%s comes from %s, not from %s", symbol.dli_sname, symbol.dli_fname, library);
}

uint32_t random_index(size_t bound)
{
    static uint64_t seed;
    return (uint32_t)random_below(&seed, bound);
}

void shuffle(uint32_t *order, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = random_index(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static int by_value(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, by_value);
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place, above = below + (below + 1 < count);
    return values[below] + (values[above] - values[below]) * (place - (double)below);
}
