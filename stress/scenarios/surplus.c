/* Surplus in a plain pool. Each worker takes far more than its cache holds, and releases it in
 * random order, so that some spill magazines into the slots while others refill from there. */
#include "../scenario.h"

enum { LEAST_OBJECTS = 8192, MOST_OBJECTS = 98304, WAVES = 2 };

static size_t share;

static void prepare(stage *scene)
{
    share = roll_between(&scene->die, LEAST_OBJECTS, MOST_OBJECTS) / scene->threads;
    if (one_in(&scene->die, 3))
        scene->tested.config.max_objects = scene->threads * share;
}

static void play(const stage *scene, worker *self)
{
    (void)scene;
    for (size_t wave = 0; wave < WAVES; wave++) {
        REQUIRE(worker_take(self, share - self->held));
        worker_drop(self, roll_between(&self->die, share / 2, share));
    }
}

const scenario surplus_scenario = {
    .name = "surplus",
    .summary = "threads spill scattered objects while others refill",
    .prepare = prepare,
    .play = play,
};
