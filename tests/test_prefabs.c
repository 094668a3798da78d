/* Sets of pools. */
#include <stdio.h>

#include "fixtures.h"

enum { PELLET, LASER, MISSILE, PREFABS };

static const char pellet[8] = "pellet", laser[40] = "laser", missile[200] = "missile";

static const lfpool_config weapons[PREFABS] = {
    {.name = "pellet", .object_size = sizeof pellet, .prototype = pellet, .initial_objects = 100},
    {.name = "laser", .object_size = sizeof laser, .prototype = laser, .max_objects = 5000},
    {.name = "missile",
     .object_size = sizeof missile,
     .prototype = missile,
     .initial_objects = LFPOOL_NONE},
};

static uint64_t total_of(const lfpool_prefabs *prefabs, size_t prefab)
{
    return stats_of(lfpool_prefabs_at(prefabs, prefab)).total;
}

TEST_EACH(each_prefab_grows_on_its_own, PREFABS)
{
    static const uint64_t initial[PREFABS] = {100, 10, 0};
    lfpool_prefabs *prefabs = make_prefabs(weapons, PREFABS);
    REQUIRE_EQ(total_of(prefabs, (size_t)_i), initial[_i]);
    for (int i = 0; i < 1000; i++)
        REQUIRE(lfpool_spawn(prefabs, (size_t)_i));
    for (size_t prefab = 0; prefab < PREFABS; prefab++)
        REQUIRE(prefab == (size_t)_i ? total_of(prefabs, prefab) >= 1000
                                     : total_of(prefabs, prefab) == initial[prefab]);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), 1000);
}

/* Spawns all kinds in turn, checks that each is a fresh copy, spoils it, and despawns it. */
static void fire_mixed_volleys(size_t index, void *prefabs)
{
    enum { VOLLEY = 900 };
    void *objects[VOLLEY];
    for (int round = 0; round < 10; round++) {
        for (size_t i = 0; i < VOLLEY; i++) {
            const lfpool_config *weapon = &weapons[(index + i) % PREFABS];
            objects[i] = lfpool_spawn(prefabs, (size_t)(weapon - weapons));
            REQUIRE(memcmp(objects[i], weapon->prototype, weapon->object_size) == 0);
            memset(objects[i], 0xee, weapon->object_size);
        }
        for (size_t i = 0; i < VOLLEY; i++)
            REQUIRE_EQ(lfpool_despawn(prefabs, objects[i]), LFPOOL_OK);
    }
}

TEST_EACH(objects_go_back_unnamed_and_return_as_fresh_copies, 3)
{
    lfpool_prefabs *prefabs = make_prefabs(weapons, PREFABS);
    size_t threads = 1 + (size_t)_i;
    run_threads(threads, fire_mixed_volleys, prefabs);
    for (size_t prefab = 0; prefab < PREFABS; prefab++)
        REQUIRE_EQ(stats_of(lfpool_prefabs_at(prefabs, prefab)).releases, 3000 * threads);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), 0);
}

TEST_EACH(pool_is_found_by_index_name_or_object_among_hundreds, VARIANTS)
{
    enum { COUNT = 300, EACH = 30 };
    static lfpool_config configs[COUNT];
    static char names[COUNT][8];
    for (size_t i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "%zu", i * 7 % COUNT);
        configs[i] =
            of_variant(_i, CONFIG(.name = names[i], .object_size = 1 + i, .max_objects = EACH));
    }
    lfpool_prefabs *prefabs = make_prefabs(configs, COUNT);
    REQUIRE_EQ(lfpool_prefabs_count(prefabs), COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        lfpool *pool = lfpool_prefabs_at(prefabs, i);
        REQUIRE_EQ(lfpool_object_size(pool), 1 + i);
        REQUIRE(lfpool_prefabs_find(prefabs, names[i]) == pool);
        void **objects = take(pool, EACH);
        for (size_t j = 0; j < EACH; j++) {
            REQUIRE_EQ(lfpool_despawn(prefabs, objects[j]), LFPOOL_OK);
            REQUIRE(lfpool_prefabs_pool_of(prefabs, objects[j]) == pool);
        }
    }
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), 0);
}

TEST_EACH(unknown_prefab_name_or_object_gives_null, PREFABS + 1)
{
    lfpool_prefabs *prefabs = make_prefabs(weapons, (size_t)_i);
    lfpool *outsider = make_pool(weapons[PELLET]);
    REQUIRE(!lfpool_prefabs_at(prefabs, (size_t)_i) && !lfpool_prefabs_at(prefabs, SIZE_MAX));
    REQUIRE(!lfpool_spawn(prefabs, (size_t)_i) && !lfpool_spawn(prefabs, SIZE_MAX));
    const char *names[] = {"", "las", "lasers", "Laser", "zzz", NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        REQUIRE(!lfpool_prefabs_find(prefabs, names[i]));
    uintptr_t inside = (uintptr_t)lfpool_spawn(prefabs, PELLET) + 1;
    void *strangers[] = {take_one(outsider), names, (void *)inside, (void *)UINTPTR_MAX};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        REQUIRE(!lfpool_prefabs_pool_of(prefabs, strangers[i]));
        REQUIRE_EQ(lfpool_despawn(prefabs, strangers[i]), LFPOOL_FOREIGN);
    }
    REQUIRE(!lfpool_prefabs_pool_of(prefabs, NULL));
    REQUIRE_EQ(lfpool_despawn(prefabs, NULL), LFPOOL_OK);
    REQUIRE_EQ(lfpool_destroy(outsider), 1);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), _i > 0);
}

TEST(second_despawn_is_misuse_of_the_objects_own_pool)
{
    struct hook_counts counts = {0};
    lfpool_prefabs *prefabs = make_prefabs(
        (lfpool_config[]){weapons[PELLET], counting_misuse(weapons[LASER], &counts)}, 2);
    void *object = lfpool_spawn(prefabs, LASER);
    REQUIRE_EQ(lfpool_despawn(prefabs, object), LFPOOL_OK);
    REQUIRE_EQ(lfpool_despawn(prefabs, object), LFPOOL_NOT_LIVE);
    REQUIRE_EQ(counts.misuses, 1);
    REQUIRE_EQ(lfpool_prefabs_get_stats(prefabs).refused_releases, 1);
    lfpool_prefabs_destroy(prefabs);
}

static void require_no_set(const lfpool_config *configs, size_t count, lfpool_result why)
{
    lfpool_prefabs *prefabs = scratch(1, 1);
    REQUIRE_EQ(lfpool_prefabs_create(configs, count, &prefabs), why);
    REQUIRE(!prefabs);
}

TEST(create_makes_every_pool_or_none)
{
    struct hook_counts counts = {0};
    lfpool_config configs[] = {counting_hooks(CONFIG(.name = "laser", .object_size = 8), &counts),
                               weapons[PELLET], weapons[LASER]};
    require_no_set(configs, COUNT_OF(configs), LFPOOL_DUPLICATE_NAME);
    configs[2] = CONFIG(.name = "sizeless");
    require_no_set(configs, COUNT_OF(configs), LFPOOL_BAD_OBJECT_SIZE);
    REQUIRE_EQ(counts.destructs, counts.constructs);
    require_no_set(NULL, 1, LFPOOL_NULL_ARGUMENT);
    REQUIRE_EQ(lfpool_prefabs_create(weapons, PREFABS, NULL), LFPOOL_NULL_ARGUMENT);
    REQUIRE_EQ(lfpool_prefabs_destroy(NULL), 0);
}

TEST(unnamed_prefabs_are_not_duplicates)
{
    lfpool_prefabs *prefabs = make_prefabs(
        (lfpool_config[]){{.object_size = 8}, weapons[LASER], {.object_size = 8}}, PREFABS);
    REQUIRE(lfpool_prefabs_find(prefabs, "laser") == lfpool_prefabs_at(prefabs, LASER));
    lfpool_prefabs_destroy(prefabs);
}

TEST(advance_and_stats_are_summed_over_the_pools)
{
    struct hook_counts counts = {0};
    lfpool_config configs[PREFABS];
    for (size_t i = 0; i < PREFABS; i++)
        configs[i] = counting_misuse(
            CONFIG(.object_size = 8, .max_objects = 20 * (i + 1), .lifetime = 1 + i / 2), &counts);
    lfpool_prefabs *prefabs = make_prefabs(configs, PREFABS);
    for (size_t i = 0; i < 200; i++)
        lfpool_spawn(prefabs, i % PREFABS);
    REQUIRE_EQ(lfpool_prefabs_advance(prefabs, 1), 20 + 40);

    /* Every field is a uint64_t, so one loop covers those added later too. */
    union fields {
        lfpool_stats stats;
        uint64_t each[sizeof(lfpool_stats) / sizeof(uint64_t)];
    } sum = {0};
    for (size_t i = 0; i < PREFABS; i++) {
        lfpool *pool = lfpool_prefabs_at(prefabs, i);
        lfpool_despawn(prefabs, lfpool_spawn(prefabs, i));
        lfpool_release(pool, &sum);
        union fields one = {stats_of(pool)};
        for (size_t field = 0; field < COUNT_OF(sum.each); field++)
            sum.each[field] += one.each[field];
    }
    lfpool_stats summed = lfpool_prefabs_get_stats(prefabs);
    ck_assert_mem_eq(&summed, &sum.stats, sizeof summed);
    REQUIRE_EQ(summed.retired, 2);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), 60);
}

static lfpool_prefabs *partners;

static void despawn_partner(void *object, void *counts)
{
    ((struct hook_counts *)counts)->resets++;
    REQUIRE_EQ(lfpool_despawn(partners, *(void **)object), LFPOOL_OK);
}

TEST_EACH(reset_may_release_into_any_pool_while_the_set_is_destroyed, KINDS *KINDS)
{
    struct hook_counts counts = {0};
    lfpool_config config =
        counting_misuse(CONFIG(.object_size = sizeof(void *), .reset = despawn_partner), &counts);
    partners = make_prefabs(
        (lfpool_config[]){of_kind(_i % KINDS, config), of_kind(_i / KINDS, config)}, 2);
    for (size_t i = 0; i < 100; i++) {
        void **owner = lfpool_spawn(partners, i % 2);
        *owner = lfpool_spawn(partners, 1 - i % 2);
    }
    REQUIRE_EQ(lfpool_prefabs_destroy(partners), 200);
    REQUIRE(counts.resets == 200 && counts.misuses == 0);
}

/* Entities in a set */

TEST(set_may_mix_the_kinds_and_routes_each_handle_to_its_pool)
{
    enum { COUNT = 300, EACH = 70 };
    struct hook_counts counts = {0};
    static lfpool_config configs[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        configs[i] = counting_misuse(CONFIG(.object_size = 1 + i, KIND(i % 3)), &counts);
    lfpool_prefabs *prefabs = make_prefabs(configs, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        lfpool *pool = lfpool_prefabs_at(prefabs, i);
        void **objects = take(pool, EACH);
        for (size_t j = 0; configs[i].entities && j < EACH; j++) {
            lfpool_handle handle = lfpool_handle_of(pool, objects[j]);
            REQUIRE(lfpool_prefabs_resolve(prefabs, handle) == objects[j]);
            REQUIRE_EQ(lfpool_prefabs_retire(prefabs, handle), LFPOOL_OK);
            REQUIRE_EQ(lfpool_prefabs_retire(prefabs, handle), LFPOOL_NOT_LIVE);
            REQUIRE(!lfpool_prefabs_resolve(prefabs, handle));
        }
        REQUIRE_EQ(lfpool_prefabs_advance(prefabs, 1), configs[i].entities ? EACH : 0);
    }
    REQUIRE_EQ(counts.misuses, 0);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), (size_t)COUNT / 3 * EACH);
}

TEST_EACH(value_that_is_no_handle_of_the_set_names_nothing_in_it, PREFABS + 1)
{
    struct hook_counts counts = {0};
    lfpool_config entities = counting_misuse(CONFIG(.object_size = 8, .entities = true), &counts);
    lfpool_prefabs *prefabs =
        make_prefabs((lfpool_config[]){entities, of_kind(PLAIN, entities), entities}, (size_t)_i);
    lfpool *outsider = make_pool(entities);
    uint64_t seed = 1;
    for (uint64_t i = 0; i < 3000; i++) {
        lfpool_spawn(prefabs, i % PREFABS);
        const lfpool_handle values[] = {i, random_bits(&seed), UINT64_MAX - i,
                                        take_handle(outsider)};
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            REQUIRE(!lfpool_prefabs_resolve(prefabs, values[j]));
            REQUIRE_EQ(lfpool_prefabs_retire(prefabs, values[j]), LFPOOL_NOT_LIVE);
        }
    }
    REQUIRE_EQ(counts.misuses, 0);
    REQUIRE_EQ(lfpool_prefabs_destroy(prefabs), 1000 * (size_t)_i);
    lfpool_destroy(outsider);
}

static void retire_partner(void *object, void *context)
{
    (void)context;
    lfpool_prefabs_retire(partners, *(lfpool_handle *)object);
}

TEST(one_advance_finishes_a_cascade_that_runs_back_and_forth_through_the_set)
{
    enum { CHAIN = 200 };
    lfpool_config config = {
        .object_size = sizeof(lfpool_handle), .reset = retire_partner, .entities = true};
    partners = make_prefabs((lfpool_config[]){config, of_kind(PACKED, config), config}, PREFABS);
    lfpool_handle head = 0;
    for (size_t i = 0; i < CHAIN; i++) {
        lfpool_handle *link = lfpool_spawn(partners, i % PREFABS);
        *link = head;
        head = lfpool_handle_of(lfpool_prefabs_at(partners, i % PREFABS), link);
    }
    REQUIRE_EQ(lfpool_prefabs_retire(partners, head), LFPOOL_OK);
    REQUIRE_EQ(lfpool_prefabs_advance(partners, 1), CHAIN);
    for (size_t i = 0; i < PREFABS; i++)
        REQUIRE_EQ(lfpool_now(lfpool_prefabs_at(partners, i)), 1);
    REQUIRE_EQ(lfpool_prefabs_destroy(partners), 0);
}

static void spawn_sparks(void *object, void *sparks)
{
    (void)object;
    ((lfpool_handle *)sparks)[0] = take_handle(lfpool_prefabs_at(partners, 0));
    ((lfpool_handle *)sparks)[1] = take_handle(lfpool_prefabs_at(partners, 2));
}

TEST_EACH(what_a_hook_spawns_anywhere_in_the_set_joins_iteration_and_lives_its_full_time,
          ENTITY_KINDS)
{
    lfpool_handle sparks[2];
    lfpool_config spark = {.object_size = 8, .lifetime = 5, KIND(ENTITY + _i)};
    lfpool_config bomb = {
        .object_size = 8, .lifetime = 9, .expire = spawn_sparks, .context = sparks};
    partners = make_prefabs((lfpool_config[]){spark, bomb, spark}, PREFABS);
    REQUIRE(lfpool_spawn(partners, 1));
    REQUIRE_EQ(lfpool_prefabs_advance(partners, 9), 1);
    for (size_t i = 0; i < COUNT_OF(sparks); i++) {
        lfpool *pool = lfpool_prefabs_at(partners, 2 * i);
        require_iterated(pool, 1, (void *[]){lfpool_resolve(pool, sparks[i])}, 1);
        REQUIRE_EQ(lfpool_time_left(pool, sparks[i]), 5);
    }
    REQUIRE_EQ(lfpool_prefabs_destroy(partners), 2);
}
