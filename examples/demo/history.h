/* The recent past of a game on pools, so that it can go back in time. */
#ifndef DEMO_HISTORY_H
#define DEMO_HISTORY_H

#include "game.h"

struct history;

/* Keeps the game's state now, and then after every `interval` ticks: the latest `depth` of them. */
struct history *history_create(struct game *game, size_t interval, size_t depth);
void history_destroy(struct history *history);

/* Plays one tick, and keeps its state if one is due. */
void history_tick(struct history *history);

/* Goes back by `ticks`, or as far as the history reaches, and returns how many that was. Between
 * two kept states, it restores the earlier one and plays forward from there. */
size_t history_rewind(struct history *history, size_t ticks);

#endif
