/* Reads a trace file. */
#include "trace.h"

#include "support.h"

#include <err.h>
#include <sys/stat.h>

const struct life *read_trace(const char *path, size_t *count)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &status) != 0)
        err(EXIT_FAILURE, "%s", path);
    *count = (size_t)status.st_size / sizeof(struct life);
    struct life *lives = map_array(*count, sizeof *lives);
    if (*count == 0 || fread(lives, sizeof *lives, *count, file) != *count)
        die("%s is not a trace", path);
    fclose(file);
    for (size_t i = 0; i < *count; i++)
        if (lives[i].birth >= lives[i].death || lives[i].death >= TRACE_FRAMES)
            die("%s is not a trace", path);
    return lives;
}
