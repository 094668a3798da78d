/* What an entity pool's calls cost, shown without a stopwatch: by the memory that they leave alone,
 * and by how often a loop leaves inline code. */
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "fixtures.h"
#include "system.h"

/* A multiple of 64, as a failed acquire may look at a last group of slots that is not whole. */
enum { COUNT = SCALED(64 * 3000) };

static size_t library_calls;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
__typeof__(lfpool_detail_find_stretch) __real_lfpool_detail_find_stretch;

/* Only a test that has set the count to 1 counts, as others iterate on many threads. */
size_t __wrap_lfpool_detail_find_stretch(const lfpool *pool, size_t part, size_t parts, size_t from,
                                         size_t range_end, lfpool_stretch *found)
{
    if (library_calls)
        library_calls++;
    return __real_lfpool_detail_find_stretch(pool, part, parts, from, range_end, found);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static size_t count_iterated(lfpool *pool)
{
    size_t count = 0;
    for (lfpool_cursor cursor = lfpool_iterate(pool, 0, 1); lfpool_next(&cursor);)
        count++;
    return count;
}

/* ASan's red zones give every object a run of its own. */
#ifndef UNDER_ASAN
static const size_t survivors_in_1000[] = {1000, 900, 500, 100, 10, 1, 0};

TEST_EACH(loop_makes_no_call_for_a_hole_however_the_holes_lie, COUNT_OF(survivors_in_1000) * 2)
{
    lfpool *pool = make_entities(GROWING, CONFIG(.object_size = 8));
    void **objects = take(pool, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        size_t rank = _i % 2 ? scramble(i) % 1000 : i * 1000 / COUNT;
        if (rank >= survivors_in_1000[_i / 2])
            give(pool, &objects[i], 1);
    }
    size_t live = COUNT - lfpool_advance(pool, 0);
    library_calls = 1;
    REQUIRE_EQ(count_iterated(pool), live);
    ck_assert_uint_le(library_calls, 2 + (live < COUNT / 64 ? live : COUNT / 64));
    lfpool_destroy(pool);
}
#endif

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
    REQUIRE_EQ(count_iterated(pool), live);
    REQUIRE_EQ(lfpool_advance(pool, 2), live);
    protect(first, last, PROT_READ | PROT_WRITE);
    lfpool_destroy(pool);
}

/* The buffer holds every slot's state, so an acquire that reads none of it cannot be searching. */
TEST_EACH(failed_acquire_at_the_cap_does_not_search, 2)
{
    lfpool_config config =
        in_buffer(CONFIG(.object_size = 8, .max_objects = COUNT, .entities = true));
    const char *end = (char *)config.memory + config.memory_size;
    struct route route = route_to(make_pool(config), _i);
    route_take(route, COUNT);
    for (int frame = 0; frame < 3; frame++) {
        lfpool_cursor cursor = lfpool_iterate(route.pool, 1, 8);
        for (int attempt = 0; attempt < 100; attempt++) {
            REQUIRE(!route_acquire(route) && !lfpool_acquire_in(&cursor));
            if (attempt == 0)
                protect(config.memory, end, PROT_NONE);
        }
        protect(config.memory, end, PROT_READ | PROT_WRITE);
        lfpool_advance(route.pool, 1);
    }
    lfpool_destroy(route.pool);
}
