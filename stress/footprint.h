/* Watches the process's resident memory over a stretch of time. It has grown if the least of the
 * last quarter is well above the most of the first half. */
#ifndef STRESS_FOOTPRINT_H
#define STRESS_FOOTPRINT_H

#include <stddef.h>

typedef struct footprint {
    double start, seconds;
    size_t early_most, late_least; /* in bytes; 0 before the first sample */
} footprint;

/* In seconds. */
double now(void);

footprint footprint_begin(double seconds);
void footprint_sample(footprint *watch);
void footprint_require_steady(const footprint *watch);

#endif
