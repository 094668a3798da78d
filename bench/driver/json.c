/* Writes every sample as JSON, with jansson. */
#include "../support.h"
#include "plan.h"
#include "reports.h"

#include <jansson.h>
#include <math.h>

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

void write_json(FILE *out)
{
    json_t *all = json_array();
    for (size_t i = 0; i < row_count; i++)
        json_array_append_new(all, row_json(&rows[i]));
    json_t *root = json_pack("{sI sI so}", "cores", (json_int_t)count_cores(), "far_ns",
                             (json_int_t)options.far_ns, "rows", all);
    if (json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) != 0)
        die("cannot write the JSON");
    json_decref(root);
}
