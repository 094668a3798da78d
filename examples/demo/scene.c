/* Draws the bullets, sparks and drones straight from their pools. */
#include "scene.h"

#include "enemies.h"
#include "palette.h"

enum { BATCH = 1024 };

static struct vec2 on_canvas(struct vec2 position)
{
    return vec2_add(position, (struct vec2){ARENA_SIZE / 2.0F, ARENA_SIZE / 2.0F});
}

static void draw_points(const struct canvas *canvas, lfpool *pool, SDL_Color colour, int size)
{
    SDL_Rect batch[BATCH];
    int count = 0;
    canvas_colour(canvas, colour);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (const struct vec2 *position; (position = lfpool_next(&cursor));) {
        struct vec2 at = on_canvas(*position);
        batch[count++] = (SDL_Rect){(int)at.x, (int)at.y, size, size};
        if (count == BATCH) {
            SDL_RenderFillRects(canvas->renderer, batch, count);
            count = 0;
        }
    }
    SDL_RenderFillRects(canvas->renderer, batch, count);
}

static void fill_diamond(const struct canvas *canvas, struct vec2 at, float radius,
                         SDL_Color colour)
{
    const SDL_Vertex corners[] = {
        {.position = {at.x - radius, at.y}, .color = colour},
        {.position = {at.x, at.y - radius}, .color = colour},
        {.position = {at.x + radius, at.y}, .color = colour},
        {.position = {at.x, at.y + radius}, .color = colour},
    };
    SDL_RenderGeometry(canvas->renderer, NULL, corners, 4, (const int[]){0, 1, 2, 0, 2, 3}, 6);
}

static void draw_ship(const struct canvas *canvas, struct vec2 position, float radius,
                      SDL_Color colour)
{
    struct vec2 at = on_canvas(position);
    fill_diamond(canvas, at, radius + 3, palette.arena);
    fill_diamond(canvas, at, radius, colour);
    fill_diamond(canvas, at, radius / 2, palette.arena);
}

void scene_draw(const struct canvas *canvas, const struct game *game)
{
    const struct world *world = &game->world;
    lfpool *const *pools = pool_store_pools(game->store)->at;
    canvas_colour(canvas, palette.arena);
    SDL_RenderClear(canvas->renderer);
    for (size_t kind = 0; kind < BULLET_KINDS; kind++)
        draw_points(canvas, pools[kind], palette.pools[kind], kind == MISSILE ? 2 : 1);
    draw_points(canvas, pools[SPARK], palette.pools[SPARK], 2);
    for (size_t enemy = 0; enemy < ENEMIES; enemy++)
        draw_ship(canvas, enemy_position(world, enemy), 8, palette.enemy);
    lfpool_cursor drones = lfpool_iterate(pools[DRONE], 0, 1);
    for (const struct drone *drone; (drone = lfpool_next(&drones));)
        draw_ship(canvas, drone->position, DRONE_RADIUS + 1, palette.pools[DRONE]);
}
