/* Racing growth: all workers fill their hands from an empty pool at once, while some reserve, and
 * in some pools construct fails now and then. */
#include "../scenario.h"

enum { MAX_WAVES = 8 };

static size_t share; /* what each worker takes */

static void prepare(stage *scene)
{
    share = roll_scale(&scene->die, 1, 2 * scene->steps);
    scene->tested.config.initial_objects = LFPOOL_NONE;
    scene->tested.config.entities = one_in(&scene->die, 2);
    scene->tested.flaky = one_in(&scene->die, 4);
    if (one_in(&scene->die, 3))
        scene->tested.config.max_objects = scene->threads * share;
}

static void reserve(const stage *scene, worker *self)
{
    size_t total = roll_between(&self->die, 1, scene->threads * share);
    lfpool_result result = lfpool_reserve(scene->tested.pool, total);
    REQUIRE(result == LFPOOL_OK || (scene->tested.flaky && result == LFPOOL_NO_MEMORY));
}

static void fill_hand(const stage *scene, worker *self)
{
    while (self->held < share) {
        size_t missing = share - self->held;
        bool served = worker_take(self, roll_scale(&self->die, 1, missing < 256 ? missing : 256));
        REQUIRE(served || scene->tested.flaky);
        /* A reserve claims the slot that it is building, which must fit this worker's share. */
        if (self->held < share && one_in(&self->die, 16 * scene->threads))
            reserve(scene, self);
    }
}

/* Trimming between waves makes the pool grow all over again. */
static void play(const stage *scene, worker *self)
{
    for (size_t wave = 0; wave < MAX_WAVES && wave * scene->threads < MAX_THREADS; wave++) {
        worker_drop(self, self->held);
        barrier_wait(scene->together);
        if (self->index == 0) {
            lfpool_advance(scene->tested.pool, 0);
            lfpool_trim(scene->tested.pool);
        }
        barrier_wait(scene->together);
        fill_hand(scene, self);
    }
}

const scenario growth_scenario = {
    .name = "growth",
    .summary = "all threads grow an empty pool at once",
    .prepare = prepare,
    .play = play,
};
