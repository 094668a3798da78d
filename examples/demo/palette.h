/* The viewer's colours. viewer-check.sh looks for some of them. */
#ifndef DEMO_PALETTE_H
#define DEMO_PALETTE_H

#include "canvas.h"
#include "counts.h"

static const struct {
    SDL_Color arena, panel, plot, text, faint_text, enemy, rewinding;
    SDL_Color pools[POOLS], series[SERIES];
} palette = {
    .arena = {8, 10, 20, 255},
    .panel = {20, 24, 38, 255},
    .plot = {12, 15, 27, 255},
    .text = {226, 232, 244, 255},
    .faint_text = {132, 142, 166, 255},
    .enemy = {255, 255, 255, 255},
    .rewinding = {255, 72, 72, 255},
    .pools = {[PELLET] = {56, 152, 255, 255},
              [SPINNER] = {255, 84, 164, 255},
              [MISSILE] = {255, 208, 72, 255},
              [DRONE] = {96, 255, 144, 255},
              [SPARK] = {255, 240, 216, 255},
              [IMPACT_POOL] = {226, 232, 244, 255},
              [JOB_POOL] = {226, 232, 244, 255}},
    .series = {[IN_USE] = {64, 216, 200, 255},
               [CACHED] = {255, 144, 64, 255},
               [TOTAL] = {176, 168, 240, 255}},
};

#endif
