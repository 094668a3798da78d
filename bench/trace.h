/* Traces of bullets' lives. A trace file is an array of `struct life`, in order of birth. */
#ifndef BENCH_TRACE_H
#define BENCH_TRACE_H

#include <stddef.h>
#include <stdint.h>

enum { TRACE_FRAMES = 480 };

struct life {
    uint16_t birth, death; /* frames: birth < death < TRACE_FRAMES */
};

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the process unless the file is a trace. */
const struct life *read_trace(const char *path, size_t *count);

#ifdef __cplusplus
}
#endif

#endif
