/* Checks the snapshots in tests/data, which every later release must restore, on every platform.
 * They were written on x86-64, those of version 1 by release 0.3.0, and must never be written
 * again.
 */
#ifndef TESTS_STORED_SNAPSHOT_H
#define TESTS_STORED_SNAPSHOT_H

#include <lfpool/lfpool.h>
#include <string.h>

#include "support/require.h"

#define STORED_CLOCK UINT64_C(0x123456789)

/* Its fields are little-endian, as every tested platform is. */
struct stored_object {
    uint64_t number;
    lfpool_handle self, first; /* `first` names object 0, in a set that of the first pool */
};

/* An object's number gives its state, as a letter: live, retired, new, or absent. The letters of
 * `start` come first, and those of `cycle` repeat from 0. */
struct stored_scene {
    size_t numbers;
    const char *start, *cycle;
};

static const struct stored_scene stored_slots = {130, "llnrllnrllnrllnrllnr", "ll-r"};
static const struct stored_scene stored_large = {160, "", "llrnr"};
static const struct stored_scene stored_small = {40, "", "llrnr"};

static inline size_t stored_count(struct stored_scene scene, size_t from, size_t to, char state)
{
    size_t count = 0;
    for (size_t i = from; i < to; i++)
        count += state ==
                 (i < strlen(scene.start) ? scene.start[i] : scene.cycle[i % strlen(scene.cycle)]);
    return count;
}

static inline size_t stored_in_use(struct stored_scene scene)
{
    return scene.numbers - stored_count(scene, 0, scene.numbers, '-');
}

static inline lfpool_config stored_config(bool is_packed)
{
    return (lfpool_config){
        .object_size = sizeof(struct stored_object), .entities = true, .packed = is_packed};
}

/* The pool of version2.snapshot, and the last of its set. An object's elements are three times its
 * number, and its number. */
static inline lfpool_config stored_columns_config(void)
{
    static const lfpool_column columns[] = {{"triple", 4, NULL}, {NULL, 1, NULL}};
    lfpool_config config = stored_config(true);
    config.columns = columns;
    config.column_count = 2;
    config.version = 3;
    return config;
}

/* Of its four pools, the second is plain and the third has no name. */
static inline lfpool_prefabs *create_stored_set(lfpool_config first, lfpool_config last)
{
    lfpool_config configs[] = {first, {.name = "vectors", .object_size = 12}, first, last};
    configs[0].name = "ships";
    configs[3].name = "sparks";
    lfpool_prefabs *set;
    REQUIRE_EQ(lfpool_prefabs_create(configs, 4, &set), LFPOOL_OK);
    return set;
}

static unsigned char stored_bytes[8192], stored_again[sizeof stored_bytes];

/* Reads a file into stored_bytes, and returns its size. */
static inline size_t read_stored(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "tests/data/%s.snapshot", name);
    FILE *file = fopen(path, "rb");
    if (!file)
        FAIL("cannot open %s; run the tests from the top of the source tree", path);
    size_t size = fread(stored_bytes, 1, sizeof stored_bytes, file);
    fclose(file);
    return size;
}

/* Iteration gives each object of these states once. */
static inline void require_stored_objects(lfpool *pool, lfpool_prefabs *set,
                                          struct stored_scene scene, const char *states)
{
    bool is_given[256] = {false};
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (const struct stored_object *object; (object = lfpool_next(&cursor));) {
        uint64_t number = object->number;
        REQUIRE(number < scene.numbers && !is_given[number]);
        is_given[number] = true;
        REQUIRE(lfpool_resolve(pool, object->self) == object);
        REQUIRE(!set || lfpool_prefabs_resolve(set, object->self) == object);
        const struct stored_object *first =
            set ? lfpool_prefabs_resolve(set, object->first) : lfpool_resolve(pool, object->first);
        REQUIRE(first && first->self == object->first && first->number == 0);
        REQUIRE_EQ(lfpool_time_left(pool, object->self),
                   number % 3 ? number << number % 40 : LFPOOL_NEVER);
        const uint32_t *triple = lfpool_field(pool, object, 0);
        REQUIRE(!triple ||
                (*triple == 3 * number && *(uint8_t *)lfpool_field(pool, object, 1) == number));
    }
    for (size_t i = 0; i < scene.numbers; i++)
        REQUIRE_EQ(is_given[i], stored_count(scene, i, i + 1, states[0]) +
                                    stored_count(scene, i, i + 1, states[1]));
}

static inline void require_stored_scene(lfpool *pool, lfpool_prefabs *set,
                                        struct stored_scene scene)
{
    REQUIRE_EQ(lfpool_now(pool), STORED_CLOCK);
    REQUIRE_EQ(lfpool_get_stats(pool).in_use, stored_in_use(scene));
    require_stored_objects(pool, set, scene, "l");
    REQUIRE_EQ(lfpool_advance(pool, 0), stored_count(scene, 0, scene.numbers, 'r'));
    require_stored_objects(pool, set, scene, "ln");
}

static inline void restore_stored(lfpool *pool, const char *name)
{
    size_t size = read_stored(name);
    REQUIRE_EQ(lfpool_restore(pool, stored_bytes, size), LFPOOL_OK);
}

static const struct {
    const char *name;
    const struct stored_scene *scene;
} stored_version1[] = {{"version1", &stored_slots},
                       {"version1-parts", &stored_large}, /* spawned in 64 parts */
                       {"version1-wrapped", &stored_small},
                       {"version1-set0", &stored_small}};

/* Version 1 has a file for each entity pool of a set. */
static inline void restore_stored_set_of_version1(lfpool_prefabs *set)
{
    restore_stored(lfpool_prefabs_at(set, 3), "version1-set3");
    restore_stored(lfpool_prefabs_at(set, 0), "version1-set0");
    restore_stored(lfpool_prefabs_at(set, 2), "version1-set2");
}

static inline void require_stored_set(lfpool_prefabs *set)
{
    for (size_t i = 0; i < 4; i++)
        if (i != 1)
            require_stored_scene(lfpool_prefabs_at(set, i), set, stored_small);
}

static inline void require_version1_restores(bool is_packed)
{
    lfpool_config config = stored_config(is_packed);
    for (size_t i = 0; i < sizeof stored_version1 / sizeof *stored_version1; i++) {
        lfpool *pool;
        REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_OK);
        restore_stored(pool, stored_version1[i].name);
        require_stored_scene(pool, NULL, *stored_version1[i].scene);
        lfpool_destroy(pool);
    }
    lfpool_prefabs *set = create_stored_set(config, config);
    restore_stored_set_of_version1(set);
    require_stored_set(set);
    lfpool_prefabs_destroy(set);
}

/* While version 2 is the one that is written, every platform must write these very bytes. */
static inline void require_version2_restores(bool is_packed)
{
    lfpool *pool;
    lfpool_config config = stored_columns_config();
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_OK);
    size_t size = read_stored("version2");
    REQUIRE_EQ(lfpool_restore(pool, stored_bytes, size), LFPOOL_OK);
    REQUIRE_EQ(lfpool_snapshot(pool, stored_again, size), LFPOOL_OK);
    REQUIRE(memcmp(stored_again, stored_bytes, size) == 0);
    require_stored_scene(pool, NULL, stored_large);
    lfpool_destroy(pool);

    lfpool_prefabs *set = create_stored_set(stored_config(is_packed), config);
    size = read_stored("version2-set");
    REQUIRE_EQ(lfpool_prefabs_restore(set, stored_bytes, size), LFPOOL_OK);
    REQUIRE_EQ(lfpool_prefabs_snapshot(set, stored_again, size), LFPOOL_OK);
    REQUIRE(memcmp(stored_again, stored_bytes, size) == 0);
    require_stored_set(set);
    lfpool_prefabs_destroy(set);
}

#endif
