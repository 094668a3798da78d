/* The enemies' orbits, and the patterns that they fire. */
#include "enemies.h"

enum { FIREPOINTS = 4, FIREPOINT_OFFSET = 8 };

/* The enemies that fire one kind of bullet. They are spaced evenly round an orbit. */
static const struct wing {
    size_t first, count;
    float orbit, orbit_speed;
    unsigned percent;  /* of all bullets */
    unsigned pieces;   /* the bullets that one shot becomes */
    unsigned cooldown; /* in ticks; divides BULLET_LIFETIME */
    float speed, spread, spin;
} wings[BULLET_KINDS] = {
    [PELLET] = {0, 6, 265, 0.10F, 64, 1, 10, 62, 1.35F, 0.35F},
    [SPINNER] = {6, 3, 42, -0.25F, 34, 2, 6, 105, 0.75F, -0.8F},
    [MISSILE] = {9, 2, 335, -0.20F, 2, 1, 25, 130, 1.20F, 1.0F},
};

static enum kind kind_of(size_t enemy)
{
    enum kind kind = PELLET;
    while (enemy >= wings[kind].first + wings[kind].count)
        kind++;
    return kind;
}

static float bearing(const struct world *world, size_t enemy)
{
    enum kind kind = kind_of(enemy);
    const struct wing *wing = &wings[kind];
    return world_angle(world, kind) + wing->orbit_speed * world_seconds(world) +
           FULL_TURN * (float)(enemy - wing->first) / (float)wing->count;
}

struct vec2 enemy_position(const struct world *world, size_t enemy)
{
    return vec2_polar(bearing(world, enemy), wings[kind_of(enemy)].orbit);
}

/* In a volley, each firepoint fires one fan of shots. Returns how many of a wing's bullets are in
 * the air at once for each shot in a fan. */
static size_t bullets_per_shot(const struct wing *wing)
{
    return wing->count * FIREPOINTS * (BULLET_LIFETIME / wing->cooldown) * wing->pieces;
}

static size_t shots_per_fan(size_t bullets, const struct wing *wing)
{
    return 1 + bullets * wing->percent / 100 / bullets_per_shot(wing);
}

size_t enemies_peak(size_t bullets, enum kind kind)
{
    return bullets_per_shot(&wings[kind]) * shots_per_fan(bullets, &wings[kind]);
}

_Static_assert(PARTS % FIREPOINTS == 0, "the parts share the fans equally");

/* Each part fires one slice of one firepoint's fan. The parts take the slices in turn, so that they
 * all get about as many bullets. */
static void fire_slice(const struct part *part, size_t enemy)
{
    const size_t slices = PARTS / FIREPOINTS;
    const struct world *world = part->world;
    enum kind kind = kind_of(enemy);
    const struct wing *wing = &wings[kind];
    size_t volley = (size_t)(world->tick / wing->cooldown) + enemy;
    size_t turn = (part->index + volley) % PARTS, firepoint = turn / slices, slice = turn % slices;
    size_t shots = shots_per_fan((size_t)world->bullets, wing);
    size_t first = shots * slice / slices, end = shots * (slice + 1) / slices;

    float aim = bearing(world, enemy) + wing->spin * world_seconds(world) +
                FULL_TURN * (float)firepoint / FIREPOINTS;
    float gap = 1 / (float)shots, across = ((float)first + 0.5F) * gap - 0.5F;
    struct fan fan = {
        .shots = end - first,
        .muzzle = vec2_add(enemy_position(world, enemy), vec2_polar(aim, FIREPOINT_OFFSET)),
        .target = world->squadron[(volley + firepoint) % DRONES],
        .velocity = vec2_polar(aim + across * wing->spread, wing->speed / TICKS_PER_SECOND),
        .across = across,
        .step = vec2_polar(gap * wing->spread, 1),
        .gap = gap,
    };
    part->store->fire(part->store, part->index, kind, fan);
}

void enemies_fire(const struct part *part)
{
    /* Staggered, so that the cooldowns do not all end on one tick. */
    for (size_t enemy = 0; enemy < ENEMIES; enemy++)
        if ((part->world->tick + enemy) % wings[kind_of(enemy)].cooldown == 0)
            fire_slice(part, enemy);
}
