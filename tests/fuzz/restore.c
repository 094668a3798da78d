/* A libFuzzer target for lfpool_restore(). A refusal must leave the pool as it was, and a success
 * must leave one that passes the model test's audit, in memory that is in proportion to the input.
 */
#include <string.h>

#include "../audit.h"
#include "../stored_snapshot.h"
#include "../support/require.h"

/* A slot can take as little as one bit of a snapshot. */
enum { BYTES_PER_INPUT_BYTE = 1024, BYTES_ANYWAY = 1 << 20, CAP = 100 };

/* The caller frees it. */
static void *snapshot_of(lfpool *pool, size_t *size)
{
    *size = lfpool_snapshot_size(pool);
    void *bytes = malloc(*size);
    REQUIRE(bytes && lfpool_snapshot(pool, bytes, *size) == LFPOOL_OK);
    return bytes;
}

static void require_snapshot(lfpool *pool, const void *expected, size_t expected_size)
{
    size_t size;
    void *bytes = snapshot_of(pool, &size);
    REQUIRE(size <= expected_size && memcmp(bytes, expected, size) == 0);
    free(bytes);
}

/* It has objects that are live, retired and new, and a hole. */
static lfpool *make_busy_pool(size_t cap)
{
    lfpool_config config = stored_config();
    config.max_objects = cap;
    config.lifetime = 7;
    lfpool *pool;
    void *objects[4];
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_OK);
    REQUIRE_EQ(lfpool_acquire_n(pool, objects, 4), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release_n(pool, objects, 2), LFPOOL_OK);
    lfpool_advance(pool, 1);
    REQUIRE(lfpool_acquire(pool) && lfpool_release(pool, objects[2]) == LFPOOL_OK);
    return pool;
}

static void try_restore(size_t cap, const uint8_t *data, size_t size)
{
    lfpool *pool = make_busy_pool(cap);
    size_t size_before;
    void *before = snapshot_of(pool, &size_before);
    /* Equal pools give equal bytes, so a snapshot that is accepted must come out as it went in. */
    if (lfpool_restore(pool, data, size) == LFPOOL_OK)
        require_snapshot(pool, data, size);
    else
        require_snapshot(pool, before, size_before);
    REQUIRE(stats_of(pool).bytes <= BYTES_ANYWAY + BYTES_PER_INPUT_BYTE * size);
    audit_and_empty(pool);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
    free(before);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_restore(0, data, size);
    try_restore(CAP, data, size);
    return 0;
}
