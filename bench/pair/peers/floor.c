/* The floor: each thread has a stack of pointers of its own, and checks nothing, not even for an
 * empty stack. It can run only where each thread releases as many objects as it acquires. */
#include "../peer.h"

#include <string.h>

typedef struct stack {
    void **top;
    void *entries[];
} * peer_local;

void peer_load(const struct scene *scene)
{
    (void)scene;
}

void peer_open(const struct scene *scene)
{
    (void)scene;
}

void peer_close(void)
{
}

INLINE void *peer_acquire(peer_local stack)
{
    return *--stack->top;
}

INLINE void peer_release(peer_local stack, void *object)
{
    *stack->top++ = object;
}

#define PEER_HAS_BULK

INLINE bool peer_acquire_n(peer_local stack, void **objects, size_t count)
{
    stack->top -= count;
    memcpy(objects, stack->top, count * sizeof *objects);
    return true;
}

INLINE void peer_release_n(peer_local stack, void **objects, size_t count)
{
    memcpy(stack->top, objects, count * sizeof *objects);
    stack->top += count;
}

INLINE peer_local peer_attach(const struct scene *scene)
{
    size_t count = scene->most_live / scene->job.threads;
    char *slab = map_array(count, scene->job.size);
    struct stack *stack = map_array(1, sizeof *stack + count * sizeof(void *));
    stack->top = stack->entries;
    while (count--)
        peer_release(stack, slab + count * scene->job.size);
    return stack;
}

#include "../workloads.h"
