/* What lfpool's bookkeeping costs, by the kernel's count of resident pages. */
#include "lab.h"

#include "../../tests/support/crew.h"

#include <string.h>

enum { IDLE_POOLS = 2000, ENGINE_POOLS = 200, ENGINE_WORKERS = 32 };

static lfpool *pools[ENGINE_POOLS];

static void weigh_live(struct lab *lab)
{
    double before = resident_bytes();
    acquire_all(lab);
    lab->sample.values[METRIC_BYTES] =
        (resident_bytes() - before) / (double)lab->count - (double)lab->config.object_size;
}

static void weigh_free(struct lab *lab)
{
    weigh_live(lab);
    double before = resident_bytes();
    release_all(lab);
    lab->sample.values[METRIC_BYTES] += (resident_bytes() - before) / (double)lab->count;
}

static void weigh_idle(struct lab *lab)
{
    double before = resident_bytes();
    for (size_t i = 0; i < IDLE_POOLS; i++) {
        lab->pool = create_pool(lab->config);
        acquire_all(lab);
        release_all(lab);
    }
    lab->sample.values[METRIC_BYTES] = (resident_bytes() - before) / IDLE_POOLS;
}

static void use_each_pool(size_t worker, void *context)
{
    (void)worker;
    const struct lab *lab = context;
    for (size_t i = 0; i < ENGINE_POOLS; i++) {
        void *object = written(lfpool_acquire(pools[i]));
        require_ok(lfpool_release(pools[i], memset(object, 1, lab->config.object_size)));
    }
}

static void use_malloc(size_t worker, void *context)
{
    (void)worker;
    const struct lab *lab = context;
    for (size_t i = 0; i < ENGINE_POOLS; i++)
        free(read_from(
            memset(written(malloc(lab->config.object_size)), 1, lab->config.object_size)));
}

/* The workers are still alive, and so have their caches, when the memory is measured. */
static void weigh_workers(struct lab *lab, size_t pool_count, crew_job *job)
{
    double before = resident_bytes();
    for (size_t i = 0; i < pool_count; i++)
        pools[i] = create_pool(lab->config);
    struct crew *crew = crew_start(ENGINE_WORKERS, job, lab);
    lab->sample.values[METRIC_BYTES] = resident_bytes() - before;
    crew_finish(crew);
}

static void weigh_pools(struct lab *lab)
{
    weigh_workers(lab, ENGINE_POOLS, use_each_pool);
}

static void weigh_malloc(struct lab *lab)
{
    weigh_workers(lab, 0, use_malloc);
}

const struct experiment memory_experiments[] = {
    {"live-bytes", "lfpool", NULL, weigh_live}, {"free-bytes", "lfpool", NULL, weigh_free},
    {"idle-bytes", "lfpool", NULL, weigh_idle}, {"engine", "lfpool", NULL, weigh_pools},
    {"engine", "malloc", NULL, weigh_malloc},   {.workload = NULL},
};
