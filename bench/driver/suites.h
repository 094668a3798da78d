/* The suites of the benchmark. docs/benchmarks.md describes their workloads. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "plan.h"

extern const struct suite suites[]; /* ends with a NULL name */

#endif
