/* The demo's game in a window, at 60 ticks a second, beside graphs of its pools. While the left
 * arrow is held, time runs backwards. */
#include <inttypes.h>
#include <limits.h>

#include "graphs.h"
#include "history.h"
#include "options.h"
#include "palette.h"
#include "save.h"
#include "scene.h"

enum {
    MARGIN = 16,
    LINE_HEIGHT = 19,
    HEADING_HEIGHT = 65,
    PANEL_WIDTH = GRAPH_WIDTH + 2 * MARGIN,
    MOST_LAG_MS = 100,
};

/* The history keeps one tick in ten, as far back as the graphs show. A large game keeps fewer
 * states, so that together they hold a bounded number of bullets. */
enum { HISTORY_INTERVAL = 10, MOST_STATES = GRAPH_WIDTH / HISTORY_INTERVAL, MOST_KEPT = 5000000 };

struct viewer {
    struct canvas canvas;
    struct game *game;
    struct history *history;
    struct graphs graphs;
    bool is_rewinding;
};

static size_t history_depth(const struct world *world)
{
    return (size_t)SDL_clamp(MOST_KEPT / world->bullets, 2, MOST_STATES);
}

static void draw_heading(const struct viewer *viewer, int left)
{
    const struct canvas *canvas = &viewer->canvas;
    const struct world *world = &viewer->game->world;
    canvas_print(canvas, left, MARGIN, palette.text,
                 "tick %-6" PRIu64 " bullets %-7" PRIu64 " hits %-7" PRIu64 " workers %zu",
                 world->tick, world->live, world->hits, viewer->game->workers);
    if (viewer->is_rewinding)
        canvas_print(canvas, left, MARGIN + LINE_HEIGHT, palette.rewinding,
                     "◀◀ time is running backwards");
    else
        canvas_print(canvas, left, MARGIN + LINE_HEIGHT, palette.faint_text,
                     "hold the left arrow to run time backwards");
}

static void draw(const struct viewer *viewer)
{
    const struct canvas *canvas = &viewer->canvas;
    const int left = ARENA_SIZE + MARGIN;
    scene_draw(canvas, viewer->game);
    canvas_colour(canvas, palette.panel);
    SDL_RenderFillRect(canvas->renderer, &(SDL_Rect){ARENA_SIZE, 0, PANEL_WIDTH, ARENA_SIZE});
    draw_heading(viewer, left);
    graphs_draw(&viewer->graphs, canvas, left, HEADING_HEIGHT,
                ARENA_SIZE - HEADING_HEIGHT - MARGIN / 2);
}

/* The title shows whole seconds, so that it seldom changes. */
static void set_title(const struct viewer *viewer)
{
    const struct world *world = &viewer->game->world;
    char title[64];
    SDL_snprintf(title, sizeof title, "lfpool: level %" PRIu64 ", %" PRIu64 " s",
                 world_level(world), world->tick / TICKS_PER_SECOND);
    if (strcmp(title, SDL_GetWindowTitle(viewer->canvas.window)) != 0)
        SDL_SetWindowTitle(viewer->canvas.window, title);
}

static bool user_quits(void)
{
    for (SDL_Event event; SDL_PollEvent(&event);)
        if (event.type == SDL_QUIT ||
            (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE))
            return true;
    return false;
}

/* Sleeps until `due`, and returns when the next tick is due. After a stall, it does not hurry to
 * catch up. */
static double pace(double due)
{
    double now = (double)SDL_GetTicks64();
    if (now < due)
        SDL_Delay((Uint32)(due - now));
    return (now > due + MOST_LAG_MS ? now : due) + 1000.0 / TICKS_PER_SECOND;
}

static void step(struct viewer *viewer)
{
    if (viewer->is_rewinding) {
        graphs_rewind(&viewer->graphs, history_rewind(viewer->history, 1));
    } else {
        history_tick(viewer->history);
        graphs_record(&viewer->graphs);
    }
}

/* If `frames` is 0, it goes on until the user quits. */
static void show(struct viewer *viewer, size_t frames)
{
    double due = 0;
    size_t shown = 0;
    do {
        viewer->is_rewinding = SDL_GetKeyboardState(NULL)[SDL_SCANCODE_LEFT];
        step(viewer);
        draw(viewer);
        set_title(viewer);
        due = pace(due);
        SDL_RenderPresent(viewer->canvas.renderer);
    } while (++shown != frames && !user_quits());
}

int main(int argc, const char **argv)
{
    long long skip_asked = 0, frames_asked = 0;
    char *screenshot = NULL;
    struct poptOption own[] = {
        {"skip", 0, POPT_ARG_LONGLONG, &skip_asked, 0, "first play this many frames unseen", "N"},
        {"frames", 0, POPT_ARG_LONGLONG, &frames_asked, 0, "quit after showing this many", "N"},
        {"screenshot", 0, POPT_ARG_STRING, &screenshot, 0, "save the last frame as a PNG", "FILE"},
        POPT_TABLEEND,
    };
    struct options options = options_parse(argc, argv, own);
    size_t skip = options_in_range("skip", skip_asked, 0, INT_MAX);
    size_t frames = options_in_range("frames", frames_asked, 0, INT_MAX);

    struct game *game = options_start_on_pools(&options);
    struct viewer viewer = {
        .canvas = canvas_open("lfpool", ARENA_SIZE + PANEL_WIDTH, ARENA_SIZE),
        .game = game,
        .history = history_create(game, HISTORY_INTERVAL, history_depth(&game->world)),
        .graphs.pools = pool_store_pools(game->store)->at,
    };
    graphs_record(&viewer.graphs);
    for (size_t i = 0; i < skip; i++)
        step(&viewer);
    show(&viewer, frames);

    printf("tick %" PRIu64 ", checksum with handles and order %016" PRIx64 "\n", game->world.tick,
           game->world.order_checksum);
    if (options.save)
        save_write(options.save, game);
    if (screenshot) {
        draw(&viewer);
        canvas_save(&viewer.canvas, screenshot);
    }
    free(screenshot);
    options_free(&options);
    history_destroy(viewer.history);
    game_destroy(game);
    canvas_close(&viewer.canvas);
    return EXIT_SUCCESS;
}
