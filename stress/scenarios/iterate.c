/* Iteration beside spawning. In each frame every worker updates its part of an entity pool, and
 * from inside that loop it ends some objects and spawns others. The loops together must meet each
 * object that was live at the last advance exactly once, and no other. */
#include "../scenario.h"

enum { MAX_POPULATION = 20000, ANY_PART = MAX_THREADS };

typedef struct particle {
    token seal;
    uint64_t frame; /* in which it was born or last updated */
    uint64_t part;  /* whose loop must meet it, or ANY_PART */
} particle;

static uint64_t frame;
static size_t population;     /* when the frame began */
static size_t birth_quota;    /* for each worker in this frame */
static size_t most_objects;   /* also the cap, if there is one */
static atomic_size_t updates; /* relaxed: barriers order it, and it hides no race */

static void prepare(stage *scene)
{
    lfpool_config *config = &scene->tested.config;
    config->entities = true;
    config->object_size = sizeof(particle);
    most_objects = roll_scale(&scene->die, scene->threads, MAX_POPULATION);
    if (one_in(&scene->die, 3))
        config->max_objects = most_objects;
}

/* Moves an object out of the hand, so that only iteration can find it. */
static void launch(worker *self, uint64_t part)
{
    particle *it = (particle *)worker_give(self, MARK_QUEUED);
    it->frame = frame;
    it->part = part;
}

static void spawn(worker *self, lfpool_cursor *cursor)
{
    bool in_own_part = one_in(&self->die, 2);
    REQUIRE(in_own_part ? worker_take_in(self, cursor) : worker_take(self, 1));
    /* A part that has filled its share of a cap takes another part's slot. */
    launch(self, in_own_part && !self->tested->config.max_objects ? self->index : ANY_PART);
}

static void update(particle *it, worker *self, size_t life_expectancy)
{
    token_pass(&it->seal, MARK_QUEUED, MARK_QUEUED);
    REQUIRE_EQ(it->frame + 1, frame);
    REQUIRE(it->part == self->index || it->part == ANY_PART);
    it->frame = frame;
    it->part = self->index;
    if (one_in(&self->die, life_expectancy)) {
        worker_receive(self, &it->seal, MARK_QUEUED);
        worker_drop(self, 1);
    }
}

static particle *next_run(lfpool_cursor *cursor, dice *die, size_t *count)
{
    *count = 1;
    return one_in(die, 4) ? lfpool_next_run(cursor, count) : lfpool_next(cursor);
}

static void update_part(const stage *scene, worker *self)
{
    size_t life_expectancy = roll_scale(&self->die, 1, 64), met = 0;
    size_t births = roll_between(&self->die, 0, birth_quota), count;
    lfpool_cursor cursor = lfpool_iterate(scene->tested.pool, self->index, scene->threads);
    for (particle *run; (run = next_run(&cursor, &self->die, &count)); met += count) {
        for (size_t i = 0; i < count; i++)
            update(&run[i], self, life_expectancy);
        if (births) {
            births--;
            spawn(self, &cursor);
        }
    }
    while (births--)
        spawn(self, &cursor);
    atomic_fetch_add_explicit(&updates, met, memory_order_relaxed);
}

static void begin_frame(const stage *scene)
{
    lfpool_advance(scene->tested.pool, 1);
    frame++;
    population = (size_t)lfpool_get_stats(scene->tested.pool).in_use;
    birth_quota = (most_objects - population) / scene->threads;
    updates = 0;
}

static void pass_frame(const stage *scene, worker *self)
{
    barrier_wait(scene->together);
    if (self->index == 0) {
        REQUIRE_EQ(updates, population);
        begin_frame(scene);
    }
    barrier_wait(scene->together);
}

static void play(const stage *scene, worker *self)
{
    if (self->index == 0)
        updates = population = 0;
    while (self->held)
        launch(self, ANY_PART);
    pass_frame(scene, self);
    for (size_t left = scene->steps / (64 + most_objects / 32) + 2; left; left--) {
        update_part(scene, self);
        pass_frame(scene, self);
    }
    lfpool_cursor cursor = lfpool_iterate(scene->tested.pool, self->index, scene->threads);
    for (token *object; (object = lfpool_next(&cursor));)
        worker_receive(self, object, MARK_QUEUED);
}

const scenario iterate_scenario = {
    .name = "iterate",
    .summary = "loops over the parts of an entity pool spawn and retire",
    .prepare = prepare,
    .play = play,
};
