/* An SDL window to draw on. Any failure ends the program, with SDL's reason. */
#ifndef DEMO_CANVAS_H
#define DEMO_CANVAS_H

#include <SDL2/SDL.h>
#include <SDL2/SDL_ttf.h>

struct canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    TTF_Font *font;
};

struct canvas canvas_open(const char *title, int width, int height);
void canvas_close(struct canvas *canvas);

/* Sets the colour of the shapes that are drawn next. */
void canvas_colour(const struct canvas *canvas, SDL_Color colour);

__attribute__((format(printf, 5, 6))) void canvas_print(const struct canvas *canvas, int x, int y,
                                                        SDL_Color colour, const char *format, ...);

/* Writes what has been drawn, and not yet presented, as a PNG. */
void canvas_save(const struct canvas *canvas, const char *path);

#endif
