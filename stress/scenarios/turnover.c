/* Threads that come and go. Each worker lends its hand and its explicit cache to one short-lived
 * thread after another, so exits race with first uses, refills and thefts. Some of the threads use
 * the pool from an exit destructor, and some only from there. */
#include <pthread.h>

#include "../../tests/support/crew.h"
#include "../scenario.h"

enum { HAND_LIMIT = 64, STEPS_PER_GUEST = 64 };

static pthread_key_t farewell;

static void visit(void *host)
{
    worker *self = host;
    for (size_t steps = roll_between(&self->die, 1, STEPS_PER_GUEST); steps > 0; steps--)
        REQUIRE(worker_churn(self, HAND_LIMIT));
}

static void guest(size_t index, void *host)
{
    (void)index;
    worker *self = host;
    if (!one_in(&self->die, 8))
        visit(self);
    if (one_in(&self->die, 2))
        REQUIRE(pthread_setspecific(farewell, self) == 0);
}

static void prepare(stage *scene)
{
    REQUIRE(pthread_key_create(&farewell, visit) == 0);
    if (one_in(&scene->die, 3))
        scene->tested.config.entities = true;
    else if (one_in(&scene->die, 2))
        scene->tested.config.max_objects = scene->threads * HAND_LIMIT;
}

static void play(const stage *scene, worker *self)
{
    for (size_t step = 0; step < scene->steps; step += STEPS_PER_GUEST) {
        run_threads(1, guest, self);
        visit(self);
    }
}

static void finish(const stage *scene)
{
    (void)scene;
    REQUIRE(pthread_key_delete(farewell) == 0);
}

const scenario turnover_scenario = {
    .name = "turnover",
    .summary = "threads come and go, leaving objects and caches behind",
    .prepare = prepare,
    .play = play,
    .finish = finish,
};
