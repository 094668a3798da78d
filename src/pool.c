#include "pool.h"

#include <string.h>

#include "annotate.h"
#include "growth.h"
#include "layout.h"
#include "os.h"
#include "sweep.h"
#include "thread.h"

#define MAX_HOME_SLOTS ((size_t)1 << 27)

/* The span of an L1 cache's sets. */
#define COLOURS 64

/* Mappings all start on a page, so without an offset the hot lines of many pools would fight for
 * the same few cache sets. `step` is odd. */
static size_t colour(size_t rank, size_t step)
{
    return rank * step % COLOURS * LFP_LINE;
}

/* Each further pool gets a smaller share of the spare address space, for its objects and timers.
 * The shares add up to less than the whole until there are over 20,000 pools. */
static size_t home_slots(const lfp_layout *layout, size_t rank)
{
    size_t share = lfp_os_spare_address_space() / 8 / (rank + 8);
    size_t slots = lfp_max(lfp_min(share / (layout->stride + sizeof(lfp_timer)), MAX_HOME_SLOTS),
                           layout->initial_objects);
    return lfp_min(lfp_max(slots, 1), layout->limit);
}

static lfp_table_shape shape_in_span(char *span, lfp_region region, size_t element_size)
{
    return (lfp_table_shape){
        .element_size = element_size,
        .first_count = region.count,
        .borrowed = span + region.offset,
    };
}

/* For a table with an element for each slot: in the caller's buffer, or as large as the home.
 */
static lfp_table_shape shape_per_slot(const lfp_layout *layout, char *span, lfp_region region,
                                      size_t element_size, size_t home)
{
    lfp_table_shape shape = {.element_size = element_size, .first_count = home};
    if (region.count)
        shape = shape_in_span(span, region, element_size);
    shape.limit = layout->limit;
    shape.is_dense = true;
    return shape;
}

static bool init_slots(lfpool *pool, const lfp_layout *layout, char *span, size_t rank)
{
    size_t home = home_slots(layout, rank);
    lfp_table_shape objects = shape_per_slot(layout, span, layout->objects, layout->stride, home);
    objects.margin = lfp_layout_margin(layout, colour(rank, 11));
    objects.holds_objects = true;
    return lfp_slots_init(&pool->slots, objects,
                          shape_in_span(span, layout->marks, sizeof(lfp_marks))) &&
           lfp_table_init_mapped(&pool->wheel.timers, shape_per_slot(layout, span, layout->timers,
                                                                     sizeof(lfp_timer), home));
}

static void init_caches(lfp_caches *caches, lfpool_cache *first, size_t count, size_t used)
{
    lfp_table_init(
        &caches->table,
        (lfp_table_shape){.element_size = sizeof *first, .first_count = count, .borrowed = first});
    LFPOOL_STORE(&caches->used, used, relaxed);
}

static bool init_tables(lfpool *pool, const lfp_layout *layout, char *span, size_t rank)
{
    lfp_depot *depot = &pool->depot;
    depot->slots = &pool->slots;
    depot->misuse = &pool->misuse;
    depot->capacity = (uint32_t)layout->magazine_capacity;
    depot->contested = pool->is_capped;
    /* So that in a buffer, a new cache gets more magazines, and growth never has to. */
    LFPOOL_STORE(&depot->slot_count, layout->objects.count, relaxed);

    init_caches(&pool->threads, pool->seated[lfp_usher_row()], LFP_INLINE_SEATS, 1);
    init_caches(&pool->explicit_caches, pool->first_explicit, LFP_INLINE_EXPLICIT_CACHES, 0);
    lfp_table_init(&depot->magazines, shape_in_span(span, layout->magazines, sizeof(lfp_magazine)));
    lfp_table_init(&depot->entries,
                   shape_in_span(span, layout->entries, lfp_depot_entry_bytes(depot->capacity)));
    if (!init_slots(pool, layout, span, rank))
        return false;
    pool->collector = lfpool_cache_create(pool);
    if (pool->collector)
        pool->collector->only_releases = true;
    return pool->collector != NULL;
}

static void init_settings(lfpool *pool, const lfpool_config *config, const lfp_layout *layout)
{
    pool->config = *config;
    pool->config.initial_objects = layout->initial_objects;
    pool->is_capped = config->max_objects && config->max_objects == layout->limit;
    pool->has_barrier = pool->is_capped && lfp_os_barrier_prepare();
    pool->is_watched = lfp_annotate_is_watched();
    pool->must_reveal = lfp_annotate_needs_reveal();
    pool->misuse.hook = config->on_misuse;
    pool->misuse.context = config->context;
}

static char *zeroed_span_in_buffer(const lfpool_config *config, const lfp_layout *layout)
{
    uintptr_t start = (uintptr_t)config->memory;
    char *span = (char *)config->memory + (lfp_round_up(start, layout->span_alignment) - start);
    return memset(span, 0, layout->span_size);
}

/* One mapping holds the prototype, the name and the usher, which so share a page with the first
 * threads' caches; then the pool; then, unless there is a buffer, the span. */
static lfpool *map_pool(const lfpool_config *config, const lfp_layout *layout, size_t rank,
                        char **span)
{
    const char *name = config->name ? config->name : "";
    size_t name_size = strlen(name) + 1;
    size_t prototype_size = config->prototype ? config->object_size : 0;
    size_t copies_size = lfp_round_up(prototype_size + name_size + sizeof(lfpool_usher), LFP_LINE);
    size_t size = colour(rank, 5) + sizeof(lfpool) + copies_size;
    if (!config->memory)
        size += layout->span_size;

    char *mapping = lfp_os_map(size, true);
    if (!mapping)
        return NULL;
    char *copies = mapping + colour(rank, 5);
    lfpool *pool = (lfpool *)(void *)(copies + copies_size);
    *lfpool_usher_of(pool) = lfp_own_usher;
    pool->mapping = mapping;
    pool->mapping_size = size;
    pool->fixed_bytes = sizeof *pool - offsetof(lfpool, wheel) + copies_size + config->memory_size;
    init_settings(pool, config, layout);

    if (config->prototype)
        pool->config.prototype = memcpy(copies, config->prototype, prototype_size);
    pool->config.name = memcpy(copies + prototype_size, name, name_size);
    *span = config->memory ? zeroed_span_in_buffer(config, layout) : (char *)(pool + 1);
    return pool;
}

lfpool_result lfpool_create(const lfpool_config *config, lfpool **out)
{
    if (out)
        *out = NULL;
    if (!config || !out)
        return LFPOOL_NULL_ARGUMENT;
    lfp_layout layout;
    lfpool_result result = lfp_layout_plan(config, &layout);
    if (result != LFPOOL_OK)
        return result;

    lfp_seats *seats = lfp_seats_prepare();
    if (!seats)
        return LFPOOL_NO_MEMORY;
    /* The count of pools is relaxed: it only spreads them over the address space and the cache. */
    size_t rank = LFPOOL_LOAD(&seats->pools, relaxed), built;
    char *span;
    lfpool *pool = map_pool(config, &layout, rank, &span);
    if (!pool)
        return LFPOOL_NO_MEMORY;
    pool->seats = seats;
    LFPOOL_RMW(fetch_add, &seats->pools, 1, relaxed);

    if (!init_tables(pool, &layout, span, rank) ||
        lfp_build(pool, layout.initial_objects, &built) != LFPOOL_OK) {
        lfpool_destroy(pool);
        return LFPOOL_NO_MEMORY;
    }
    *out = pool;
    return LFPOOL_OK;
}

static bool is_built(const lfpool *pool, size_t slot)
{
    return slot != LFP_NO_SLOT && lfp_state(lfp_slots_object(&pool->slots, slot)) != LFP_UNBUILT;
}

void lfp_pool_destruct(lfpool *pool)
{
    if (pool->config.destruct || pool->is_watched)
        for (size_t slot = lfp_slots_extent(&pool->slots); slot--;)
            if (is_built(pool, slot))
                lfp_destruct(pool, lfp_slots_object(&pool->slots, slot));
}

void lfp_pool_free(lfpool *pool)
{
    lfp_thread_detach_all(pool);
    lfp_slots_destroy(&pool->slots);
    lfp_table_destroy(&pool->wheel.timers);
    lfp_table_destroy(&pool->depot.magazines);
    lfp_table_destroy(&pool->depot.entries);
    lfp_table_destroy(&pool->threads.table);
    lfp_table_destroy(&pool->explicit_caches.table);
    LFPOOL_RMW(fetch_sub, &pool->seats->pools, 1, relaxed);
    lfp_os_unmap(pool->mapping, pool->mapping_size);
}

size_t lfpool_destroy(lfpool *pool)
{
    if (!pool)
        return 0;
    size_t live = lfp_clear_begin(pool).live;
    lfp_clear_reset(pool);
    lfp_pool_destruct(pool);
    lfp_pool_free(pool);
    return live;
}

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
    return is_built(pool, lfp_slots_find(&pool->slots, object));
}
