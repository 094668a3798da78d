/* Packed pools: their layout, columns, and the calls on runs. */
#include "fixtures.h"

enum { MANY = 10000 };

static const struct {
    size_t size, alignment, stride;
} layouts[] = {{1, 0, 1}, {12, 0, 12}, {32, 0, 32}, {20, 16, 32}, {65, 64, 128}, {1000, 0, 1000}};

TEST_EACH(objects_lie_side_by_side_with_no_holes_whatever_has_died, COUNT_OF(layouts) * STORAGES)
{
    size_t stride = layouts[_i / STORAGES].stride;
    lfpool *pool = make_pool(with_storage(
        _i % STORAGES, CONFIG(.object_size = layouts[_i / STORAGES].size, .packed = true,
                              .alignment = layouts[_i / STORAGES].alignment, .max_objects = MANY)));
    size_t live = thin_out(pool, take(pool, MANY), MANY, 2), given = 0, runs = 0, length;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1), by_one = cursor;
    for (char *first; (first = lfpool_next_run(&cursor, &length)); runs++, given += length)
        for (size_t i = 0; i < length; i++)
            REQUIRE(first + i * stride == lfpool_next(&by_one));
    REQUIRE_EQ(given, live);
    ck_assert_uint_lt(runs, 20);
    lfpool_destroy(pool);
}

TEST(no_run_is_longer_than_the_most)
{
    enum { COUNT = 20 * LFPOOL_MAX_RUN };
    lfpool *pool = make_pool(CONFIG(.object_size = 1, .packed = true, .initial_objects = COUNT));
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t left = COUNT, count; left > 0; left -= count)
        REQUIRE(lfpool_acquire_run(&cursor, left, &count) && count <= LFPOOL_MAX_RUN);
    lfpool_advance(pool, 0);
    audit(pool);
    REQUIRE_EQ(lfpool_destroy(pool), COUNT);
}

/* Columns */

/* Every way of copying an element, and every alignment. */
static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 1000};

enum { COLUMNS = COUNT_OF(sizes), PROTOTYPE_BYTE = 0x70 };

/* The odd columns have a prototype. The config's own arrays are spoiled after create. */
static lfpool *make_columns(int storage, lfpool_config config)
{
    lfpool_column columns[COLUMNS];
    unsigned char prototype[1000];
    memset(prototype, PROTOTYPE_BYTE, sizeof prototype);
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i] = (lfpool_column){.size = sizes[i], .prototype = i % 2 ? prototype : NULL};
    config.object_size = sizeof(size_t);
    config.packed = true;
    config.columns = columns;
    config.column_count = COLUMNS;
    lfpool *pool = make_pool(with_storage(storage, config));
    memset(prototype, 0xff, sizeof prototype);
    memset(columns, 0xff, sizeof columns);
    return pool;
}

static void require_fresh(const lfpool *pool, const size_t *object)
{
    REQUIRE_EQ(*object, 0);
    for (size_t i = 0; i < COLUMNS; i++)
        REQUIRE(is_filled_with(lfpool_field(pool, object, i), sizes[i], i % 2 * PROTOTYPE_BYTE));
}

static void mark(const lfpool *pool, size_t *object, size_t number)
{
    *object = number;
    for (size_t i = 0; i < COLUMNS; i++)
        memset(lfpool_field(pool, object, i), (unsigned char)(number + i), sizes[i]);
}

static void require_mark(const lfpool *pool, const size_t *object)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        const void *element = lfpool_field(pool, object, i);
        size_t alignment = sizes[i] & -sizes[i];
        REQUIRE((uintptr_t)element % (alignment < 16 ? alignment : 16) == 0);
        REQUIRE(is_filled_with(element, sizes[i], (unsigned char)(*object + i)));
    }
}

/* In each of the ways to acquire. */
static size_t *take_any_way(lfpool *pool, size_t way)
{
    lfpool_cursor cursor = lfpool_iterate(pool, way / 4 % 3, 3);
    void *object = NULL;
    if (way % 4 == 0)
        REQUIRE_EQ(lfpool_acquire_n(pool, &object, 1), LFPOOL_OK);
    else if (way % 4 == 1)
        object = lfpool_acquire_in(&cursor);
    else if (way % 4 == 2)
        object = lfpool_acquire_run(&cursor, 1, &(size_t){0});
    return object ? object : take_one(pool);
}

TEST_EACH(object_and_elements_start_fresh_and_follow_their_handle, STORAGES)
{
    enum { EACH = 400, FRAMES = 8 };
    static lfpool_handle handles[EACH * FRAMES];
    lfpool *pool = make_columns(_i, CONFIG(.max_objects = COUNT_OF(handles)));
    uint64_t seed = 1;
    for (size_t born = 0; born < COUNT_OF(handles);) {
        for (size_t end = born + EACH; born < end; born++) {
            size_t *object = take_any_way(pool, born);
            require_fresh(pool, object);
            mark(pool, object, born);
            handles[born] = lfpool_handle_of(pool, object);
        }
        for (size_t i = 0; i < EACH; i++) {
            size_t victim = random_below(&seed, born);
            REQUIRE_EQ(lfpool_retire(pool, handles[victim]) == LFPOOL_OK, handles[victim] != 0);
            handles[victim] = 0;
        }
        lfpool_advance(pool, 1);
        for (size_t i = 0; i < born; i++) {
            const size_t *object = lfpool_resolve(pool, handles[i]);
            REQUIRE(handles[i] ? object && *object == i : !object);
            if (object)
                require_mark(pool, object);
        }
    }
    lfpool_destroy(pool);
}

TEST_EACH(no_stale_byte_outlasts_clear_restore_or_trim, STORAGES)
{
    enum { COUNT = 700 };
    lfpool *pool = make_columns(_i, CONFIG(.max_objects = COUNT));
    struct snapshot empty = snapshot_of(pool);
    for (size_t round = 0; round < 4; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            size_t *object = take_any_way(pool, i);
            require_fresh(pool, object);
            mark(pool, object, 1 + i);
        }
        if (round == 1)
            restore(pool, empty);
        else
            lfpool_clear(pool);
        if (round == 2)
            lfpool_trim(pool);
    }
    lfpool_destroy(pool);
}

static void require_arrays(const lfpool *pool, const void *run, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < COLUMNS; column++)
            REQUIRE(lfpool_field(pool, (const size_t *)run + i, column) ==
                    (char *)lfpool_field(pool, run, column) + i * sizes[column]);
}

TEST_EACH(field_of_a_runs_first_object_is_an_array_of_the_runs_length, STORAGES)
{
    lfpool *pool = make_columns(_i, CONFIG(.max_objects = MANY));
    size_t count;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t left = MANY; left > 0; left -= count) {
        void *run = lfpool_acquire_run(&cursor, left, &count);
        REQUIRE(run);
        require_arrays(pool, run, count);
    }
    lfpool_advance(pool, 0);
    for (size_t part = 0; part < 3; part++) {
        cursor = lfpool_iterate(pool, part, 3);
        for (void *run; (run = lfpool_next_run(&cursor, &count));)
            require_arrays(pool, run, count);
    }
    lfpool_destroy(pool);
}

TEST_EACH(field_is_null_if_there_is_no_such_column, VARIANTS)
{
    struct hook_counts counts = {0};
    lfpool_config config = of_variant(_i, counting_misuse(CONFIG(.object_size = 8), &counts));
    lfpool *pool = make_pool(config);
    void *object = take_one(pool);
    REQUIRE(!lfpool_field(pool, object, config.column_count));
    REQUIRE(!lfpool_field(pool, object, LFPOOL_MAX_COLUMNS));
    REQUIRE(!lfpool_field(pool, object, SIZE_MAX));
    lfpool_destroy(pool);
}

TEST(pool_may_have_32_columns)
{
    lfpool_column columns[LFPOOL_MAX_COLUMNS];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = (lfpool_column){.size = sizeof(size_t), .prototype = scratch(1, sizeof i)},
        *(size_t *)columns[i].prototype = i;
    lfpool *pool = make_pool(CONFIG(.object_size = 1, .packed = true, .columns = columns,
                                    .column_count = COUNT_OF(columns)));
    lfpool_handle handle = take_handle(pool);
    restore(pool, snapshot_of(pool));
    lfpool_advance(pool, 0);
    for (size_t i = 0; i < 32; i++)
        REQUIRE_EQ(*(size_t *)lfpool_field(pool, lfpool_resolve(pool, handle), i), i);
    lfpool_destroy(pool);
}

static lfpool *own;
static size_t hook_calls;

static void mark_in_hook(void *object, void *context)
{
    (void)context;
    require_fresh(own, object);
    mark(own, object, ++hook_calls);
}

/* What it acquires must not move the object from under it. */
static void require_mark_in_hook(void *object, void *may_acquire)
{
    if (*(bool *)may_acquire)
        lfpool_acquire(own);
    require_mark(own, object);
    hook_calls++;
}

TEST_EACH(every_hook_reaches_its_objects_elements, 2)
{
    enum { COUNT = 1000 };
    own = make_columns(GROWING, CONFIG(.activate = mark_in_hook, .expire = require_mark_in_hook,
                                       .reset = require_mark_in_hook, .lifetime = 1,
                                       .context = &(bool){_i}));
    give(own, take(own, COUNT), COUNT / 2);
    REQUIRE_EQ(lfpool_advance(own, 1), COUNT);
    size_t spawned = _i ? COUNT + COUNT / 2 : 0;
    REQUIRE_EQ(hook_calls, COUNT + COUNT + COUNT / 2 + spawned);
    REQUIRE_EQ(lfpool_destroy(own), spawned);
}

TEST(retired_objects_elements_last_until_advance)
{
    lfpool *pool = make_columns(GROWING, CONFIG(.name = "sparks"));
    size_t *object = take_one(pool);
    mark(pool, object, 9);
    REQUIRE_EQ(lfpool_release(pool, object), LFPOOL_OK);
    take(pool, MANY);
    lfpool_trim(pool);
    REQUIRE_EQ(*object, 9);
    require_mark(pool, object);
    lfpool_destroy(pool);
}

/* The calls on runs work in a pool of any kind, where a run may have one object. */

TEST_EACH(acquire_run_does_the_work_of_as_many_calls_of_acquire_in, ENTITY_VARIANTS)
{
    enum { PARTS = 3, CAP = 3000 };
    struct hook_counts counts = {0};
    lfpool_config config =
        counting_hooks(CONFIG(.object_size = sizeof(size_t), .lifetime = 2,
                              .prototype = &(size_t){7}, .seed = 1, .max_objects = CAP),
                       &counts);
    config.destruct = NULL;
    lfpool *by_runs = make_entities(_i, config), *by_ones = make_entities(_i, config);
    uint64_t seed = 1;
    for (size_t step = 0; step < 60; step++) {
        size_t part = step % PARTS, wanted = 1 + random_below(&seed, 200), count = 0;
        lfpool_cursor cursor = lfpool_iterate(by_runs, part, PARTS);
        size_t *run = lfpool_acquire_run(&cursor, wanted, &count);
        REQUIRE(run && count >= 1 && count <= wanted);
        const lfpool_handle *handles = spawn_in(by_ones, part, PARTS, count);
        for (size_t i = 0; i < count; i++)
            REQUIRE(run[i] == 7 && lfpool_handle_of(by_runs, run + i) == handles[i]);
        if (step % 5 == 4)
            REQUIRE_EQ(lfpool_advance(by_runs, 1), lfpool_advance(by_ones, 1));
    }
    REQUIRE(are_equal(snapshot_of(by_runs), snapshot_of(by_ones)));
    REQUIRE_EQ(stats_of(by_runs).acquires, stats_of(by_ones).acquires);
    REQUIRE_EQ(counts.activates, 2 * stats_of(by_runs).acquires);
    lfpool_destroy(by_runs);
    lfpool_destroy(by_ones);
}

TEST_EACH(acquire_run_gives_null_and_0_if_it_can_take_none, VARIANTS - KINDS)
{
    enum { CAP = 50 };
    lfpool *pool = make_pool(of_variant(KINDS + _i, CONFIG(.object_size = 8, .max_objects = CAP)));
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    size_t count = 1, taken = 0;
    REQUIRE(!lfpool_acquire_run(&cursor, 0, &count) && count == 0);
    while (lfpool_acquire_run(&cursor, SIZE_MAX, &count))
        REQUIRE(count > 0 && (taken += count) <= CAP);
    REQUIRE(count == 0 && taken == CAP);
    REQUIRE_EQ(lfpool_destroy(pool), CAP);
}

/* Any flag that is not 0 counts. */
static uint8_t flag_of(size_t number, size_t percent)
{
    return (uint8_t)(scramble(number + 1) % 100 < percent ? 1U << number % 8 : 0);
}

static size_t retire_flagged(lfpool *pool, size_t *run, size_t count, size_t percent)
{
    uint8_t flags[LFPOOL_MAX_RUN];
    for (size_t i = 0; i < count; i++)
        flags[i] = flag_of(run[i], percent);
    return lfpool_retire_where(pool, run, flags, count);
}

static const size_t percents[] = {0, 2, 50, 100};

TEST_EACH(retire_where_ends_the_flagged_and_counts_only_what_it_ended,
          COUNT_OF(percents) * ENTITY_KINDS)
{
    size_t percent = percents[_i / ENTITY_KINDS], expected = 0, ended = 0, count;
    lfpool *pool =
        make_pool(CONFIG(.object_size = sizeof(size_t), KIND(ENTITY + _i % ENTITY_KINDS)));
    void **objects = take(pool, MANY);
    lfpool_handle *handles = handles_of(pool, objects, MANY);
    for (size_t i = 0; i < MANY; i++) {
        *(size_t *)objects[i] = i;
        expected += flag_of(i, percent) != 0;
    }
    lfpool_advance(pool, 0);
    /* With seven parts, runs start anywhere in a word of bits. */
    for (size_t part = 0; part < 7; part++) {
        lfpool_cursor cursor = lfpool_iterate(pool, part, 7);
        for (size_t *run; (run = lfpool_next_run(&cursor, &count));) {
            if (flag_of(run[count / 2], percent))
                ended += lfpool_release(pool, run + count / 2) == LFPOOL_OK;
            ended += retire_flagged(pool, run, count, percent);
            REQUIRE_EQ(retire_flagged(pool, run, count, percent), 0);
            REQUIRE_EQ(retire_flagged(pool, run, 0, 100), 0);
        }
    }
    REQUIRE_EQ(ended, expected);
    for (size_t i = 0; i < MANY; i++)
        REQUIRE_EQ(!lfpool_resolve(pool, handles[i]), flag_of(i, percent) != 0);
    REQUIRE_EQ(stats_of(pool).retired, expected);
    REQUIRE_EQ(lfpool_advance(pool, 0), expected);
    lfpool_destroy(pool);
}

TEST_EACH(retire_where_takes_a_run_that_is_new, ENTITY_KINDS)
{
    lfpool *pool = make_pool(CONFIG(.object_size = sizeof(size_t), KIND(ENTITY + _i)));
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (size_t left = MANY, count; left > 0; left -= count) {
        size_t *run = lfpool_acquire_run(&cursor, left, &count);
        REQUIRE_EQ(retire_flagged(pool, run, count, 100), count);
    }
    REQUIRE_EQ(lfpool_advance(pool, 0), MANY);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

static void retire_every_run(size_t index, void *ended)
{
    size_t count;
    lfpool_cursor cursor = lfpool_iterate(own, 0, 1);
    rendezvous();
    for (size_t *run; (run = lfpool_next_run(&cursor, &count));)
        ((size_t *)ended)[index] += retire_flagged(own, run, count, 100);
}

TEST(racing_calls_of_retire_where_end_each_object_once)
{
    own = make_pool(CONFIG(.object_size = sizeof(size_t), .packed = true));
    for (int round = 0; round < SCALED(20); round++) {
        size_t ended[3] = {0};
        take(own, MANY);
        lfpool_advance(own, 0);
        run_threads(COUNT_OF(ended), retire_every_run, ended);
        REQUIRE_EQ(ended[0] + ended[1] + ended[2], MANY);
        REQUIRE_EQ(lfpool_advance(own, 0), MANY);
    }
    lfpool_destroy(own);
}

TEST_EACH(retire_where_refuses_a_foreign_run_as_misuse, KINDS)
{
    struct hook_counts counts = {0};
    lfpool *pool = make_pool(counting_misuse(CONFIG(.object_size = 8, KIND(_i)), &counts));
    size_t foreign[2] = {0};
    take_one(pool);
    REQUIRE_EQ(retire_flagged(pool, foreign, COUNT_OF(foreign), 100), 0);
    REQUIRE(counts.misuses > 0);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}
