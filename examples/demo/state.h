/* A whole game at the end of a tick, as one block of bytes that holds no address. Rollback keeps
 * these in memory, and a saved game is one in a file. The game must run on pools. */
#ifndef DEMO_STATE_H
#define DEMO_STATE_H

#include "game.h"
#include "pool_store.h"

/* The plain pools are not here, as no impact or job outlives its tick. */
struct state {
    struct world world;
    unsigned char snapshot[]; /* of the set of entity pools */
};

/* Memory for a state, which is used again for the next. Starts zeroed; free `state` at the end. */
struct state_buffer {
    struct state *state;
    size_t size, capacity;
};

void state_capture(struct state_buffer *buffer, struct game *game);

/* After a failure, the game is as it was. */
lfpool_result state_restore(const struct state *state, size_t size, struct game *game);

#endif
