/* Snapshots of one entity pool, or of all those of a set. Each call is its public namesake. */
#ifndef LFP_SNAPSHOT_H
#define LFP_SNAPSHOT_H

#include "../core/kind.h"

typedef struct lfp_subject {
    lfpool *const *pools;
    size_t count;
    bool is_set;
} lfp_subject;

static inline lfp_subject lfp_whole_set(const lfp_set *set)
{
    return (lfp_subject){set->pools, set->count, true};
}

/* Why the pools can have no snapshot, if so. */
static inline lfpool_result lfp_check_subject(lfp_subject subject)
{
    for (size_t i = 0; i < subject.count; i++) {
        const lfpool_config *config = &subject.pools[i]->config;
        if (!config->entities)
            return LFPOOL_NOT_ENTITIES;
        if (config->construct || config->destruct)
            return LFPOOL_SNAPSHOT_WITH_CONSTRUCT;
    }
    return LFPOOL_OK;
}

/* The config whose `parallel_for` serves the work that is no one pool's, or NULL. */
static inline const lfpool_config *lfp_sharing_for(lfp_subject subject)
{
    for (size_t i = 0; i < subject.count; i++)
        if (subject.pools[i]->config.parallel_for)
            return &subject.pools[i]->config;
    return NULL;
}

size_t lfp_snapshot_size(lfp_subject subject);
lfpool_result lfp_snapshot(lfp_subject subject, void *buffer, size_t size);
lfpool_result lfp_restore(lfp_subject subject, const void *buffer, size_t size);

#endif
