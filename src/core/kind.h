/* What differs between the kinds of pool. src/pool.c picks a kind, and no other file asks which. */
#ifndef LFP_KIND_H
#define LFP_KIND_H

#include "base.h"

/* The entity pools of a prefab set. */
typedef struct lfp_set {
    lfpool **pools;
    size_t count;
    /* A restore has brought in handles whose low bits are not their pool's index. */
    atomic_bool has_foreign_tags;
} lfp_set;

/* A pool's place in its set. Zeros are a pool that stands alone. */
typedef struct lfp_membership {
    uint32_t prefab;
    uint32_t prefab_bits; /* enough for every index in the set */
    lfp_set *set;
} lfp_membership;

typedef void lfp_visitor(void *object, void *context);

/* A call that has a public namesake keeps that one's contract. */
struct lfp_kind {
    size_t size; /* of its struct, which begins with an lfpool */

    lfpool_result (*plan)(const lfpool_config *config, lfp_membership membership, bool is_in_buffer,
                          lfp_layout *layout);
    uint64_t (*buffer_size)(const lfpool_config *config, const lfp_layout *layout);
    /* `buffer` is NULL, or zeroed and on a cache line. After a failure, destroy is still called. */
    bool (*init)(lfpool *pool, const lfpool_config *config, lfp_membership membership,
                 char *buffer);
    void (*destroy)(lfpool *pool);

    /* The slow paths of the inline calls. */
    void *(*acquire)(lfp_caller caller);
    lfpool_result (*release)(lfp_caller caller, void *object);
    lfpool_result (*acquire_n)(lfp_caller caller, void **out, size_t count);

    void *(*acquire_run)(lfpool *pool, size_t part, size_t parts, size_t wanted, size_t *count);
    size_t (*room)(const lfpool *pool, size_t part, size_t parts);
    bool (*find_stretch)(const lfpool *pool, size_t part, size_t parts, size_t from,
                         lfpool_stretch *found);
    bool (*owns)(const lfpool *pool, const void *object);
    /* Unlike iteration, it visits the entities that were born since the last advance. */
    void (*visit_live)(const lfpool *pool, lfp_visitor *visit, void *context);

    void (*open_cache)(lfp_caller caller);
    void (*flush_cache)(lfpool_cache *cache);

    lfpool_result (*reserve)(lfpool *pool, size_t total);
    size_t (*trim)(lfpool *pool);

    /* The steps of a clear: end every life, and say how many objects were live; run their reset
     * hooks; free them. If a hook never returns, the steps may be run again. */
    size_t (*end_all)(lfpool *pool);
    void (*reset_all)(lfpool *pool);
    void (*free_all)(lfpool *pool);

    lfp_counts (*cache_counts)(const lfpool_cache *cache);
    /* Given the sums of the acquires and releases, fills in the rest. */
    void (*finish_counts)(const lfpool *pool, lfp_counts *counts);
};

#endif
