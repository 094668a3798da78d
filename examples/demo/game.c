/* One tick: its parallel phase, its sync point, and then the checksums. */
#define _POSIX_C_SOURCE 200809L
#include "game.h"

#include <time.h>

#include "drones.h"
#include "enemies.h"

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Bullets are born, move and end all at once, on every worker. */
static void play_part(void *context, size_t index, size_t worker)
{
    struct game *game = context;
    struct part *part = &game->parts[index];
    *part = (struct part){.index = index,
                          .worker = worker,
                          .store = game->store,
                          .world = &game->world,
                          .grid = &game->grid};
    game->store->fly(game->store, part);
    enemies_fire(part);
}

static void digest_part(void *context, size_t index, size_t worker)
{
    struct game *game = context;
    (void)worker;
    game->digests[index] = game->store->digest(game->store, index);
}

static void update_checksums(struct game *game)
{
    struct world *world = &game->world;
    double start = seconds_now();
    jobs_run(game->jobs, digest_part, game, PARTS);
    uint64_t sparks = 0;
    world->live = game->positions_checksum = 0;
    for (const struct digest *digest = game->digests; digest < game->digests + PARTS; digest++) {
        world->live += digest->bullets;
        sparks += digest->sparks;
        game->positions_checksum += digest->positions;
        world->order_checksum = mix(world->order_checksum, digest->order);
    }
    for (size_t i = 0; i < DRONES; i++)
        game->positions_checksum = hash_point(game->positions_checksum, game->grid.drones[i]);
    uint64_t events = mix(mix(mix(world->splits, world->hits), world->kills), sparks);
    world->game_checksum = mix(mix(world->game_checksum, events), game->positions_checksum);
    world->order_checksum = mix(world->order_checksum, world->game_checksum);
    game->checksum_seconds += seconds_now() - start;
}

void game_tick(struct game *game)
{
    struct world *world = &game->world;
    struct store *store = game->store;
    if (world->tick > 0 && world->tick % LEVEL_TICKS == 0)
        store->clear(store); /* the squadron's handles go stale, so it is replaced */
    drones_move(world, store, &game->grid);
    jobs_run(game->jobs, play_part, game, PARTS);
    drones_absorb(world, store, game->parts);
    store->advance(store);

    for (size_t i = 0; i < PARTS; i++)
        world->splits += game->parts[i].splits;
    world->tick++;
    game->ticks_played++;
    update_checksums(game);
}

static void attach(void *context, size_t index, size_t worker)
{
    struct store *store = context;
    (void)index;
    store->attach(store, worker);
}

struct game *game_create(struct store *store, size_t workers, const struct world *world)
{
    struct game *game = allocate_lines(sizeof *game);
    game->world = *world;
    game->store = store;
    game->workers = workers;
    game->jobs = store->jobs = jobs_create(store, workers);
    jobs_run(game->jobs, attach, store, workers);
    return game;
}

void game_destroy(struct game *game)
{
    game->store->clear(game->store);
    jobs_destroy(game->jobs);
    game->store->destroy(game->store);
    free(game);
}
