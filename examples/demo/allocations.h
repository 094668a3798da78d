/* Counts the calls by which the demo and lfpool ask the system for memory. */
#ifndef DEMO_ALLOCATIONS_H
#define DEMO_ALLOCATIONS_H

#include "jobs.h"

/* Returns how many such calls all the workers have made so far. */
uint64_t allocations_count(struct jobs *jobs, size_t workers);

#endif
