/* Goes through the rows in passes, and has each row's peers take turns at samples. */
#define _GNU_SOURCE
#include "measure.h"

#include "../support.h"
#include "../workers.h"
#include "child.h"
#include "distance.h"

#include <err.h>
#include <math.h>
#include <unistd.h>

enum {
    THOROUGHNESS = 3,       /* how many times as many processes a thorough suite gets */
    PROBE_PAUSE_US = 20000, /* idle cores are the ones that a hypervisor moves */
};

static uint64_t began;

static double seconds_so_far(void)
{
    return 1e-9 * (double)(now_ns() - began);
}

static bool has_time(void)
{
    return is_filtered() || seconds_so_far() < (double)options.time_limit;
}

static void keep(struct series *series, struct sample sample)
{
    series->samples = reallocarray(series->samples, series->count + 1, sizeof sample);
    REQUIRE(series->samples);
    series->samples[series->count++] = sample;
}

static void compare_checksums(const struct row *row)
{
    const struct series *first = row->series;
    size_t last = first->count - 1;
    for (const struct series *other = first + 1; other < first + row->series_count; other++)
        if (other->samples[last].checksum != first->samples[last].checksum)
            die("%s: %s: %s and %s give different checksums", row->suite->name, row->label,
                first->peer->name, other->peer->name);
}

/* The peers take turns, so that whatever changes in the machine changes for all of them. */
static void ask_each(struct row *row, struct child *children, enum request request)
{
    uint32_t order[MOST_PEERS];
    shuffle(order, row->series_count);
    for (size_t i = 0; i < row->series_count; i++)
        keep(&row->series[order[i]], child_ask(&children[order[i]], request));
    compare_checksums(row);
}

/* One process for each peer, all alive at once, and all but one asleep. */
static void run_children(struct row *row, size_t time_samples, size_t latency_samples)
{
    struct child children[MOST_PEERS];
    size_t count = row->series_count;
    for (size_t i = 0; i < count; i++)
        children[i] = child_start(row, row->series[i].peer);
    for (size_t i = 0; i < count; i++)
        child_answer(&children[i]);
    if (!row->job.cold)
        ask_each(row, children, REQUEST_WARM_UP);
    while (time_samples--)
        ask_each(row, children, REQUEST_TIME);
    while (latency_samples--)
        ask_each(row, children, REQUEST_LATENCY);
    for (size_t i = 0; i < count; i++)
        child_stop(&children[i]);
}

static bool measures_only_bytes(const struct suite *suite)
{
    return suite->views[0].metric == METRIC_BYTES;
}

/* A runner answers a warm-up with its memory. A cold row has no warm-up, and so needs a sample. */
static void measure_row(struct row *row)
{
    if (measures_only_bytes(row->suite))
        run_children(row, row->job.cold, 0);
    else if (row->is_slow)
        run_children(row, 1, 0);
    else if (row->job.cold)
        for (size_t i = 0; i < options.samples; i++)
            run_children(row, 1, 0);
    else
        run_children(row, options.samples, row->suite->views[1].metric == METRIC_P999);
}

/* Two processes of one peer differ more than two samples of one process, so a thorough suite gets
 * more processes. Its largest rows take too long for that. */
static size_t times_in_pass(const struct row *row, size_t pass)
{
    if (measures_only_bytes(row->suite) || !has_time())
        return pass == 1;
    bool is_large = row->job.live * row->job.threads >= options.many;
    if (row->is_slow)
        return pass == 1 || !is_large;
    if (!row->suite->is_thorough || is_large)
        return pass % 2;
    return options.passes > 1 ? THOROUGHNESS : 1;
}

/* One line that is rewritten on a terminal; elsewhere a line for each suite. */
static void show_progress(size_t pass, const struct row *row)
{
    bool is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal && row != rows && row[-1].suite == row->suite)
        return;
    fprintf(stderr, "%4.0f s  pass %zu of %zu: %s", seconds_so_far(), pass, options.passes,
            row->suite->name);
    fprintf(stderr, is_terminal ? ": %s\033[K\r" : "\n", row->label);
}

static bool was_seen(const struct row *row, enum distance distance)
{
    for (size_t peer = 0; peer < row->series_count; peer++) {
        const struct series *series = &row->series[peer];
        size_t count = 0;
        for (const struct sample *each = series->samples; each < series->samples + series->count;
             each++)
            count += !isnan(each->values[METRIC_NS]) &&
                     distance_of(each->trip_before, each->trip_after) == distance;
        if (count < ENOUGH_SAMPLES)
            return false;
    }
    return true;
}

/* The next row of the summary or the goals, after `last` and round again, that lacks a distance. */
static struct row *next_unseen(const struct row *last, enum distance distance)
{
    const char *suites =
        "frames,frames-88,occupancy,homing,frame-traces,rollback,core,other,containers";
    for (size_t i = 1; i <= row_count; i++) {
        struct row *row = &rows[((size_t)(last - rows) + i) % row_count];
        if (is_listed(suites, row->suite->name) && row->job.threads > 1 && !was_seen(row, distance))
            return row;
    }
    return NULL;
}

/* The summary gives both distances, and the cores may keep one for minutes. This watches them, and
 * measures a row again whenever they are at a distance that it lacks. */
static void wait_for_both_distances(void)
{
    struct row *last = rows;
    workers_init(2);
    fprintf(stderr, "%4.0f s  waiting to see both near and far cores\n", seconds_so_far());
    while (has_time() && (next_unseen(last, NEAR) || next_unseen(last, FAR))) {
        usleep(PROBE_PAUSE_US);
        double trip = workers_probe();
        struct row *row = next_unseen(last, distance_of(trip, trip));
        if (row)
            measure_row(last = row);
    }
}

/* The passes are the outer loop, so that each row meets the cores at several distances. */
void measure_all(void)
{
    double load;
    if (getloadavg(&load, 1) == 1 && load > (double)count_cores())
        warnx("the load average is %.0f: a busy machine gives slow runs and false figures", load);
    began = now_ns();
    for (size_t pass = 1; pass <= options.passes; pass++)
        for (struct row *row = rows; row < rows + row_count; row++)
            for (size_t i = 0; i < times_in_pass(row, pass); i++) {
                if (i == 0)
                    show_progress(pass, row);
                measure_row(row);
            }
    if (!is_filtered() && count_cores() > 1)
        wait_for_both_distances();
    fprintf(stderr, "%4.0f s  done%s\n", seconds_so_far(), isatty(STDERR_FILENO) ? "\033[K" : "");
}
