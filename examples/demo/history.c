/* A ring of the game's states. */
#include "history.h"

#include "state.h"

/* State number n is that of tick start + n * interval, and lies in ring[n % depth]. */
struct history {
    struct game *game;
    uint64_t start;
    uint64_t oldest; /* the first state that has not been overwritten */
    size_t interval, depth;
    struct state_buffer ring[];
};

static uint64_t ticks_since_start(const struct history *history)
{
    return history->game->world.tick - history->start;
}

static void keep_if_due(struct history *history)
{
    if (ticks_since_start(history) % history->interval != 0)
        return;
    uint64_t number = ticks_since_start(history) / history->interval;
    state_capture(&history->ring[number % history->depth], history->game);
    if (number == history->oldest + history->depth)
        history->oldest++;
}

struct history *history_create(struct game *game, size_t interval, size_t depth)
{
    struct history *history = or_exit(calloc(1, sizeof *history + depth * sizeof *history->ring));
    history->game = game;
    history->start = game->world.tick;
    history->interval = interval;
    history->depth = depth;
    keep_if_due(history);
    return history;
}

void history_destroy(struct history *history)
{
    for (size_t i = 0; i < history->depth; i++)
        free(history->ring[i].state);
    free(history);
}

void history_tick(struct history *history)
{
    game_tick(history->game);
    keep_if_due(history);
}

size_t history_rewind(struct history *history, size_t ticks)
{
    uint64_t reach = ticks_since_start(history) - history->oldest * history->interval;
    if (ticks > reach)
        ticks = (size_t)reach;
    uint64_t goal = ticks_since_start(history) - ticks;
    const struct state_buffer *kept = &history->ring[goal / history->interval % history->depth];
    pool_check(state_restore(kept->state, kept->size, history->game));
    while (ticks_since_start(history) < goal)
        game_tick(history->game);
    return ticks;
}
