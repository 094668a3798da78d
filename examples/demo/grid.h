/* A uniform grid of where the drones are, so that most bullets need only one look-up to miss. */
#ifndef DEMO_GRID_H
#define DEMO_GRID_H

#include "objects.h"

enum { DRONE_RADIUS = 8, CELL_SIZE = 8, GRID_CELLS = 128 /* along each edge */ };

struct grid {
    uint8_t cells[GRID_CELLS][GRID_CELLS]; /* a bit for each drone that may overlap the cell */
    struct vec2 drones[DRONES];
};

_Static_assert(DRONES <= 8, "a cell has a bit for each drone");

/* The row or column of a coordinate. The grid wraps around, so every coordinate has one. */
static inline size_t grid_index(float coordinate)
{
    return (size_t)lrintf(coordinate) / CELL_SIZE % GRID_CELLS;
}

static inline unsigned grid_drones_near(const struct grid *grid, struct vec2 point)
{
    return grid->cells[grid_index(point.y)][grid_index(point.x)];
}

void grid_move_drone(struct grid *grid, size_t drone, struct vec2 position);

/* The first drone that contains the point, or DRONES if none does. */
size_t grid_drone_at(const struct grid *grid, struct vec2 point);

#endif
