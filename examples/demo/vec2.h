/* A 2-D vector. */
#ifndef DEMO_VEC2_H
#define DEMO_VEC2_H

#include <math.h>

#define FULL_TURN 6.2831853F

struct vec2 {
    float x, y;
};

static inline struct vec2 vec2_add(struct vec2 a, struct vec2 b)
{
    return (struct vec2){a.x + b.x, a.y + b.y};
}

static inline struct vec2 vec2_scale(struct vec2 v, float factor)
{
    return (struct vec2){v.x * factor, v.y * factor};
}

static inline struct vec2 vec2_polar(float angle, float length)
{
    return (struct vec2){cosf(angle) * length, sinf(angle) * length};
}

static inline struct vec2 vec2_between(struct vec2 from, struct vec2 to)
{
    return (struct vec2){to.x - from.x, to.y - from.y};
}

/* The complex product: turns `v` by the angle of `by`, and scales it by the length of `by`. */
static inline struct vec2 vec2_turn(struct vec2 v, struct vec2 by)
{
    return (struct vec2){v.x * by.x - v.y * by.y, v.x * by.y + v.y * by.x};
}

#endif
