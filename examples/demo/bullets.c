/* A bullet's hit. */
#include "bullets.h"

static const uint32_t damage[BULLET_KINDS] = {[PELLET] = 1, [SPINNER] = 2, [MISSILE] = 5};

bool bullet_strike(enum kind kind, struct motion bullet, struct part *part)
{
    size_t drone = grid_drone_at(part->grid, bullet.position);
    if (drone == DRONES)
        return false;
    struct impact *impact = part->store->acquire_impact(part->store, part->worker);
    *impact = (struct impact){part->impacts, bullet.velocity, (uint32_t)drone, damage[kind]};
    part->impacts = impact;
    return true;
}
