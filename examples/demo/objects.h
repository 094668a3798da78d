/* The kinds of thing that the game allocates while it runs. */
#ifndef DEMO_OBJECTS_H
#define DEMO_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

#include "vec2.h"

/* The kinds of entity. The first three are bullets. A spark flies off a hit, and harms nothing.
 * Positions are measured from the middle of the arena, and velocities are per tick. */
enum kind { PELLET, SPINNER, MISSILE, DRONE, SPARK };

enum {
    BULLET_KINDS = DRONE,
    KINDS = SPARK + 1,
    TICKS_PER_SECOND = 60,
    BULLET_LIFETIME = TICKS_PER_SECOND * 5 / 2,
    SPARK_LIFETIME = TICKS_PER_SECOND * 2 / 3,
    SPINNER_FUSE = TICKS_PER_SECOND, /* the ticks until it splits; its twin never does */
    DRONES = 8,                      /* alive at once */
};

/* What a new spinner applies to its velocity in each tick. */
static const struct vec2 spinner_turn = {0.9985F, 0.0140F};

/* Names a drone that may have gone. 0 names none. */
typedef uint64_t drone_handle;

struct motion {
    struct vec2 position, velocity;
};

/* It has no pointer and no padding, so its bytes mean the same in any process. */
struct drone {
    struct vec2 position;
    struct vec2 recoil; /* how far hits have pushed it off its orbit */
    float phase;
    uint32_t damage; /* taken so far */
};

/* A hit, on its way from the worker that moved the bullet to the main thread. */
struct impact {
    struct impact *next;
    struct vec2 push;
    uint32_t drone, damage;
};

typedef void job_function(void *context, size_t index, size_t worker);

/* One worker's share of a parallel loop. */
struct job {
    job_function *run;
    void *context;
    size_t first, end;
};

#endif
