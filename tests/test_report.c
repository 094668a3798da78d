/* The table, the JSON and the leak report. */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "fixtures.h"

enum report { TABLE, JSON, LEAKS, REPORTS };

/* The text lasts until the next call. The leak report is of the first pool. */
static const char *report_of(enum report report, lfpool *const *pools, size_t count)
{
    static char *text;
    size_t size;
    free(text);
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    if (report == LEAKS) {
        lfpool_stats stats = stats_of(*pools);
        REQUIRE_EQ(lfpool_write_leaks(out, *pools), stats.in_use - stats.retired);
    } else {
        REQUIRE((report == TABLE ? lfpool_write_table : lfpool_write_json)(out, pools, count));
    }
    REQUIRE(fclose(out) == 0);
    REQUIRE_EQ(strlen(text), size);
    return text;
}

/* The array lasts until the next call. */
static json_t *parsed_report(lfpool *const *pools, size_t count)
{
    static json_t *array;
    json_decref(array);
    json_error_t error;
    array = json_loads(report_of(JSON, pools, count), JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(json_is_array(array), "Not a JSON array: %s", error.text);
    REQUIRE_EQ(json_array_size(array), count);
    return array;
}

static uint64_t number_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    ck_assert_msg(json_is_integer(value), "No integer '%s'", key);
    return (uint64_t)json_integer_value(value);
}

static const char *name_in(const json_t *array, size_t index)
{
    return json_string_value(json_object_get(json_array_get(array, index), "name"));
}

static void ignore_misuse(lfpool_result why, const void *object, void *context)
{
    (void)why;
    (void)object;
    (void)context;
}

/* Its counts differ from one another, so none can be written in another's place. */
static lfpool *make_used_pool(enum kind kind, const char *name)
{
    lfpool *pool = make_pool(CONFIG(.name = name, .object_size = 16, .max_objects = 777,
                                    .on_misuse = ignore_misuse, KIND(kind)));
    void **objects = take(pool, 777);
    for (int i = 0; i < 23; i++)
        REQUIRE(!lfpool_acquire(pool));
    struct route route = route_to(pool, true);
    route_recycle(route, objects, 559);
    route_give(route, objects + 559, 41);
    for (int i = 0; i < 31; i++)
        REQUIRE_EQ(route_release(route, objects), LFPOOL_FOREIGN);
    route_take(route, 100);
    return pool;
}

static void require_caches_in(const json_t *array, const lfpool *pool)
{
    lfpool_cache_stats caches[2];
    REQUIRE_EQ(lfpool_get_cache_stats(pool, caches, 2), json_array_size(array));
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *cache = json_array_get(array, i);
        REQUIRE_EQ(number_in(cache, "id"), caches[i].id);
        REQUIRE_EQ(number_in(cache, "cached"), caches[i].cached);
        REQUIRE_EQ(number_in(cache, "acquires"), caches[i].acquires);
        REQUIRE_EQ(number_in(cache, "releases"), caches[i].releases);
    }
}

#define REQUIRE_FIELD(field) REQUIRE_EQ(number_in(object, #field), stats.field)

TEST(json_has_the_stats_of_each_pool_and_cache)
{
    lfpool *pools[] = {make_used_pool(ENTITY, "bullets"), make_used_pool(PLAIN, "vectors"),
                       make_pool(CONFIG(.object_size = 8))};
    json_t *array = parsed_report(pools, COUNT_OF(pools));
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const json_t *object = json_array_get(array, i);
        lfpool_stats stats = stats_of(pools[i]);
        ck_assert_pstr_eq(name_in(array, i), lfpool_name(pools[i]));
        REQUIRE_FIELD(in_use);
        REQUIRE_FIELD(available);
        REQUIRE_FIELD(total);
        REQUIRE_FIELD(cached);
        REQUIRE_FIELD(retired);
        REQUIRE_FIELD(peak_in_use);
        REQUIRE_FIELD(acquires);
        REQUIRE_FIELD(releases);
        REQUIRE_FIELD(failed_acquires);
        REQUIRE_FIELD(refused_releases);
        REQUIRE_FIELD(growths);
        REQUIRE_FIELD(bytes);
        require_caches_in(json_object_get(object, "caches"), pools[i]);
        lfpool_destroy(pools[i]);
    }
}

TEST(json_of_no_pools_is_an_empty_array)
{
    REQUIRE_EQ(json_array_size(parsed_report(NULL, 0)), 0);
}

TEST(json_lists_any_number_of_caches)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 8, .max_objects = 600));
    for (int i = 0; i < 600; i++)
        route_take(route_to(pool, true), 1);
    const json_t *object = json_array_get(parsed_report(&pool, 1), 0);
    REQUIRE_EQ(json_array_size(json_object_get(object, "caches")), 600);
    lfpool_destroy(pool);
}

static bool line_has_number(const char *line, uint64_t number)
{
    for (char *rest; *line != '\n'; line = rest > line ? rest : line + 1)
        if (strtoull(line, &rest, 10) == number && rest > line)
            return true;
    return false;
}

TEST(table_has_a_row_of_stats_for_each_pool)
{
    lfpool *pools[] = {make_used_pool(ENTITY, "bullets"), make_used_pool(PLAIN, "vectors")};
    take(pools[1], 50);
    const char *table = report_of(TABLE, pools, COUNT_OF(pools));
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const char *row = strstr(table, lfpool_name(pools[i]));
        REQUIRE(row);
        lfpool_stats stats = stats_of(pools[i]);
        const uint64_t shown[] = {stats.in_use,   stats.available,       stats.total,
                                  stats.acquires, stats.failed_acquires, stats.refused_releases};
        for (size_t j = 0; j < COUNT_OF(shown); j++)
            REQUIRE(line_has_number(row, shown[j]));
        lfpool_destroy(pools[i]);
    }
}

TEST_EACH(writer_returns_false_when_writing_fails, 2)
{
    lfpool *pool = make_used_pool(ENTITY, "bullets");
    FILE *full = fopen("/dev/full", "w");
    REQUIRE(full);
    REQUIRE(!(_i ? lfpool_write_json : lfpool_write_table)(full, &pool, 1));
    fclose(full);
    lfpool_destroy(pool);
}

TEST_EACH(leak_report_names_the_pool_and_each_live_object, KINDS)
{
    lfpool *pool = make_pool(CONFIG(.name = "bullets", .object_size = 3, KIND(_i)));
    ck_assert_str_eq(report_of(LEAKS, &pool, 1), "");
    /* In an entity pool, the last of these has not joined iteration yet. */
    void **objects = take(pool, 6);
    give(pool, objects + 5, 1);
    advance_keeping(pool, 0, objects, 5);
    objects[5] = take_one(pool);
    give(pool, objects, 2);
    memset(objects[5], 0xab, 3);
    const char *report = report_of(LEAKS, &pool, 1);
    REQUIRE(strstr(report, "bullets"));
    REQUIRE(strstr(report, "ab ab ab"));
    for (size_t i = 0; i < 6; i++) {
        char address[32];
        snprintf(address, sizeof address, "%" PRIxPTR, (uintptr_t)objects[i]);
        REQUIRE_EQ(strstr(report, address) != NULL, i >= 2);
    }
    lfpool_destroy(pool);
}

/* Each name starts with "start" and ends with "end", so that a report can be seen to keep both. */
static const struct {
    const char *middle;
    bool is_utf8;
} hostile[] = {
    {"\"}, {\"name\": \"", true},
    {"\\\" \\u0041 \\", true},
    {"%s %n %999999d", true},
    {"\n\r\t\b\f\v\a\x01\x1f\x7f", true},
    {"\x1b[2J\x1b]0;title\a", true},
    {"\xc2\x9b\xc2\x85", true},                      /* CSI and NEL, as characters */
    {"\xc3\xa9\xe5\xbc\xbe\xf0\x9f\x92\xa5", true},  /* 2, 3 and 4 bytes */
    {"\x9b\xff\xfe\x80", false},                     /* stray bytes */
    {"\xe2\x82\"\xf0\x9f\n", false},                 /* cut short */
    {"\xc0\x80\xe0\x80\xa2\xf0\x80\x80\x9b", false}, /* overlong */
    {"\xed\xa0\x80", false},                         /* a surrogate */
    {"\xf4\x90\x80\x80", false},                     /* beyond U+10FFFF */
};

static lfpool *make_hostile(const char *middle)
{
    char name[64];
    snprintf(name, sizeof name, "start%send", middle);
    lfpool *pool = make_pool(CONFIG(.name = name, .object_size = sizeof name));
    memcpy(take_one(pool), name, strlen(name) + 1);
    return pool;
}

/* Requires valid UTF-8 with no control character but the newline, and counts those. */
static size_t lines_of_text(const char *text)
{
    json_t *valid = json_string(text);
    REQUIRE(valid);
    json_decref(valid);
    size_t lines = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        lines += *byte == '\n';
        REQUIRE(*byte == '\n' || (*byte >= ' ' && *byte != 0x7f));
        REQUIRE(*byte != 0xc2 || byte[1] >= 0xa0);
    }
    return lines;
}

TEST_EACH(hostile_name_stays_text_in_every_report, COUNT_OF(hostile))
{
    lfpool *tame = make_hostile(""), *pool = make_hostile(hostile[_i].middle);
    for (enum report report = TABLE; report < REPORTS; report++) {
        size_t lines = lines_of_text(report_of(report, &tame, 1));
        const char *text = report_of(report, &pool, 1), *start = strstr(text, "start");
        REQUIRE_EQ(lines_of_text(text), lines);
        REQUIRE(start && strstr(start, "end"));
    }
    const char *parsed = name_in(parsed_report(&pool, 1), 0);
    REQUIRE_EQ(strcmp(parsed, lfpool_name(pool)) == 0, hostile[_i].is_utf8);
    lfpool_destroy(pool);
    lfpool_destroy(tame);
}

TEST(name_may_be_long_and_end_within_a_character)
{
    enum { LENGTH = 10000 };
    char *name = memset(scratch(1, LENGTH + 1), '"', LENGTH);
    name[LENGTH - 1] = '\xf0';
    lfpool *pool = make_used_pool(PLAIN, name);
    for (enum report report = TABLE; report < REPORTS; report++)
        REQUIRE(lines_of_text(report_of(report, &pool, 1)) > 0);
    REQUIRE_EQ(strspn(name_in(parsed_report(&pool, 1), 0), "\""), LENGTH - 1);
    lfpool_destroy(pool);
}

static void append_line(const char *text, void *stream)
{
    REQUIRE(strchr(text, '\n') == text + strlen(text) - 1);
    fputs(text, stream);
}

TEST_EACH(callback_gets_each_report_line_by_line, REPORTS)
{
    lfpool *pool = make_used_pool(PLAIN, "bullets");
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    if (_i == LEAKS)
        REQUIRE_EQ(lfpool_report_leaks(append_line, out, pool), stats_of(pool).in_use);
    else
        REQUIRE(
            (_i == TABLE ? lfpool_report_table : lfpool_report_json)(append_line, out, &pool, 1));
    REQUIRE(fclose(out) == 0);
    ck_assert_str_eq(text, report_of((enum report)_i, &pool, 1));
    free(text);
    lfpool_destroy(pool);
}

TEST(leak_report_tells_of_retired_objects_that_no_advance_has_freed)
{
    lfpool *pool = make_pool(CONFIG(.name = "bullets", .object_size = 8, .entities = true));
    give(pool, take(pool, 1234), 1234);
    const char *report = report_of(LEAKS, &pool, 1);
    REQUIRE(strstr(report, "bullets") && strstr(report, "1234") && strstr(report, "advance"));
    lfpool_destroy(pool);
}

/* A piece that split a character would not be valid UTF-8. */
static void require_text(const char *piece, void *pieces)
{
    lines_of_text(piece);
    ++*(size_t *)pieces;
}

TEST(long_line_comes_in_pieces_that_split_no_character)
{
    static const char bomb[] = "\xf0\x9f\x92\xa3";
    enum { BOMBS = 1000, WIDTH = sizeof bomb - 1 };
    for (size_t offset = 0; offset < WIDTH; offset++) {
        char *name = memset(scratch(BOMBS + 1, WIDTH), 'x', offset);
        for (size_t i = 0; i < BOMBS; i++)
            memcpy(name + offset + i * WIDTH, bomb, WIDTH);
        lfpool *pool = make_pool(CONFIG(.name = name, .object_size = 8));
        size_t pieces = 0;
        REQUIRE(lfpool_report_json(require_text, &pieces, &pool, 1));
        REQUIRE(pieces > lines_of_text(report_of(JSON, &pool, 1)));
        lfpool_destroy(pool);
    }
}
