/* The window, its font and its screenshots, through SDL. */
#include "canvas.h"

#include <SDL2/SDL_image.h>
#include <err.h>
#include <fontconfig/fontconfig.h>
#include <stdbool.h>

enum { FONT_SIZE = 13 };

static void need(bool done, const char *action)
{
    if (!done)
        errx(EXIT_FAILURE, "cannot %s: %s", action, SDL_GetError());
}

static TTF_Font *open_font(void)
{
    FcPattern *wanted = FcNameParse((const FcChar8 *)"DejaVu Sans Mono,monospace");
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result;
    FcPattern *found = FcFontMatch(NULL, wanted, &result);
    FcChar8 *path;
    if (!found || FcPatternGetString(found, FC_FILE, 0, &path) != FcResultMatch)
        errx(EXIT_FAILURE, "no font is installed");
    TTF_Font *font = TTF_OpenFont((const char *)path, FONT_SIZE);
    need(font, "open a font");
    FcPatternDestroy(found);
    FcPatternDestroy(wanted);
    FcFini();
    return font;
}

struct canvas canvas_open(const char *title, int width, int height)
{
    need(SDL_Init(SDL_INIT_VIDEO) == 0 && TTF_Init() == 0, "start SDL");
    /* With no display, SDL falls back to this driver, and the viewer would run unseen. */
    if (SDL_strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0)
        errx(EXIT_FAILURE, "there is no display to open a window on");
    struct canvas canvas = {.font = open_font()};
    need(SDL_CreateWindowAndRenderer(width, height, 0, &canvas.window, &canvas.renderer) == 0,
         "open a window");
    SDL_SetWindowTitle(canvas.window, title);
    return canvas;
}

void canvas_close(struct canvas *canvas)
{
    TTF_CloseFont(canvas->font);
    SDL_DestroyRenderer(canvas->renderer);
    SDL_DestroyWindow(canvas->window);
    TTF_Quit();
    SDL_Quit();
}

void canvas_colour(const struct canvas *canvas, SDL_Color colour)
{
    bool opaque = colour.a == SDL_ALPHA_OPAQUE;
    SDL_SetRenderDrawBlendMode(canvas->renderer, opaque ? SDL_BLENDMODE_NONE : SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(canvas->renderer, colour.r, colour.g, colour.b, colour.a);
}

void canvas_print(const struct canvas *canvas, int x, int y, SDL_Color colour, const char *format,
                  ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    SDL_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    SDL_Surface *surface = TTF_RenderUTF8_Blended(canvas->font, text, colour);
    need(surface, "draw text");
    SDL_Texture *texture = SDL_CreateTextureFromSurface(canvas->renderer, surface);
    need(texture, "draw text");
    SDL_RenderCopy(canvas->renderer, texture, NULL, &(SDL_Rect){x, y, surface->w, surface->h});
    SDL_DestroyTexture(texture);
    SDL_FreeSurface(surface);
}

void canvas_save(const struct canvas *canvas, const char *path)
{
    const Uint32 format = SDL_PIXELFORMAT_RGB24;
    int width, height;
    need(SDL_GetRendererOutputSize(canvas->renderer, &width, &height) == 0, "read the window");
    SDL_Surface *shot = SDL_CreateRGBSurfaceWithFormat(0, width, height, 0, format);
    need(shot && !SDL_RenderReadPixels(canvas->renderer, NULL, format, shot->pixels, shot->pitch),
         "read the window");
    need(IMG_SavePNG(shot, path) == 0, "save the screenshot");
    SDL_FreeSurface(shot);
}
