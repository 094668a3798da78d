/* The rules of flight, which both stores follow. In each tick:
 *   1. a spinner turns, and splits if its fuse ends; a missile steers;
 *   2. each bullet and spark moves by its velocity;
 *   3. a bullet that strikes a drone ends, and leaves a spark. */
#ifndef DEMO_BULLETS_H
#define DEMO_BULLETS_H

#include "store.h"

/* A twin starts where its spinner is, and curves the other way. */
static inline struct vec2 twin_turn(struct vec2 turn)
{
    return (struct vec2){turn.x, -2 * turn.y};
}

/* The missile's next velocity. If its target has gone, it flies straight on. */
static inline struct vec2 missile_steer(struct motion missile, const struct drone *target)
{
    if (!target)
        return missile.velocity;
    struct vec2 gap = vec2_between(missile.position, target->position);
    float side = missile.velocity.x * gap.y - missile.velocity.y * gap.x;
    return vec2_turn(missile.velocity, (struct vec2){1.002F, copysignf(0.03F, side)});
}

static inline struct vec2 spark_velocity(struct vec2 of_bullet)
{
    return vec2_scale(of_bullet, -0.5F);
}

/* If the bullet is inside a drone, leaves an impact for that drone and returns true. */
bool bullet_strike(enum kind kind, struct motion bullet, struct part *part);

#endif
