/* A free list behind a mutex. A bulk call locks it once. */
#include <pthread.h>

struct list {
    _Alignas(128) pthread_mutex_t mutex; /* zeros are glibc's initialiser */
    void **first;
};

#include "slab.h"

#define PEER_HAS_BULK

/* A bulk call that fails ends the run, so nothing is put back. */
INLINE bool peer_acquire_n(peer_local local, void **objects, size_t count)
{
    size_t taken = 0;
    pthread_mutex_lock(&local->mutex);
    for (; taken < count && local->first; local->first = *local->first)
        objects[taken++] = local->first;
    pthread_mutex_unlock(&local->mutex);
    return taken == count;
}

INLINE void peer_release_n(peer_local local, void **objects, size_t count)
{
    pthread_mutex_lock(&local->mutex);
    for (size_t i = 0; i < count; i++) {
        *(void **)objects[i] = local->first;
        local->first = objects[i];
    }
    pthread_mutex_unlock(&local->mutex);
}

INLINE void *peer_acquire(peer_local local)
{
    void *object = NULL;
    peer_acquire_n(local, &object, 1);
    return object;
}

INLINE void peer_release(peer_local local, void *object)
{
    peer_release_n(local, &object, 1);
}

#include "../workloads.h"
