/* Takes and restores the snapshots of the game's entity pools. */
#include "state.h"

/* With room to spare, so that a game whose size only wavers stops allocating. */
static void resize(struct state_buffer *buffer, size_t size)
{
    buffer->size = size;
    if (size <= buffer->capacity)
        return;
    free(buffer->state);
    buffer->capacity = size + size / 2;
    buffer->state = or_exit(malloc(buffer->capacity));
}

void state_capture(struct state_buffer *buffer, struct game *game)
{
    const struct pools *pools = pool_store_pools(game->store);
    size_t sizes[KINDS], total = sizeof(struct state);
    for (size_t kind = 0; kind < KINDS; kind++) {
        sizes[kind] = lfpool_snapshot_size(pools->at[kind]);
        total += sizes[kind];
    }
    resize(buffer, total);

    struct state *state = buffer->state;
    state->world = game->world;
    unsigned char *snapshot = state->snapshots;
    for (size_t kind = 0; kind < KINDS; snapshot += sizes[kind++]) {
        state->first_handles[kind] = pools->first_handles[kind];
        state->sizes[kind] = sizes[kind];
        pool_check(lfpool_snapshot(pools->at[kind], snapshot, sizes[kind]));
    }
}

lfpool_result state_restore(const struct state *state, struct game *game)
{
    struct pools *pools = pool_store_pools(game->store);
    const unsigned char *snapshot = state->snapshots;
    for (size_t kind = 0; kind < KINDS; snapshot += state->sizes[kind++]) {
        lfpool_result result =
            lfpool_restore(pools->at[kind], snapshot, (size_t)state->sizes[kind]);
        if (result != LFPOOL_OK)
            return result;
        pools->first_handles[kind] = state->first_handles[kind];
    }
    game->world = state->world;
    return LFPOOL_OK;
}
