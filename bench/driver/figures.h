/* From samples to figures. A figure that lacks samples is NaN, and so is all that is made of it. */
#ifndef BENCH_FIGURES_H
#define BENCH_FIGURES_H

#include "plan.h"

/* How far apart the cores were during a sample. A sample on one core counts as both near and far;
 * one during which the distance changed counts as neither. */
enum distance { NEAR, FAR, ANY_DISTANCE };

extern const char *const distance_names[ANY_DISTANCE + 1];

bool was_at(const struct sample *sample, enum distance distance);

/* The median over a peer's samples. Given a list of peers, the least of their medians. */
double figure(const struct row *row, const char *peer_list, enum metric metric,
              enum distance distance);

/* Whether the row ran on several cores. */
bool has_distance(const struct row *row);

/* Whether every peer that has a figure for the metric has one at this distance. */
bool is_complete(const struct row *row, enum metric metric, enum distance distance);

/* Whether the results give the row at this distance. They give it at each distance at which it is
 * complete. If there is none, or it ran on one core, they give all its samples together. */
bool is_reported(const struct row *row, enum metric metric, enum distance distance);

/* The peer of ours that a rival is compared with: one that has explicit caches if the rival has. */
const char *counterpart(const struct peer *rival);

/* A rival's figure over its counterpart's. Above 1, lfpool wins. */
double lead_over(const struct row *row, const struct peer *rival, enum metric metric,
                 enum distance distance);

/* The rival over which lfpool leads least. NULL if the row has none. */
const struct peer *closest_rival(const struct row *row, enum metric metric, enum distance distance);

struct mean {
    double ratio, noise;
    size_t rows_seen, rows; /* it leaves out the rows that were not seen at its distance */
};

/* The geometric mean, over a suite, of the time of `theirs` over the time of `ours`. */
struct mean mean_ratio(const struct suite *suite, const char *theirs, const char *ours,
                       enum distance distance);

/* How far lfpool and the control differ in a row of the suite, as a fraction: the root mean square
 * over its rows. NaN if the run had no control. */
double noise_of(const struct suite *suite, enum metric metric);

#endif
