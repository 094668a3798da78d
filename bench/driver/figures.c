/* Medians, ratios, means and noise. */
#include "figures.h"

#include "../support.h"

#include <math.h>

enum {
    ENOUGH_SAMPLES = 3,
    ENOUGH_COMPARISONS = 6, /* for a suite's own control to show its noise */
};

const char *const distance_names[ANY_DISTANCE + 1] = {"near", "far", "mixed"};

bool was_at(const struct sample *sample, enum distance distance)
{
    double far = (double)options.far_ns;
    if (distance == ANY_DISTANCE || isnan(sample->trip_before))
        return true;
    return (sample->trip_before >= far) == (distance == FAR) &&
           (sample->trip_after >= far) == (distance == FAR);
}

static double series_figure(const struct series *series, enum metric metric, enum distance distance)
{
    double *values = calloc(series->count + 1, sizeof *values);
    REQUIRE(values);
    size_t measured = 0, count = 0;
    for (size_t i = 0; i < series->count; i++) {
        const struct sample *sample = &series->samples[i];
        if (isnan(sample->values[metric]))
            continue;
        measured++;
        if (was_at(sample, distance))
            values[count++] = sample->values[metric];
    }
    bool is_enough = count >= ENOUGH_SAMPLES || (count > 0 && count == measured);
    double result = is_enough ? quantile(values, count, (double)options.percentile / 100) : NAN;
    free(values);
    return result;
}

double figure(const struct row *row, const char *peer_list, enum metric metric,
              enum distance distance)
{
    double least = NAN;
    for (size_t i = 0; i < row->series_count; i++)
        if (lists_peer(peer_list, row->series[i].peer))
            least = fmin(least, series_figure(&row->series[i], metric, distance));
    return least;
}

bool has_distance(const struct row *row)
{
    return row->job.threads > 1 && count_cores() > 1;
}

bool is_complete(const struct row *row, enum metric metric, enum distance distance)
{
    for (size_t i = 0; i < row->series_count; i++)
        if (isnan(series_figure(&row->series[i], metric, distance)) &&
            !isnan(series_figure(&row->series[i], metric, ANY_DISTANCE)))
            return false;
    return true;
}

bool is_reported(const struct row *row, enum metric metric, enum distance distance)
{
    if (!has_distance(row) || metric == METRIC_BYTES)
        return distance == ANY_DISTANCE;
    if (distance == ANY_DISTANCE)
        return !is_complete(row, metric, NEAR) && !is_complete(row, metric, FAR);
    return is_complete(row, metric, distance);
}

const char *counterpart(const struct peer *rival)
{
    return lists_peer("dpdk,other-cache", rival) ? "lfpool-cache" : "lfpool";
}

double lead_over(const struct row *row, const struct peer *rival, enum metric metric,
                 enum distance distance)
{
    return figure(row, rival->name, metric, distance) /
           figure(row, counterpart(rival), metric, distance);
}

const struct peer *closest_rival(const struct row *row, enum metric metric, enum distance distance)
{
    const struct peer *closest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < row->series_count; i++) {
        const struct peer *peer = row->series[i].peer;
        double lead = lead_over(row, peer, metric, distance);
        if (lists_peer(row->suite->rivals, peer) && lead < least) {
            closest = peer;
            least = lead;
        }
    }
    return closest;
}

struct mean mean_ratio(const struct suite *suite, const char *theirs, const char *ours,
                       enum distance distance)
{
    struct mean mean = {0};
    double sum = 0;
    for (const struct row *row = NULL; (row = next_row(suite, row)) != NULL;) {
        if (isnan(figure(row, theirs, METRIC_NS, ANY_DISTANCE) /
                  figure(row, ours, METRIC_NS, ANY_DISTANCE)))
            continue;
        mean.rows++;
        if (!is_complete(row, METRIC_NS, distance))
            continue;
        mean.rows_seen++;
        sum +=
            log(figure(row, theirs, METRIC_NS, distance) / figure(row, ours, METRIC_NS, distance));
    }
    /* Fewer than half of the rows would say little about the suite. */
    mean.ratio = 2 * mean.rows_seen > mean.rows ? exp(sum / (double)mean.rows_seen) : NAN;
    /* Each row has processes of its own, so the rows' errors are independent, and partly cancel. */
    mean.noise = noise_of(suite, METRIC_NS) / sqrt((double)mean.rows_seen);
    return mean;
}

/* Over the rows of one suite, or of all if it is NULL. */
static double control_spread(const struct suite *suite, enum metric metric, size_t *comparisons)
{
    double squares = 0;
    *comparisons = 0;
    for (const struct row *row = rows; row < rows + row_count; row++)
        for (enum distance distance = NEAR; distance <= ANY_DISTANCE; distance++) {
            if ((suite && row->suite != suite) || !is_reported(row, metric, distance))
                continue;
            double difference = log(figure(row, "control", metric, distance) /
                                    figure(row, "lfpool", metric, distance));
            if (!isnan(difference)) {
                squares += difference * difference;
                ++*comparisons;
            }
        }
    return *comparisons ? expm1(sqrt(squares / (double)*comparisons)) : NAN;
}

/* A few rows may agree by luck, so a short suite is taken to be as noisy as the whole run. */
double noise_of(const struct suite *suite, enum metric metric)
{
    size_t comparisons;
    double own = control_spread(suite, metric, &comparisons);
    if (comparisons >= ENOUGH_COMPARISONS || metric == METRIC_BYTES)
        return own;
    return fmax(own, control_spread(NULL, METRIC_NS, &comparisons));
}
