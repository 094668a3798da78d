/* Checks of a whole pool. */
#include "audit.h"

#include "../src/core/caches.h"
#include "support/require.h"

/* lfpool_get_stats() clamps its figures so that they agree, which would hide a wrong count. */
lfpool_stats stats_of(const lfpool *pool)
{
    lfp_counts sum = lfp_sum_counts(pool);
    lfpool_stats stats = lfpool_get_stats(pool);
    REQUIRE_EQ(stats.in_use, sum.acquires - sum.releases);
    REQUIRE_EQ(stats.cached, sum.cached);
    REQUIRE_EQ(stats.retired, sum.retired);
    return stats;
}

bool is_packed(const lfpool *pool)
{
    return pool->config.packed;
}

size_t advance_keeping(lfpool *pool, uint64_t ticks, void **objects, size_t count)
{
    if (!is_packed(pool))
        return lfpool_advance(pool, ticks);
    lfpool_handle *handles = calloc(count + 1, sizeof *handles);
    REQUIRE(handles);
    for (size_t i = 0; i < count; i++)
        handles[i] = lfpool_handle_of(pool, objects[i]);
    size_t freed = lfpool_advance(pool, ticks);
    for (size_t i = 0; i < count; i++)
        objects[i] = lfpool_resolve(pool, handles[i]);
    free(handles);
    return freed;
}

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)(*(void *const *)left), b = (uintptr_t)(*(void *const *)right);
    return (a > b) - (a < b);
}

static void **new_array(size_t count)
{
    void **array = calloc(count + 1, sizeof *array);
    REQUIRE(array);
    return array;
}

/* The caller frees the copy. */
static void **sorted_copy(void *const *objects, size_t count)
{
    void **copy = new_array(count);
    for (size_t i = 0; i < count; i++)
        copy[i] = objects[i];
    qsort(copy, count, sizeof *copy, compare_addresses);
    return copy;
}

void require_distinct(void *const *objects, size_t count)
{
    void **sorted = sorted_copy(objects, count);
    for (size_t i = 1; i < count; i++)
        REQUIRE(sorted[i - 1] != sorted[i]);
    free(sorted);
}

void require_iterated(lfpool *pool, size_t parts, void *const *objects, size_t count)
{
    void **sorted = sorted_copy(objects, count);
    bool *given = calloc(count + 1, sizeof *given);
    REQUIRE(given);
    size_t given_count = 0;
    for (size_t part = 0; part < parts; part++) {
        lfpool_cursor cursor = lfpool_iterate(pool, part, parts);
        for (void *object; (object = lfpool_next(&cursor)); given_count++) {
            void **expected = bsearch(&object, sorted, count, sizeof *sorted, compare_addresses);
            REQUIRE(expected);
            REQUIRE(!given[expected - sorted]);
            given[expected - sorted] = true;
        }
    }
    REQUIRE_EQ(given_count, count);
    free(given);
    free(sorted);
}

/* Lists what iteration gives, which must not be more than is live, and returns the number. */
static size_t list_iterated(lfpool *pool, void **objects)
{
    lfpool_stats stats = stats_of(pool);
    size_t count = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (void *object; (object = lfpool_next(&cursor));) {
        REQUIRE(count < stats.in_use - stats.retired);
        objects[count++] = object;
    }
    return count;
}

void audit(lfpool *pool)
{
    void **objects = new_array(stats_of(pool).in_use);
    size_t count = list_iterated(pool, objects);
    require_iterated(pool, 3, objects, count);
    for (size_t i = 0; i < count; i++) {
        lfpool_handle handle = lfpool_handle_of(pool, objects[i]);
        REQUIRE(handle && lfpool_resolve(pool, handle) == objects[i]);
        REQUIRE(lfpool_owns(pool, objects[i]));
    }
    size_t in_runs = 0, length;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (void *first; (first = lfpool_next_run(&cursor, &length)); in_runs += length) {
        REQUIRE(length > 0 && length <= LFPOOL_MAX_RUN);
        REQUIRE(length <= count - in_runs && first == objects[in_runs]);
    }
    REQUIRE_EQ(in_runs, count);
    free(objects);
}

static size_t count_due_within(lfpool *pool, void *const *objects, size_t count, uint64_t ticks)
{
    size_t due = 0;
    for (size_t i = 0; i < count; i++)
        due += lfpool_time_left(pool, lfpool_handle_of(pool, objects[i])) <= ticks;
    return due;
}

void audit_and_empty(lfpool *pool)
{
    audit(pool);
    lfpool_stats before = stats_of(pool);
    size_t live = before.in_use - lfpool_advance(pool, 0);
    REQUIRE(live <= before.in_use - before.retired && stats_of(pool).in_use == live);

    size_t total = stats_of(pool).total;
    void **objects = new_array(total);
    REQUIRE_EQ(list_iterated(pool, objects), live);
    REQUIRE_EQ(lfpool_acquire_n(pool, objects + live, total - live), LFPOOL_OK);
    for (size_t i = live; i < total; i++)
        lfpool_release_after(pool, lfpool_handle_of(pool, objects[i]), LFPOOL_NEVER);
    REQUIRE_EQ(advance_keeping(pool, 0, objects, total), 0);
    require_iterated(pool, 2, objects, total);

    for (uint64_t ticks = 1; ticks; ticks <<= 16) {
        size_t due = count_due_within(pool, objects, list_iterated(pool, objects), ticks);
        REQUIRE_EQ(lfpool_advance(pool, ticks), due);
    }
    live = list_iterated(pool, objects);
    REQUIRE_EQ(lfpool_release_n(pool, objects, live), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(pool, 0), live);
    REQUIRE_EQ(stats_of(pool).in_use, 0);
    free(objects);
}
