/* How each kind of entity lies in its packed pool, and how it lay in older saved games. */
#ifndef DEMO_LAYOUTS_H
#define DEMO_LAYOUTS_H

#include <assert.h>

#include <lfpool/lfpool.h>

#include "objects.h"

/* A drone is a struct drone. Of any other kind, the object is its position, and the rest is in
 * these columns. A spinner's fuse is a uint8_t. */
enum { VELOCITY, TURN, FUSE, TARGET = VELOCITY + 1 };

/* lfpool_field, for a column that the pool has. */
static inline void *field(const lfpool *pool, const void *object, size_t column)
{
    void *element = lfpool_field(pool, object, column);
    assert(element);
    return element;
}

/* The name, layout, version and lifetime of the kind's pool. */
lfpool_config layout_of(enum kind kind);

/* Spreads a bullet of version 0, which was one struct, over its object and columns. */
void layout_migrate(const lfpool *pool, enum kind kind, struct vec2 *position, const void *stored,
                    size_t stored_size);

#endif
