/* Drones circle the arena, take hits, and are replaced when they are destroyed. */
#ifndef DEMO_DRONES_H
#define DEMO_DRONES_H

#include "store.h"

/* Both run on the main thread, outside the parallel phase. */

/* Replaces the drones that are destroyed, and moves them all. */
void drones_move(struct world *world, struct store *store, struct grid *grid);

/* Applies and releases the impacts that the parts have left. */
void drones_absorb(struct world *world, struct store *store, const struct part parts[PARTS]);

#endif
