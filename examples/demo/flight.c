/* Plain C that gcc and clang vectorise. demo-check reads their reports. The loops spell out
 * vec2.h's arithmetic, as clang vectorises none that passes a struct by value. */
#include "flight.h"

void flight_turn(struct vec2 *restrict velocity, const struct vec2 *restrict turn, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float x = velocity[i].x, y = velocity[i].y;
        velocity[i].x = x * turn[i].x - y * turn[i].y;
        velocity[i].y = x * turn[i].y + y * turn[i].x;
    }
}

void flight_burn(uint8_t *fuse, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fuse[i] = (uint8_t)(fuse[i] - (fuse[i] != 0));
}

void flight_move(struct vec2 *restrict position, const struct vec2 *restrict velocity,
                 uint32_t *restrict cell, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        position[i].x += velocity[i].x;
        position[i].y += velocity[i].y;
        cell[i] = grid_cell(position[i].x, position[i].y);
    }
}
