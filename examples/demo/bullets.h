/* How bullets fly, split and hit. The common case is inline, so that each store's loop over its
 * bullets compiles as it would in a game that had only that store. */
#ifndef DEMO_BULLETS_H
#define DEMO_BULLETS_H

#include "store.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

void spinner_split(const struct spinner *spinner, struct part *part);
void missile_steer(struct missile *missile, const struct part *part);

/* If the bullet is inside a drone, leaves an impact for that drone and returns true. */
bool bullet_strike(enum kind kind, const struct bullet *bullet, struct part *part);

ALWAYS_INLINE void spinner_curve(struct spinner *spinner, struct part *part)
{
    spinner->bullet.velocity = vec2_turn(spinner->bullet.velocity, spinner->turn);
    if (spinner->fuse && --spinner->fuse == 0)
        spinner_split(spinner, part);
}

/* Moves a bullet on by one tick, and returns whether it lives on. `grid` is the part's. */
ALWAYS_INLINE bool bullet_fly(enum kind kind, struct bullet *bullet, const struct grid *grid,
                              struct part *part)
{
    if (kind == SPINNER)
        spinner_curve((struct spinner *)bullet, part);
    if (kind == MISSILE)
        missile_steer((struct missile *)bullet, part);
    struct vec2 position = vec2_add(bullet->position, bullet->velocity);
    bullet->position = position;
    return !(grid_drones_near(grid, position) && bullet_strike(kind, bullet, part));
}

#endif
