/* A fan of shots from one muzzle. */
#ifndef DEMO_FAN_H
#define DEMO_FAN_H

#include "objects.h"

struct fan {
    size_t shots;
    struct vec2 muzzle;
    drone_handle target;  /* of missiles */
    struct vec2 velocity; /* along the next shot */
    float across;         /* the next shot's place in the fan, from -0.5 to 0.5 */
    struct vec2 step;     /* turns `velocity` from one shot to the next */
    float gap;            /* adds to `across` likewise */
};

/* The next shot's velocity. Those at the edges are slower, which bends the fan into a petal. */
static inline struct vec2 fan_next(struct fan *fan)
{
    struct vec2 velocity = vec2_scale(fan->velocity, 1 - fan->across * fan->across);
    fan->velocity = vec2_turn(fan->velocity, fan->step);
    fan->across += fan->gap;
    return velocity;
}

#endif
