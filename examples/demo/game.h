/* The frame loop. What happens in a game depends only on the seed and the number of bullets. */
#ifndef DEMO_GAME_H
#define DEMO_GAME_H

#include "jobs.h"

struct game {
    struct world world;
    struct store *store;
    struct jobs *jobs;
    size_t workers;
    uint64_t ticks_played;       /* by this process, including those that were played again */
    uint64_t positions_checksum; /* of the bullets and drones, in the last tick alone */
    double checksum_seconds;     /* spent so far on the checksums, which are no part of a frame */
    struct part parts[PARTS];
    struct digest digests[PARTS];
    struct grid grid;
};

/* The game takes `store` over, and destroys it last. */
struct game *game_create(struct store *store, size_t workers, const struct world *world);
void game_destroy(struct game *game);

void game_tick(struct game *game);

/* A monotonic clock. */
double seconds_now(void);

#endif
