/* Everything that the game allocates while it runs. */
#ifndef DEMO_OBJECTS_H
#define DEMO_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

#include "vec2.h"

/* The kinds of entity. Each starts with its position, measured from the middle of the arena. None
 * holds a pointer or has padding, so that its bytes mean the same in any process. */
enum kind { PELLET, SPINNER, MISSILE, DRONE };

enum {
    BULLET_KINDS = DRONE,
    KINDS = DRONE + 1,
    TICKS_PER_SECOND = 60,
    BULLET_LIFETIME = TICKS_PER_SECOND * 5 / 2,
    SPINNER_FUSE = TICKS_PER_SECOND,
    DRONES = 8, /* alive at once */
};

/* Names a drone that may have gone. 0 names none. */
typedef uint64_t drone_handle;

/* A pellet, and the start of the other two kinds of bullet. */
struct bullet {
    struct vec2 position;
    struct vec2 velocity; /* per tick */
};

struct spinner {
    struct bullet bullet;
    struct vec2 turn; /* applied to the velocity in each tick */
    uint32_t fuse;    /* the ticks until it splits, or 0 if it never will */
};

struct missile {
    struct bullet bullet;
    drone_handle target;
};

struct drone {
    struct vec2 position;
    struct vec2 recoil; /* how far hits have pushed it off its orbit */
    float phase;
    uint32_t damage; /* taken so far */
};

/* A hit, on its way from the worker that moved the bullet to the worker that looks after the drone.
 */
struct impact {
    struct impact *next;
    struct vec2 push;
    uint32_t damage;
};

typedef void job_function(void *context, size_t index, size_t worker);

struct job {
    job_function *run;
    void *context;
    size_t index;
};

struct blueprint {
    const char *name;
    size_t size;
    const void *prototype;
    uint64_t lifetime; /* in ticks, or 0 if it has no limit */
    uint32_t damage;   /* dealt by a hit */
};

extern const struct blueprint blueprints[KINDS];

#endif
