/* Records the pools' counts, and plots them. */
#include "graphs.h"

#include <inttypes.h>

#include "palette.h"

enum { LABEL_HEIGHT = 19, GAP = 9, NAME_WIDTH = 84, SERIES_WIDTH = 136, HEADROOM = 4 };

static const char *const series_names[SERIES] = {"in use", "cached", "total"};

void graphs_record(struct graphs *graphs)
{
    graphs->samples[graphs->ticks++ % GRAPH_SAMPLES] = counts_take(graphs->pools);
    graphs->kept = SDL_min(graphs->kept + 1, GRAPH_SAMPLES);
}

void graphs_rewind(struct graphs *graphs, size_t ticks)
{
    graphs->ticks -= ticks;
    graphs->kept -= ticks;
}

static size_t ticks_shown(const struct graphs *graphs)
{
    return SDL_min(graphs->kept, GRAPH_WIDTH);
}

static uint64_t count_at(const struct graphs *graphs, size_t age, size_t pool, enum series series)
{
    return graphs->samples[(graphs->ticks - 1 - age) % GRAPH_SAMPLES].of[pool][series];
}

static uint64_t highest_total(const struct graphs *graphs, size_t pool)
{
    uint64_t highest = 1;
    for (size_t age = 0; age < ticks_shown(graphs); age++)
        highest = SDL_max(highest, count_at(graphs, age, pool, TOTAL));
    return highest;
}

static void draw_series(const struct graphs *graphs, const struct canvas *canvas, SDL_Rect plot,
                        size_t pool, enum series series)
{
    SDL_Point line[GRAPH_WIDTH];
    SDL_Rect area[GRAPH_WIDTH];
    int count = (int)ticks_shown(graphs), bottom = plot.y + plot.h - 1;
    uint64_t highest = highest_total(graphs, pool);
    for (int age = 0; age < count; age++) {
        uint64_t value = count_at(graphs, (size_t)age, pool, series);
        int height = (int)(value * (uint64_t)(plot.h - HEADROOM) / highest);
        line[age] = (SDL_Point){plot.x + plot.w - 1 - age, bottom - height};
        area[age] = (SDL_Rect){line[age].x, line[age].y, 1, height + 1};
    }
    SDL_Color colour = palette.series[series];
    if (series == IN_USE) {
        canvas_colour(canvas, (SDL_Color){colour.r, colour.g, colour.b, 56});
        SDL_RenderFillRects(canvas->renderer, area, count);
    }
    canvas_colour(canvas, colour);
    SDL_RenderDrawLines(canvas->renderer, line, count);
}

static void draw_graph(const struct graphs *graphs, const struct canvas *canvas, SDL_Rect box,
                       size_t pool)
{
    SDL_Rect plot = {box.x, box.y + LABEL_HEIGHT, box.w, box.h - LABEL_HEIGHT};
    canvas_colour(canvas, palette.plot);
    SDL_RenderFillRect(canvas->renderer, &plot);
    canvas_print(canvas, box.x, box.y, palette.pools[pool], "%s", lfpool_name(graphs->pools[pool]));
    for (enum series series = IN_USE; series < SERIES; series++) {
        draw_series(graphs, canvas, plot, pool, series);
        canvas_print(canvas, box.x + NAME_WIDTH + (int)series * SERIES_WIDTH, box.y,
                     palette.series[series], "%s %" PRIu64, series_names[series],
                     count_at(graphs, 0, pool, series));
    }
}

void graphs_draw(const struct graphs *graphs, const struct canvas *canvas, int x, int y, int height)
{
    int pitch = (height - LABEL_HEIGHT + GAP) / POOLS;
    for (size_t pool = 0; pool < POOLS; pool++, y += pitch)
        draw_graph(graphs, canvas, (SDL_Rect){x, y, GRAPH_WIDTH, pitch - GAP}, pool);
    y -= GAP / 2;
    canvas_print(canvas, x, y, palette.faint_text, "%d s ago", GRAPH_SECONDS);
    canvas_print(canvas, x + GRAPH_WIDTH - 24, y, palette.faint_text, "now");
}
