/* Runs the real library through every interleaving of small scenarios, up to a bound. */
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cells.h"
#include "orderings.h"
#include "schedule.h"
#include "script.h"
#include "trace.h"

enum { BAD_USAGE = 2, MOST_DEPTH = 16 };

static const char usage[] =
    "Options:\n"
    "  --scenario NAME   only this one\n"
    "  --deeper N        add N to each scenario's bound on preemptions and stale loads\n"
    "  --at-most N       lower each bound to N\n"
    "  --no-freezes      skip the test of lock-freedom\n"
    "  --schedule TURNS  repeat one schedule of a scenario\n"
    "  --orderings       list the library's memory orderings\n"
    "  --weaken NAME     make one of them relaxed\n";

static struct {
    const char *program, *scenario, *schedule, *weakened;
    unsigned deeper, at_most;
    bool skips_freezes;
} options = {.at_most = UINT_MAX};

static const scenario *current;

static _Noreturn void refuse(const char *problem, const char *text)
{
    fprintf(stderr, "%s: %s: %s\n%s", options.program, problem, text, usage);
    exit(BAD_USAGE);
}

static unsigned parse_depth(const char *text)
{
    char *end;
    unsigned long depth = strtoul(text, &end, 10);
    if (end == text || *end || depth > MOST_DEPTH)
        refuse("not a number from 0 to 16", text);
    return (unsigned)depth;
}

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"scenario", required_argument, NULL, 's'},
        {"deeper", required_argument, NULL, 'd'},
        {"at-most", required_argument, NULL, 'm'},
        {"schedule", required_argument, NULL, 'r'},
        {"orderings", no_argument, NULL, 'o'},
        {"weaken", required_argument, NULL, 'w'},
        {"no-freezes", no_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options.program = argv[0];
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (option) {
        case 's':
            options.scenario = optarg;
            break;
        case 'd':
            options.deeper = parse_depth(optarg);
            break;
        case 'm':
            options.at_most = parse_depth(optarg);
            break;
        case 'f':
            options.skips_freezes = true;
            break;
        case 'r':
            options.schedule = optarg;
            break;
        case 'w':
            options.weakened = optarg;
            break;
        case 'o':
            orderings_list();
            exit(EXIT_SUCCESS);
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : BAD_USAGE);
        }
    }
    if (optind < argc)
        refuse("not an option", argv[optind]);
    if (options.schedule && !options.scenario)
        refuse("a schedule needs --scenario", options.schedule);
    if (options.weakened && !orderings_weaken(options.weakened))
        refuse("no such ordering", options.weakened);
}

static void describe_failure(const char *why)
{
    printf("\nFAILED %s: %s\nRepeat it with: %s --scenario %s --schedule '", current->name, why,
           options.program, current->name);
    schedule_print(stdout);
    if (options.weakened)
        printf("' --weaken '%s", options.weakened);
    puts("'");
}

static void explore(size_t *all_schedules, size_t *all_freezes)
{
    unsigned bound = current->bound + options.deeper;
    if (bound > options.at_most)
        bound = options.at_most;

    /* Lower bounds first, so that a failure comes with a shortest schedule. */
    search plan = {
        .run = script_run, .learn = cells_learn, .never_preempts = current->never_preempts};
    size_t schedules = 0;
    for (; plan.bound <= bound; plan.bound++)
        schedules = schedule_search(&plan);

    /* A freeze may come at any step, so it costs the search about as much as two preemptions. */
    plan.freezes = true;
    plan.bound = bound > 2 ? bound - 2 : 0;
    size_t freezes = options.skips_freezes ? 0 : schedule_search(&plan);

    printf("%-28s %5u %10zu %8zu\n", current->name, bound, schedules, freezes);
    fflush(stdout);
    *all_schedules += schedules;
    *all_freezes += freezes;
}

static const scenario *scenario_named(const char *name)
{
    for (size_t i = 0; i < scenario_count; i++)
        if (strcmp(scenarios[i].name, name) == 0)
            return &scenarios[i];
    refuse("no such scenario", name);
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    trace_prepare(describe_failure);
    threads_prepare();
    current = options.scenario ? scenario_named(options.scenario) : scenarios;

    if (options.schedule) {
        script_load(current);
        if (!schedule_replay(options.schedule, script_run))
            refuse("not a schedule", options.schedule);
        puts("That schedule passes.");
        return EXIT_SUCCESS;
    }

    size_t schedules = 0, freezes = 0;
    printf("%-28s %5s %10s %8s\n", "scenario", "bound", "schedules", "freezes");
    for (const scenario *end = current + (options.scenario ? 1 : scenario_count); current < end;
         current++) {
        script_load(current);
        explore(&schedules, &freezes);
    }
    printf("%-28s %5s %10zu %8zu\n", "all passed", "", schedules, freezes);
    return EXIT_SUCCESS;
}
