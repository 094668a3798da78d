/* The ABA race, forced. When a worker has read the head of a stack and is about to swap it, a rival
 * runs at that very point, on the same thread, as if the worker had been descheduled. The rival
 * moves magazines out and back, so the worker often goes on to find the same node on top, with a
 * different one below it. */
#include "../interrupt.h"
#include "../scenario.h"

enum { HAND_LIMIT = 96, RIVALS = 2, MAX_RIVAL_STEPS = 8 };

static _Thread_local worker rivals[RIVALS];

static void prepare(stage *scene)
{
    if (one_in(&scene->die, 2))
        scene->tested.config.max_objects =
            roll_scale(&scene->die, HAND_LIMIT, scene->threads * (RIVALS + 1) * HAND_LIMIT);
}

static void churn(worker *self)
{
    REQUIRE(worker_churn(self, HAND_LIMIT) || self->tested->config.max_objects);
}

static void run_rivals(void *victim)
{
    dice *die = &((worker *)victim)->die;
    /* Only half of the time, so that the victim's retry can succeed. */
    for (size_t steps = one_in(die, 2) ? roll_between(die, 1, MAX_RIVAL_STEPS) : 0; steps; steps--)
        churn(&rivals[roll_between(die, 0, RIVALS - 1)]);
}

static void play(const stage *scene, worker *self)
{
    for (worker *rival = rivals; rival < rivals + RIVALS; rival++) {
        worker_init(rival, self->tested,
                    MAX_THREADS + 1 + self->index * RIVALS + (size_t)(rival - rivals), &self->die);
        rival->shuns_thread_cache = true;
    }

    interrupt_swaps(run_rivals, self);
    for (size_t step = 0; step < scene->steps / 4; step++)
        churn(self);
    interrupt_swaps(NULL, NULL);

    for (worker *rival = rivals; rival < rivals + RIVALS; rival++) {
        worker_finish(rival);
        tally_add(&self->counts, &rival->counts);
    }
    /* Otherwise those who finish first would leave the rest an empty pool. */
    worker_drop(self, self->held);
}

const scenario aba_scenario = {
    .name = "aba",
    .summary = "a rival reorders a stack in the middle of each pop",
    .prepare = prepare,
    .play = play,
    .expects_failures = true,
};
