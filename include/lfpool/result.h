/* Result codes. */
#ifndef LFPOOL_RESULT_H
#define LFPOOL_RESULT_H

#include "detail/compiler.h"

#define LFPOOL_RESULTS(X)                                                                          \
    X(LFPOOL_OK, "ok")                                                                             \
    X(LFPOOL_NO_MEMORY, "the system, or construct, refused memory")                                \
    X(LFPOOL_EXHAUSTED, "max_objects is reached")                                                  \
    X(LFPOOL_FOREIGN, "the address is not the start of one of this pool's objects")                \
    X(LFPOOL_NOT_LIVE, "the object is released already, or the handle is stale")                   \
    X(LFPOOL_NULL_ARGUMENT, "the config and the place for the result must not be NULL")            \
    X(LFPOOL_BAD_OBJECT_SIZE, "object_size must be from 1 byte to 1 GiB")                          \
    X(LFPOOL_BAD_ALIGNMENT, "alignment must be a power of two, up to 4096")                        \
    X(LFPOOL_INITIAL_ABOVE_MAX, "initial_objects must not exceed max_objects")                     \
    X(LFPOOL_TOO_MANY_OBJECTS, "more objects are asked for than one pool can address")             \
    X(LFPOOL_PROTOTYPE_WITH_CONSTRUCT, "prototype would overwrite what construct builds")          \
    X(LFPOOL_MEMORY_WITHOUT_MAX, "memory needs max_objects")                                       \
    X(LFPOOL_MEMORY_TOO_SMALL, "memory_size is less than lfpool_memory_size() of this config")     \
    X(LFPOOL_SIZE_WITHOUT_MEMORY, "memory_size is set, but memory is NULL")                        \
    X(LFPOOL_DUPLICATE_NAME, "two prefabs have the same name")                                     \
    X(LFPOOL_NOT_ENTITIES, "handles, timers and snapshots need a pool with .entities = true")      \
    X(LFPOOL_DAMAGED, "the 8 bytes before the object were overwritten, perhaps by an overrun")     \
    X(LFPOOL_CACHE_DESTROYED, "the cache is destroyed already")                                    \
    X(LFPOOL_NEVER_ADVANCED, "retired objects are piling up, as nothing calls lfpool_advance")     \
    X(LFPOOL_BUSY, "a call overlapped a sync point, such as lfpool_advance")                       \
    X(LFPOOL_BUFFER_TOO_SMALL, "the buffer is smaller than lfpool_snapshot_size()")                \
    X(LFPOOL_SNAPSHOT_WITH_CONSTRUCT, "a pool with construct or destruct has no snapshots")        \
    X(LFPOOL_SNAPSHOT_CUT_SHORT, "the snapshot is cut short")                                      \
    X(LFPOOL_SNAPSHOT_MALFORMED, "the bytes are not a snapshot, or are damaged")                   \
    X(LFPOOL_SNAPSHOT_TOO_NEW, "the snapshot is from a later version of lfpool or the game")       \
    X(LFPOOL_SNAPSHOT_OTHER_LAYOUT, "the stored objects have another size, and nothing migrates")  \
    X(LFPOOL_SNAPSHOT_OTHER_COLUMNS, "the columns are not the stored ones, but the version is")    \
    X(LFPOOL_SNAPSHOT_OTHER_COLUMN_SIZE, "a stored column's elements have another size")           \
    X(LFPOOL_SNAPSHOT_OF_SET, "the snapshot is of a prefab set, not of one pool")                  \
    X(LFPOOL_SNAPSHOT_OF_POOL, "the snapshot is of one pool, not of a prefab set")                 \
    X(LFPOOL_SNAPSHOT_UNKNOWN_POOL, "the snapshot has objects of a pool that the set lacks")       \
    X(LFPOOL_SNAPSHOT_SHARES_HANDLES, "a handle could resolve in two pools of the set")            \
    X(LFPOOL_PACKED_WITH_CONSTRUCT, "packed objects move, so construct and destruct are refused")  \
    X(LFPOOL_COLUMNS_WITHOUT_PACKED, "columns need .packed = true")                                \
    X(LFPOOL_TOO_MANY_COLUMNS, "column_count must be at most 32")                                  \
    X(LFPOOL_COUNT_WITHOUT_COLUMNS, "column_count is set, but columns is NULL")                    \
    X(LFPOOL_BAD_COLUMN_SIZE, "a column's size must be from 1 byte to 1 GiB")                      \
    X(LFPOOL_DUPLICATE_COLUMN, "two columns have the same name")                                   \
    X(LFPOOL_KEEP_NEWEST_WITHOUT_ENTITIES, "keep_newest needs an entity pool")                     \
    X(LFPOOL_SEED_WITHOUT_ENTITIES, "seed needs an entity pool")                                   \
    X(LFPOOL_VERSION_WITHOUT_ENTITIES, "version needs an entity pool")                             \
    X(LFPOOL_MIGRATE_WITHOUT_ENTITIES, "migrate needs an entity pool")                             \
    X(LFPOOL_PARALLEL_FOR_WITHOUT_ENTITIES, "parallel_for needs an entity pool")                   \
    X(LFPOOL_OWNER_OF_ENTITY, "an entity has no owner: call acquire, not make")

#define LFPOOL_RESULT_ENUMERATOR(code, text) code,
typedef enum lfpool_result { LFPOOL_RESULTS(LFPOOL_RESULT_ENUMERATOR) } lfpool_result;
#undef LFPOOL_RESULT_ENUMERATOR

LFPOOL_BEGIN_DECLS

/* A static sentence for people. Never NULL. */
LFPOOL_API const char *lfpool_result_string(lfpool_result result);

LFPOOL_END_DECLS

#endif
