/* Reads resident memory for footprint.h. */
#define _GNU_SOURCE
#include "footprint.h"

#include <malloc.h>
#include <time.h>
#include <unistd.h>

#include "../tests/support/require.h"

/* For a high-water mark that random work happens to reach late. */
#define SLACK ((size_t)2 << 20)

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static size_t resident_bytes(void)
{
    /* What the test itself has freed must not count. */
    malloc_trim(0);
    char line[128], *resident;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    strtoul(line, &resident, 10);
    return strtoul(resident, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

footprint footprint_begin(double seconds)
{
    return (footprint){.start = now(), .seconds = seconds};
}

void footprint_sample(footprint *watch)
{
    double passed = now() - watch->start;
    size_t bytes = resident_bytes();
    if (passed < watch->seconds / 2 && bytes > watch->early_most)
        watch->early_most = bytes;
    if (passed > watch->seconds * 3 / 4 && (!watch->late_least || bytes < watch->late_least))
        watch->late_least = bytes;
}

void footprint_require_steady(const footprint *watch)
{
    if (watch->early_most && watch->late_least > watch->early_most + watch->early_most / 8 + SLACK)
        FAIL("resident memory has grown from at most %zu KiB to at least %zu KiB",
             watch->early_most >> 10, watch->late_least >> 10);
}
