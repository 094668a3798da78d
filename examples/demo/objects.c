/* How each kind of entity starts its life. */
#include "objects.h"

static const struct bullet pellet;
static const struct spinner spinner = {.turn = {0.9985F, 0.0140F}, .fuse = SPINNER_FUSE};
static const struct missile missile;
static const struct drone drone;

const struct blueprint blueprints[KINDS] = {
    [PELLET] = {"pellet", sizeof pellet, &pellet, BULLET_LIFETIME, 1},
    [SPINNER] = {"spinner", sizeof spinner, &spinner, BULLET_LIFETIME, 2},
    [MISSILE] = {"missile", sizeof missile, &missile, BULLET_LIFETIME, 5},
    [DRONE] = {"drone", sizeof drone, &drone, 0, 0},
};
