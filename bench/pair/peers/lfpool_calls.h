/* The rest of a C adapter of lfpool. The includer's CALL(name) picks the family of calls. */
#ifndef BENCH_LFPOOL_CALLS_H
#define BENCH_LFPOOL_CALLS_H

INLINE void *peer_acquire(peer_local local)
{
    return CALL(acquire)(local);
}

INLINE void peer_release(peer_local local, void *object)
{
    CALL(release)(local, object);
}

#define PEER_HAS_BULK

INLINE bool peer_acquire_n(peer_local local, void *objects, size_t count)
{
    return CALL(acquire_n)(local, objects, count) == LFPOOL_OK;
}

INLINE void peer_release_n(peer_local local, void *objects, size_t count)
{
    CALL(release_n)(local, objects, count);
}

#include "../workloads.h"

#endif
