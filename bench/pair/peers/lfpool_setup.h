/* The pool, or prefab set, that the C adapters of lfpool share. Its config is the default, but for
 * what the job's variant adds. */
#ifndef BENCH_LFPOOL_SETUP_H
#define BENCH_LFPOOL_SETUP_H

#include "../../pools.h"
#include "../peer.h"

enum { SIZE_CLASSES = 64, SIZE_CLASS_STEP = 16 };

static lfpool *the_pool;
static lfpool_prefabs *prefabs;

static void create_prefabs(const struct scene *scene)
{
    lfpool_config *configs = calloc(scene->job.kinds, sizeof *configs);
    REQUIRE(configs);
    for (size_t i = 0; i < scene->job.kinds; i++) {
        configs[i].object_size = scene->kinds[i].size;
        configs[i].prototype = scene->kinds[i].prototype;
    }
    require_ok(lfpool_prefabs_create(configs, scene->job.kinds, &prefabs));
    free(configs);
}

static void create_size_classes(void)
{
    lfpool_config configs[SIZE_CLASSES];
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        configs[i] = (lfpool_config){.object_size = (i + 1) * SIZE_CLASS_STEP};
    require_ok(lfpool_prefabs_create(configs, SIZE_CLASSES, &prefabs));
}

static void reset_nothing(void *object, void *context)
{
    (void)object;
    (void)context;
}

void peer_load(const struct scene *scene)
{
    (void)scene;
}

void peer_open(const struct scene *scene)
{
    const struct job *job = &scene->job;
    lfpool_config config = {.object_size = job->size,
                            .max_objects = job->max_objects,
                            .reset = is_same(job->variant, "reset") ? reset_nothing : NULL};
    if (is_same(job->workload, "server"))
        create_size_classes();
    else if (job->kinds)
        create_prefabs(scene);
    else
        the_pool = create_pool(config);
}

/* The loops ignore what release returns, so a refusal shows here. */
void peer_close(void)
{
    size_t live = lfpool_destroy(the_pool) + lfpool_prefabs_destroy(prefabs);
    if (live)
        die("%zu released objects were still live", live);
}

#endif
