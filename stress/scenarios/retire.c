/* Retire and timer races, frame by frame. Workers put up targets; then all of them resolve, retire,
 * release and time the same targets; then one advances the clock. A model of each target says
 * what that advance may release, and for which targets it may call the expire hook. */
#include <string.h>

#include "../scenario.h"

enum { TARGETS_PER_WORKER = 8, SHOTS_PER_FRAME = 16, MAX_TICKS = 7 };

/* Racing timers leave any one of their deadlines, so the model keeps a set: bit n stands for a
 * deadline n ticks away. Its atomics are relaxed: barriers order them, and they hide no race. */
typedef struct target {
    token *object; /* NULL while there is none */
    token image;
    lfpool_handle handle, stale_handle;
    unsigned deadlines;
    atomic_uint new_deadlines, winners;
    bool has_expired; /* in this advance */
    unsigned renewal; /* the ticks of the timer that the expire hook then set, or 0 */
} target;

typedef struct target_object {
    token seal;
    target *model;
} target_object;

static target targets[MAX_THREADS * TARGETS_PER_WORKER];
static size_t target_count;
static dice hook_die;

static void expire(void *object, void *context)
{
    lfpool *pool = ((const subject *)context)->pool;
    target *aim = ((target_object *)object)->model;
    REQUIRE(!aim->winners && !aim->has_expired);
    REQUIRE(lfpool_resolve(pool, aim->handle) == object);
    aim->has_expired = true;
    if (one_in(&hook_die, 2)) {
        aim->renewal = (unsigned)roll_between(&hook_die, 1, MAX_TICKS);
        REQUIRE_EQ(lfpool_release_after(pool, aim->handle, aim->renewal), LFPOOL_OK);
    }
}

static void prepare(stage *scene)
{
    lfpool_config *config = &scene->tested.config;
    config->entities = true;
    config->object_size = sizeof(target_object);
    config->expire = one_in(&scene->die, 2) ? expire : NULL;
    hook_die.state = roll(&scene->die);
    target_count = scene->threads * roll_between(&scene->die, 1, TARGETS_PER_WORKER);
    memset(targets, 0, sizeof targets);
    if (one_in(&scene->die, 2))
        config->max_objects = target_count;
}

static void put_up(target *aim, worker *self)
{
    REQUIRE(worker_take(self, 1));
    aim->object = worker_give(self, self->tested->departure);
    ((target_object *)aim->object)->model = aim;
    aim->image = *aim->object;
    aim->handle = lfpool_handle_of(self->tested->pool, aim->object);
    REQUIRE(aim->handle != 0 && aim->handle != aim->stale_handle);
}

static void note_ending(target *aim, lfpool *pool, lfpool_result result)
{
    if (result == LFPOOL_OK)
        REQUIRE(atomic_fetch_add_explicit(&aim->winners, 1, memory_order_relaxed) == 0);
    else
        REQUIRE_EQ(result, LFPOOL_NOT_LIVE);
    REQUIRE(!lfpool_resolve(pool, aim->handle));
}

static void set_timer(target *aim, lfpool *pool, size_t ticks)
{
    if (lfpool_release_after(pool, aim->handle, ticks) == LFPOOL_OK)
        atomic_fetch_or_explicit(&aim->new_deadlines, 1U << ticks, memory_order_relaxed);
    else
        REQUIRE(!lfpool_resolve(pool, aim->handle));
}

static void shoot(target *aim, worker *self)
{
    lfpool *pool = self->tested->pool;
    switch (roll_between(&self->die, 0, 11)) {
    case 0:
        note_ending(aim, pool, lfpool_retire(pool, aim->handle));
        break;
    case 1:
        note_ending(aim, pool, lfpool_release(pool, aim->object));
        break;
    case 2:
    case 3:
        set_timer(aim, pool, roll_between(&self->die, 0, MAX_TICKS));
        break;
    case 4:
        REQUIRE_EQ(lfpool_retire(pool, aim->stale_handle), LFPOOL_NOT_LIVE);
        REQUIRE_EQ(lfpool_release_after(pool, aim->stale_handle, 0), LFPOOL_NOT_LIVE);
        break;
    default: {
        void *found = lfpool_resolve(pool, aim->handle);
        REQUIRE(!found || found == aim->object);
    }
    }
    /* Retired or not, its bytes stay until the frame ends. */
    REQUIRE(memcmp(aim->object, &aim->image, sizeof(token)) == 0);
}

/* Returns whether the advance released the target, which the model must allow either way. */
static bool judge(target *aim, const subject *tested, size_t ticks)
{
    unsigned deadlines = aim->new_deadlines ? aim->new_deadlines : aim->deadlines;
    bool may_be_due = deadlines & ((2U << ticks) - 1);
    unsigned still_to_come = deadlines >> ticks & ~1U;
    /* A renewal counts from the deadline that passed. If that is past too, it is due now. */
    if (aim->renewal) {
        unsigned renewed = (deadlines & ((2U << ticks) - 1)) << aim->renewal;
        still_to_come = renewed >> ticks | ((renewed & ((1U << ticks) - 1)) != 0);
    }
    REQUIRE(may_be_due || !aim->has_expired);
    token *found = lfpool_resolve(tested->pool, aim->handle);
    if (!found) {
        REQUIRE(aim->winners || (tested->config.expire ? aim->has_expired : may_be_due));
        REQUIRE(!aim->renewal);
        *aim = (target){.stale_handle = aim->handle};
        return true;
    }

    REQUIRE(tested->config.packed || found == aim->object);
    aim->object = found;
    subject_check_stamp(tested, found);
    REQUIRE(!aim->winners && aim->has_expired == (aim->renewal > 0));
    uint64_t left = lfpool_time_left(tested->pool, aim->handle);
    REQUIRE(deadlines ? left <= MAX_TICKS && still_to_come >> left & 1 : left == LFPOOL_NEVER);
    aim->deadlines = deadlines ? 1U << left : 0;
    aim->new_deadlines = aim->renewal = 0;
    aim->has_expired = false;
    return false;
}

static void advance(worker *self, size_t ticks)
{
    size_t released = lfpool_advance(self->tested->pool, ticks), gone = 0;
    for (size_t i = 0; i < target_count; i++)
        gone += targets[i].object && judge(&targets[i], self->tested, ticks);
    REQUIRE_EQ(released, gone);
    self->counts.releases += released;
}

static void play_frame(const stage *scene, worker *self)
{
    for (size_t i = self->index; i < target_count; i += scene->threads)
        if (!targets[i].object)
            put_up(&targets[i], self);
    barrier_wait(scene->together);

    for (size_t shot = 0; shot < SHOTS_PER_FRAME; shot++)
        shoot(&targets[roll_between(&self->die, 0, target_count - 1)], self);
    barrier_wait(scene->together);

    if (self->index == 0)
        advance(self, roll_between(&self->die, 0, 2));
    barrier_wait(scene->together);
}

/* Every worker goes for every target, in the same order, so each one's end is contested. */
static void clear_range(const stage *scene, worker *self)
{
    lfpool *pool = scene->tested.pool;
    for (size_t i = 0; i < target_count; i++)
        if (targets[i].object)
            note_ending(&targets[i], pool, lfpool_retire(pool, targets[i].handle));
    barrier_wait(scene->together);
    if (self->index == 0)
        advance(self, 0);
    barrier_wait(scene->together);
}

static void play(const stage *scene, worker *self)
{
    for (size_t frame = 1; frame <= scene->steps / 64; frame++) {
        play_frame(scene, self);
        if (frame % 8 == 0)
            clear_range(scene, self);
    }
    clear_range(scene, self);
}

const scenario retire_scenario = {
    .name = "retire",
    .summary = "retire, release and timers race for the same objects",
    .prepare = prepare,
    .play = play,
};
