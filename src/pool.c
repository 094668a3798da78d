/* The life of a pool: create, which picks its kind, and then reserve, clear, trim and destroy. */
#include <lfpool/budget.h>
#include <string.h>

#include "core/caches.h"
#include "core/trim.h"
#include "entity/entity.h"
#include "lifecycle.h"
#include "os/sanitizers.h"
#include "plain/plain.h"

/* ---- Create ---- */

typedef struct pool_plan {
    const lfp_kind *kind;
    lfp_layout layout;
    size_t buffer_size; /* without the slack for aligning it */
} pool_plan;

static lfpool_result check_plain_config(const lfpool_config *config)
{
    return config->keep_newest    ? LFPOOL_KEEP_NEWEST_WITHOUT_ENTITIES
           : config->seed         ? LFPOOL_SEED_WITHOUT_ENTITIES
           : config->version      ? LFPOOL_VERSION_WITHOUT_ENTITIES
           : config->migrate      ? LFPOOL_MIGRATE_WITHOUT_ENTITIES
           : config->parallel_for ? LFPOOL_PARALLEL_FOR_WITHOUT_ENTITIES
                                  : LFPOOL_OK;
}

static lfpool_result plan_pool(const lfpool_config *config, lfp_membership membership,
                               bool is_in_buffer, pool_plan *plan)
{
    if (!config->packed && (config->columns || config->column_count))
        return LFPOOL_COLUMNS_WITHOUT_PACKED;
    bool has_entities = config->entities || config->lifetime || config->expire || config->packed;
    plan->kind = has_entities ? &lfp_entity_kind : &lfp_plain_kind;
    lfpool_result result = has_entities ? LFPOOL_OK : check_plain_config(config);
    if (result == LFPOOL_OK)
        result = plan->kind->plan(config, membership, is_in_buffer, &plan->layout);
    if (result != LFPOOL_OK)
        return result;

    uint64_t bytes = is_in_buffer ? plan->kind->buffer_size(config, &plan->layout) : 0;
    plan->buffer_size = (size_t)bytes;
    return bytes > PTRDIFF_MAX - LFP_LINE ? LFPOOL_TOO_MANY_OBJECTS : LFPOOL_OK;
}

size_t lfpool_memory_size(const lfpool_config *config)
{
    pool_plan plan;
    if (!config || plan_pool(config, (lfp_membership){0}, true, &plan) != LFPOOL_OK)
        return 0;
    return plan.buffer_size + LFP_LINE - 1;
}

/* One allocation holds the pool, and its copies of the prototype and the name. */
static lfpool *allocate_pool(const lfpool_config *config, const lfp_kind *kind, lfp_heap *heap)
{
    size_t prototype_size = config->prototype ? config->object_size : 0,
           name_size = config->name ? strlen(config->name) + 1 : 0;
    size_t size = kind->size + prototype_size + name_size;
    lfpool *pool = lfp_heap_allocate(heap, LFP_FOR_BOOKKEEPING, size);
    if (!pool)
        return NULL;

    char *copies = (char *)pool + kind->size;
    pool->kind = kind;
    pool->size = size;
    pool->config = *config;
    pool->config.entities = kind == &lfp_entity_kind;
    if (config->prototype)
        pool->config.prototype = memcpy(copies, config->prototype, prototype_size);
    pool->config.name =
        config->name ? memcpy(copies + prototype_size, config->name, name_size) : "";
    pool->is_named = config->name != NULL;
    pool->is_watched = lfp_annotate_is_watched();
    pool->must_reveal = lfp_annotate_needs_reveal();
    return pool;
}

static bool init_pool(lfpool *pool, const lfpool_config *config, const pool_plan *plan,
                      lfp_heap *heap, lfp_membership membership)
{
    char *buffer = config->memory;
    if (buffer) {
        buffer += (0 - (uintptr_t)buffer) % LFP_LINE;
        memset(buffer, 0, plan->buffer_size);
    }
    lfp_init_buckets(pool);
    lfp_slots_init(&pool->slots, membership.prefab, &plan->layout, heap);
    pool->key = lfpool_make_key(pool, membership.prefab);
    pool->is_capped = config->max_objects && config->max_objects <= plan->layout.limit;
    return pool->kind->init(pool, config, membership, buffer) &&
           pool->kind->reserve(pool, plan->layout.initial_objects) == LFPOOL_OK;
}

lfpool_result lfp_create(const lfpool_config *config, lfp_membership membership, lfpool **out)
{
    pool_plan plan;
    lfpool_result result = plan_pool(config, membership, config->memory != NULL, &plan);
    if (result != LFPOOL_OK)
        return result;
    if (!config->memory && config->memory_size)
        return LFPOOL_SIZE_WITHOUT_MEMORY;
    if (config->memory && config->memory_size < plan.buffer_size + LFP_LINE - 1)
        return LFPOOL_MEMORY_TOO_SMALL;

    lfp_heap *heap;
    lfp_threads *threads = lfp_threads_join(&heap);
    if (!threads)
        return LFPOOL_NO_MEMORY;
    lfpool *pool = allocate_pool(config, plan.kind, heap);
    if (!pool) {
        lfp_threads_leave(threads);
        return LFPOOL_NO_MEMORY;
    }
    pool->threads = threads;
    if (!init_pool(pool, config, &plan, heap, membership)) {
        lfpool_destroy(pool);
        return LFPOOL_NO_MEMORY;
    }
    /* Relaxed: the user publishes the pool. */
    LFPOOL_STORE(&pool->growths, 0, relaxed);
    *out = pool;
    return LFPOOL_OK;
}

lfpool_result lfpool_create(const lfpool_config *config, lfpool **out)
{
    if (out)
        *out = NULL;
    return config && out ? lfp_create(config, (lfp_membership){0}, out) : LFPOOL_NULL_ARGUMENT;
}

/* ---- Budgets ---- */

lfpool_result lfpool_reserve(lfpool *pool, size_t total)
{
    if (pool->config.max_objects && total > pool->config.max_objects)
        return LFPOOL_EXHAUSTED;
    return lfp_state_of(pool) == LFP_DESTROYING ? LFPOOL_NO_MEMORY
                                                : pool->kind->reserve(pool, total);
}

static void set_state(lfpool *pool, lfp_state state)
{
    /* Relaxed: see lfp_state_of(). */
    LFPOOL_STORE(&pool->state, state, relaxed);
}

size_t lfpool_clear(lfpool *pool)
{
    if (lfp_state_of(pool) == LFP_DESTROYING)
        return 0;
    size_t retired = (size_t)lfp_sum_counts(pool).retired;
    set_state(pool, LFP_CLEARING);
    size_t live = pool->kind->end_all(pool);
    pool->kind->reset_all(pool);
    pool->kind->free_all(pool);
    set_state(pool, LFP_IN_USE);
    return retired + live;
}

size_t lfpool_trim(lfpool *pool)
{
    return pool->config.memory ? 0 : pool->kind->trim(pool);
}

/* ---- Destroy ---- */

static void free_pool(lfpool *pool)
{
    lfp_threads *threads = pool->threads;
    lfp_heap *heap = pool->slots.heap;
    lfp_free_caches(pool);
    pool->kind->destroy(pool);
    lfp_slots_destroy(&pool->slots);
    lfp_heap_free(heap, LFP_FOR_BOOKKEEPING, pool, pool->size);
    lfp_annotate_give(heap);
    lfp_threads_leave(threads);
}

size_t lfp_destroy_together(lfpool *const *pools, size_t count)
{
    size_t live = 0;
    for (size_t i = 0; i < count; i++) {
        set_state(pools[i], LFP_DESTROYING);
        live += pools[i]->kind->end_all(pools[i]);
    }
    for (size_t i = 0; i < count; i++)
        pools[i]->kind->reset_all(pools[i]);
    /* Backwards, so that destruct can release what construct took from an earlier pool. */
    for (size_t i = count; i--;)
        lfp_destruct_all(pools[i]);
    for (size_t i = 0; i < count; i++)
        free_pool(pools[i]);
    return live;
}

size_t lfpool_destroy(lfpool *pool)
{
    return pool ? lfp_destroy_together(&pool, 1) : 0;
}

/* ---- Facts ---- */

const char *lfpool_name(const lfpool *pool)
{
    return pool->config.name;
}

size_t lfpool_object_size(const lfpool *pool)
{
    return pool->config.object_size;
}

bool lfpool_owns(const lfpool *pool, const void *object)
{
    return pool->kind->owns(pool, object);
}
