/* A set of pools, found by index, by name, by an object's address, or by a handle. */
#include <lfpool/prefabs.h>

#include <lfpool/detail/stats_fields.h>
#include <lfpool/snapshot.h>

#include <stdlib.h>
#include <string.h>

#include "core/caches.h"
#include "entity/entity.h"
#include "lifecycle.h"
#include "snapshot/snapshot.h"

typedef struct named_prefab {
    const char *name;
    size_t index;
} named_prefab;

struct lfpool_prefabs {
    lfpool_prefabs_head head;
    named_prefab *names; /* sorted */
    size_t name_count;
    lfp_set entities;
    uint32_t prefab_bits; /* the low bits of a handle, which are its pool's index */
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named_prefab *)a)->name, ((const named_prefab *)b)->name);
}

static void free_set(lfpool_prefabs *set)
{
    free(set->names);
    free(set->entities.pools);
    free(set->head.pools);
    free(set);
}

static lfpool_prefabs *allocate_set(size_t count)
{
    lfpool_prefabs *set = count <= 1U << LFP_MOST_TAG_BITS ? calloc(1, sizeof *set) : NULL;
    if (!set)
        return NULL;
    set->prefab_bits = (uint32_t)lfp_highest_bit(lfp_power_of_two(count));
    set->head.pools = calloc(count + 1, sizeof(lfpool *));
    set->entities.pools = calloc(count + 1, sizeof(lfpool *));
    set->names = calloc(count + 1, sizeof *set->names);
    if (set->head.pools && set->entities.pools && set->names)
        return set;
    free_set(set);
    return NULL;
}

/* Before any pool is made, so that a duplicate runs no hook. */
static lfpool_result sort_names(lfpool_prefabs *set, const lfpool_config *configs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (configs[i].name)
            set->names[set->name_count++] = (named_prefab){configs[i].name, i};
    qsort(set->names, set->name_count, sizeof *set->names, compare_names);
    for (size_t i = 1; i < set->name_count; i++)
        if (compare_names(&set->names[i - 1], &set->names[i]) == 0)
            return LFPOOL_DUPLICATE_NAME;
    return LFPOOL_OK;
}

static lfpool_result create_pools(lfpool_prefabs *set, const lfpool_config *configs, size_t count)
{
    lfpool *pool = NULL;
    for (size_t i = 0; i < count; i++) {
        lfp_membership membership = {(uint32_t)i, set->prefab_bits, &set->entities};
        lfpool_result result = lfp_create(&configs[i], membership, &pool);
        if (result != LFPOOL_OK)
            return result;
        set->head.pools[set->head.count++] = pool;
        if (pool->config.entities)
            set->entities.pools[set->entities.count++] = pool;
    }
    for (size_t i = 0; i < set->name_count; i++)
        set->names[i].name = lfpool_name(set->head.pools[set->names[i].index]);
    if (pool && !pool->is_watched && !set->entities.count)
        set->head.map = pool->slots.heap->map;
    return LFPOOL_OK;
}

lfpool_result lfpool_prefabs_create(const lfpool_config *configs, size_t count,
                                    lfpool_prefabs **out)
{
    if (out)
        *out = NULL;
    if (!out || (count && !configs))
        return LFPOOL_NULL_ARGUMENT;
    lfpool_prefabs *set = allocate_set(count);
    if (!set)
        return LFPOOL_NO_MEMORY;

    lfpool_result result = sort_names(set, configs, count);
    if (result == LFPOOL_OK)
        result = create_pools(set, configs, count);
    if (result == LFPOOL_OK)
        *out = set;
    else
        lfpool_prefabs_destroy(set);
    return result;
}

size_t lfpool_prefabs_destroy(lfpool_prefabs *prefabs)
{
    if (!prefabs)
        return 0;
    size_t live = lfp_destroy_together(prefabs->head.pools, prefabs->head.count);
    free_set(prefabs);
    return live;
}

size_t lfpool_prefabs_count(const lfpool_prefabs *prefabs)
{
    return prefabs->head.count;
}

lfpool *lfpool_prefabs_at(const lfpool_prefabs *prefabs, size_t prefab)
{
    return prefab < prefabs->head.count ? prefabs->head.pools[prefab] : NULL;
}

lfpool *lfpool_prefabs_find(const lfpool_prefabs *prefabs, const char *name)
{
    const named_prefab key = {.name = name};
    const named_prefab *found =
        name ? bsearch(&key, prefabs->names, prefabs->name_count, sizeof key, compare_names) : NULL;
    return found ? prefabs->head.pools[found->index] : NULL;
}

lfpool *lfpool_prefabs_pool_of(const lfpool_prefabs *prefabs, const void *object)
{
    if (!prefabs->head.count)
        return NULL;
    lfpool *const *pools = prefabs->head.pools;
    const lfp_block_label *block = lfp_heap_find(pools[0]->slots.heap, object);
    /* Relaxed: it is only a guess, which the set's own pool then confirms. */
    lfpool *pool = block ? lfpool_prefabs_at(prefabs, LFPOOL_LOAD(&block->prefab, relaxed)) : NULL;
    if (pool && lfpool_owns(pool, object))
        return pool;

    /* The map lists no caller's buffer, and may leave out a region. */
    for (size_t i = 0; i < prefabs->head.count; i++)
        if (lfpool_owns(pools[i], object))
            return pools[i];
    return NULL;
}

lfpool_result lfpool_detail_despawn(lfpool_prefabs *prefabs, void *object)
{
    if (!object)
        return LFPOOL_OK;
    lfpool *pool = lfpool_prefabs_pool_of(prefabs, object);
    return pool ? lfpool_release(pool, object) : LFPOOL_FOREIGN;
}

static bool resolves_in(const lfpool *pool, lfpool_handle handle)
{
    return pool && pool->config.entities && lfp_row_named(lfp_entities(pool), handle).block;
}

/* The pool in which a handle names a live object, or NULL. */
static lfpool *pool_of_handle(const lfpool_prefabs *set, lfpool_handle handle)
{
    lfpool *pool = lfpool_prefabs_at(set, (size_t)(handle % (1U << set->prefab_bits)));
    if (resolves_in(pool, handle))
        return pool;
    /* Relaxed: the user orders a restore before this. */
    for (size_t i = 0;
         LFPOOL_LOAD(&set->entities.has_foreign_tags, relaxed) && i < set->entities.count; i++)
        if (resolves_in(set->entities.pools[i], handle))
            return set->entities.pools[i];
    return NULL;
}

void *lfpool_prefabs_resolve(lfpool_prefabs *prefabs, lfpool_handle handle)
{
    lfpool *pool = pool_of_handle(prefabs, handle);
    return pool ? lfpool_resolve(pool, handle) : NULL;
}

lfpool_result lfpool_prefabs_retire(lfpool_prefabs *prefabs, lfpool_handle handle)
{
    lfpool *pool = pool_of_handle(prefabs, handle);
    return pool ? lfpool_retire(pool, handle) : LFPOOL_NOT_LIVE;
}

size_t lfpool_prefabs_advance(lfpool_prefabs *prefabs, uint64_t ticks)
{
    return lfp_entity_advance(prefabs->entities.pools, prefabs->entities.count, ticks);
}

size_t lfpool_prefabs_snapshot_size(const lfpool_prefabs *prefabs)
{
    return lfp_snapshot_size(lfp_whole_set(&prefabs->entities));
}

lfpool_result lfpool_prefabs_snapshot(lfpool_prefabs *prefabs, void *buffer, size_t size)
{
    return lfp_snapshot(lfp_whole_set(&prefabs->entities), buffer, size);
}

lfpool_result lfpool_prefabs_restore(lfpool_prefabs *prefabs, const void *buffer, size_t size)
{
    return lfp_restore(lfp_whole_set(&prefabs->entities), buffer, size);
}

lfpool_stats lfpool_prefabs_get_stats(const lfpool_prefabs *prefabs)
{
    lfpool_stats sum = {0};
    for (size_t i = 0; i < prefabs->head.count; i++)
        lfpool_add_stats(&sum, prefabs->head.pools[i]);
    return sum;
}
