/* Drones circle the arena, take hits, and are replaced when they are destroyed. */
#ifndef DEMO_DRONES_H
#define DEMO_DRONES_H

#include "store.h"

/* Replaces the drones that are destroyed, and moves them all. Runs between parallel phases. */
void drones_move(struct world *world, struct store *store, struct grid *grid);

/* Applies and releases the impacts that all the parts have left for one drone of the squadron. */
void drone_absorb(const struct part parts[PARTS], size_t index, size_t worker);

#endif
