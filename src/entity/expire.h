/* The two ways in which advance itself retires objects: by their timers, and by their age. */
#ifndef LFP_EXPIRE_H
#define LFP_EXPIRE_H

#include "entity_pool.h"

/* With the gate closed and no births: lists the rows that are due in the table's queue, in the
 * order of their hooks. Returns how many there are. */
size_t lfp_list_due(lfp_entity_pool *pool);

/* With the gate open: runs their hooks, and retires those whose timers were not set again. False if
 * another sync point came meanwhile, which has been reported. */
bool lfp_expire_listed(lfp_entity_pool *pool, size_t count);

/* Retires the object whose expire hook never returned, unless that had set its timer. */
void lfp_finish_expiring(lfp_entity_pool *pool);

/* Retires the oldest objects beyond `keep_newest`, and of one age the lowest rows first. */
void lfp_retire_oldest(lfp_entity_pool *pool);

#endif
