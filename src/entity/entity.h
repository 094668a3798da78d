/* The entity kind of pool. core/kind.h says what each call does. */
#ifndef LFP_ENTITY_H
#define LFP_ENTITY_H

#include "entity_pool.h"

extern const lfp_kind lfp_entity_kind;

void *lfp_entity_acquire(lfp_caller caller);
lfpool_result lfp_entity_acquire_n(lfp_caller caller, void **out, size_t count);
void *lfp_entity_acquire_run(lfpool *base, size_t part, size_t parts, size_t wanted, size_t *count);
size_t lfp_entity_room(const lfpool *base, size_t part, size_t parts);

lfpool_result lfp_entity_release(lfp_caller caller, void *object);
bool lfp_entity_owns(const lfpool *base, const void *object);

bool lfp_entity_find_stretch(const lfpool *base, size_t part, size_t parts, size_t from,
                             lfpool_stretch *found);
void lfp_entity_visit_live(const lfpool *base, lfp_visitor *visit, void *context);

/* Advances several entity pools as one. */
size_t lfp_entity_advance(lfpool *const *pools, size_t count, uint64_t ticks);

size_t lfp_entity_end_all(lfpool *base);
void lfp_entity_reset_all(lfpool *base);
void lfp_entity_free_all(lfpool *base);

/* A table with so many rows holds `count` objects, whatever the lanes claim ahead of need. */
static inline size_t lfp_rows_for(size_t count)
{
    return count + lfp_min((count + 6) / 7, LFP_TABLE_LIMIT - count);
}

#endif
