/* The stress test's command line. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "supervisor.h"

enum { EXIT_USAGE = 2, DEFAULT_SECONDS = 30, MAX_SECONDS = 1000000 };

static const scenario *const scenarios[] = {
    &aba_scenario,           &handoff_scenario,  &growth_scenario,     &cap_scenario,
    &sandboxed_cap_scenario, &turnover_scenario, &entity_cap_scenario, &iterate_scenario,
    &retire_scenario,        &lifetime_scenario, &late_scenario,       &surplus_scenario,
};
enum { SCENARIO_COUNT = sizeof scenarios / sizeof(const scenario *) };

static _Noreturn void help(const char *program)
{
    printf("Usage: %s [OPTION]...\n"
           "Runs many threads on one pool after another, and accounts for every object.\n\n"
           "  --scenario NAME  run only this one\n"
           "  --threads N[-M]  workers, or a range to draw from for each pool (default %d-%d)\n"
           "  --seconds S      running time, shared among the scenarios (default %d)\n"
           "  --pool-seconds S keep each pool at work for so long, and watch its memory\n"
           "  --watch-memory   fail if resident memory grows from pool to pool\n"
           "  --seed N         decides all but the schedule (default 1)\n"
           "  --help           show this text\n\nScenarios:\n",
           program, MIN_THREADS, MAX_THREADS, DEFAULT_SECONDS);
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        printf("  %-15s  %s\n", scenarios[i]->name, scenarios[i]->summary);
    exit(EXIT_SUCCESS);
}

static _Noreturn void reject(const char *text, const char *wanted)
{
    fprintf(stderr, "stress: '%s' is not %s; see --help\n", text, wanted);
    exit(EXIT_USAGE);
}

/* Returns the text after the number, or NULL if there is no number. */
static const char *read_number(const char *text, uint64_t *number)
{
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return isdigit((unsigned char)*text) && errno == 0 ? rest : NULL;
}

static thread_range parse_threads(const char *text)
{
    uint64_t least, most;
    const char *rest = read_number(text, &least);
    most = least;
    if (rest && *rest == '-')
        rest = read_number(rest + 1, &most);
    if (!rest || *rest || least < MIN_THREADS || least > most || most > MAX_THREADS)
        reject(text, "a number of threads, or a range, from 2 to 256");
    return (thread_range){(size_t)least, (size_t)most};
}

static uint64_t parse_seed(const char *text)
{
    uint64_t seed;
    const char *rest = read_number(text, &seed);
    if (!rest || *rest)
        reject(text, "a seed from 0 to 2^64 - 1");
    return seed;
}

static double parse_seconds(const char *text)
{
    char *rest;
    double seconds = strtod(text, &rest);
    if (rest == text || *rest || !(seconds >= 0 && seconds <= MAX_SECONDS))
        reject(text, "a number of seconds from 0 to a million");
    return seconds;
}

static const scenario *parse_scenario(const char *name)
{
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        if (strcmp(name, scenarios[i]->name) == 0)
            return scenarios[i];
    reject(name, "a scenario");
}

/* Returns the scenario that was chosen, or NULL for all. */
static const scenario *parse_options(int argc, char **argv, plan *run)
{
    static const struct option options[] = {
        {"scenario", required_argument, NULL, 'c'},
        {"threads", required_argument, NULL, 't'},
        {"seconds", required_argument, NULL, 's'},
        {"seed", required_argument, NULL, 'e'},
        {"pool-seconds", required_argument, NULL, 'p'},
        {"watch-memory", no_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const scenario *chosen = NULL;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'c')
            chosen = parse_scenario(optarg);
        else if (option == 't')
            run->threads = parse_threads(optarg);
        else if (option == 's')
            run->seconds = parse_seconds(optarg);
        else if (option == 'e')
            run->seed = parse_seed(optarg);
        else if (option == 'p')
            run->pool_seconds = parse_seconds(optarg);
        else if (option == 'm')
            run->watches_memory = true;
        else if (option == 'h')
            help(argv[0]);
        else
            exit(EXIT_USAGE);
    }
    if (optind < argc)
        reject(argv[optind], "an option");
    return chosen;
}

int main(int argc, char **argv)
{
    plan run = {argv[0], {MIN_THREADS, MAX_THREADS}, DEFAULT_SECONDS, .seed = 1};
    const scenario *chosen = parse_options(argc, argv, &run);
    if (!chosen)
        run.seconds /= SCENARIO_COUNT;

    uint64_t operations = 0;
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        if ((!chosen || chosen == scenarios[i]) && !supervise(scenarios[i], &run, &operations))
            return EXIT_FAILURE;
    printf("%" PRIu64 " objects acquired or released, with no duplicate and no loss\n", operations);
    return EXIT_SUCCESS;
}
