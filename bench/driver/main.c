/* The benchmark's driver. It measures nothing itself: see docs/benchmarks.md. */
#define _GNU_SOURCE
#include "../support.h"
#include "json.h"
#include "measure.h"
#include "suites.h"

#include <err.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void list_rows(void)
{
    printf("%-13s %-14s %5s %8s %7s  %s\n", "suite", "workload", "size", "live", "threads",
           "peers");
    for (const struct row *row = rows; row < rows + row_count; row++) {
        const struct job *job = &row->job;
        printf("%-13s %-14s %5zu %8zu %7zu ", row->suite->name, job->workload, job->size,
               job->live * job->threads, job->threads);
        for (size_t i = 0; i < row->series_count; i++)
            printf("%c%s", i ? ',' : ' ', row->series[i].peer->name);
        putchar('\n');
    }
}

int main(int argc, const char **argv)
{
    read_options(argc, argv);
    add_peers_from_options();
    make_plan(suites);
    if (options.lists) {
        list_rows();
        return 0;
    }
    if ((mkdir(options.out, 0777) != 0 && errno != EEXIST) || chdir(options.out) != 0)
        err(EXIT_FAILURE, "%s", options.out);
    measure_all();
    write_json("results.json");
    fprintf(stderr, "The results are in %s\n", options.out);
    const char *report = text("%s/report.py", options.home);
    execl(report, report, "results.json", (char *)NULL);
    err(EXIT_FAILURE, "%s", report);
}
