/* Records frames, and writes them as JSON with Jansson. */
#include "trace.h"

#include <assert.h>
#include <jansson.h>

struct frame {
    double start, end;
    struct counts counts;
};

struct trace {
    const char *path;
    FILE *file;
    lfpool *const *pools;
    size_t count, capacity;
    struct frame frames[];
};

struct trace *trace_open(const char *path, lfpool *const *pools, size_t frames)
{
    FILE *file = fopen(path, "w");
    if (!file)
        err(EXIT_FAILURE, "cannot write %s", path);
    struct trace *trace = or_exit(malloc(sizeof *trace + frames * sizeof(struct frame)));
    *trace = (struct trace){.path = path, .file = file, .pools = pools, .capacity = frames};
    return trace;
}

void trace_frame(struct trace *trace, double start, double end)
{
    assert(trace->count < trace->capacity);
    trace->frames[trace->count++] = (struct frame){start, end, counts_take(trace->pools)};
}

static json_int_t microseconds(const struct trace *trace, double time)
{
    return (json_int_t)((time - trace->frames[0].start) * 1e6);
}

static json_t *frame_slice(const struct trace *trace, size_t index)
{
    json_int_t start = microseconds(trace, trace->frames[index].start);
    json_int_t end = microseconds(trace, trace->frames[index].end);
    return json_pack("{ss ss si si sI sI s{sI}}", "name", "frame", "ph", "X", "pid", 1, "tid", 1,
                     "ts", start, "dur", end - start, "args", "frame", (json_int_t)index);
}

static json_t *pool_counter(const struct trace *trace, const struct frame *frame, size_t pool)
{
    const uint64_t *counts = frame->counts.of[pool];
    return json_pack("{ss ss si sI s{sI sI sI}}", "name", lfpool_name(trace->pools[pool]), "ph",
                     "C", "pid", 1, "ts", microseconds(trace, frame->end), "args", "in_use",
                     (json_int_t)counts[IN_USE], "cached", (json_int_t)counts[CACHED], "total",
                     (json_int_t)counts[TOTAL]);
}

/* One event at a time, as a long run's whole tree would not fit in memory. */
static void write_event(const struct trace *trace, const char *before, json_t *event)
{
    if (fputs(before, trace->file) == EOF || json_dumpf(or_exit(event), trace->file, JSON_COMPACT))
        err(EXIT_FAILURE, "cannot write %s", trace->path);
    json_decref(event);
}

void trace_close(struct trace *trace)
{
    write_event(trace, "[",
                json_pack("{ss ss si s{ss}}", "name", "process_name", "ph", "M", "pid", 1, "args",
                          "name", "lfpool demo"));
    for (size_t i = 0; i < trace->count; i++) {
        write_event(trace, ",\n", frame_slice(trace, i));
        for (size_t pool = 0; pool < POOLS; pool++)
            write_event(trace, ",\n", pool_counter(trace, &trace->frames[i], pool));
    }
    if (fputs("]\n", trace->file) == EOF || fclose(trace->file) != 0)
        err(EXIT_FAILURE, "cannot write %s", trace->path);
    free(trace);
}
