/* Producers and consumers: every object is released on another thread than the one that took it, so
 * full magazines flow one way and empty ones the other. */
#include <sched.h>

#include "../scenario.h"

static queue *outboxes[MAX_THREADS / 2];

static size_t producer_count(const stage *scene)
{
    return scene->threads / 2;
}

/* A cap leaves room for full queues and full hands, and no more. */
static void prepare(stage *scene)
{
    for (size_t i = 0; i < producer_count(scene); i++)
        outboxes[i] = queue_create();
    if (one_in(&scene->die, 4))
        scene->tested.config.entities = true;
    else if (one_in(&scene->die, 3))
        scene->tested.config.max_objects =
            producer_count(scene) * QUEUE_CAPACITY + scene->threads * BULK_LIMIT;
}

/* Both return false when they must wait for the other side. */
static bool produce(worker *self, queue *outbox)
{
    REQUIRE(worker_take(self, roll_between(&self->die, 0, BULK_LIMIT - self->held)));
    while (self->held) {
        token *object = worker_give(self, MARK_QUEUED);
        if (!queue_push(outbox, object)) {
            worker_receive(self, object, MARK_QUEUED);
            return false;
        }
    }
    return true;
}

static bool consume(worker *self, queue *outbox)
{
    for (token *object; self->held < BULK_LIMIT && (object = queue_pop(outbox));)
        worker_receive(self, object, MARK_QUEUED);
    size_t received = self->held;
    worker_drop(self, received);
    return received > 0;
}

static void play(const stage *scene, worker *self)
{
    size_t producers = producer_count(scene);
    bool is_producer = self->index < producers;
    for (size_t step = 0; step < scene->steps; step++) {
        bool moved = is_producer
                         ? produce(self, outboxes[self->index])
                         : consume(self, outboxes[roll_between(&self->die, 0, producers - 1)]);
        if (!moved && one_in(&self->die, 4))
            sched_yield();
    }
    barrier_wait(scene->together);
    while (!is_producer && consume(self, outboxes[self->index % producers]))
        continue;
}

static void finish(const stage *scene)
{
    for (size_t i = 0; i < producer_count(scene); i++)
        free(outboxes[i]);
}

const scenario handoff_scenario = {
    .name = "handoff",
    .summary = "producers acquire, and consumers release",
    .prepare = prepare,
    .play = play,
    .finish = finish,
};
