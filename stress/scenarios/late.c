/* Late jobs, which is forbidden. Worker 0 passes sync points, and no other waits for it. They pin
 * handles on a board, and retire or time those that they find there. No call may crash or hang, and
 * unless misuse is reported, the pool must be sound and worker 0's own objects unharmed.
 *
 * In a reckless round there are clears and restores too, and stale pointers, which may end any
 * object. Then only the first promise is checked. */
#include <string.h>

#include "../../src/os/sanitizers.h"
#include "../scenario.h"

enum { MAX_BOARD = 64, MAX_KEPT = 16, MAX_BIRTHS = 8, MAX_TICKS = 3, MAX_STEPS = 1024 };

static _Atomic(lfpool_handle) board[MAX_BOARD];
static lfpool_handle kept[MAX_KEPT]; /* worker 0's hand */
static size_t board_size, steps;
static bool is_reckless;
static atomic_size_t working;
static char snapshot[1 << 20];

static void hook(void *object, void *context)
{
    (void)context;
    REQUIRE(object);
}

static void prepare(stage *scene)
{
    lfpool_config *config = &scene->tested.config;
    board_size = roll_scale(&scene->die, 1, MAX_BOARD);
    steps = roll_scale(&scene->die, 1, MAX_STEPS);
    is_reckless = one_in(&scene->die, 4);
    scene->tested.may_overlap = config->entities = true;
    /* ASan rightly reports a snapshot that reads a slot which an overlap has freed. */
    config->packed = lfp_annotate_red_zone() != 0;
    config->initial_objects = one_in(&scene->die, 2) ? LFPOOL_NONE : 0;
    config->expire = one_in(&scene->die, 3) ? hook : NULL;
    config->reset = one_in(&scene->die, 3) ? hook : NULL;
    if (is_reckless && one_in(&scene->die, 2))
        config->keep_newest = roll_between(&scene->die, MAX_KEPT, MAX_BOARD);
    if (one_in(&scene->die, 2))
        config->max_objects = MAX_KEPT + roll_scale(&scene->die, 1, 64 * scene->threads);
}

/* ---- The late jobs, which never touch an object ---- */

static _Atomic(lfpool_handle) *any_place(worker *self)
{
    return &board[roll_between(&self->die, 0, board_size - 1)];
}

static void pin(worker *self, void *object)
{
    lfpool *pool = self->tested->pool;
    lfpool_handle handle = lfpool_handle_of(pool, object);
    /* By now the pointer may be another object's. */
    for (size_t i = 0; i < MAX_KEPT; i++)
        if (handle == kept[i])
            return;
    lfpool_retire(pool, atomic_exchange(any_place(self), handle));
}

static void spawn(worker *self, lfpool_cursor *cursor)
{
    void *born[MAX_BIRTHS] = {0};
    size_t count = roll_between(&self->die, 1, MAX_BIRTHS), way = roll_between(&self->die, 0, 3);
    if (way == 0 && lfpool_acquire_n(self->tested->pool, born, count) != LFPOOL_OK)
        born[0] = NULL;
    if (way == 1)
        born[0] = lfpool_acquire_run(cursor, count, &count);
    if (way >= 2) {
        born[0] = way == 2 ? lfpool_acquire_in(cursor) : subject_acquire(self->tested);
        count = 1;
    }
    self->counts.failed_acquires += !born[0];
    for (size_t i = 0; born[0] && i < count; i++, self->counts.acquires++)
        pin(self, way ? (char *)born[0] + i * self->tested->config.object_size : born[i]);
}

static void iterate(worker *self, lfpool_cursor cursor)
{
    static const uint8_t every_other[LFPOOL_MAX_RUN] = {1, 0, 1, 0, 1};
    size_t count;
    for (void *run; (run = lfpool_next_run(&cursor, &count));)
        if (is_reckless)
            lfpool_retire_where(self->tested->pool, run, every_other, count);
}

static void run_late(const stage *scene, worker *self)
{
    lfpool_cursor cursor = lfpool_iterate(scene->tested.pool, self->index, scene->threads);
    for (size_t step = 0; step < steps; step++) {
        spawn(self, &cursor);
        lfpool_release_after(scene->tested.pool, *any_place(self),
                             roll_between(&self->die, 0, MAX_TICKS));
        if (one_in(&self->die, 32))
            iterate(self, cursor);
    }
    working--;
}

/* ---- Worker 0 ---- */

static void begin_round(const stage *scene, worker *self)
{
    REQUIRE(worker_take(self, MAX_KEPT - self->held));
    for (size_t i = 0; i < MAX_KEPT; i++)
        kept[i] = lfpool_handle_of(scene->tested.pool, self->hand[i]);
    memset(board, 0, sizeof board);
    working = scene->threads - 1;
    self->tested->is_spoiled = is_reckless;
}

static void pass_sync_points(lfpool *pool, worker *self)
{
    size_t pace = roll_scale(&self->die, 1, 256);
    do {
        size_t way = roll_between(&self->die, 0, 15);
        if (way == 0)
            lfpool_snapshot(pool, snapshot, sizeof snapshot);
        else if (way == 1 && is_reckless)
            lfpool_restore(pool, snapshot, sizeof snapshot);
        else if (way == 2 && is_reckless)
            lfpool_clear(pool);
        else
            self->counts.releases += lfpool_advance(pool, 1);
        if (one_in(&self->die, pace))
            nap();
    } while (working);
}

/* Ends all but the kept objects. The trial's audit then checks the pool. */
static void end_round(const subject *tested, worker *self)
{
    self->counts.releases += lfpool_advance(tested->pool, 0);
    lfpool_cursor cursor = lfpool_iterate(tested->pool, 0, 1);
    for (token *object; (object = lfpool_next(&cursor));)
        if (tested->is_spoiled || object->owner < MARK_FIRST_WORKER)
            REQUIRE(lfpool_release(tested->pool, object) == LFPOOL_OK || tested->is_spoiled);
    self->counts.releases += lfpool_advance(tested->pool, 0);
    if (tested->is_spoiled)
        self->held = 0;
    for (size_t i = 0; i < self->held; i++) {
        REQUIRE((self->hand[i] = lfpool_resolve(tested->pool, kept[i])));
        REQUIRE_EQ(lfpool_time_left(tested->pool, kept[i]), LFPOOL_NEVER);
    }
}

static void play(const stage *scene, worker *self)
{
    if (self->index == 0)
        begin_round(scene, self);
    barrier_wait(scene->together);
    if (self->index != 0) {
        run_late(scene, self);
        return;
    }
    pass_sync_points(scene->tested.pool, self);
    end_round(&scene->tested, self);
}

const scenario late_scenario = {
    .name = "late",
    .summary = "jobs acquire, retire and set timers during sync points",
    .prepare = prepare,
    .play = play,
    .expects_failures = true,
    .has_data_races = true,
};
