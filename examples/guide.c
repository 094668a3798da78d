/* The frame loop that docs/guide.md builds: a turret fires bullets at a target until it falls.
 * Each level is played on one worker, rolled back, and played again on four, and the two must end
 * with the same bytes. */
#include <lfpool/lfpool.h>

#include <stdatomic.h>
#include <string.h>

#include "../tests/support/crew.h"
#include "../tests/support/require.h"

enum { PARTS = 8, MOST_WORKERS = 4, LEVELS = 2, FRAMES = 200 };
enum { SHOTS_PER_PART = 12, LIFETIME = 150, FUSE = 20, HEALTH = 5000, REPAIR_TICKS = 30 };

struct bullet {
    int position, speed, damage, fuse;
    lfpool_handle target;
};

struct target {
    int position;
    atomic_int health;
};

/* The game's state outside its pools. */
struct world {
    lfpool_handle target;
    int kills, repairs;
};

struct game {
    lfpool *bullets, *targets;
    struct world world;
    size_t workers;
};

static void repair(void *object, void *context)
{
    struct game *game = context;
    struct target *target = object;
    target->health += 100;
    game->world.repairs++;
    lfpool_release_after(game->targets, lfpool_handle_of(game->targets, target), REPAIR_TICKS);
}

static void create_pools(struct game *game)
{
    lfpool_config bullets = {
        .name = "bullet",
        .object_size = sizeof(struct bullet),
        .entities = true,
        .prototype = &(struct bullet){.damage = 1, .fuse = FUSE},
        .initial_objects = 4096,
        .lifetime = LIFETIME,
    };
    lfpool_result result = lfpool_create(&bullets, &game->bullets);
    if (result != LFPOOL_OK)
        FAIL("cannot create the pool: %s", lfpool_result_string(result));

    lfpool_config targets = {
        .name = "target",
        .object_size = sizeof(struct target),
        .entities = true,
        .expire = repair,
        .context = game,
    };
    REQUIRE(lfpool_create(&targets, &game->targets) == LFPOOL_OK);
}

static void place_target(struct game *game)
{
    struct target *target = lfpool_acquire(game->targets);
    REQUIRE(target != NULL);
    target->position = 500;
    atomic_init(&target->health, HEALTH);
    game->world.target = lfpool_handle_of(game->targets, target);
    lfpool_release_after(game->targets, game->world.target, REPAIR_TICKS);
}

static void fire(const struct game *game, lfpool_cursor *cursor)
{
    for (int shot = 0; shot < SHOTS_PER_PART; shot++) {
        struct bullet *bullet = lfpool_acquire_in(cursor);
        REQUIRE(bullet != NULL);
        bullet->speed = 1 + shot;
        bullet->target = game->world.target;
    }
}

static void split(const struct bullet *bullet, lfpool_cursor *cursor)
{
    struct bullet *twin = lfpool_acquire_in(cursor);
    REQUIRE(twin != NULL);
    *twin = *bullet;
    twin->speed++;
}

static void collide(const struct game *game, struct bullet *bullet)
{
    struct target *target = lfpool_resolve(game->targets, bullet->target);
    if (!target || bullet->position < target->position)
        return;
    if (lfpool_retire(game->bullets, lfpool_handle_of(game->bullets, bullet)) == LFPOOL_OK)
        target->health -= bullet->damage;
}

static void update_part(const struct game *game, size_t part)
{
    lfpool_cursor cursor = lfpool_iterate(game->bullets, part, PARTS);
    for (struct bullet *bullet; (bullet = lfpool_next(&cursor));) {
        bullet->position += bullet->speed;
        if (--bullet->fuse == 0)
            split(bullet, &cursor);
        collide(game, bullet);
    }
    fire(game, &cursor);
}

static void work(size_t worker, void *context)
{
    const struct game *game = context;
    for (size_t part = worker; part < PARTS; part += game->workers)
        update_part(game, part);
}

static void settle(struct game *game)
{
    struct target *target = lfpool_resolve(game->targets, game->world.target);
    if (target && target->health <= 0) {
        lfpool_retire(game->targets, game->world.target);
        game->world.kills++;
    }
}

static void play_frame(struct game *game)
{
    run_threads(game->workers, work, game); /* calls update_part() for each part, and joins */
    settle(game);
    lfpool_advance(game->bullets, 1);
    lfpool_advance(game->targets, 1);
}

static void end_level(struct game *game)
{
    lfpool_clear(game->bullets);
    lfpool_clear(game->targets);
    lfpool_trim(game->bullets);
}

struct snapshot {
    void *bytes;
    size_t size;
};

struct checkpoint {
    struct snapshot bullets, targets;
    struct world world;
};

static struct snapshot take_snapshot(lfpool *pool)
{
    size_t size = lfpool_snapshot_size(pool);
    void *bytes = malloc(size);
    REQUIRE(bytes != NULL && lfpool_snapshot(pool, bytes, size) == LFPOOL_OK);
    return (struct snapshot){bytes, size};
}

static void roll_back(struct game *game, const struct checkpoint *to)
{
    REQUIRE(lfpool_restore(game->bullets, to->bullets.bytes, to->bullets.size) == LFPOOL_OK);
    REQUIRE(lfpool_restore(game->targets, to->targets.bytes, to->targets.size) == LFPOOL_OK);
    game->world = to->world;
}

static struct checkpoint take_checkpoint(const struct game *game)
{
    return (struct checkpoint){take_snapshot(game->bullets), take_snapshot(game->targets),
                               game->world};
}

static void free_checkpoint(const struct checkpoint *checkpoint)
{
    free(checkpoint->bullets.bytes);
    free(checkpoint->targets.bytes);
}

static bool are_equal(struct snapshot a, struct snapshot b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static struct checkpoint play_on(struct game *game, size_t workers)
{
    game->workers = workers;
    for (int frame = 0; frame < FRAMES; frame++)
        play_frame(game);
    return take_checkpoint(game);
}

static void play_level_twice(struct game *game)
{
    struct checkpoint start = take_checkpoint(game);
    struct checkpoint first = play_on(game, 1);
    roll_back(game, &start);
    struct checkpoint second = play_on(game, MOST_WORKERS);
    REQUIRE(are_equal(first.bullets, second.bullets) && are_equal(first.targets, second.targets));
    REQUIRE(first.world.repairs == second.world.repairs);
    free_checkpoint(&start);
    free_checkpoint(&first);
    free_checkpoint(&second);
}

int main(void)
{
    struct game game = {0};
    create_pools(&game);
    for (int level = 0; level < LEVELS; level++) {
        lfpool_handle last_target = game.world.target;
        place_target(&game);
        REQUIRE(!lfpool_resolve(game.targets, last_target));
        play_level_twice(&game);

        /* With the target gone, each shot and each twin flies until its timer ends it. */
        lfpool_stats during = lfpool_get_stats(game.bullets);
        REQUIRE(during.in_use > 0 &&
                during.in_use < (uint64_t)2 * PARTS * SHOTS_PER_PART * LIFETIME);
        end_level(&game);
        lfpool_stats after = lfpool_get_stats(game.bullets);
        REQUIRE(after.in_use == 0 && after.bytes < during.bytes);
    }
    REQUIRE(game.world.kills == LEVELS && game.world.repairs > LEVELS);
    REQUIRE(lfpool_destroy(game.bullets) + lfpool_destroy(game.targets) == 0);
    printf("guide: %d levels ended alike on 1 and on %d workers\n", LEVELS, MOST_WORKERS);
    return EXIT_SUCCESS;
}
