/* Reports stats and leaks as text. */
#include <lfpool/report.h>
#include <lfpool/stats.h>

#include <lfpool/detail/stats_fields.h>

#include <inttypes.h>
#include <stdlib.h>

#include "core/caches.h"
#include "core/text.h"

#define LEAK_BYTES_SHOWN 16

/* Returns an array to free, or NULL if memory has run out. */
static lfpool_cache_stats *list_caches(const lfpool *pool, size_t *count)
{
    size_t room = lfpool_get_cache_stats(pool, NULL, 0);
    lfpool_cache_stats *caches = calloc(room + 1, sizeof *caches);
    *count = caches ? lfp_min(room, lfpool_get_cache_stats(pool, caches, room)) : 0;
    return caches;
}

static const char *cache_kind(const lfpool_cache_stats *cache)
{
    return cache->is_explicit ? "explicit" : "thread";
}

static const char *shown_name(const lfpool *pool)
{
    return *lfpool_name(pool) ? lfpool_name(pool) : "(unnamed)";
}

#define LEAST_NAME_WIDTH 14
#define TABLE_ROW(number)                                                                          \
    " %9" number " %9" number " %9" number " %8" number " %7" number " %9" number " %12" number    \
    " %12" number " %7" number " %7" number " %7" number " %11" number "\n"

static void report_name_column(lfp_text *out, const char *name, size_t width)
{
    lfp_text_escape(out, name, LFP_TEXT_PLAIN);
    for (size_t column = lfp_text_width(name); column < width; column++)
        lfp_text_print(out, " ");
}

static bool report_pool_rows(lfp_text *out, const lfpool *pool, size_t name_width)
{
    lfpool_stats stats = lfpool_get_stats(pool);
    report_name_column(out, shown_name(pool), name_width);
#define AS_ARGUMENT(field) , stats.field
    lfp_text_print(out, TABLE_ROW(PRIu64) LFPOOL_STATS_FIELDS(AS_ARGUMENT));
#undef AS_ARGUMENT

    size_t count;
    lfpool_cache_stats *caches = list_caches(pool, &count);
    bool is_whole = caches != NULL;
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "  %-8s %" PRIu32, cache_kind(&caches[i]), caches[i].id);
        report_name_column(out, name, name_width);
        lfp_text_print(out, " %38" PRIu64 " %30" PRIu64 " %12" PRIu64 "\n", caches[i].cached,
                       caches[i].acquires, caches[i].releases);
    }
    free(caches);
    return is_whole;
}

bool lfpool_report_table(lfpool_writer *writer, void *context, lfpool *const *pools, size_t count)
{
    size_t name_width = LEAST_NAME_WIDTH;
    for (size_t i = 0; i < count; i++)
        name_width = lfp_max(name_width, lfp_text_width(shown_name(pools[i])));

    lfp_text out = {.writer = writer, .context = context};
    report_name_column(&out, "pool", name_width);
    lfp_text_print(&out, TABLE_ROW("s"), "in use", "available", "total", "cached", "retired",
                   "peak", "acquires", "releases", "failed", "refused", "growths", "bytes");
    bool is_whole = true;
    for (size_t i = 0; i < count; i++)
        is_whole &= report_pool_rows(&out, pools[i], name_width);
    return is_whole;
}

static bool report_pool_json(lfp_text *out, const lfpool *pool)
{
    lfpool_stats stats = lfpool_get_stats(pool);
    lfp_text_print(out, "{\"name\": \"");
    lfp_text_escape(out, lfpool_name(pool), LFP_TEXT_JSON);
    lfp_text_print(out, "\", \"object_size\": %" PRIu64, (uint64_t)lfpool_object_size(pool));
#define REPORT_FIELD(field) lfp_text_print(out, ", \"" #field "\": %" PRIu64, stats.field);
    LFPOOL_STATS_FIELDS(REPORT_FIELD)
#undef REPORT_FIELD

    size_t count;
    lfpool_cache_stats *caches = list_caches(pool, &count);
    bool is_whole = caches != NULL;
    lfp_text_print(out, ", \"caches\": [");
    for (size_t i = 0; i < count; i++)
        lfp_text_print(out,
                       "%s{\"kind\": \"%s\", \"id\": %" PRIu32 ", \"cached\": %" PRIu64
                       ", \"acquires\": %" PRIu64 ", \"releases\": %" PRIu64 "}",
                       i ? ", " : "", cache_kind(&caches[i]), caches[i].id, caches[i].cached,
                       caches[i].acquires, caches[i].releases);
    lfp_text_print(out, "]}");
    free(caches);
    return is_whole;
}

bool lfpool_report_json(lfpool_writer *writer, void *context, lfpool *const *pools, size_t count)
{
    lfp_text out = {.writer = writer, .context = context};
    bool is_whole = true;
    lfp_text_print(&out, "[");
    for (size_t i = 0; i < count; i++) {
        lfp_text_print(&out, "%s\n  ", i ? "," : "");
        is_whole &= report_pool_json(&out, pools[i]);
    }
    lfp_text_print(&out, "\n]\n");
    return is_whole;
}

typedef struct leak_report {
    lfp_text out;
    const lfpool *pool;
    size_t count;
} leak_report;

static void report_leak(void *object, void *context)
{
    leak_report *report = context;
    lfp_text *out = &report->out;
    if (report->count++ == 0) {
        lfp_text_print(out, "lfpool: still live in pool ");
        lfp_text_escape(out, shown_name(report->pool), LFP_TEXT_PLAIN);
        lfp_text_print(out, ":\n");
    }
    lfp_text_print(out, "  %p ", object);
    const unsigned char *bytes = object;
    for (size_t i = 0; i < lfp_min(lfpool_object_size(report->pool), LEAK_BYTES_SHOWN); i++)
        lfp_text_print(out, " %02x", (unsigned)bytes[i]);
    lfp_text_print(out, "\n");
}

size_t lfpool_report_leaks(lfpool_writer *writer, void *context, lfpool *pool)
{
    leak_report report = {.out = {.writer = writer, .context = context}, .pool = pool};
    pool->kind->visit_live(pool, report_leak, &report);

    uint64_t retired = lfpool_get_stats(pool).retired;
    if (retired) {
        lfp_text_print(&report.out, "lfpool: %" PRIu64 " retired in pool ", retired);
        lfp_text_escape(&report.out, shown_name(pool), LFP_TEXT_PLAIN);
        lfp_text_print(&report.out, ", waiting for lfpool_advance\n");
    }
    return report.count;
}
