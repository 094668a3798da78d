/* A live graph of each pool's in-use, cached and total counts. */
#ifndef DEMO_GRAPHS_H
#define DEMO_GRAPHS_H

#include "canvas.h"
#include "counts.h"

enum { GRAPH_SECONDS = 8, GRAPH_WIDTH = GRAPH_SECONDS * TICKS_PER_SECOND }; /* a pixel a tick */

/* More than are shown, so that a graph stays full while time runs backwards. */
enum { GRAPH_SAMPLES = 2 * GRAPH_WIDTH };

struct graphs {
    lfpool *const *pools;
    size_t ticks;
    size_t kept;                          /* how many of the latest ticks the ring still has */
    struct counts samples[GRAPH_SAMPLES]; /* a ring, by tick */
};

void graphs_record(struct graphs *graphs);

/* Forgets the latest ticks. At least one must be left. */
void graphs_rewind(struct graphs *graphs, size_t ticks);

/* Stacks the graphs in a column. At least one tick must have been recorded. */
void graphs_draw(const struct graphs *graphs, const struct canvas *canvas, int x, int y,
                 int height);

#endif
