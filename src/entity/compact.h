/* Lets the births join the table, and closes its holes.
 *
 * The result is as if the births were first appended, in the order of their lanes, and the rows
 * that then lay past the new end were moved into the holes, both in rising order. So it depends
 * only on the table and the births. In fact no row moves twice on its way into a hole. */
#ifndef LFP_COMPACT_H
#define LFP_COMPACT_H

#include "survey.h"

/* With the gate closed. It frees the rows that are sought, and returns how many. Any other retired
 * row stays retired. */
size_t lfp_compact(lfp_entity_pool *pool, lfp_sought sought, bool searches_timers);

#endif
