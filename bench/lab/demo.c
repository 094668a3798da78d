/* The demo's median frame, on lfpool and on malloc, as the demo itself reports them. */
#define _GNU_SOURCE
#include "../workers.h"
#include "lab.h"

#include <string.h>

static void run_demo(struct lab *lab)
{
    const struct job *job = lab->job;
    double *values = lab->sample.values;
    char line[256];
    workers_init(job->threads);
    lab->sample.trip_before = workers_probe();
    /* NOLINTNEXTLINE(cert-env33-c): the command is the build's own demo. */
    FILE *demo = popen(text("'%s' --workers %zu --bullets %zu --frames 60", job->path, job->threads,
                            job->live * job->threads),
                       "r");
    REQUIRE(demo);
    while (fgets(line, sizeof line, demo))
        if (strncmp(line, "frame p50", strlen("frame p50")) == 0) {
            char *figures = strpbrk(line + strlen("frame p50"), "0123456789");
            REQUIRE(figures);
            values[METRIC_NS] = 1e6 * strtod(figures, &figures);
            values[METRIC_MALLOC_NS] = 1e6 * strtod(figures, NULL);
        }
    REQUIRE(pclose(demo) == 0 && values[METRIC_NS] > 0 && values[METRIC_MALLOC_NS] > 0);
    lab->sample.trip_after = workers_probe();
}

const struct experiment demo_experiments[] = {
    {"demo", "lfpool", NULL, run_demo},
    {.workload = NULL},
};
