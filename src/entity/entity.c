/* The entity kind of pool: its life, its budgets and its counts, and the table of its calls. */
#include "entity.h"

#include <string.h>

#include "../core/caches.h"
#include "../core/growth.h"
#include "../core/trim.h"
#include "../os/os.h"
#include "lanes.h"
#include "timers.h"

/* The first lanes: two threads', and two parts'. */
#define FIRST_LANES 4

/* ---- Plan ---- */

static lfpool_result check_columns(const lfpool_config *config)
{
    if (config->column_count > LFPOOL_MAX_COLUMNS)
        return LFPOOL_TOO_MANY_COLUMNS;
    if (config->column_count && !config->columns)
        return LFPOOL_COUNT_WITHOUT_COLUMNS;
    for (size_t i = 0; i < config->column_count; i++) {
        const lfpool_column *column = &config->columns[i];
        if (!column->size || column->size > LFP_MAX_OBJECT_SIZE)
            return LFPOOL_BAD_COLUMN_SIZE;
        for (const lfpool_column *other = config->columns; column->name && other != column; other++)
            if (other->name && strcmp(other->name, column->name) == 0)
                return LFPOOL_DUPLICATE_COLUMN;
    }
    return LFPOOL_OK;
}

static lfpool_result plan_entities(const lfpool_config *config, lfp_membership membership,
                                   bool is_in_buffer, lfp_layout *layout)
{
    if (config->packed && (config->construct || config->destruct))
        return LFPOOL_PACKED_WITH_CONSTRUCT;
    lfp_slot_needs needs = {.note_size = sizeof(uint32_t),
                            .most = lfp_most_objects(membership.prefab_bits)};
    lfpool_result result = check_columns(config);
    if (result == LFPOOL_OK)
        result = lfp_layout_plan(config, needs, is_in_buffer, layout);
    /* The shares keep the cap. An acquire must not fail because a trim holds the last slots. */
    if (result == LFPOOL_OK && !is_in_buffer)
        layout->limit = needs.most;
    return result;
}

static lfp_row_shape shape_of(const lfpool_config *config, const lfp_layout *layout,
                              bool is_in_buffer)
{
    size_t most =
        config->max_objects ? lfp_min(config->max_objects, LFP_TABLE_LIMIT) : LFP_TABLE_LIMIT;
    lfp_row_shape shape = {
        .stride =
            config->packed ? lfp_round_up(config->object_size, layout->alignment) : sizeof(void *),
        .alignment = config->packed ? layout->alignment : 1,
        .columns = config->columns,
        .column_count = config->column_count,
        .is_packed = config->packed,
        .keeps_first = layout->initial_objects || is_in_buffer,
        .limit = lfp_rows_for(most),
    };
    /* Not for a handful, as each may be huge. */
    size_t first = layout->initial_objects < 8 ? layout->initial_objects
                                               : lfp_rows_for(layout->initial_objects);
    shape.first_count =
        is_in_buffer || first > shape.limit / 2 ? shape.limit : lfp_power_of_two(first);
    return shape;
}

/* Twice what dense ids need, for the leaves that lanes have only begun. More come from the heap. */
static uint64_t index_bytes_for(size_t count)
{
    return lfp_whole_lines((uint64_t)count * 9) + 2048;
}

/* A caller's buffer holds the slots if the pool is not packed, then the index, and then the rows.
 */
static uint64_t entity_buffer_size(const lfpool_config *config, const lfp_layout *layout)
{
    lfp_row_shape shape = shape_of(config, layout, true);
    return (config->packed ? 0 : lfp_block_size(layout, (lfp_range){0, layout->limit})) +
           index_bytes_for(layout->limit) + lfp_row_block_size(&shape, (lfp_range){0, shape.limit});
}

/* ---- Create and destroy ---- */

static void *append(char **next, const void *bytes, size_t size)
{
    *next += size;
    return memcpy(*next - size, bytes, size);
}

/* One allocation holds the columns, their names and their prototypes. */
static bool copy_columns(lfp_entity_pool *pool, const lfpool_column *given, size_t count)
{
    uint64_t size = count * sizeof *given;
    for (size_t i = 0; i < count; i++)
        size += (given[i].name ? strlen(given[i].name) + 1 : 0) +
                (given[i].prototype ? given[i].size : 0);
    pool->base.config.columns = NULL;
    char *next = size && size <= LFP_LARGEST_ALLOCATION
                     ? lfp_heap_allocate(pool->base.slots.heap, LFP_FOR_BOOKKEEPING, (size_t)size)
                     : NULL;
    if (!next)
        return !count;

    lfpool_column *columns = append(&next, given, count * sizeof *given);
    for (lfpool_column *column = columns; column != columns + count; column++) {
        if (column->name)
            column->name = append(&next, column->name, strlen(column->name) + 1);
        if (column->prototype)
            column->prototype = append(&next, column->prototype, column->size);
    }
    pool->base.config.columns = columns;
    pool->columns_size = (size_t)size;
    return true;
}

static uint32_t salt_for(const lfpool_config *config, uint32_t prefab)
{
    /* Relaxed: it only has to differ. */
    static lfpool_word pools_made;
    if (!config->seed)
        return (uint32_t)lfp_mix(lfp_os_entropy() +
                                 lfp_mix(LFPOOL_RMW(fetch_add, &pools_made, 1, relaxed)));
    uint64_t salt = lfp_mix(lfp_mix(config->seed) + prefab);
    for (const char *next = config->name; *next; next++)
        salt = lfp_mix(salt + (unsigned char)*next);
    return (uint32_t)salt;
}

/* Which leaves the initial objects need depends on who acquires them, so the index gets memory for
 * any. A few leaves come from memory that the heap has already. */
static bool prewarm_index(lfp_ids *ids, size_t count)
{
    if (count <= LFP_GROUP)
        return true;
    uint64_t size = index_bytes_for(count);
    char *memory = size <= LFP_LARGEST_ALLOCATION
                       ? lfp_heap_allocate(ids->heap, LFP_FOR_BOOKKEEPING, (size_t)size)
                       : NULL;
    if (memory)
        ids->buffer = (lfp_range){(uintptr_t)memory, (uintptr_t)memory + (size_t)size};
    return memory != NULL;
}

static bool init_entities(lfpool *base, const lfpool_config *config, lfp_membership membership,
                          char *buffer)
{
    lfp_entity_pool *pool = lfp_entities(base);
    const lfp_layout *layout = &base->slots.layout;
    pool->membership = membership;
    pool->is_simple = config->packed && !config->activate && !base->is_capped && !base->must_reveal;
    lfp_set_naming(pool, (lfp_naming){salt_for(&base->config, membership.prefab), 0,
                                      membership.prefab, membership.prefab_bits});
    /* Relaxed: the user publishes the pool. */
    LFPOOL_STORE(&pool->timers.are_used, config->lifetime != 0, relaxed);
    lfp_array_init(&pool->lanes, sizeof(lfp_lane), FIRST_LANES, NULL);
    pool->ids.heap = base->slots.heap;
    if (!copy_columns(pool, config->columns, config->column_count))
        return false;

    if (buffer) {
        char *index = config->packed ? buffer : lfp_slots_borrow(&base->slots, buffer);
        buffer = index + index_bytes_for(layout->limit);
        pool->ids.buffer = (lfp_range){(uintptr_t)index, (uintptr_t)buffer};
    }
    lfp_rows_init(&pool->rows, shape_of(&base->config, layout, buffer != NULL), &base->slots,
                  buffer);
    lfp_restart_lanes(pool, 0);
    return buffer ? lfp_make_lane(pool, 0) != NULL
                  : prewarm_index(&pool->ids, layout->initial_objects);
}

static void destroy_entities(lfpool *base)
{
    lfp_entity_pool *pool = lfp_entities(base);
    lfp_rows_destroy(&pool->rows);
    lfp_destroy_ids(&pool->ids);
    lfp_range index = pool->ids.buffer;
    if (index.end && !base->config.memory)
        lfp_heap_free(base->slots.heap, LFP_FOR_BOOKKEEPING, (void *)index.first,
                      index.end - index.first);
    lfp_array_destroy(&pool->lanes, base->slots.heap);
    if (pool->columns_size)
        lfp_heap_free(base->slots.heap, LFP_FOR_BOOKKEEPING,
                      (void *)(uintptr_t)base->config.columns, pool->columns_size);
}

/* An entity pool's caches hold no objects. */
static void open_nothing(lfp_caller caller)
{
    (void)caller;
}

/* So that the next acquire through a destroyed cache reaches the path that reports it. */
static void forget_lane(lfpool_cache *cache)
{
    ((lfp_entity_cache *)cache)->of_thread.user = 0;
}

/* ---- Budgets ---- */

static lfpool_result reserve_entities(lfpool *base, size_t total)
{
    lfp_entity_pool *pool = lfp_entities(base);
    if (total > base->slots.layout.limit)
        return LFPOOL_NO_MEMORY;
    lfpool_result result = lfp_is_packed(pool) ? LFPOOL_OK : lfp_reserve(base, total);
    size_t rows = total <= base->slots.layout.initial_objects ? total : lfp_rows_for(total);
    if (result != LFPOOL_OK ||
        !lfp_rows_reserve(&pool->rows, lfp_min(rows, pool->rows.shape.limit)))
        return LFPOOL_NO_MEMORY;
    if (total > lfp_max(base->slots.layout.initial_objects, LFP_GROUP) && !base->config.memory &&
        !lfp_reserve_lanes(pool, total))
        return LFPOOL_NO_MEMORY;
    if (lfp_is_packed(pool)) {
        lfp_add_shared(&base->growths, total > lfp_sum_counts(base).total);
        lfp_raise(&base->total, total);
    }
    return LFPOOL_OK;
}

static size_t trim_entities(lfpool *base)
{
    lfp_entity_pool *pool = lfp_entities(base);
    /* Lanes may be claiming ids, so the index waits for the next sync point. Relaxed: a request. */
    LFPOOL_STORE(&pool->ids.wants_trim, true, relaxed);
    if (!lfp_is_packed(pool))
        return lfp_trim_slots(base) + lfp_rows_trim(&pool->rows);
    lfp_raise(&base->most_built, (size_t)lfp_sum_counts(base).total);
    /* Relaxed: a statistic, which the objects in use raise again. */
    LFPOOL_STORE(&base->total, lfp_max(base->slots.layout.initial_objects, lfp_count(pool)),
                 relaxed);
    return lfp_rows_trim(&pool->rows);
}

/* ---- Counts ---- */

static lfp_counts entity_cache_counts(const lfpool_cache *cache)
{
    /* Relaxed: see lfp_sum_counts(). */
    return (lfp_counts){.acquires =
                            LFPOOL_LOAD(&((const lfp_entity_cache *)cache)->acquires, relaxed)};
}

static void finish_entity_counts(const lfpool *base, lfp_counts *counts)
{
    const lfp_entity_pool *pool = lfp_entities(base);
    counts->retired = lfp_rows_count(&pool->rows, (lfp_range){0, lfp_tail(pool)}, LFP_RETIRED);

    /* A packed pool has no slots to build, so its total is the most that it has held or reserved.
     */
    size_t total = lfp_total(base);
    int64_t in_use = (int64_t)(counts->acquires - counts->releases);
    if (lfp_is_packed(pool) && in_use > (int64_t)total)
        total = (size_t)in_use;
    counts->total = base->is_capped ? lfp_min(total, base->config.max_objects) : total;
    if (lfp_is_packed(pool))
        counts->growths += LFPOOL_LOAD(&pool->rows.growths, relaxed);

    size_t timer = lfp_has_timers(pool) ? sizeof(lfpool_word) + sizeof(uint16_t) : 0;
    counts->bytes = pool->columns_size + lfp_table_count(&pool->lanes.table) * sizeof(lfp_lane) +
                    (uint64_t)total * (pool->rows.row_size + timer + sizeof(uint32_t)) + total / 4 +
                    (lfp_is_packed(pool) ? 0 : lfp_slot_bytes(&base->slots.layout, total));
}

const lfp_kind lfp_entity_kind = {
    .size = sizeof(lfp_entity_pool),
    .plan = plan_entities,
    .buffer_size = entity_buffer_size,
    .init = init_entities,
    .destroy = destroy_entities,
    .acquire = lfp_entity_acquire,
    .release = lfp_entity_release,
    .acquire_n = lfp_entity_acquire_n,
    .acquire_run = lfp_entity_acquire_run,
    .room = lfp_entity_room,
    .find_stretch = lfp_entity_find_stretch,
    .owns = lfp_entity_owns,
    .visit_live = lfp_entity_visit_live,
    .open_cache = open_nothing,
    .flush_cache = forget_lane,
    .reserve = reserve_entities,
    .trim = trim_entities,
    .end_all = lfp_entity_end_all,
    .reset_all = lfp_entity_reset_all,
    .free_all = lfp_entity_free_all,
    .cache_counts = entity_cache_counts,
    .finish_counts = finish_entity_counts,
};
