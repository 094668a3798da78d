/* A uniform grid of where the drones are, so that most bullets need only one look-up to miss. */
#ifndef DEMO_GRID_H
#define DEMO_GRID_H

#include <string.h>

#include "objects.h"

enum { DRONE_RADIUS = 8, CELL_SIZE = 8, GRID_CELLS = 128 /* along each edge */ };

struct grid {
    uint8_t cells[GRID_CELLS * GRID_CELLS]; /* a bit for each drone that may overlap the cell */
    struct vec2 drones[DRONES];
};

_Static_assert(DRONES <= 8, "a cell has a bit for each drone");

/* The row or column of a coordinate. The grid wraps around, so every coordinate has one. Adding
 * 1.5 * 2^23 cells rounds to a whole number of them, which is then in the float's low bits. */
static inline uint32_t grid_index(float coordinate)
{
    float rounded = coordinate + 0x1.8p23F * CELL_SIZE;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits % GRID_CELLS;
}

static inline uint32_t grid_cell(float x, float y)
{
    return grid_index(y) * GRID_CELLS + grid_index(x);
}

void grid_move_drone(struct grid *grid, size_t drone, struct vec2 position);

/* Lists the indices of the cells that may hold a drone, and returns how many there are. `near`
 * needs room for `count`. */
size_t grid_list_near(const struct grid *grid, const uint32_t *cell, size_t count, uint32_t *near);

/* The first drone that contains the point, or DRONES if none does. */
size_t grid_drone_at(const struct grid *grid, struct vec2 point);

#endif
