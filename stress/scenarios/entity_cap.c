/* Racing acquires at an entity pool's cap. In each frame the workers first share out the free slots
 * but for a few, so that no acquire may fail. Then they all grab for those few, and must get
 * exactly as many as there are. Nobody gets a slot that was retired in that frame. */
#include "../scenario.h"

enum { MAX_CAP = 8192 };

static size_t room;         /* the slots that were free when the frame began */
static size_t contested;    /* how many of them belong to no worker's share */
static atomic_size_t taken; /* relaxed: barriers order it, and it hides no race */

static void prepare(stage *scene)
{
    lfpool_config *config = &scene->tested.config;
    config->entities = true;
    config->max_objects = roll_scale(&scene->die, 1, MAX_CAP);
    config->initial_objects = one_in(&scene->die, 2) ? config->max_objects : LFPOOL_NONE;
}

static void begin_frame(const stage *scene, worker *self)
{
    workers_advance(scene->workers, scene->threads, 1);
    room = scene->tested.config.max_objects - (size_t)lfpool_get_stats(scene->tested.pool).in_use;
    contested = roll_between(&self->die, 0, room < scene->threads ? room : scene->threads);
    taken = 0;
}

static void take_share(const stage *scene, worker *self)
{
    size_t share = (room - contested + self->index) / scene->threads;
    atomic_fetch_add_explicit(&taken, share, memory_order_relaxed);
    for (size_t count; share; share -= count) {
        count = roll_scale(&self->die, 1, share);
        if (!worker_take(self, count))
            FAIL("false exhaustion: worker %zu is refused %zu of the %zu slots that were free",
                 self->index, count, room);
    }
}

static void grab_the_rest(worker *self)
{
    worker_drop(self, roll_between(&self->die, 0, self->held));
    while (worker_take(self, 1))
        atomic_fetch_add_explicit(&taken, 1, memory_order_relaxed);
}

static void play(const stage *scene, worker *self)
{
    size_t cap = scene->tested.config.max_objects;
    for (size_t frame = 0; frame <= scene->steps / (64 + cap / 8); frame++) {
        if (self->index == 0)
            begin_frame(scene, self);
        barrier_wait(scene->together);
        take_share(scene, self);
        barrier_wait(scene->together);
        grab_the_rest(self);
        barrier_wait(scene->together);
        if (self->index == 0) {
            REQUIRE_EQ(taken, room);
            REQUIRE_EQ(lfpool_get_stats(scene->tested.pool).peak_in_use, cap);
        }
    }
}

const scenario entity_cap_scenario = {
    .name = "entity-cap",
    .summary = "acquires race for the last slots of an entity pool",
    .prepare = prepare,
    .play = play,
};
