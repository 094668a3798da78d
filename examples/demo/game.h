/* The frame loop. What happens in a game depends only on the seed and the number of bullets. */
#ifndef DEMO_GAME_H
#define DEMO_GAME_H

#include "jobs.h"

struct game {
    struct world world;
    struct store *store;
    struct jobs *jobs;
    size_t workers;
    uint64_t ticks_played;   /* by this process, including those that were played again */
    double checksum_seconds; /* spent so far on the checksums, which are no part of a frame */
    struct part parts[PARTS];
    struct digest digests[PARTS];
    struct grid grid;
};

/* The most entities of each kind that a game of this size holds, including retired ones. */
void game_peaks(size_t bullets, size_t peaks[KINDS]);

/* The game takes `store` over, and destroys it last. */
struct game *game_create(struct store *store, size_t workers, size_t bullets, uint64_t seed);
void game_destroy(struct game *game);

void game_tick(struct game *game);

/* A monotonic clock. */
double seconds_now(void);

#endif
