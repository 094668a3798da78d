/* The game that docs/guide.md builds: a turret fires bullets at a target until it falls. It starts
 * from a game saved before a patch. Each level is played on one worker, rolled back, and played
 * again on four, and the two must end alike. */
#include <lfpool/lfpool.h>

#include <math.h>
#include <stdatomic.h>

#include "../tests/support/crew.h"
#include "../tests/support/require.h"

enum { PARTS = 8, MOST_WORKERS = 4, LEVELS = 2, FRAMES = 200 };
enum { SHOTS_PER_PART = 12, LIFETIME = 150, MOST_SPARKS = 64 };
enum { DISTANCE = 500, HEALTH = 5000, REPAIR_TICKS = 30 };

enum { BULLETS, SPARKS, TARGETS, POOLS };
enum { SPEED, DAMAGE }; /* the bullets' columns */

struct target {
    float position;
    atomic_int health;
    int most_health;
};

/* The game's state outside its pools. */
struct world {
    lfpool_handle target;
    int kills, repairs;
};

struct game {
    lfpool_prefabs *set;
    lfpool *bullets, *sparks, *targets;
    struct world world;
    struct crew *crew;
    size_t workers;
};

static void repair(void *object, void *context)
{
    struct game *game = context;
    struct target *target = object;
    if (target->health < target->most_health)
        target->health++;
    game->world.repairs++;
    lfpool_release_after(game->targets, lfpool_handle_of(game->targets, target), REPAIR_TICKS);
}

struct target_0 {
    float position;
    int health;
};

static void migrate_target(void *object, const void *stored, size_t size, uint32_t version,
                           void *context)
{
    (void)context;
    REQUIRE(version == 0 && size == sizeof(struct target_0));
    const struct target_0 *old = stored;
    struct target *target = object;
    target->position = old->position;
    target->health = target->most_health = old->health;
}

static void create_pools(struct game *game)
{
    const lfpool_column columns[] = {
        [SPEED] = {.name = "speed", .size = sizeof(float)},
        [DAMAGE] = {.name = "damage", .size = sizeof(int), .prototype = &(int){1}},
    };
    lfpool_config configs[POOLS] = {
        [BULLETS] = {.name = "bullet",
                     .object_size = sizeof(float), /* its position */
                     .packed = true,
                     .columns = columns,
                     .column_count = 2,
                     .lifetime = LIFETIME},
        [SPARKS] = {.name = "spark",
                    .object_size = sizeof(float),
                    .packed = true,
                    .keep_newest = MOST_SPARKS},
        [TARGETS] = {.name = "target",
                     .object_size = sizeof(struct target),
                     .entities = true,
                     .expire = repair,
                     .context = game},
    };
    for (size_t i = 0; i < POOLS; i++)
        configs[i].seed = 2024;

    configs[BULLETS].version = 1; /* gained the damage column */
    configs[TARGETS].version = 1; /* gained most_health */
    configs[TARGETS].migrate = migrate_target;

    lfpool_result result = lfpool_prefabs_create(configs, POOLS, &game->set);
    if (result != LFPOOL_OK)
        FAIL("cannot create the pools: %s", lfpool_result_string(result));
    game->bullets = lfpool_prefabs_at(game->set, BULLETS);
    game->sparks = lfpool_prefabs_at(game->set, SPARKS);
    game->targets = lfpool_prefabs_at(game->set, TARGETS);
}

static void place_target(struct game *game)
{
    struct target *target = lfpool_acquire(game->targets);
    REQUIRE(target != NULL);
    *target = (struct target){DISTANCE, HEALTH, HEALTH};
    game->world.target = lfpool_handle_of(game->targets, target);
    lfpool_release_after(game->targets, game->world.target, REPAIR_TICKS);
}

static void fire(const struct game *game, lfpool_cursor *bullets)
{
    for (size_t left = SHOTS_PER_PART, count; left > 0; left -= count) {
        float *position = lfpool_acquire_run(bullets, left, &count);
        REQUIRE(position != NULL);
        float *speed = lfpool_field(game->bullets, position, SPEED);
        for (size_t i = 0; i < count; i++)
            speed[i] = (float)(left - i);
    }
}

static void strike(const struct game *game, const float *bullet, lfpool_cursor *sparks)
{
    struct target *target = lfpool_resolve(game->targets, game->world.target);
    target->health -= *(const int *)lfpool_field(game->bullets, bullet, DAMAGE);
    float *spark = lfpool_acquire_in(sparks);
    REQUIRE(spark != NULL);
    *spark = *bullet;
}

static void update_part(const struct game *game, size_t part)
{
    const struct target *target = lfpool_resolve(game->targets, game->world.target);
    float range = target ? target->position : INFINITY;
    lfpool_cursor bullets = lfpool_iterate(game->bullets, part, PARTS);
    lfpool_cursor sparks = lfpool_iterate(game->sparks, part, PARTS);
    size_t count;
    for (float *position; (position = lfpool_next_run(&bullets, &count));) {
        const float *speed = lfpool_field(game->bullets, position, SPEED);
        uint8_t hit[LFPOOL_MAX_RUN];
        for (size_t i = 0, end = count; i < end; i++) {
            position[i] += speed[i];
            hit[i] = position[i] >= range;
        }
        if (lfpool_retire_where(game->bullets, position, hit, count) > 0)
            for (size_t i = 0; i < count; i++)
                if (hit[i])
                    strike(game, &position[i], &sparks);
    }
    fire(game, &bullets);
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
    crew_run(game->crew, work, game); /* calls update_part() for each part, and joins */
    settle(game);
    lfpool_prefabs_advance(game->set, 1);
}

static void end_level(struct game *game)
{
    for (size_t i = 0; i < POOLS; i++) {
        lfpool_clear(lfpool_prefabs_at(game->set, i));
        lfpool_trim(lfpool_prefabs_at(game->set, i));
    }
}

struct checkpoint {
    void *bytes;
    size_t size;
    struct world world;
};

static struct checkpoint take_checkpoint(const struct game *game)
{
    size_t size = lfpool_prefabs_snapshot_size(game->set);
    void *bytes = malloc(size);
    REQUIRE(bytes != NULL && lfpool_prefabs_snapshot(game->set, bytes, size) == LFPOOL_OK);
    return (struct checkpoint){bytes, size, game->world};
}

static void go_to(struct game *game, const struct checkpoint *checkpoint)
{
    lfpool_result result = lfpool_prefabs_restore(game->set, checkpoint->bytes, checkpoint->size);
    if (result != LFPOOL_OK)
        FAIL("cannot load: %s", lfpool_result_string(result));
    game->world = checkpoint->world;
}

/* Stands in for the engine's sprites and sounds, of which each spark has one. */
struct effects {
    lfpool_handle of[MOST_SPARKS];
    size_t count, started;
};

static bool has_effect(const struct effects *effects, lfpool_handle spark)
{
    for (size_t i = 0; i < effects->count; i++)
        if (effects->of[i] == spark)
            return true;
    return false;
}

static void start_effect(struct effects *effects, lfpool_handle spark)
{
    REQUIRE(effects->count < MOST_SPARKS);
    effects->of[effects->count++] = spark;
    effects->started++;
}

static void stop_effect(struct effects *effects, size_t index)
{
    effects->of[index] = effects->of[--effects->count];
}

static void present(struct effects *effects, lfpool *sparks)
{
    for (size_t i = effects->count; i-- > 0;)
        if (!lfpool_resolve(sparks, effects->of[i]))
            stop_effect(effects, i);
    lfpool_cursor cursor = lfpool_iterate(sparks, 0, 1);
    for (const float *spark; (spark = lfpool_next(&cursor));) {
        lfpool_handle handle = lfpool_handle_of(sparks, spark);
        if (!has_effect(effects, handle))
            start_effect(effects, handle);
    }
}

/* Returns the checksum of the pools at the end. */
static uint64_t play_on(struct game *game, size_t workers)
{
    game->workers = workers;
    game->crew = crew_create(workers);
    for (int frame = 0; frame < FRAMES; frame++)
        play_frame(game);
    crew_finish(game->crew);
    struct checkpoint end = take_checkpoint(game);
    uint64_t checksum = lfpool_snapshot_checksum(end.bytes, end.size);
    free(end.bytes);
    return checksum;
}

static void play_level_twice(struct game *game)
{
    struct effects effects = {0};
    struct checkpoint start = take_checkpoint(game);
    uint64_t first = play_on(game, 1);
    int repairs = game->world.repairs;
    present(&effects, game->sparks);
    REQUIRE_EQ(effects.count, MOST_SPARKS);

    /* A replay that ends alike starts no effect again. */
    go_to(game, &start);
    REQUIRE(first != 0 && play_on(game, MOST_WORKERS) == first && game->world.repairs == repairs);
    present(&effects, game->sparks);
    REQUIRE_EQ(effects.started, MOST_SPARKS);

    /* In one with no target, the sparks never were. */
    struct checkpoint end = take_checkpoint(game);
    go_to(game, &start);
    lfpool_retire(game->targets, game->world.target);
    REQUIRE(play_on(game, 1) != first);
    present(&effects, game->sparks);
    REQUIRE_EQ(effects.count, 0);
    go_to(game, &end);
    free(start.bytes);
    free(end.bytes);
}

/* What the game saved before the patch, when it had no sparks either: a target and one bullet. */
static struct checkpoint save_before_the_patch(lfpool_handle *bullet)
{
    const lfpool_column speed = {.name = "speed", .size = sizeof(float), .prototype = &(float){7}};
    const lfpool_config configs[] = {
        {.name = "bullet",
         .object_size = sizeof(float),
         .packed = true,
         .columns = &speed,
         .column_count = 1},
        {.name = "target",
         .object_size = sizeof(struct target_0),
         .entities = true,
         .prototype = &(struct target_0){DISTANCE, HEALTH / 2}},
    };
    struct game old = {0};
    REQUIRE(lfpool_prefabs_create(configs, 2, &old.set) == LFPOOL_OK);
    *bullet = lfpool_handle_of(lfpool_prefabs_at(old.set, 0), lfpool_spawn(old.set, 0));
    old.world.target = lfpool_handle_of(lfpool_prefabs_at(old.set, 1), lfpool_spawn(old.set, 1));
    struct checkpoint save = take_checkpoint(&old);
    lfpool_prefabs_destroy(old.set);
    return save;
}

static void load_an_old_save(struct game *game)
{
    lfpool_handle handle;
    struct checkpoint save = save_before_the_patch(&handle);
    go_to(game, &save);
    free(save.bytes);
    const struct target *target = lfpool_resolve(game->targets, game->world.target);
    REQUIRE(target && target->position == DISTANCE && target->most_health == HEALTH / 2);
    const float *bullet = lfpool_resolve(game->bullets, handle);
    REQUIRE(bullet && *(const float *)lfpool_field(game->bullets, bullet, SPEED) == 7);
    REQUIRE(*(const int *)lfpool_field(game->bullets, bullet, DAMAGE) == 1);
}

int main(void)
{
    struct game game = {0};
    create_pools(&game);
    load_an_old_save(&game);
    for (int level = 0; level < LEVELS; level++) {
        play_level_twice(&game);

        /* With the target gone, each shot flies until its timer ends it. */
        lfpool_stats during = lfpool_get_stats(game.bullets);
        REQUIRE(during.in_use > 0 && during.in_use <= (uint64_t)PARTS * SHOTS_PER_PART * LIFETIME);
        end_level(&game);
        lfpool_stats after = lfpool_get_stats(game.bullets);
        REQUIRE(after.in_use == 0 && after.bytes < during.bytes);

        lfpool_handle last_target = game.world.target;
        place_target(&game);
        REQUIRE(!lfpool_resolve(game.targets, last_target));
    }
    REQUIRE(game.world.kills == LEVELS && game.world.repairs > 0);
    REQUIRE_EQ(lfpool_prefabs_destroy(game.set), 1); /* the next level's target */
    printf("guide: %d levels ended alike on 1 and on %d workers\n", LEVELS, MOST_WORKERS);
    return EXIT_SUCCESS;
}
