/* The plain kind of pool: its life and its budgets, and the table of its calls. */
#include "plain.h"

#include "../core/caches.h"
#include "../core/growth.h"
#include "../core/trim.h"
#include "../os/os.h"
#include "steal.h"

static lfpool_result plan_plain(const lfpool_config *config, lfp_membership membership,
                                bool is_in_buffer, lfp_layout *layout)
{
    (void)membership;
    lfp_slot_needs needs = {.header_size = sizeof(lfpool_word), .most = LFP_TABLE_LIMIT};
    return lfp_layout_plan(config, needs, is_in_buffer, layout);
}

/* A caller's buffer holds the one block, and then the magazines. */
static uint64_t plain_buffer_size(const lfpool_config *config, const lfp_layout *layout)
{
    (void)config;
    return lfp_block_size(layout, (lfp_range){0, layout->limit}) + lfp_depot_buffer_size(layout);
}

static bool init_plain(lfpool *pool, const lfpool_config *config, lfp_membership membership,
                       char *buffer)
{
    (void)config, (void)membership;
    pool->has_fast_path = !pool->is_capped || lfp_os_barrier_prepare();
    char *magazines = buffer ? lfp_slots_borrow(&pool->slots, buffer) : NULL;
    lfp_depot_init(&lfp_plain(pool)->depot, &pool->slots.layout, pool->slots.heap, magazines);
    return true;
}

static void destroy_plain(lfpool *pool)
{
    lfp_depot_destroy(&lfp_plain(pool)->depot);
}

static void *acquire_run_of_one(lfpool *pool, size_t part, size_t parts, size_t wanted,
                                size_t *count)
{
    (void)part, (void)parts, (void)wanted;
    void *object = lfpool_acquire(pool);
    *count = object != NULL;
    return object;
}

/* Its parts have no shares, so each may take all that is left. */
static size_t plain_room(const lfpool *pool, size_t part, size_t parts)
{
    (void)part, (void)parts;
    lfp_counts sum = lfp_sum_counts(pool);
    uint64_t in_use = sum.acquires - sum.releases, cap = pool->config.max_objects;
    return (int64_t)in_use < 0 ? (size_t)cap : (size_t)(in_use < cap ? cap - in_use : 0);
}

static bool plain_owns(const lfpool *pool, const void *object)
{
    return lfp_slots_own(&pool->slots, object);
}

static void open_magazines(lfp_caller caller)
{
    lfp_cache_enter(caller);
}

static lfpool_result reserve_plain(lfpool *pool, size_t total)
{
    lfpool_result result = lfp_reserve(pool, total);
    lfp_depot_provide(&lfp_plain(pool)->depot, lfp_total(pool), 0);
    return result;
}

static size_t trim_plain(lfpool *pool)
{
    lfp_reap(pool, lfp_cache_flush);
    lfp_steal_all(pool);
    return lfp_trim_slots(pool) + lfp_depot_trim(&lfp_plain(pool)->depot);
}

static void finish_plain_counts(const lfpool *pool, lfp_counts *counts)
{
    size_t total = lfp_total(pool);
    counts->total = total;
    counts->bytes = lfp_slot_bytes(&pool->slots.layout, total) +
                    lfp_depot_bytes(&lfp_plain(pool)->depot, total);
}

const lfp_kind lfp_plain_kind = {
    .size = sizeof(lfp_plain_pool),
    .plan = plan_plain,
    .buffer_size = plain_buffer_size,
    .init = init_plain,
    .destroy = destroy_plain,
    .acquire = lfp_plain_acquire,
    .release = lfp_plain_release,
    .acquire_n = lfp_plain_acquire_n,
    .acquire_run = acquire_run_of_one,
    .room = plain_room,
    .find_stretch = lfp_plain_find_stretch,
    .owns = plain_owns,
    .visit_live = lfp_plain_visit_live,
    .open_cache = open_magazines,
    .flush_cache = lfp_cache_flush,
    .reserve = reserve_plain,
    .trim = trim_plain,
    .end_all = lfp_plain_end_all,
    .reset_all = lfp_plain_reset_all,
    .free_all = lfp_plain_free_all,
    .cache_counts = lfp_plain_cache_counts,
    .finish_counts = finish_plain_counts,
};
