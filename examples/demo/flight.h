/* The loops over a run of a packed pool's columns. */
#ifndef DEMO_FLIGHT_H
#define DEMO_FLIGHT_H

#include "grid.h"

void flight_turn(struct vec2 *restrict velocity, const struct vec2 *restrict turn, size_t count);

/* Counts down the fuses that are not 0. */
void flight_burn(uint8_t *fuse, size_t count);

/* Moves each position on, and gives its grid_cell(). */
void flight_move(struct vec2 *restrict position, const struct vec2 *restrict velocity,
                 uint32_t *restrict cell, size_t count);

#endif
