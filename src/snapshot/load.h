/* Loads one record into one pool, in steps, so that a set can be restored whole or not at all.
 *
 * Most of a rollback's rows hold the same objects as before. So a load first compares the handles,
 * and touches the index, and any slots, only for the rows that differ. */
#ifndef LFP_LOAD_H
#define LFP_LOAD_H

#include "../entity/jobs.h"
#include "format.h"

/* Set `pool` and `record`, and zero the rest. */
typedef struct lfp_load {
    lfp_entity_pool *pool;
    lfp_stored_pool record;
    const char
        *columns[LFPOOL_MAX_COLUMNS]; /* the stored elements of each of the pool's, or NULL */
    lfp_jobs jobs;
    size_t in_use;      /* the pool's objects before the load */
    size_t claimed_end; /* the stored rows below this have their ids */
    size_t spare_slots; /* a stack, linked through their notes: the top one's number plus one */
    void *aligned;      /* room for one stored object, if `migrate` is to run */
} lfp_load;

/* Whether the record suits the pool's config. It matches the columns. */
lfpool_result lfp_check_load(lfp_load *load);

/* Closes the gate, and gets all that the load needs. On failure the pool is as it was. */
lfpool_result lfp_prepare_load(lfp_load *load);

/* A prepared load ends with one of these two. Both open the gate, and neither can fail. */
void lfp_cancel_load(lfp_load *load);
void lfp_commit_load(lfp_load *load);

/* After the commit: runs `migrate` if the version is older. */
void lfp_migrate(lfp_load *load);

#endif
