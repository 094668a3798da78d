/* The drones' orbits, damage and recoil. */
#include "drones.h"

enum { FIXED_POINT_ONE = 4096 };

static uint32_t armour(const struct world *world)
{
    return (uint32_t)(20 + world->bullets / 100);
}

/* Drones come and go only here. If a hit retired one, whether a missile still found it in that
 * tick would depend on which worker came first. */
static struct drone *keep_alive(struct world *world, struct store *store, size_t index)
{
    drone_handle *handle = &world->squadron[index];
    struct drone *drone = store->resolve_drone(store, *handle);
    if (drone && drone->damage < armour(world))
        return drone;
    if (drone) {
        store->retire_drone(store, *handle);
        world->kills++;
    }
    *handle = store->spawn_drone(store);
    drone = store->resolve_drone(store, *handle);
    drone->phase = world_angle(world, mix(world->tick, DRONE + 1 + index));
    return drone;
}

void drones_move(struct world *world, struct store *store, struct grid *grid)
{
    for (size_t i = 0; i < DRONES; i++) {
        struct drone *drone = keep_alive(world, store, i);
        float angle = drone->phase + 0.3F * world_seconds(world);
        drone->recoil = vec2_scale(drone->recoil, 0.97F);
        drone->position = vec2_add(vec2_polar(angle, 130 + 25 * (float)i), drone->recoil);
        grid_move_drone(grid, i, drone->position);
    }
}

/* The pushes are summed as integers. A sum of floats would depend on the order of the impacts,
 * which is not the same on the two stores. */
void drones_absorb(struct world *world, struct store *store, const struct part parts[PARTS])
{
    struct {
        int64_t x, y;
        uint32_t damage;
    } sums[DRONES] = {0};
    for (const struct part *part = parts; part < parts + PARTS; part++)
        for (struct impact *impact = part->impacts, *next; impact; impact = next) {
            next = impact->next;
            sums[impact->drone].x += (int32_t)lrintf(impact->push.x * FIXED_POINT_ONE);
            sums[impact->drone].y += (int32_t)lrintf(impact->push.y * FIXED_POINT_ONE);
            sums[impact->drone].damage += impact->damage;
            world->hits++;
            store->release_impact(store, 0, impact);
        }
    float mass = (float)armour(world) / 50;
    for (size_t i = 0; i < DRONES; i++) {
        struct drone *drone = store->resolve_drone(store, world->squadron[i]);
        struct vec2 push = {(float)sums[i].x / FIXED_POINT_ONE, (float)sums[i].y / FIXED_POINT_ONE};
        drone->recoil = vec2_add(drone->recoil, vec2_scale(push, 1 / mass));
        drone->damage += sums[i].damage;
    }
}
