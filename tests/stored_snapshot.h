/* Checks tests/data/version1.snapshot, which every later release must restore, on every platform.
 * The file was written on x86-64, and must never be written again.
 *
 * It has 130 slots. Of each four, two are live, the third is free and the fourth is retired, except
 * that the first five free slots hold new objects. Two objects in three have a timer. */
#ifndef TESTS_STORED_SNAPSHOT_H
#define TESTS_STORED_SNAPSHOT_H

#include <lfpool/lfpool.h>
#include <string.h>

#include "support/require.h"

enum { STORED_SLOTS = 130, STORED_RETIRED = 32, STORED_NEW = 5 };

#define STORED_CLOCK UINT64_C(0x123456789)

/* Its fields are little-endian, as every tested platform is. */
struct stored_object {
    uint64_t slot;
    lfpool_handle self, first; /* `first` names the object in slot 0 */
};

static inline lfpool_config stored_config(void)
{
    return (lfpool_config){
        .object_size = sizeof(struct stored_object), .alignment = 8, .entities = true};
}

static inline uint64_t stored_time_left(uint64_t slot)
{
    return slot % 3 ? (slot << slot % 40) : LFPOOL_NEVER;
}

static inline void require_stored_objects(lfpool *pool, bool have_new_ones_joined)
{
    const struct stored_object *first = NULL;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (uint64_t slot = 0; slot < STORED_SLOTS; slot++) {
        bool is_new = slot % 4 == 2 && slot / 4 < STORED_NEW;
        if (slot % 4 > 1 && !(is_new && have_new_ones_joined))
            continue;
        const struct stored_object *object = lfpool_next(&cursor);
        REQUIRE(object && object->slot == slot);
        first = first ? first : object;
        REQUIRE(lfpool_resolve(pool, object->self) == object);
        REQUIRE(lfpool_resolve(pool, object->first) == first);
        REQUIRE_EQ(lfpool_time_left(pool, object->self), stored_time_left(slot));
    }
    REQUIRE(!lfpool_next(&cursor));
}

static inline void require_stored_snapshot_restores(const char *path)
{
    static unsigned char stored[8192], written[sizeof stored];
    FILE *file = fopen(path, "rb");
    if (!file)
        FAIL("cannot open %s; run the tests from the top of the source tree", path);
    size_t size = fread(stored, 1, sizeof stored, file);
    fclose(file);

    lfpool *pool;
    lfpool_config config = stored_config();
    REQUIRE_EQ(lfpool_create(&config, &pool), LFPOOL_OK);
    REQUIRE_EQ(lfpool_restore(pool, stored, size), LFPOOL_OK);
    REQUIRE_EQ(lfpool_now(pool), STORED_CLOCK);
    require_stored_objects(pool, false);

    /* While version 1 is the one that is written, every platform must write these very bytes. */
    REQUIRE_EQ(lfpool_snapshot_size(pool), size);
    REQUIRE_EQ(lfpool_snapshot(pool, written, size), LFPOOL_OK);
    REQUIRE(memcmp(written, stored, size) == 0);

    REQUIRE_EQ(lfpool_advance(pool, 0), STORED_RETIRED);
    require_stored_objects(pool, true);
    lfpool_destroy(pool);
}

#endif
