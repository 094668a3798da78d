/* The advice that the library gives macOS about its pages. The linker sends madvise() here. */
#include "fixture.h"
#include "stand_ins/macos.h"

enum { OBJECTS = 1000, OBJECT_SIZE = 4096 };

/* The bytes that macOS would take out of the process's footprint, and put back. */
static size_t reusable, reused;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name */
int __wrap_madvise(void *start, size_t size, int advice)
{
    (void)start;
    REQUIRE(advice == MADV_FREE_REUSABLE || advice == MADV_FREE_REUSE);
    *(advice == MADV_FREE_REUSABLE ? &reusable : &reused) += size;
    return 0;
}

static void fill(lfpool *pool)
{
    for (size_t i = 0; i < OBJECTS; i++)
        REQUIRE(lfpool_acquire(pool));
}

static void trimmed_pages_leave_the_footprint_until_they_are_used_again(void)
{
    for (int entities = 0; entities < 2; entities++) {
        lfpool *pool =
            create_pool((lfpool_config){.object_size = OBJECT_SIZE, .entities = entities});
        size_t most = (size_t)OBJECTS * OBJECT_SIZE / 10 * 9;
        fill(pool);
        lfpool_clear(pool);
        reusable = reused = 0;
        REQUIRE(lfpool_trim(pool) >= most && reusable >= most && reused == 0);
        fill(pool);
        REQUIRE(reused >= most);
        lfpool_destroy(pool);
    }
}

int main(void)
{
    RUN(trimmed_pages_leave_the_footprint_until_they_are_used_again);
    return 0;
}
