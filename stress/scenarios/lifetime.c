/* A pool whose every acquire sets a timer. Each frame, all workers fire a volley; then each shoots
 * down a part of its neighbour's older ones, while that neighbour does too; then one advances the
 * clock. Every object must go in the very frame in which it is hit or due. */
#include <string.h>

#include "../scenario.h"

enum { MAX_LIFETIME = 5, MAX_VOLLEY = 32 };

typedef struct bullet {
    token *object; /* NULL while there is none */
    lfpool_handle handle;
    atomic_uint hits; /* relaxed: barriers order it, and it hides no race */
} bullet;

typedef bullet volley[MAX_VOLLEY];

/* Each worker's are fired in turn, so the next to be fired is the one that is due. */
static volley volleys[MAX_THREADS][MAX_LIFETIME];
static size_t lifetime, volley_size;

static void prepare(stage *scene)
{
    memset(volleys, 0, sizeof volleys);
    lifetime = roll_between(&scene->die, 1, MAX_LIFETIME);
    volley_size = roll_scale(&scene->die, 1, MAX_VOLLEY);
    scene->tested.config.entities = true;
    scene->tested.config.lifetime = lifetime;
    if (one_in(&scene->die, 2))
        scene->tested.config.max_objects = scene->threads * lifetime * volley_size;
}

static void fire(bullet *bullets, worker *self)
{
    REQUIRE(worker_take(self, volley_size));
    for (bullet *each = bullets; self->held; each++) {
        each->object = worker_give(self, self->tested->departure);
        each->handle = lfpool_handle_of(self->tested->pool, each->object);
    }
}

static void shoot_at(size_t owner, worker *self)
{
    lfpool *pool = self->tested->pool;
    for (size_t shots = volley_size / 2 + 1; shots; shots--) {
        bullet *aim = &volleys[owner][roll_between(&self->die, 0, lifetime - 1)]
                              [roll_between(&self->die, 0, volley_size - 1)];
        if (!aim->object)
            continue;
        lfpool_result result = one_in(&self->die, 2) ? lfpool_retire(pool, aim->handle)
                                                     : lfpool_release(pool, aim->object);
        REQUIRE(result == LFPOOL_OK || result == LFPOOL_NOT_LIVE);
        atomic_fetch_add_explicit(&aim->hits, result == LFPOOL_OK, memory_order_relaxed);
    }
}

/* Forgets the bullets that must be gone, and returns how many. */
static size_t judge(bullet *bullets, const subject *tested, bool is_due)
{
    size_t gone = 0;
    for (bullet *each = bullets; each < bullets + volley_size; each++) {
        if (!each->object)
            continue;
        REQUIRE(each->hits <= 1);
        bool survives = !is_due && !each->hits;
        token *found = lfpool_resolve(tested->pool, each->handle);
        REQUIRE((found != NULL) == survives);
        REQUIRE(tested->config.packed ||
                lfpool_handle_of(tested->pool, each->object) == (survives ? each->handle : 0));
        each->object = found;
        if (survives) {
            subject_check_stamp(tested, found);
        } else {
            *each = (bullet){0};
            gone++;
        }
    }
    return gone;
}

static void advance(const stage *scene, worker *self, size_t due)
{
    size_t released = lfpool_advance(scene->tested.pool, 1), gone = 0;
    for (size_t owner = 0; owner < scene->threads; owner++)
        for (size_t turn = 0; turn < lifetime; turn++)
            gone += judge(volleys[owner][turn], &scene->tested, turn == due);
    REQUIRE_EQ(released, gone);
    self->counts.releases += released;
}

/* Nobody fires in the last frames, so the round ends with nothing live. */
static void play(const stage *scene, worker *self)
{
    size_t volleys_fired = scene->steps / 64 + 1;
    for (size_t frame = 0; frame < volleys_fired + lifetime - 1; frame++) {
        if (frame < volleys_fired)
            fire(volleys[self->index][frame % lifetime], self);
        barrier_wait(scene->together);
        shoot_at(self->index, self);
        shoot_at((self->index + 1) % scene->threads, self);
        barrier_wait(scene->together);
        if (self->index == 0)
            advance(scene, self, (frame + 1) % lifetime);
        barrier_wait(scene->together);
    }
}

const scenario lifetime_scenario = {
    .name = "lifetime",
    .summary = "every acquire sets a timer, and hits race to come first",
    .prepare = prepare,
    .play = play,
};
