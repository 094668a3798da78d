/* Iteration beside spawning. In each frame every worker updates its part of an entity pool, and
 * from inside that loop it ends some objects and spawns others. The loops together must meet each
 * object that was live at the last advance exactly once, and no other. Some pools keep only their
 * newest objects. */
#include <string.h>

#include "../scenario.h"

enum { MAX_POPULATION = 40000 };

typedef struct particle {
    token seal;
    uint64_t frame; /* in which it was born or last updated */
    uint64_t is_newborn;
} particle;

static uint64_t frame;
static size_t population;   /* when the frame began */
static size_t birth_quota;  /* for each worker in this frame */
static size_t most_objects; /* also the cap, if there is one */
static size_t newborn;      /* of the population */

/* Of this frame. Relaxed: barriers order it, and it hides no race. */
static struct {
    atomic_size_t met, newborn_met, births, deaths;
} counts;

static void add(atomic_size_t *count, size_t more)
{
    atomic_fetch_add_explicit(count, more, memory_order_relaxed);
}

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void prepare(stage *scene)
{
    lfpool_config *config = &scene->tested.config;
    config->entities = true;
    config->object_size = sizeof(particle);
    /* Only a large pool shares its advance among threads. */
    most_objects = roll_scale(
        &scene->die, one_in(&scene->die, 4) ? MAX_POPULATION / 4 : scene->threads, MAX_POPULATION);
    if (one_in(&scene->die, 3))
        config->keep_newest = roll_between(&scene->die, 1, most_objects);
    if (one_in(&scene->die, 3))
        config->max_objects = most_objects;
}

/* Moves an object out of the hand, so that only iteration can find it. */
static void launch(worker *self, bool is_newborn)
{
    particle *it = (particle *)worker_give(self, self->tested->departure);
    it->frame = frame;
    it->is_newborn = is_newborn;
}

/* Under a cap, others' ordinary acquires may have spent the part's share. */
static void spawn(worker *self, lfpool_cursor *cursor, size_t count)
{
    size_t taken = one_in(&self->die, 2) ? worker_take_in(self, cursor, count) : count;
    REQUIRE(taken == count || self->tested->config.max_objects);
    REQUIRE(worker_take(self, count - self->held));
    while (self->held)
        launch(self, true);
}

static void update_run(particle *run, size_t count, worker *self, size_t life_expectancy)
{
    const subject *tested = self->tested;
    uint8_t ends[LFPOOL_MAX_RUN];
    size_t deaths = 0;
    for (size_t i = 0; i < count; i++) {
        particle *it = &run[i];
        token_pass(&it->seal, tested->departure, tested->departure);
        subject_check_stamp(tested, it);
        REQUIRE_EQ(it->frame + 1, frame);
        it->frame = frame;
        if (it->is_newborn)
            add(&counts.newborn_met, 1);
        it->is_newborn = false;
        deaths += ends[i] = one_in(&self->die, life_expectancy);
    }
    if (!deaths)
        return;
    add(&counts.deaths, deaths);
    if (one_in(&self->die, 2)) {
        REQUIRE_EQ(lfpool_retire_where(tested->pool, run, ends, count), deaths);
        self->counts.releases += deaths;
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (ends[i])
            worker_receive(self, &run[i].seal, tested->departure);
    worker_drop(self, deaths);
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
    add(&counts.births, births);
    lfpool_cursor cursor = lfpool_iterate(scene->tested.pool, self->index, scene->threads);
    for (particle *run; (run = next_run(&cursor, &self->die, &count)); met += count) {
        update_run(run, count, self, life_expectancy);
        size_t some = least_of(births, roll_between(&self->die, 0, count));
        spawn(self, &cursor, some);
        births -= some;
    }
    spawn(self, &cursor, births);
    add(&counts.met, met);
    size_t equal = population / scene->threads, leeway = equal / 10 + 1;
    REQUIRE(met <= equal + leeway && met + leeway >= equal);
}

static void begin_frame(const stage *scene, worker *self)
{
    size_t kept = scene->tested.config.keep_newest ? scene->tested.config.keep_newest : SIZE_MAX;
    size_t live = population + counts.births - counts.deaths;
    population = least_of(live, kept);
    newborn = least_of(counts.births, kept);
    REQUIRE_EQ(lfpool_advance(scene->tested.pool, 1), counts.deaths + live - population);
    self->counts.releases += live - population;
    frame++;
    birth_quota = (most_objects - population) / scene->threads;
    memset(&counts, 0, sizeof counts);
}

static void pass_frame(const stage *scene, worker *self)
{
    barrier_wait(scene->together);
    if (self->index == 0) {
        REQUIRE_EQ(counts.met, population);
        REQUIRE_EQ(counts.newborn_met, newborn);
        begin_frame(scene, self);
    }
    barrier_wait(scene->together);
}

static void play(const stage *scene, worker *self)
{
    if (self->index == 0) {
        counts.met = population = (size_t)lfpool_get_stats(scene->tested.pool).in_use;
        newborn = 0;
    }
    while (self->held)
        launch(self, false);
    pass_frame(scene, self);
    for (size_t left = scene->steps / (64 + most_objects / 32) + 2; left; left--) {
        update_part(scene, self);
        pass_frame(scene, self);
    }
    lfpool_cursor cursor = lfpool_iterate(scene->tested.pool, self->index, scene->threads);
    for (token *object; (object = lfpool_next(&cursor));)
        worker_receive(self, object, scene->tested.departure);
}

const scenario iterate_scenario = {
    .name = "iterate",
    .summary = "loops over the parts of an entity pool spawn and retire",
    .prepare = prepare,
    .play = play,
};
