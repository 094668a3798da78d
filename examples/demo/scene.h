/* Draws the arena, in the canvas's top left corner. */
#ifndef DEMO_SCENE_H
#define DEMO_SCENE_H

#include "canvas.h"
#include "game.h"

enum { ARENA_SIZE = 720 };

/* The game must run on pools, and be between ticks. */
void scene_draw(const struct canvas *canvas, const struct game *game);

#endif
