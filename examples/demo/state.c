/* Takes and restores the snapshot of the game's set of entity pools. */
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
    lfpool_prefabs *entities = pool_store_pools(game->store)->entities;
    size_t size = lfpool_prefabs_snapshot_size(entities);
    resize(buffer, sizeof(struct state) + size);
    buffer->state->world = game->world;
    pool_check(lfpool_prefabs_snapshot(entities, buffer->state->snapshot, size));
}

lfpool_result state_restore(const struct state *state, size_t size, struct game *game)
{
    lfpool_prefabs *entities = pool_store_pools(game->store)->entities;
    lfpool_result result = lfpool_prefabs_restore(entities, state->snapshot, size - sizeof *state);
    if (result == LFPOOL_OK)
        game->world = state->world;
    return result;
}
