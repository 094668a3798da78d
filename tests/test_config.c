/* What lfpool_create makes of a config, and the results that it gives. */
#include "fixtures.h"

static char buffer[64];

static bool construct_nothing(void *object, void *context)
{
    (void)object;
    (void)context;
    return true;
}

static void destruct_nothing(void *object, void *context)
{
    (void)object;
    (void)context;
}

static void migrate_nothing(void *object, const void *stored, size_t size, uint32_t version,
                            void *context)
{
    (void)object, (void)stored, (void)size, (void)version, (void)context;
}

#define SMALL .object_size = 8, .max_objects = 1

static const lfpool_column one_column[] = {{.size = 4}}, too_many[LFPOOL_MAX_COLUMNS + 1];

static const struct {
    lfpool_result error;
    lfpool_config config;
} wrong[] = {
    {LFPOOL_BAD_OBJECT_SIZE, {.max_objects = 1}},
    {LFPOOL_BAD_OBJECT_SIZE, {.object_size = GIB + 1, .max_objects = 1}},
    {LFPOOL_BAD_OBJECT_SIZE, {.object_size = SIZE_MAX, .max_objects = 1}},
    {LFPOOL_BAD_ALIGNMENT, {.object_size = 24, .alignment = 24, .max_objects = 1}},
    {LFPOOL_BAD_ALIGNMENT, {.object_size = 8, .alignment = 8192, .max_objects = 1}},
    {LFPOOL_INITIAL_ABOVE_MAX, {.object_size = 8, .initial_objects = 5, .max_objects = 4}},
    {LFPOOL_TOO_MANY_OBJECTS, {.object_size = 8, .max_objects = SIZE_MAX / 2, .memory = buffer}},
    {LFPOOL_TOO_MANY_OBJECTS, {.object_size = 8, .initial_objects = SIZE_MAX - 1}},
    {LFPOOL_PROTOTYPE_WITH_CONSTRUCT,
     {.object_size = 8, .max_objects = 1, .prototype = buffer, .construct = construct_nothing}},
    {LFPOOL_MEMORY_WITHOUT_MAX, {.object_size = 8, .memory = buffer, .memory_size = sizeof buffer}},
    {LFPOOL_MEMORY_TOO_SMALL, {.object_size = 8, .max_objects = 1, .memory = buffer}},
    {LFPOOL_SIZE_WITHOUT_MEMORY, {.object_size = 8, .max_objects = 1, .memory_size = MIB}},
    {LFPOOL_TOO_MANY_OBJECTS, {.object_size = 8, .initial_objects = SIZE_MAX - 1, .packed = true}},
    {LFPOOL_PACKED_WITH_CONSTRUCT, {SMALL, .packed = true, .construct = construct_nothing}},
    {LFPOOL_PACKED_WITH_CONSTRUCT, {SMALL, .packed = true, .destruct = destruct_nothing}},
    {LFPOOL_COLUMNS_WITHOUT_PACKED, {SMALL, .columns = one_column, .column_count = 1}},
    {LFPOOL_COLUMNS_WITHOUT_PACKED,
     {SMALL, .entities = true, .columns = one_column, .column_count = 1}},
    {LFPOOL_TOO_MANY_COLUMNS,
     {SMALL, .packed = true, .columns = too_many, .column_count = COUNT_OF(too_many)}},
    {LFPOOL_COUNT_WITHOUT_COLUMNS, {SMALL, .packed = true, .column_count = 1}},
    {LFPOOL_BAD_COLUMN_SIZE, {SMALL, WITH_COLUMNS({.size = 4}, {.size = 0})}},
    {LFPOOL_BAD_COLUMN_SIZE, {SMALL, WITH_COLUMNS({.size = GIB + 1})}},
    {LFPOOL_DUPLICATE_COLUMN,
     {SMALL, WITH_COLUMNS({.name = "x", .size = 4}, {.size = 4}, {.name = "x", .size = 8})}},
    {LFPOOL_KEEP_NEWEST_WITHOUT_ENTITIES, {SMALL, .keep_newest = 1}},
    {LFPOOL_SEED_WITHOUT_ENTITIES, {SMALL, .seed = 1}},
    {LFPOOL_VERSION_WITHOUT_ENTITIES, {SMALL, .version = 1}},
    {LFPOOL_MIGRATE_WITHOUT_ENTITIES, {SMALL, .migrate = migrate_nothing}},
    {LFPOOL_PARALLEL_FOR_WITHOUT_ENTITIES, {SMALL, .parallel_for = run_jobs_backwards}},
};

TEST_EACH(each_wrong_config_gets_its_own_error, COUNT_OF(wrong))
{
    lfpool *pool = (lfpool *)buffer;
    REQUIRE_EQ(lfpool_create(&wrong[_i].config, &pool), wrong[_i].error);
    REQUIRE(!pool);
}

TEST_EACH(memory_size_is_zero_unless_only_the_buffer_is_wrong, COUNT_OF(wrong))
{
    lfpool_result error = wrong[_i].error;
    REQUIRE_EQ(lfpool_memory_size(&wrong[_i].config) > 0,
               error == LFPOOL_MEMORY_TOO_SMALL || error == LFPOOL_SIZE_WITHOUT_MEMORY);
}

TEST_EACH(cap_beyond_what_a_pool_can_address_is_no_limit, KINDS)
{
    lfpool *pool = make_pool(of_kind(_i, CONFIG(.object_size = 8, .max_objects = SIZE_MAX)));
    take(pool, 5000);
    REQUIRE_EQ(lfpool_destroy(pool), 5000);
}

TEST(null_arguments_are_refused)
{
    lfpool *pool = (lfpool *)buffer;
    REQUIRE_EQ(lfpool_create(NULL, &pool), LFPOOL_NULL_ARGUMENT);
    REQUIRE(!pool);
    REQUIRE_EQ(lfpool_create(&CONFIG(.object_size = 8), NULL), LFPOOL_NULL_ARGUMENT);
    REQUIRE_EQ(lfpool_memory_size(NULL), 0);
}

#define RESULT_CODE(code, text) code,

TEST(each_result_has_its_own_string)
{
    const lfpool_result results[] = {LFPOOL_RESULTS(RESULT_CODE)(lfpool_result) 1000};
    REQUIRE_EQ(LFPOOL_OK, 0);
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        ck_assert_pstr_ne(lfpool_result_string(results[i]), NULL);
        for (size_t j = 0; j < i; j++)
            ck_assert_str_ne(lfpool_result_string(results[i]), lfpool_result_string(results[j]));
    }
}

TEST(name_is_copied)
{
    char name[] = "bullets";
    lfpool *pool = make_pool(CONFIG(.name = name, .object_size = 24));
    name[0] = 'm';
    ck_assert_str_eq(lfpool_name(pool), "bullets");
    REQUIRE_EQ(lfpool_object_size(pool), 24);
    lfpool_destroy(pool);
}

TEST(name_is_empty_by_default)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 1));
    ck_assert_str_eq(lfpool_name(pool), "");
    lfpool_destroy(pool);
}

static const struct {
    size_t initial, max, built;
} prewarming[] = {
    {0, 0, 10}, {0, 11, 10},     {0, 3, 3}, {LFPOOL_NONE, 0, 0}, {LFPOOL_NONE, 5, 0},
    {1, 0, 1},  {4097, 0, 4097}, {7, 7, 7}, {1025, 5000, 1025},
};

TEST_EACH(exactly_the_initial_objects_are_built, COUNT_OF(prewarming) * KINDS)
{
    struct hook_counts counts = {0};
    size_t built = prewarming[_i / KINDS].built;
    lfpool_config config = {.object_size = 40,
                            .initial_objects = prewarming[_i / KINDS].initial,
                            .max_objects = prewarming[_i / KINDS].max};
    lfpool *pool = make_pool(of_kind(_i % KINDS, counting_hooks(config, &counts)));
    REQUIRE_EQ(counts.constructs, is_packed(pool) ? 0 : built);
    take(pool, built);
    REQUIRE_EQ(stats_of(pool).total, built);
    REQUIRE_EQ(stats_of(pool).growths, 0);
    lfpool_destroy(pool);
}

TEST_EACH(default_prewarm_is_ten_objects_or_as_many_as_fit_in_1_mib, KINDS)
{
    static const struct {
        size_t size, built;
    } cases[] = {{1, 10}, {100 * KIB, 10}, {110 * KIB, 9}, {256 * KIB, 4}, {MIB, 1}, {MIB + 1, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lfpool *pool = make_pool(of_kind(_i, CONFIG(.object_size = cases[i].size)));
        REQUIRE_EQ(stats_of(pool).total, cases[i].built);
        REQUIRE(is_filled_with(take_one(pool), cases[i].size, 0));
        lfpool_destroy(pool);
    }
}

static const struct {
    size_t size, alignment, expected;
} layouts[] = {
    {1, 0, 1},    {3, 0, 1},       {6, 0, 2},       {12, 0, 4},         {24, 0, 8},
    {48, 0, 16},  {64, 0, 16},     {5001, 0, 1},    {7, 1, 1},          {8, 32, 32},
    {64, 64, 64}, {100, 256, 256}, {1, 4096, 4096}, {4096, 4096, 4096},
};

TEST_EACH(objects_are_aligned_and_do_not_overlap, COUNT_OF(layouts))
{
    enum { COUNT = 250 };
    size_t size = layouts[_i].size;
    lfpool_config config = {
        .object_size = size, .alignment = layouts[_i].alignment, .max_objects = COUNT};
    for (int variant = 0; variant < VARIANTS; variant++) {
        lfpool *pool = make_pool(of_variant(variant, config));
        void **objects = take(pool, COUNT);
        for (int i = 0; i < COUNT; i++) {
            REQUIRE_EQ((uintptr_t)objects[i] % layouts[_i].expected, 0);
            memset(objects[i], i, size);
        }
        for (int i = 0; i < COUNT; i++)
            REQUIRE(is_filled_with(objects[i], size, (unsigned char)i));
        give(pool, objects, COUNT);
        REQUIRE_EQ(lfpool_destroy(pool), 0);
    }
}
