/* Saves survive a patch of the game, and a new version of the format. */
#include "fixtures.h"
#include "stored_snapshot.h"

/* The format */

TEST_EACH(stored_snapshots_of_format_version_1_restore, ENTITY_KINDS)
{
    require_version1_restores(_i);
}

TEST_EACH(stored_snapshots_of_format_version_2_restore_and_are_written_alike, ENTITY_KINDS)
{
    require_version2_restores(_i);
}

/* However high the slots in which 0.3.0 had them. */
TEST_EACH(cap_counts_the_objects_of_a_version_1_snapshot,
          COUNT_OF(stored_version1) * ENTITY_VARIANTS)
{
    const char *name = stored_version1[_i / ENTITY_VARIANTS].name;
    struct stored_scene scene = *stored_version1[_i / ENTITY_VARIANTS].scene;
    lfpool_config config = stored_config(false);
    config.max_objects = stored_in_use(scene);
    lfpool *pool = make_entities(_i % ENTITY_VARIANTS, config);
    restore_stored(pool, name);
    restore(pool, snapshot_of(pool));
    require_stored_scene(pool, NULL, scene);
    audit_and_empty(pool);
    lfpool_destroy(pool);

    config.max_objects--;
    pool = make_pool(config);
    REQUIRE_EQ(lfpool_restore(pool, stored_bytes, read_stored(name)), LFPOOL_EXHAUSTED);
    lfpool_destroy(pool);
}

TEST_EACH(handles_of_version_1_stay_stale_as_the_game_goes_on,
          COUNT_OF(stored_version1) * ENTITY_KINDS)
{
    lfpool *pool = make_pool(stored_config(_i % ENTITY_KINDS));
    restore_stored(pool, stored_version1[_i / ENTITY_KINDS].name);
    lfpool_advance(pool, 0);
    lfpool_handle old[256];
    size_t count = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (struct stored_object *object; (object = lfpool_next(&cursor));)
        REQUIRE_EQ(lfpool_retire(pool, old[count++] = object->self), LFPOOL_OK);
    for (size_t frame = 0; frame < SCALED(20); frame++) {
        lfpool_clear(pool);
        spawn_in(pool, frame % 2, 2, 5000);
        for (size_t i = 0; i < count; i++)
            REQUIRE(!lfpool_resolve(pool, old[i]));
    }
    lfpool_destroy(pool);
}

TEST_EACH(set_that_came_from_version_1_is_saved_and_restored_whole, ENTITY_KINDS)
{
    lfpool_prefabs *old = create_stored_set(stored_config(_i), stored_config(_i));
    lfpool_prefabs *set = create_stored_set(stored_config(!_i), stored_config(_i));
    restore_stored_set_of_version1(old);
    REQUIRE_EQ(try_restore_set(set, snapshot_of_set(old)), LFPOOL_OK);
    require_stored_set(set);
    lfpool_prefabs_destroy(old);
    lfpool_prefabs_destroy(set);
}

TEST(version_1_has_no_checksum_and_is_refused_when_cut_short)
{
    lfpool *pool = make_pool(stored_config(true));
    size_t size = read_stored("version1-set3");
    REQUIRE_EQ(lfpool_snapshot_checksum(stored_bytes, size), 0);
    while (size-- > 0)
        REQUIRE_EQ(lfpool_restore(pool, stored_bytes, size), LFPOOL_SNAPSHOT_CUT_SHORT);
    lfpool_destroy(pool);
}

TEST(version_1_with_any_byte_changed_is_refused_by_name_or_gives_a_sound_pool)
{
    static const unsigned char flips[] = {0x01, 0x80, 0xff};
    size_t size = read_stored("version1-set3"), malformed = 0;
    for (size_t i = 0; i < size / 2 * COUNT_OF(flips); i++) {
        lfpool *pool = make_pool(stored_config(i % 2));
        stored_bytes[i / COUNT_OF(flips)] ^= flips[i % COUNT_OF(flips)];
        lfpool_result result = lfpool_restore(pool, stored_bytes, size);
        stored_bytes[i / COUNT_OF(flips)] ^= flips[i % COUNT_OF(flips)];
        malformed += result == LFPOOL_SNAPSHOT_MALFORMED;
        REQUIRE(result != LFPOOL_NO_MEMORY && stats_of(pool).bytes < MIB);
        audit_and_empty(pool);
        lfpool_destroy(pool);
    }
    REQUIRE(malformed > 0);
}

static lfpool *patched;
static size_t migrations;

static void add_columns(void *object, const void *stored, size_t size, uint32_t version,
                        void *context)
{
    (void)context;
    REQUIRE(version == 0 && size == sizeof(struct stored_object));
    const struct stored_object *old = stored;
    *(struct stored_object *)object = *old;
    *(uint32_t *)lfpool_field(patched, object, 0) = 3 * (uint32_t)old->number;
    *(uint8_t *)lfpool_field(patched, object, 1) = (uint8_t)old->number;
}

TEST(format_version_1_migrates_as_version_0)
{
    lfpool_config config = stored_columns_config();
    config.object_size += 8;
    config.migrate = add_columns;
    patched = make_pool(config);
    restore_stored(patched, "version1-parts");
    require_stored_scene(patched, NULL, stored_large);
    lfpool_destroy(patched);
}

/* The game's own versions */

enum { COUNT = 300, CLOCK = 77, OLD = 4, OLD_SIZE = 16, PROTOTYPE_BYTE = 0x70 };

static lfpool_handle handles[COUNT];

/* Object i holds i, and its element in column c the byte i + c. The last third are new, and each
 * tenth is retired. */
static struct snapshot save_old_game(lfpool_config config)
{
    config.object_size = OLD_SIZE;
    config.entities = true;
    config.version = OLD;
    lfpool *pool = make_pool(config);
    for (size_t i = 0; i < COUNT; i++) {
        if (i == COUNT - COUNT / 3)
            lfpool_advance(pool, CLOCK);
        void *object = memset(take_one(pool), (unsigned char)i, OLD_SIZE);
        for (size_t c = 0; c < config.column_count; c++)
            memset(lfpool_field(pool, object, c), (unsigned char)(i + c), config.columns[c].size);
        handles[i] = lfpool_handle_of(pool, object);
    }
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE_EQ(i % 10 ? lfpool_release_after(pool, handles[i], i)
                          : lfpool_retire(pool, handles[i]),
                   LFPOOL_OK);
    struct snapshot saved = snapshot_of(pool);
    lfpool_destroy(pool);
    return saved;
}

/* The pool has old bytes of its own, and keeps them if the save is refused. */
static lfpool_result load(struct snapshot saved, lfpool_config config)
{
    config.object_size = config.object_size ? config.object_size : OLD_SIZE;
    config.entities = true;
    patched = make_pool(config);
    for (size_t i = 0; i < COUNT; i++) {
        void *object = memset(take_one(patched), 0xee, config.object_size);
        for (size_t c = 0; c < config.column_count; c++)
            memset(lfpool_field(patched, object, c), 0xee, config.columns[c].size);
    }
    struct snapshot before = snapshot_of(patched);
    lfpool_result result = lfpool_restore(patched, saved.bytes, saved.size);
    if (result != LFPOOL_OK) {
        REQUIRE(are_equal(snapshot_of(patched), before) && migrations == 0);
        lfpool_destroy(patched);
        return result;
    }
    REQUIRE(lfpool_now(patched) == CLOCK && stats_of(patched).retired == COUNT / 10);
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE_EQ(lfpool_time_left(patched, handles[i]), i % 10 ? i : 0);
    audit(patched);
    return result;
}

/* Each live object's element is `byte`, plus `step` for each object before it. */
static void require_column(size_t column, size_t size, size_t byte, size_t step)
{
    for (size_t i = 1; i < COUNT; i += i % 10 == 9 ? 2 : 1) {
        const void *element = lfpool_field(patched, lfpool_resolve(patched, handles[i]), column);
        REQUIRE(is_filled_with(element, size, (unsigned char)(byte + step * i)));
    }
}

TEST(named_columns_are_matched_added_and_dropped)
{
    char name[] = "x";
    struct snapshot saved =
        save_old_game(CONFIG(WITH_COLUMNS({"x", 4, NULL}, {"gone", 8, NULL}, {"y", 2, NULL})));
    REQUIRE_EQ(
        load(saved, CONFIG(.version = OLD + 1, WITH_COLUMNS({"y", 2, NULL}, {"new", 2, "pp"},
                                                            {"zeros", 8, NULL}, {name, 4, NULL}))),
        LFPOOL_OK);
    name[0] = 'z';
    restore(patched, saved);
    require_column(0, 2, 2, 1);
    require_column(1, 2, 'p', 0);
    require_column(2, 8, 0, 0);
    require_column(3, 4, 0, 1);
    lfpool_destroy(patched);
}

TEST(unnamed_columns_are_matched_by_position)
{
    struct snapshot saved = save_old_game(CONFIG(WITH_COLUMNS({.size = 4}, {.size = 4})));
    REQUIRE_EQ(load(saved, CONFIG(.version = OLD + 1,
                                  WITH_COLUMNS({"new", 4, NULL}, {.size = 4}, {NULL, 1, "p"}))),
               LFPOOL_OK);
    require_column(0, 4, 0, 0);
    require_column(1, 4, 1, 1);
    require_column(2, 1, 'p', 0);
    lfpool_destroy(patched);
}

TEST(pool_that_is_not_packed_drops_an_older_versions_columns)
{
    struct snapshot saved = save_old_game(CONFIG(WITH_COLUMNS({"x", 4, NULL})));
    REQUIRE_EQ(load(saved, CONFIG(.version = OLD + 1)), LFPOOL_OK);
    REQUIRE(is_filled_with(lfpool_resolve(patched, handles[7]), OLD_SIZE, 7));
    lfpool_destroy(patched);
}

static const size_t new_sizes[] = {OLD_SIZE, 8, 48};

/* It adds one to every byte that the old object had. */
static void migrate(void *object, const void *stored, size_t size, uint32_t version, void *context)
{
    const lfpool_config *config = context;
    REQUIRE(size == OLD_SIZE && version == OLD && (uintptr_t)stored % 16 == 0);
    unsigned char byte = *(const unsigned char *)stored;
    REQUIRE(is_filled_with(stored, size, byte));
    REQUIRE(is_filled_with(object, config->object_size,
                           config->object_size == size ? byte
                           : config->prototype         ? PROTOTYPE_BYTE
                                                       : 0));
    memset(object, 0xff, config->object_size);
    REQUIRE(is_filled_with(stored, size, byte));
    memset(object, byte + 1, config->object_size);
    unsigned char *element = lfpool_field(patched, object, 0);
    REQUIRE(config->packed ? element && *element == byte : !element);
    migrations++;
}

TEST_EACH(migrate_runs_for_each_object_which_starts_as_its_old_bytes_or_its_prototype,
          COUNT_OF(new_sizes) * 2 * ENTITY_KINDS)
{
    struct snapshot saved = save_old_game(CONFIG(WITH_COLUMNS({"x", 1, NULL})));
    lfpool_config config = {.object_size = new_sizes[_i / 4],
                            .version = OLD + 9,
                            .migrate = migrate,
                            .context = &config,
                            .packed = _i % 2,
                            .columns = &(lfpool_column){"x", 1, NULL},
                            .column_count = (size_t)_i % 2};
    config.columns = config.packed ? config.columns : NULL;
    if (_i / 2 % 2)
        config.prototype = memset(scratch(1, 48), PROTOTYPE_BYTE, 48);
    REQUIRE_EQ(load(saved, config), LFPOOL_OK);
    REQUIRE_EQ(migrations, COUNT); /* the retired too, whose reset is still to run */
    for (size_t i = 1; i < COUNT; i += 2)
        REQUIRE(is_filled_with(lfpool_resolve(patched, handles[i]), config.object_size,
                               (unsigned char)(i + 1)));
    restore(patched, snapshot_of(patched));
    REQUIRE_EQ(migrations, COUNT);
    lfpool_destroy(patched);
}

static const struct {
    lfpool_result why;
    lfpool_config config;
} refusals[] = {
    {LFPOOL_SNAPSHOT_TOO_NEW,
     {.version = OLD - 1, .migrate = migrate, WITH_COLUMNS({"x", 4, NULL})}},
    {LFPOOL_SNAPSHOT_TOO_NEW, {WITH_COLUMNS({"x", 4, NULL})}},
    {LFPOOL_SNAPSHOT_OTHER_LAYOUT,
     {.version = OLD + 1, .object_size = 24, WITH_COLUMNS({"x", 4, NULL})}},
    {LFPOOL_SNAPSHOT_OTHER_LAYOUT,
     {.version = OLD, .object_size = 24, .migrate = migrate, WITH_COLUMNS({"x", 4, NULL})}},
    {LFPOOL_SNAPSHOT_OTHER_COLUMN_SIZE,
     {.version = OLD + 1, .migrate = migrate, WITH_COLUMNS({"x", 8, NULL})}},
    {LFPOOL_SNAPSHOT_OTHER_COLUMN_SIZE, {.version = OLD, WITH_COLUMNS({"x", 8, NULL})}},
    {LFPOOL_SNAPSHOT_OTHER_COLUMNS, {.version = OLD}},
    {LFPOOL_SNAPSHOT_OTHER_COLUMNS, {.version = OLD, WITH_COLUMNS({"y", 4, NULL})}},
    {LFPOOL_SNAPSHOT_OTHER_COLUMNS, {.version = OLD, WITH_COLUMNS({"x", 4, NULL}, {"y", 4, NULL})}},
};

TEST_EACH(each_difference_that_cannot_be_bridged_is_refused_by_name, COUNT_OF(refusals))
{
    struct snapshot saved = save_old_game(CONFIG(WITH_COLUMNS({"x", 4, NULL})));
    REQUIRE_EQ(load(saved, refusals[_i].config), refusals[_i].why);
}
