/* Plays the same game on lfpool and on malloc, with no window and no pauses, and compares them. */
#include <inttypes.h>

#include "allocations.h"
#include "history.h"
#include "malloc_store.h"
#include "options.h"
#include "save.h"
#include "trace.h"

/* Long enough for the first bullets, and the twins that split from them, to expire. */
enum { WARM_UP_TICKS = 4 * TICKS_PER_SECOND };

struct run {
    struct game *game;
    size_t frames, rollback;
    struct history *history; /* NULL without rollback */
    struct trace *trace;     /* NULL unless tracing */
};

struct result {
    double p50, p99, worst; /* in seconds */
    uint64_t warm_up_allocations, allocations, peak_live, ticks_played, positions_checksum;
    struct world world; /* at the end */
};

/* What a networked game does when an input arrives `ticks` late. */
static void tick_and_roll_back(struct history *history, size_t ticks)
{
    history_tick(history);
    for (size_t left = history_rewind(history, ticks); left > 0; left--)
        history_tick(history);
}

static double play_frame(const struct run *run)
{
    run->game->checksum_seconds = 0;
    double start = seconds_now();
    if (run->history)
        tick_and_roll_back(run->history, run->rollback);
    else
        game_tick(run->game);
    double seconds = seconds_now() - start - run->game->checksum_seconds;
    if (run->trace)
        trace_frame(run->trace, start, start + seconds);
    return seconds;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Uses the nearest rank. */
static double percentile(const double *sorted, size_t count, size_t percent)
{
    return sorted[(count * percent + 99) / 100 - 1];
}

static struct result play(const struct run *run)
{
    struct game *game = run->game;
    struct result result = {0};
    double *times = or_exit(calloc(run->frames, sizeof *times));
    uint64_t at_start = allocations_count(game->jobs, game->workers);
    while (game->world.tick < WARM_UP_TICKS)
        play_frame(run);

    uint64_t when_warm = allocations_count(game->jobs, game->workers);
    for (size_t i = 0; i < run->frames; i++) {
        times[i] = play_frame(run);
        if (result.peak_live < game->world.live)
            result.peak_live = game->world.live;
    }
    result.warm_up_allocations = when_warm - at_start;
    result.allocations = allocations_count(game->jobs, game->workers) - when_warm;

    qsort(times, run->frames, sizeof *times, by_value);
    result.p50 = percentile(times, run->frames, 50);
    result.p99 = percentile(times, run->frames, 99);
    result.worst = percentile(times, run->frames, 100);
    result.ticks_played = game->ticks_played;
    result.positions_checksum = game->positions_checksum;
    result.world = game->world;
    free(times);
    return result;
}

static struct result play_on_pools(const struct options *options, struct run run,
                                   const char *trace_path)
{
    run.game = options_start_on_pools(options);
    const struct world *world = &run.game->world;
    printf("workers %zu, bullets %" PRIu64 ", seed %" PRIu64 ", rollback %zu, ", options->workers,
           world->bullets, world->seed, run.rollback);
    printf("%zu frames measured from tick %" PRIu64 "\n\n", run.frames,
           world->tick < WARM_UP_TICKS ? WARM_UP_TICKS : world->tick);

    lfpool *const *pools = pool_store_pools(run.game->store)->at;
    if (trace_path)
        run.trace = trace_open(trace_path, pools, WARM_UP_TICKS + run.frames);
    if (run.rollback)
        run.history = history_create(run.game, 1, run.rollback + 1);
    struct result result = play(&run);
    if (run.history)
        history_destroy(run.history);
    if (options->save)
        save_write(options->save, run.game);
    if (run.trace)
        trace_close(run.trace);
    lfpool_write_table(stdout, pools, POOLS);
    game_destroy(run.game);
    return result;
}

static struct result play_on_malloc(const struct options *options, struct run run)
{
    const struct world *world = &options->world;
    run.game = game_create(malloc_store_create(world), options->workers, world);
    struct result result = play(&run);
    game_destroy(run.game);
    return result;
}

/* Prints one row of the table: `value` for each `run` of the `count` results. */
#define PRINT_ROW(label, format, value)                                                            \
    do {                                                                                           \
        printf("%-32s", label);                                                                    \
        for (const struct result *run = results; run < results + count; run++)                     \
            printf("  %" format, value);                                                           \
        printf("\n");                                                                              \
    } while (0)

/* The first result is that on lfpool, and the second, if there is one, that on malloc. */
static void print_results(const struct result *results, size_t count)
{
    printf("\n");
    PRINT_ROW("", "16s", run == results ? "lfpool" : "malloc");
    PRINT_ROW("frame p50, ms", "16.4f", run->p50 * 1e3);
    PRINT_ROW("frame p99, ms", "16.4f", run->p99 * 1e3);
    PRINT_ROW("worst frame, ms", "16.4f", run->worst * 1e3);
    PRINT_ROW("system allocations in warm-up", "16" PRIu64, run->warm_up_allocations);
    PRINT_ROW("system allocations after warm-up", "16" PRIu64, run->allocations);
    PRINT_ROW("ticks played", "16" PRIu64, run->ticks_played);
    PRINT_ROW("most bullets live", "16" PRIu64, run->peak_live);
    PRINT_ROW("splits", "16" PRIu64, run->world.splits);
    PRINT_ROW("hits", "16" PRIu64, run->world.hits);
    PRINT_ROW("drones destroyed", "16" PRIu64, run->world.kills);
    PRINT_ROW("checksum of the last positions", "016" PRIx64, run->positions_checksum);
    PRINT_ROW("game checksum", "016" PRIx64, run->world.game_checksum);
    printf("%-32s  %016" PRIx64 "\n", "checksum with handles and order",
           results->world.order_checksum);
    if (count > 1)
        printf("\nThe median frame on lfpool is %.1f times as fast as on malloc.\n",
               results[1].p50 / results[0].p50);
}

int main(int argc, const char **argv)
{
    long long frames = 600, rollback = 0;
    char *trace_path = NULL;
    struct poptOption own[] = {
        {"frames", 0, POPT_ARG_LONGLONG | POPT_ARGFLAG_SHOW_DEFAULT, &frames, 0,
         "frames to measure, after the warm-up", "N"},
        {"rollback", 0, POPT_ARG_LONGLONG, &rollback, 0,
         "in each frame, go back N frames and play them again", "N"},
        {"trace", 0, POPT_ARG_STRING, &trace_path, 0, "write each frame's counts for Perfetto",
         "FILE"},
        POPT_TABLEEND,
    };
    struct options options = options_parse(argc, argv, own);
    struct run run = {
        .frames = options_in_range("frames", frames, 1, 1000000),
        .rollback = options_in_range("rollback", rollback, 0, 120),
    };

    struct result results[2] = {play_on_pools(&options, run, trace_path)};
    bool compares = !run.rollback && !options.load; /* the store on malloc has no snapshots */
    if (compares)
        results[1] = play_on_malloc(&options, run);
    print_results(results, compares ? 2 : 1);
    free(trace_path);
    options_free(&options);

    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the results");
    if (compares && results[0].world.game_checksum != results[1].world.game_checksum)
        errx(EXIT_FAILURE, "the two games went differently");
    return EXIT_SUCCESS;
}
