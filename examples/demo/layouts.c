/* The pools' columns, and the migration into them. */
#include "layouts.h"

#include <err.h>
#include <stdlib.h>

/* Raise it whenever an object or a column changes, and teach layout_migrate() the old layout. */
enum { VERSION = 1 };

static const uint8_t new_fuse = SPINNER_FUSE;

static const lfpool_column spinner_columns[] = {
    [VELOCITY] = {"velocity", sizeof(struct vec2), NULL},
    [TURN] = {"turn", sizeof(struct vec2), &spinner_turn},
    [FUSE] = {"fuse", sizeof new_fuse, &new_fuse},
};

static const lfpool_column missile_columns[] = {
    [VELOCITY] = {"velocity", sizeof(struct vec2), NULL},
    [TARGET] = {"target", sizeof(drone_handle), NULL},
};

static const lfpool_column velocity_column = {"velocity", sizeof(struct vec2), NULL};

static const struct {
    const char *name;
    size_t size;
    const lfpool_column *columns;
    size_t column_count;
    uint64_t lifetime;
} layouts[KINDS] = {
    [PELLET] = {"pellet", sizeof(struct vec2), &velocity_column, 1, BULLET_LIFETIME},
    [SPINNER] = {"spinner", sizeof(struct vec2), spinner_columns, FUSE + 1, BULLET_LIFETIME},
    [MISSILE] = {"missile", sizeof(struct vec2), missile_columns, TARGET + 1, BULLET_LIFETIME},
    [DRONE] = {"drone", sizeof(struct drone), NULL, 0, 0},
    [SPARK] = {"spark", sizeof(struct vec2), &velocity_column, 1, SPARK_LIFETIME},
};

lfpool_config layout_of(enum kind kind)
{
    return (lfpool_config){
        .name = layouts[kind].name,
        .object_size = layouts[kind].size,
        .packed = true,
        .columns = layouts[kind].columns,
        .column_count = layouts[kind].column_count,
        .lifetime = layouts[kind].lifetime,
        .version = VERSION,
    };
}

struct spinner_0 {
    struct motion motion;
    struct vec2 turn;
    uint32_t fuse;
};

struct missile_0 {
    struct motion motion;
    drone_handle target;
};

void layout_migrate(const lfpool *pool, enum kind kind, struct vec2 *position, const void *stored,
                    size_t stored_size)
{
    static const size_t sizes[BULLET_KINDS] = {sizeof(struct motion), sizeof(struct spinner_0),
                                               sizeof(struct missile_0)};
    if (stored_size != sizes[kind])
        errx(EXIT_FAILURE, "no demo saved a %s of %zu bytes", lfpool_name(pool), stored_size);
    const struct motion *motion = stored;
    *position = motion->position;
    *(struct vec2 *)field(pool, position, VELOCITY) = motion->velocity;
    if (kind == SPINNER) {
        const struct spinner_0 *spinner = stored;
        *(struct vec2 *)field(pool, position, TURN) = spinner->turn;
        *(uint8_t *)field(pool, position, FUSE) = (uint8_t)spinner->fuse;
    } else if (kind == MISSILE) {
        const struct missile_0 *missile = stored;
        *(drone_handle *)field(pool, position, TARGET) = missile->target;
    }
}
