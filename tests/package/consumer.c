/* A program from outside the project: one thread acquires, and another releases. */
#include <pthread.h>
#include <stdio.h>

#include <lfpool/lfpool.h>

enum { COUNT = 5000 };

static lfpool *pool;
static void *objects[COUNT];

static void *acquire_all(void *unused)
{
    for (size_t i = 0; i < COUNT; i++)
        objects[i] = lfpool_acquire(pool);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (lfpool_create(&(lfpool_config){.object_size = 48}, &pool) != LFPOOL_OK ||
        pthread_create(&thread, NULL, acquire_all, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    for (size_t i = 0; i < COUNT; i++)
        if (!objects[i] || lfpool_release(pool, objects[i]) != LFPOOL_OK)
            return 1;
    /* However it was linked, the library has given this thread the inline path. */
    if (!lfpool_own_cache(pool))
        return 1;
    if (lfpool_get_stats(pool).releases != COUNT || lfpool_destroy(pool) != 0)
        return 1;
    puts("lfpool " LFPOOL_VERSION);
    return 0;
}
