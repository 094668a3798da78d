/* Lets the births join the table, and closes its holes.
 *
 * The holes, in rising order, take the births, in the order of their lanes. So a part's births
 * mostly land in its own rows, on the core that made them. Births that are left over are appended,
 * and holes that are left over take the rows from past the new end. */
#ifndef LFP_COMPACT_H
#define LFP_COMPACT_H

#include "survey.h"

/* With the gate closed. It frees the rows that are sought, and returns how many. Any other retired
 * row stays retired. If it seeks any, the births that an earlier call appended for the hooks count
 * as births again, so that hooks make no difference to the order. */
size_t lfp_compact(lfp_entity_pool *pool, lfp_sought sought, bool searches_timers);

#endif
