/* What an entity pool's calls cost, shown without a stopwatch: by the memory that they leave alone.
 */
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "fixtures.h"
#include "system.h"

/* A multiple of 64, as a failed acquire may look at a last group of slots that is not whole. */
enum { COUNT = SCALED(64 * 3000) };

static size_t count_iterated(lfpool *pool)
{
    size_t count = 0;
    for (lfpool_cursor cursor = lfpool_iterate(pool, 0, 1); lfpool_next(&cursor);)
        count++;
    return count;
}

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
