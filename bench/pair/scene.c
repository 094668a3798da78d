/* Prepares the tables, orders and queues of the workloads. */
#include "scene.h"

#include "../support.h"
#include "../workers.h"

#include <ck_ring.h>
#include <string.h>

enum { RING_SIZE = HANDOFF_BATCHES - 1, LEAST_PICKS = 16384 };

struct channel {
    _Alignas(128) ck_ring_t ring;
    _Alignas(128) ck_ring_buffer_t slots[RING_SIZE];
};

static void plan_frame(struct scene *scene)
{
    scene->most_live = scene->job.live * scene->job.threads;
    scene->objects = map_array(scene->most_live, sizeof(void *));
    scene->deaths = map_array(scene->most_live, sizeof(uint32_t));
    shuffle(scene->deaths, scene->most_live);
}

/* Several shuffles end to end, so that the groups differ from one pass to the next. */
static void plan_churn(struct scene *scene)
{
    size_t live = scene->job.live, whole_groups = live - live % CHURN_GROUP;
    scene->picks = map_array(LEAST_PICKS + live, sizeof(uint32_t));
    for (; whole_groups && scene->pick_count < LEAST_PICKS; scene->pick_count += whole_groups)
        shuffle(scene->picks + scene->pick_count, live);
}

static void plan_handoff(struct scene *scene)
{
    size_t pairs = scene->job.threads / 2;
    scene->channels = map_array(pairs, sizeof(struct channel));
    for (size_t i = 0; i < pairs; i++)
        ck_ring_init(&scene->channels[i].ring, RING_SIZE);
}

static void plan_kinds(struct scene *scene)
{
    scene->kinds = map_array(scene->job.kinds, sizeof(struct kind));
    for (size_t i = 0; i < scene->job.kinds; i++) {
        scene->kinds[i].size = (i % 4 + 1) * (LARGEST_KIND / 4);
        memset(scene->kinds[i].prototype, (int)(i % 255 + 1), LARGEST_KIND);
    }
    scene->kind_order = map_array(scene->job.live, sizeof(uint32_t));
    for (size_t i = 0; i < scene->job.live; i++)
        scene->kind_order[i] = random_index(scene->job.kinds);
}

/* A counting sort of the lives by their last frame. */
static void plan_replay(struct scene *scene)
{
    size_t count, placed[TRACE_FRAMES] = {0};
    const struct life *lives = read_trace(scene->job.path, &count);
    for (size_t i = 0; i < count; i++) {
        scene->born_before[lives[i].birth + 1]++;
        scene->dead_before[lives[i].death + 1]++;
    }
    for (size_t frame = 0; frame < TRACE_FRAMES; frame++) {
        scene->born_before[frame + 1] += scene->born_before[frame];
        scene->dead_before[frame + 1] += scene->dead_before[frame];
        size_t live = scene->born_before[frame + 1] - scene->dead_before[frame];
        if (live > scene->most_live)
            scene->most_live = live;
    }
    scene->objects = map_array(count, sizeof(void *));
    scene->deaths = map_array(count, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        scene->deaths[scene->dead_before[lives[i].death] + placed[lives[i].death]++] = i;
}

const struct scene *scene_create(const struct job *job)
{
    struct scene *scene = map_array(1, sizeof *scene);
    scene->job = *job;
    if (job->path[0]) {
        plan_replay(scene);
        return scene;
    }
    plan_frame(scene);
    plan_churn(scene);
    plan_handoff(scene);
    plan_kinds(scene);
    return scene;
}

void scene_send(const struct scene *scene, size_t pair, void **batch)
{
    struct channel *channel = &scene->channels[pair];
    while (!ck_ring_enqueue_spsc(&channel->ring, channel->slots, batch))
        workers_pause();
}

void **scene_receive(const struct scene *scene, size_t pair)
{
    struct channel *channel = &scene->channels[pair];
    void *batch;
    while (!ck_ring_dequeue_spsc(&channel->ring, channel->slots, &batch))
        workers_pause();
    return batch;
}
