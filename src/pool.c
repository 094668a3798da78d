/* The life of a pool of either kind: create, reserve, clear, trim and destroy. */
#include <lfpool/budget.h>
#include <string.h>

#include "core/caches.h"
#include "core/clearing.h"
#include "core/growth.h"
#include "core/header.h"
#include "core/trim.h"
#include "entity/entity.h"
#include "lifecycle.h"
#include "os/os.h"
#include "os/sanitizers.h"
#include "plain/plain.h"
#include "plain/steal.h"

/* ---- Create ---- */

/* A caller's buffer holds the one block, and then a plain pool's magazines, from a cache line on.
 */
static uint64_t bytes_in_buffer(const lfp_layout *layout)
{
    return lfp_block_size(layout, (lfp_range){0, layout->limit}) +
           (layout->is_entities ? 0 : lfp_depot_buffer_size(layout));
}

static lfpool_result plan_pool(const lfpool_config *config, uint32_t prefab_bits, bool is_in_buffer,
                               lfp_layout *layout)
{
    size_t most_slots =
        lfp_asks_for_entities(config) ? lfp_slots_in_format(prefab_bits) : LFP_TABLE_LIMIT;
    lfpool_result result = lfp_layout_plan(config, most_slots, is_in_buffer, layout);
    if (result == LFPOOL_OK && is_in_buffer && bytes_in_buffer(layout) > PTRDIFF_MAX - LFP_LINE)
        return LFPOOL_TOO_MANY_OBJECTS;
    return result;
}

static size_t buffer_size(const lfp_layout *layout)
{
    return (size_t)bytes_in_buffer(layout) + LFP_LINE - 1;
}

size_t lfpool_memory_size(const lfpool_config *config)
{
    lfp_layout layout;
    return config && plan_pool(config, 0, true, &layout) == LFPOOL_OK ? buffer_size(&layout) : 0;
}

/* Different for every pool. The mixing is SplitMix64's. */
static uint64_t random_word(void)
{
    /* Relaxed: it only has to differ. */
    static lfpool_word count;
    uint64_t word =
        lfp_os_entropy() + LFPOOL_RMW(fetch_add, &count, UINT64_C(0x9e3779b97f4a7c15), relaxed);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

/* One allocation holds the pool, and its copies of the prototype and the name. */
static lfpool *allocate_pool(const lfpool_config *config, const lfp_layout *layout, lfp_heap *heap)
{
    const char *name = config->name ? config->name : "";
    size_t kind_size = layout->is_entities ? sizeof(lfp_entity_pool) : sizeof(lfp_plain_pool);
    size_t prototype_size = config->prototype ? config->object_size : 0,
           name_size = strlen(name) + 1;
    size_t size = kind_size + prototype_size + name_size;
    lfpool *pool = lfp_heap_allocate(heap, LFP_FOR_BOOKKEEPING, size);
    if (!pool)
        return NULL;

    char *copies = (char *)pool + kind_size;
    pool->size = size;
    pool->config = *config;
    if (config->prototype)
        pool->config.prototype = memcpy(copies, config->prototype, prototype_size);
    pool->config.name = memcpy(copies + prototype_size, name, name_size);
    pool->is_capped = config->max_objects && config->max_objects == layout->limit;
    pool->is_watched = lfp_annotate_is_watched();
    pool->must_reveal = lfp_annotate_needs_reveal();
    return pool;
}

static void init_pool(lfpool *pool, const lfp_layout *layout, lfp_heap *heap,
                      lfp_membership membership)
{
    char *buffer = pool->config.memory;
    if (buffer) {
        buffer += (0 - (uintptr_t)buffer) % LFP_LINE;
        memset(buffer, 0, (size_t)bytes_in_buffer(layout));
    }
    lfp_init_buckets(pool);
    lfp_slots_init(&pool->slots, membership.prefab, layout, heap, buffer);
    pool->key = lfpool_make_key(pool, membership.prefab);

    if (layout->is_entities) {
        uint32_t random = (uint32_t)random_word();
        lfp_entity_pool *entities = lfp_entities(pool);
        entities->format = (lfp_handle_format){random, membership.prefab, membership.prefab_bits};
        entities->breaks_routing = membership.breaks_routing;
        entities->limit = layout->limit;
        LFPOOL_STORE(&entities->epoch, LFP_FIRST_EPOCH, relaxed);
    } else {
        pool->has_fast_path = !pool->is_capped || lfp_os_barrier_prepare();
        char *magazines =
            buffer ? buffer + lfp_block_size(layout, (lfp_range){0, layout->limit}) : NULL;
        lfp_depot_init(&lfp_plain(pool)->depot, layout, heap, magazines);
    }
}

lfpool_result lfp_create(const lfpool_config *config, lfp_membership membership, lfpool **out)
{
    lfp_layout layout;
    lfpool_result result =
        plan_pool(config, membership.prefab_bits, config->memory != NULL, &layout);
    if (result != LFPOOL_OK)
        return result;
    if (!config->memory && config->memory_size)
        return LFPOOL_SIZE_WITHOUT_MEMORY;
    if (config->memory && config->memory_size < buffer_size(&layout))
        return LFPOOL_MEMORY_TOO_SMALL;

    lfp_heap *heap;
    lfp_threads *threads = lfp_threads_join(&heap);
    if (!threads)
        return LFPOOL_NO_MEMORY;
    lfpool *pool = allocate_pool(config, &layout, heap);
    if (!pool) {
        lfp_threads_leave(threads);
        return LFPOOL_NO_MEMORY;
    }
    pool->threads = threads;
    init_pool(pool, &layout, heap, membership);

    if (lfp_reserve(pool, layout.initial_objects) != LFPOOL_OK) {
        lfpool_destroy(pool);
        return LFPOOL_NO_MEMORY;
    }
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
    if (lfp_is_closed(pool))
        return LFPOOL_NO_MEMORY;
    size_t before = lfp_total(pool);
    lfpool_result result = lfp_reserve(pool, total);
    lfp_add_shared(&pool->growths, before < total && lfp_total(pool) > before);
    if (!lfp_is_entities(pool))
        lfp_depot_provide(&lfp_plain(pool)->depot, lfp_total(pool), 0);
    lfp_slots_drop_hints(&pool->slots);
    return result;
}

static size_t begin_clear(lfpool *pool)
{
    return lfp_is_entities(pool) ? lfp_entity_begin_clear(pool) : lfp_plain_begin_clear(pool);
}

size_t lfpool_clear(lfpool *pool)
{
    if (lfp_is_closed(pool))
        return 0;
    size_t retired = lfp_is_entities(pool) ? (size_t)lfp_entity_retired(pool) : 0;
    size_t live = begin_clear(pool);
    lfp_run_clear(pool, lfp_is_entities(pool) ? lfp_entity_finish_clear : lfp_plain_finish_clear);
    return retired + live;
}

static size_t trim_pool(lfpool *pool)
{
    if (lfp_is_entities(pool))
        return lfp_trim_slots(pool);
    lfp_reap(pool, lfp_cache_flush);
    lfp_steal_all(pool);
    /* So that growth fills the holes that this makes. Relaxed: a hint. */
    LFPOOL_STORE(&pool->slots.frontier, 0, relaxed);
    return lfp_trim_slots(pool) + lfp_depot_trim(&lfp_plain(pool)->depot);
}

size_t lfpool_trim(lfpool *pool)
{
    if (pool->config.memory)
        return 0;
    /* It does nothing during a restore. Acquire and release: they pair with those there. */
    size_t bytes = LFPOOL_RMW(fetch_add, &pool->trims, 1, acquire) >= 0 ? trim_pool(pool) : 0;
    lfp_slots_drop_hints(&pool->slots);
    LFPOOL_RMW(fetch_sub, &pool->trims, 1, release);
    return bytes;
}

/* ---- Destroy ---- */

static void free_pool(lfpool *pool)
{
    lfp_threads *threads = pool->threads;
    lfp_heap *heap = pool->slots.heap;
    lfp_free_caches(pool);
    if (!lfp_is_entities(pool))
        lfp_depot_destroy(&lfp_plain(pool)->depot);
    lfp_slots_destroy(&pool->slots);
    lfp_heap_free(heap, LFP_FOR_BOOKKEEPING, pool, pool->size);
    lfp_annotate_give(heap);
    lfp_threads_leave(threads);
}

size_t lfp_destroy_together(lfpool *const *pools, size_t count)
{
    size_t live = 0;
    for (size_t i = 0; i < count; i++) {
        lfp_close(pools[i]);
        live += begin_clear(pools[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (lfp_is_entities(pools[i]))
            lfp_entity_reset_retired(pools[i]);
        else
            lfp_plain_reset_cleared(pools[i]);
    }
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
    lfp_slot slot = lfp_slots_find(&pool->slots, object);
    return slot.block && lfp_is_built(slot);
}
