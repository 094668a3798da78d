/* Reads the command line, with popt. */
#define _GNU_SOURCE
#include "options.h"

#include "../support.h"

#include <err.h>
#include <libgen.h>
#include <popt.h>
#include <string.h>

enum { NUMBER = POPT_ARG_LONG | POPT_ARGFLAG_SHOW_DEFAULT, HIDDEN = POPT_ARGFLAG_DOC_HIDDEN };

struct options options = {.passes = 3,
                          .samples = 3,
                          .sample_us = 3000,
                          .far_ns = 150,
                          .many = 1000000,
                          .time_limit = 330,
                          .percentile = 50};

const char *const filter_names[FILTERS] = {"suite", "workload", "peer", "size", "live", "threads"};

static const struct poptOption table[] = {
    {"suite", 0, POPT_ARG_STRING, &options.filters[BY_SUITE], 0, "run only these suites", "A,B"},
    {"workload", 0, POPT_ARG_STRING, &options.filters[BY_WORKLOAD], 0, "only these workloads",
     "A,B"},
    {"peer", 0, POPT_ARG_STRING, &options.filters[BY_PEER], 0, "only these peers or families",
     "A,B"},
    {"size", 0, POPT_ARG_STRING, &options.filters[BY_SIZE], 0, "only these object sizes", "N,M"},
    {"live", 0, POPT_ARG_STRING, &options.filters[BY_LIVE], 0, "only these live counts", "N,M"},
    {"threads", 0, POPT_ARG_STRING, &options.filters[BY_THREADS], 0, "only these thread counts",
     "N,M"},
    {"list", 0, POPT_ARG_NONE, &options.lists, 0, "show the rows and their peers, and run nothing",
     NULL},
    {"brief", 0, POPT_ARG_NONE, &options.is_brief, 0,
     "of the slow rows that only vary a workload, run just the first", NULL},
    {"malloc", 0, POPT_ARG_ARGV, &options.mallocs, 0,
     "one more peer: a shared library that replaces malloc", "FILE"},
    {"passes", 0, NUMBER, &options.passes, 0,
     "times through the rows, with new processes; long suites take every other pass", "N"},
    {"samples", 0, NUMBER, &options.samples, 0, "samples from each process", "N"},
    {"sample-us", 0, NUMBER, &options.sample_us, 0, "the length of a sample, in microseconds", "N"},
    {"percentile", 0, NUMBER, &options.percentile, 0,
     "which sample's time is reported; 0, the fastest, suits a busy machine", "N"},
    {"far-ns", 0, NUMBER, &options.far_ns, 0, "the round trip from which cores count as far apart",
     "N"},
    {"time-limit", 0, NUMBER, &options.time_limit, 0,
     "when a whole run stops repeating rows, and waiting for near or far cores", "SECONDS"},
    {"many", 0, NUMBER, &options.many, 0, "objects in the large rows", "N"},
    {"no-huge-pages", 0, POPT_ARG_NONE, &options.bars_huge_pages, 0,
     "deny transparent huge pages to every peer", NULL},
    {"out", 0, POPT_ARG_STRING, &options.out, 0,
     "where the results go (default: results/ beside this program, or partial/ with a filter)",
     "DIR"},
    /* The makefile gives these two, when it has built the runners that they need. */
    {"extra-peers", 0, POPT_ARG_NONE | HIDDEN, &options.has_extra_peers, 0, NULL, NULL},
    {"other-build", 0, POPT_ARG_NONE | HIDDEN, &options.has_other_build, 0, NULL, NULL},
    POPT_AUTOHELP POPT_TABLEEND};

static void require_within(const char *name, size_t value, size_t least, size_t most)
{
    if (value < least || value > most)
        die("--%s must be a whole number from %zu to %zu", name, least, most);
}

void read_options(int argc, const char **argv)
{
    poptContext context = poptGetContext(NULL, argc, argv, table, 0);
    int error = poptGetNextOpt(context);
    if (error != -1)
        die("%s: %s; --help lists the options", poptBadOption(context, 0), poptStrerror(error));
    if (poptPeekArg(context))
        die("'%s' is not an option; --help lists them", poptPeekArg(context));
    poptFreeContext(context);
    require_within("passes", options.passes, 1, 1000);
    require_within("samples", options.samples, 1, 1000);
    require_within("sample-us", options.sample_us, 10, 60000000);
    require_within("percentile", options.percentile, 0, 100);
    require_within("far-ns", options.far_ns, 1, 1000000000);
    require_within("time-limit", options.time_limit, 0, 86400);
    require_within("many", options.many, 20000, 100000000);

    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        err(EXIT_FAILURE, "/proc/self/exe");
    options.home = dirname(self);
    if (!options.out)
        options.out =
            text("%s/%s", options.home, is_filtered() || options.is_brief ? "partial" : "results");
}

bool is_filtered(void)
{
    for (size_t i = 0; i < FILTERS; i++)
        if (options.filters[i])
            return true;
    return false;
}

bool is_listed(const char *list, const char *word)
{
    while (list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list = list[length] ? list + length + 1 : NULL;
    }
    return false;
}
