/* Enemies circle the arena, and fire volleys from several firepoints on a cooldown. */
#ifndef DEMO_ENEMIES_H
#define DEMO_ENEMIES_H

#include "store.h"

enum { ENEMIES = 11 };

struct vec2 enemy_position(const struct world *world, size_t enemy);

/* The most bullets of a kind that can be live at once, for a world's `bullets`. */
size_t enemies_peak(size_t bullets, enum kind kind);

/* Fires one part's share of this tick's volleys. */
void enemies_fire(const struct part *part);

#endif
