/* The rarer events in a bullet's flight. */
#include "bullets.h"

/* The twin is born in the middle of the loop over the spinners, and curves the other way. */
void spinner_split(const struct spinner *spinner, struct part *part)
{
    struct spinner *twin = (struct spinner *)part->store->spawn(part->store, SPINNER, part->index);
    *twin = *spinner;
    twin->turn.y *= -2;
    part->splits++;
}

/* A missile whose target has gone flies straight on, even if a new drone has taken its slot. */
void missile_steer(struct missile *missile, const struct part *part)
{
    const struct drone *target = part->store->resolve_drone(part->store, missile->target);
    if (!target)
        return;
    struct vec2 velocity = missile->bullet.velocity;
    struct vec2 gap = vec2_between(missile->bullet.position, target->position);
    float side = velocity.x * gap.y - velocity.y * gap.x;
    missile->bullet.velocity = vec2_turn(velocity, (struct vec2){1.002F, copysignf(0.03F, side)});
}

bool bullet_strike(enum kind kind, const struct bullet *bullet, struct part *part)
{
    size_t drone = grid_drone_at(part->grid, bullet->position);
    if (drone == DRONES)
        return false;
    struct impact *impact = part->store->acquire_impact(part->store, part->worker);
    *impact = (struct impact){part->impacts[drone], bullet->velocity, blueprints[kind].damage};
    part->impacts[drone] = impact;
    part->hits++;
    return true;
}
