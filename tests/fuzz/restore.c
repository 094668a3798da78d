/* A libFuzzer target for the restore of a pool and of a set, from either version of the format. A
 * refusal must change nothing. A success must leave pools that pass the audit, in memory that is in
 * proportion to the input. */
#include <string.h>

#include "../../src/snapshot/checksum.h"
#include "../../src/snapshot/format.h"
#include "../audit.h"
#include "../stored_snapshot.h"

/* In version 1, a slot can take as little as one bit. */
enum { BYTES_PER_INPUT_BYTE = 1024, BYTES_ANYWAY = 1 << 20, CAP = 200, POOLS = 4, PLAIN_POOL = 1 };

/* The caller frees the bytes. */
struct saved {
    void *bytes;
    size_t size;
};

static struct saved save(lfpool_prefabs *set)
{
    size_t size = lfpool_prefabs_snapshot_size(set);
    void *bytes = malloc(size);
    REQUIRE(bytes && lfpool_prefabs_snapshot(set, bytes, size) == LFPOOL_OK);
    return (struct saved){bytes, size};
}

static void require_saved(lfpool_prefabs *set, struct saved expected)
{
    struct saved now = save(set);
    REQUIRE(now.size == expected.size && memcmp(now.bytes, expected.bytes, now.size) == 0);
    free(now.bytes);
}

/* It touches every byte, so that ASan sees one that is out of bounds. */
static void migrate(void *object, const void *stored, size_t size, uint32_t version, void *context)
{
    (void)version, (void)context;
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)object)[i % sizeof(struct stored_object)] ^= ((const uint8_t *)stored)[i];
}

/* Each entity pool has objects that are live, retired and new. */
static lfpool_prefabs *make_busy_set(bool is_patched)
{
    lfpool_config first = stored_config(is_patched), last = stored_columns_config();
    first.seed = last.seed = 1;
    first.lifetime = last.lifetime = 7;
    if (is_patched) {
        first.max_objects = CAP;
        last.version++;
        last.migrate = migrate;
    }
    lfpool_prefabs *set = create_stored_set(first, last);
    for (int frame = 0; frame < 2; frame++) {
        lfpool_prefabs_advance(set, 1);
        for (size_t i = 0; i < POOLS; i++)
            if (i != PLAIN_POOL)
                REQUIRE(lfpool_spawn(set, i) && !lfpool_despawn(set, lfpool_spawn(set, i)));
    }
    return set;
}

static void require_own_handles(lfpool_prefabs *set, size_t prefab)
{
    lfpool *pool = lfpool_prefabs_at(set, prefab);
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (void *object; (object = lfpool_next(&cursor));) {
        lfpool_handle handle = lfpool_handle_of(pool, object);
        REQUIRE(lfpool_prefabs_resolve(set, handle) == object);
        for (size_t i = 0; i < POOLS; i++)
            REQUIRE(i == prefab || i == PLAIN_POOL ||
                    !lfpool_resolve(lfpool_prefabs_at(set, i), handle));
    }
}

/* It tries the whole set, its first pool and its last, until one takes the input. */
static void try_restore(bool is_patched, const void *data, size_t size)
{
    lfpool_prefabs *set = make_busy_set(is_patched);
    struct saved state = save(set);
    if (lfpool_prefabs_restore(set, data, size) == LFPOOL_OK ||
        lfpool_restore(lfpool_prefabs_at(set, 0), data, size) == LFPOOL_OK ||
        lfpool_restore(lfpool_prefabs_at(set, POOLS - 1), data, size) == LFPOOL_OK) {
        /* What was accepted can be saved and loaded again. */
        free(state.bytes);
        state = save(set);
        REQUIRE_EQ(lfpool_prefabs_restore(set, state.bytes, state.size), LFPOOL_OK);
    }
    require_saved(set, state);
    free(state.bytes);
    REQUIRE(lfpool_prefabs_get_stats(set).bytes <= BYTES_ANYWAY + BYTES_PER_INPUT_BYTE * size);
    for (size_t i = 0; i < POOLS; i++) {
        if (i != PLAIN_POOL) {
            require_own_handles(set, i);
            audit_and_empty(lfpool_prefabs_at(set, i));
        }
    }
    REQUIRE_EQ(lfpool_prefabs_destroy(set), 0);
}

/* Or nearly every input would be refused before anything behind the checksum was read. */
static void repair_checksum(char *bytes, size_t size)
{
    uint32_t format = 0;
    if (lfp_read_header(bytes, &size, &format) == LFPOOL_OK && format == LFP_FORMAT)
        lfp_write_64(bytes + LFP_CHECKSUM_AT, lfp_checksum(bytes, size, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *repaired = malloc(size);
    REQUIRE(repaired);
    memcpy(repaired, data, size);
    repair_checksum(repaired, size);
    try_restore(false, repaired, size);
    try_restore(true, repaired, size);
    free(repaired);
    return 0;
}
