/* Makes an adapter of a malloc. The driver preloads its library; the includer defines
 *
 *     HEAP_ENTRY                      a function that must come from that library
 *     heap_allocate(size)
 *     heap_free(object)
 *     heap_free_sized(object, size) */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include "../peer.h"

#include <string.h>

typedef size_t peer_local; /* the object size */

void peer_load(const struct scene *scene)
{
    require_from_library((any_function)HEAP_ENTRY, scene->job.library);
}

void peer_open(const struct scene *scene)
{
    (void)scene;
}

void peer_close(void)
{
}

INLINE peer_local peer_attach(const struct scene *scene)
{
    return scene->job.size;
}

INLINE void *peer_acquire(peer_local size)
{
    return heap_allocate(size);
}

INLINE void peer_release(peer_local size, void *object)
{
    heap_free_sized(object, size);
}

#define PEER_HAS_KINDS

INLINE void *peer_spawn(const struct kind *kinds, size_t index)
{
    const struct kind *kind = &kinds[index];
    void *object = heap_allocate(kind->size);
    return object ? memcpy(object, kind->prototype, kind->size) : NULL;
}

INLINE void *peer_allocate(size_t size)
{
    return heap_allocate(size);
}

INLINE void peer_despawn(void *object)
{
    heap_free(object);
}

#include "../workloads.h"

#endif
