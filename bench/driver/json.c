/* Writes every sample as JSON, with jansson. */
#include "json.h"

#include "../support.h"
#include "distance.h"
#include "suites.h"

#include <jansson.h>
#include <math.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static const char *const metric_names[METRICS] = {"ns", "p999_ns", "worst_ns", "bytes",
                                                  "malloc_ns"};

static void set_if_measured(json_t *object, const char *key, double value)
{
    if (!isnan(value))
        json_object_set_new(object, key, json_real(value));
}

static json_t *series_json(const struct series *series)
{
    json_t *samples = json_array();
    for (size_t i = 0; i < series->count; i++) {
        const struct sample *sample = &series->samples[i];
        json_t *object = json_object();
        for (size_t metric = 0; metric < METRICS; metric++)
            set_if_measured(object, metric_names[metric], sample->values[metric]);
        set_if_measured(object, "round_trip_before_ns", sample->trip_before);
        set_if_measured(object, "round_trip_after_ns", sample->trip_after);
        enum distance distance = distance_of(sample->trip_before, sample->trip_after);
        if (distance != NO_DISTANCE)
            json_object_set_new(object, "cores", json_string(distance == FAR ? "far" : "near"));
        if (sample->checksum)
            json_object_set_new(object, "checksum", json_sprintf("%016" PRIx64, sample->checksum));
        if (json_object_size(object) > 0)
            json_array_append(samples, object);
        json_decref(object);
    }
    return samples;
}

static json_t *row_json(const struct row *row)
{
    const struct job *job = &row->job;
    json_t *samples = json_object();
    for (const struct series *series = row->series; series < row->series + row->series_count;
         series++)
        if (json_object_set_new(samples, series->peer->name, series_json(series)) != 0)
            die("%s cannot be a name in JSON", series->peer->name);
    return json_pack("{ss ss ss sI sI sI so}", "suite", row->suite->name, "label", row->label,
                     "workload", job->workload, "size", (json_int_t)job->size, "live_per_thread",
                     (json_int_t)job->live, "threads", (json_int_t)job->threads, "samples",
                     samples);
}

static json_t *suite_json(const struct suite *suite)
{
    json_t *views = json_array();
    for (size_t i = 0; i < COUNT_OF(suite->views) && suite->views[i].title; i++) {
        const struct view *view = &suite->views[i];
        json_array_append_new(views, json_pack("{ss ss sf}", "title", view->title, "metric",
                                               metric_names[view->metric], "unit", view->unit));
    }
    return json_pack("{ss* so}", "rivals", suite->rivals, "views", views);
}

void write_json(const char *path)
{
    json_t *families = json_object(), *all_suites = json_object(), *all_rows = json_array();
    for (const struct peer *peer = peers; peer->name; peer++)
        json_object_set_new(families, peer->name, json_string(peer->family));
    for (const struct suite *suite = suites; suite->name; suite++)
        json_object_set_new(all_suites, suite->name, suite_json(suite));
    for (size_t i = 0; i < row_count; i++)
        json_array_append_new(all_rows, row_json(&rows[i]));
    json_t *root = json_pack("{ss si si si sb so so so}", "compiler", COMPILER, "cores",
                             (int)count_cores(), "percentile", (int)options.percentile,
                             "enough_samples", ENOUGH_SAMPLES, "is_whole", !is_filtered(),
                             "families", families, "suites", all_suites, "rows", all_rows);
    if (json_dump_file(root, path, JSON_INDENT(1) | JSON_REAL_PRECISION(7)) != 0)
        die("cannot write %s", path);
    json_decref(root);
}
