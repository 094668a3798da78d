/* Reads the command line with popt, and starts the game that it asks for. */
#include "options.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "save.h"

enum { EXIT_USAGE = 2, SHOWN_NUMBER = POPT_ARG_LONGLONG | POPT_ARGFLAG_SHOW_DEFAULT };
enum { GAVE_BULLETS = 1, GAVE_SEED = 2 };

static long long default_workers(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores < 1 ? 1 : cores > 8 ? 8 : cores;
}

/* Returns the GAVE_ flags of the options that were given. */
static int parse(int argc, const char **argv, const struct poptOption *table)
{
    poptContext context = or_exit(poptGetContext(NULL, argc, argv, table, 0));
    int given = 0, status;
    while ((status = poptGetNextOpt(context)) > 0)
        given |= status;
    if (status != -1)
        errx(EXIT_USAGE, "%s: %s (try --help)", poptBadOption(context, 0), poptStrerror(status));
    if (poptPeekArg(context))
        errx(EXIT_USAGE, "%s: unexpected argument (try --help)", poptPeekArg(context));
    poptFreeContext(context);
    return given;
}

struct options options_parse(int argc, const char **argv, struct poptOption *own)
{
    long long workers = default_workers(), bullets = 100000, seed = 1;
    int no_prewarm = 0;
    char *load = NULL, *save = NULL;
    const struct poptOption table[] = {
        {"workers", 0, SHOWN_NUMBER, &workers, 0, "threads, the main one included", "N"},
        {"bullets", 0, SHOWN_NUMBER, &bullets, GAVE_BULLETS, "about how many are live at once",
         "N"},
        {"seed", 0, SHOWN_NUMBER, &seed, GAVE_SEED, "decides the levels and the drones", "N"},
        {"no-prewarm", 0, POPT_ARG_NONE, &no_prewarm, 0, "start the pools empty", NULL},
        {"load", 0, POPT_ARG_STRING, &load, 0, "carry on from a saved game", "FILE"},
        {"save", 0, POPT_ARG_STRING, &save, 0, "save the game at the end", "FILE"},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, own, 0, NULL, NULL},
        POPT_AUTOHELP POPT_TABLEEND,
    };
    int given = parse(argc, argv, table);
    return (struct options){
        .workers = options_in_range("workers", workers, 1, 64),
        .world.bullets = options_in_range("bullets", bullets, FEWEST_BULLETS, MOST_BULLETS),
        .world.seed = options_in_range("seed", seed, 1, UINT_MAX),
        .prewarm = !no_prewarm,
        .has_bullets = given & GAVE_BULLETS,
        .has_seed = given & GAVE_SEED,
        .load = load,
        .save = save,
    };
}

void options_free(struct options *options)
{
    free(options->load);
    free(options->save);
}

size_t options_in_range(const char *name, long long value, long long least, long long most)
{
    if (value < least || value > most)
        errx(EXIT_USAGE, "--%s must be from %lld to %lld, not %lld", name, least, most, value);
    return (size_t)value;
}

static struct game *start(const struct options *options, const struct world *world)
{
    struct store *store = pool_store_create(world, options->workers, options->prewarm);
    return game_create(store, options->workers, world);
}

static void require_as_saved(const char *path, const char *name, uint64_t given, uint64_t saved)
{
    if (given != saved)
        errx(EXIT_USAGE, "%s was saved with --%s %" PRIu64 ", not %" PRIu64, path, name, saved,
             given);
}

static struct game *load(const struct options *options)
{
    struct save *save = save_read(options->load);
    const struct world *world = save_world(save);
    if (options->has_bullets)
        require_as_saved(options->load, "bullets", options->world.bullets, world->bullets);
    if (options->has_seed)
        require_as_saved(options->load, "seed", options->world.seed, world->seed);
    struct game *game = start(options, world);
    save_restore(options->load, save, game);
    free(save);
    return game;
}

struct game *options_start_on_pools(const struct options *options)
{
    return options->load ? load(options) : start(options, &options->world);
}
