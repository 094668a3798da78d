/* For the peers that are one shared list, filled at the start from one array of objects. The
 * includer defines peer_release() and the list. */
#ifndef BENCH_SLAB_H
#define BENCH_SLAB_H

#include "../peer.h"

typedef struct list *peer_local;

static struct list list;

INLINE void peer_release(peer_local local, void *object);

void peer_load(const struct scene *scene)
{
    (void)scene;
}

void peer_open(const struct scene *scene)
{
    size_t count = scene->job.max_objects ? scene->job.max_objects : scene->most_live;
    char *slab = map_array(count, scene->job.size);
    while (count--)
        peer_release(&list, slab + count * scene->job.size);
}

void peer_close(void)
{
}

INLINE peer_local peer_attach(const struct scene *scene)
{
    (void)scene;
    return &list;
}

#endif
