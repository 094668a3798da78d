/* lfpool through the calling thread's cache. */
#include "lfpool_setup.h"

typedef lfpool *peer_local;

INLINE peer_local peer_attach(const struct scene *scene)
{
    (void)scene;
    return the_pool;
}

#define PEER_HAS_KINDS

INLINE void *peer_spawn(const struct kind *kinds, size_t index)
{
    (void)kinds;
    return lfpool_spawn(prefabs, index);
}

INLINE void *peer_allocate(size_t size)
{
    return lfpool_spawn(prefabs, (size - 1) / SIZE_CLASS_STEP);
}

INLINE void peer_despawn(void *object)
{
    lfpool_despawn(prefabs, object);
}

#define CALL(name) lfpool_##name
#include "lfpool_calls.h"
