/* What an entity pool's calls cost, shown without a stopwatch: by the memory that they leave alone,
 * and by the instructions that they run.
 */
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "fixtures.h"
#include "system.h"

/* Changes the protection of the whole pages between two addresses. */
static void protect(const void *start, const void *end, int protection)
{
    uintptr_t first = ((uintptr_t)start / page_size() + 1) * page_size();
    uintptr_t last = (uintptr_t)end / page_size() * page_size();
    REQUIRE(first < last && mprotect((void *)first, last - first, protection) == 0);
}

TEST(iteration_and_advance_read_neither_objects_nor_holes)
{
    lfpool *pool = make_entities(BUFFERED, CONFIG(.object_size = 64, .lifetime = 2));
    void **objects = take(pool, ROOMY_CAP);
    const void *first = objects[0], *last = objects[ROOMY_CAP - 1];
    size_t live = thin_out(pool, objects, ROOMY_CAP, 2);
    protect(first, last, PROT_NONE);
    REQUIRE_EQ(count_iterated(pool, 0, 1), live);
    REQUIRE_EQ(lfpool_advance(pool, 2), live);
    protect(first, last, PROT_READ | PROT_WRITE);
    lfpool_destroy(pool);
}

/* A sanitizer's own work would swamp the counts. */
#ifndef SANITIZED

struct scene {
    int kind;
    size_t objects, pools, parts;
};

/* The second scene may take up to twice the instructions of the first. */
static void require_same_cost(void (*body)(void *), struct scene small, struct scene large)
{
    size_t most = 2 * count_instructions(body, &small, 1000000);
    ck_assert_uint_le(count_instructions(body, &large, most), most);
}

static void play_frame(lfpool *pool, size_t parts)
{
    lfpool_cursor cursor = lfpool_iterate(pool, parts - 1, parts);
    lfpool_release(pool, lfpool_acquire_in(&cursor));
    touch_pool(0, pool);
    REQUIRE_EQ(lfpool_advance(pool, 1), 2);
    REQUIRE_EQ(count_iterated(pool, 0, 1), 30);
}

/* The survivors are the spike's last. */
static void play_after_spike(void *context)
{
    const struct scene *scene = context;
    lfpool *pool = make_pool(CONFIG(.object_size = 8, .lifetime = 1000, KIND(scene->kind)));
    for (size_t i = 0; i < scene->objects; i++) {
        lfpool_cursor cursor = lfpool_iterate(pool, i % scene->parts, scene->parts);
        lfpool_release_after(pool, lfpool_handle_of(pool, lfpool_acquire_in(&cursor)), 2);
    }
    take(pool, 30);
    lfpool_advance(pool, 1);
    lfpool_advance(pool, 1);
    for (int frame = 0; frame < 3; frame++)
        play_frame(pool, scene->parts);
    mark_instructions();
    play_frame(pool, scene->parts);
    mark_instructions();
}

TEST_WITH(frame_costs_no_more_after_a_spike, ENTITY_KINDS, "slow")
{
    require_same_cost(play_after_spike, (struct scene){ENTITY + _i, .parts = 1},
                      (struct scene){ENTITY + _i, .objects = 1000000, .parts = 1});
}

TEST_WITH(frame_costs_no_more_for_parts_that_spawn_nothing, ENTITY_KINDS, "slow")
{
    require_same_cost(play_after_spike, (struct scene){ENTITY + _i, .parts = 1},
                      (struct scene){ENTITY + _i, .objects = 4096, .parts = 4096});
}

static lfpool_prefabs *set;

static void retire_next(void *object, void *context)
{
    static size_t links;
    (void)context;
    if (++links == 3 || links == 13)
        mark_instructions();
    lfpool_prefabs_retire(set, *(lfpool_handle *)object);
}

/* The chain's links lie scattered among the objects. */
static void run_cascade(void *context)
{
    const struct scene *scene = context;
    lfpool_config *configs = scratch(scene->pools, sizeof *configs);
    for (size_t i = 0; i < scene->pools; i++)
        configs[i] = CONFIG(.object_size = 8, .reset = retire_next, KIND(scene->kind));
    set = make_prefabs(configs, scene->pools);
    lfpool *pool = lfpool_prefabs_at(set, scene->pools / 2);
    void **objects = take(pool, scene->objects);
    lfpool_handle head = 0;
    for (size_t i = 0; i < 20; i++) {
        lfpool_handle *link = objects[i * 7 % 20 * (scene->objects / 20)];
        *link = head;
        head = lfpool_handle_of(pool, link);
    }
    lfpool_prefabs_advance(set, 1);
    lfpool_retire(pool, head);
    lfpool_prefabs_advance(set, 1);
}

TEST_WITH(link_of_a_cascade_costs_no_more_in_a_large_pool_or_set, 2 * ENTITY_KINDS, "slow")
{
    int kind = ENTITY + _i % ENTITY_KINDS;
    require_same_cost(run_cascade, (struct scene){kind, .objects = 1000, .pools = 1},
                      _i / ENTITY_KINDS ? (struct scene){kind, .objects = 1000, .pools = 1000}
                                        : (struct scene){kind, .objects = 1000000, .pools = 1});
}

static void fail_at_the_cap(void *context)
{
    const struct scene *scene = context;
    lfpool *pool =
        make_pool(CONFIG(.object_size = 8, .max_objects = scene->objects, KIND(scene->kind)));
    take(pool, scene->objects);
    lfpool_advance(pool, 1);
    lfpool_cursor cursor = lfpool_iterate(pool, 1, 8);
    for (int attempt = 0; attempt < 2; attempt++) {
        REQUIRE(!lfpool_acquire(pool) && !lfpool_acquire_in(&cursor));
        mark_instructions();
    }
}

TEST_WITH(failed_acquire_at_the_cap_does_not_search, ENTITY_KINDS, "slow")
{
    require_same_cost(fail_at_the_cap, (struct scene){ENTITY + _i, .objects = 64},
                      (struct scene){ENTITY + _i, .objects = 200000});
}

#endif
