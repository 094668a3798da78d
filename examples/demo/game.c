/* One tick: its two parallel phases, and then the checksums. */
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

void game_peaks(size_t bullets, size_t peaks[KINDS])
{
    for (enum kind kind = PELLET; kind != DRONE; kind++)
        peaks[kind] = enemies_peak(bullets, kind);
    peaks[DRONE] = (size_t)2 * DRONES; /* a whole squadron may be replaced in one tick */
}

/* The first phase. Bullets are born, move and end all at once, on every worker. */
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

/* The second phase has a job for each kind of bullet, and one for each drone. */
static void settle(void *context, size_t index, size_t worker)
{
    struct game *game = context;
    if (index < BULLET_KINDS)
        game->store->advance(game->store, (enum kind)index);
    else
        drone_absorb(game->parts, index - BULLET_KINDS, worker);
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
    uint64_t hash = mix(mix(mix(world->game_checksum, world->splits), world->hits), world->kills);
    for (size_t i = 0; i < DRONES; i++)
        hash = hash_point(hash, game->grid.drones[i]);
    world->live = 0;
    for (const struct digest *digest = game->digests; digest < game->digests + PARTS; digest++) {
        world->live += digest->count;
        hash = mix(hash, digest->positions);
        world->order_checksum = mix(world->order_checksum, hash + digest->order);
    }
    world->game_checksum = hash;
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
    jobs_run(game->jobs, settle, game, BULLET_KINDS + DRONES);
    store->advance(store, DRONE);

    for (size_t i = 0; i < PARTS; i++) {
        world->splits += game->parts[i].splits;
        world->hits += game->parts[i].hits;
    }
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

struct game *game_create(struct store *store, size_t workers, size_t bullets, uint64_t seed)
{
    struct game *game = allocate_lines(sizeof *game);
    game->world = (struct world){.bullets = bullets, .seed = seed};
    game->store = store;
    game->workers = workers;
    game->jobs = jobs_create(store, workers);
    jobs_run(game->jobs, attach, store, workers);
    return game;
}

void game_destroy(struct game *game)
{
    jobs_destroy(game->jobs);
    game->store->destroy(game->store);
    free(game);
}
