/* DPDK's rte_mempool on its ring, with the largest cache that it allows. Each thread owns its
 * cache, which saves the look-up by lcore. */
#define _GNU_SOURCE
#include "../peer.h"

#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_mempool.h>

enum {
    CACHE_SIZE = RTE_MEMPOOL_CACHE_MAX_SIZE,
    MOST_CACHED = CACHE_SIZE * 3 / 2 + BULK_COUNT,
    SLOT_OVERHEAD = 256, /* generous: it only sizes the address space */
};

typedef struct {
    struct rte_mempool *pool;
    struct rte_mempool_cache *cache;
} peer_local;

static struct rte_mempool *pool;

/* The pool cannot grow, or take from another thread's cache. Any more than this would only have the
 * ring cycle through more memory. */
static size_t capacity(const struct scene *scene)
{
    return scene->most_live + scene->job.threads * MOST_CACHED;
}

void peer_load(const struct scene *scene)
{
    char megabytes[32], cores[32];
    snprintf(megabytes, sizeof megabytes, "-m%zu",
             64 + (2 * capacity(scene) * (scene->job.size + SLOT_OVERHEAD) >> 20));
    snprintf(cores, sizeof cores, "--lcores=0@%d", sched_getcpu());
    char *arguments[] = {"dpdk",           "--no-huge",           "--no-pci", "--no-shconf",
                         "--no-telemetry", "--log-level=*:error", megabytes,  cores};
    if (rte_eal_init(COUNT_OF(arguments), arguments) < 0)
        die("DPDK did not start: %s", rte_strerror(rte_errno));
}

/* The default ring must not be preempted. For more threads than cores, DPDK has another. */
void peer_open(const struct scene *scene)
{
    const char *ring = scene->job.threads > workers_cores() ? "ring_mt_hts" : "ring_mp_mc";
    pool = rte_mempool_create_empty("bench", (unsigned)capacity(scene), (unsigned)scene->job.size,
                                    0, 0, SOCKET_ID_ANY, RTE_MEMPOOL_F_NO_IOVA_CONTIG);
    if (!pool || rte_mempool_set_ops_byname(pool, ring, NULL) != 0 ||
        rte_mempool_populate_default(pool) < 0)
        die("no DPDK pool on the driver %s", ring);
}

void peer_close(void)
{
    rte_mempool_free(pool);
}

INLINE peer_local peer_attach(const struct scene *scene)
{
    (void)scene;
    peer_local local = {pool, rte_mempool_cache_create(CACHE_SIZE, SOCKET_ID_ANY)};
    if (!local.cache)
        die("no DPDK cache: %s", rte_strerror(rte_errno));
    return local;
}

#define PEER_HAS_BULK

INLINE bool peer_acquire_n(peer_local local, void **objects, size_t count)
{
    return rte_mempool_generic_get(local.pool, objects, (unsigned)count, local.cache) == 0;
}

INLINE void peer_release_n(peer_local local, void **objects, size_t count)
{
    rte_mempool_generic_put(local.pool, objects, (unsigned)count, local.cache);
}

INLINE void *peer_acquire(peer_local local)
{
    void *object;
    return peer_acquire_n(local, &object, 1) ? object : NULL;
}

INLINE void peer_release(peer_local local, void *object)
{
    peer_release_n(local, &object, 1);
}

#include "../workloads.h"
