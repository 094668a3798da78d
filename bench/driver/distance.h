/* How far apart the cores were during a sample. */
#ifndef BENCH_DISTANCE_H
#define BENCH_DISTANCE_H

#include "options.h"

/* A peer has a figure at a distance if it has this many samples there, or all of its samples. */
enum { ENOUGH_SAMPLES = 3 };

/* The last is for a sample on one core, or one during which the distance changed. */
enum distance { NEAR, FAR, NO_DISTANCE };

static inline enum distance distance_of(double before_ns, double after_ns)
{
    double far = (double)options.far_ns;
    if (before_ns < far && after_ns < far)
        return NEAR;
    return before_ns >= far && after_ns >= far ? FAR : NO_DISTANCE;
}

#endif
