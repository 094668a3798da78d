/* Keeps the grid up to date, and makes the exact test for a hit. */
#include "grid.h"

#include <stdbool.h>

/* A drone overlaps at most this many cells along each axis. */
_Static_assert(2 * DRONE_RADIUS % CELL_SIZE == 0, "a drone is a whole number of cells wide");
enum { DRONE_CELLS = 2 * DRONE_RADIUS / CELL_SIZE + 1 };

static void mark(struct grid *grid, size_t drone, bool is_present)
{
    size_t top = grid_index(grid->drones[drone].y - DRONE_RADIUS);
    size_t left = grid_index(grid->drones[drone].x - DRONE_RADIUS);
    unsigned bit = 1U << drone;
    for (size_t row = top; row < top + DRONE_CELLS; row++)
        for (size_t column = left; column < left + DRONE_CELLS; column++) {
            uint8_t *cell = &grid->cells[row % GRID_CELLS * GRID_CELLS + column % GRID_CELLS];
            *cell = (uint8_t)(is_present ? *cell | bit : *cell & ~bit);
        }
}

void grid_move_drone(struct grid *grid, size_t drone, struct vec2 position)
{
    mark(grid, drone, false);
    grid->drones[drone] = position;
    mark(grid, drone, true);
}

size_t grid_list_near(const struct grid *grid, const uint32_t *cell, size_t count, uint32_t *near)
{
    enum { GROUP = 8 }; /* nearly every cell is empty, so a group takes one branch */
    size_t listed = 0;
    for (size_t first = 0; first < count; first += GROUP) {
        size_t end = count;
        if (first + GROUP <= count) {
            uint8_t drones = 0;
            for (size_t i = 0; i < GROUP; i++)
                drones |= grid->cells[cell[first + i]];
            if (!drones)
                continue;
            end = first + GROUP;
        }
        for (size_t i = first; i < end; i++) {
            near[listed] = (uint32_t)i;
            listed += grid->cells[cell[i]] != 0;
        }
    }
    return listed;
}

size_t grid_drone_at(const struct grid *grid, struct vec2 point)
{
    for (unsigned near = grid->cells[grid_cell(point.x, point.y)]; near; near &= near - 1) {
        size_t drone = (size_t)__builtin_ctz(near);
        struct vec2 gap = vec2_between(point, grid->drones[drone]);
        if (gap.x * gap.x + gap.y * gap.y < DRONE_RADIUS * DRONE_RADIUS)
            return drone;
    }
    return DRONES;
}
