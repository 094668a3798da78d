/* Late jobs. The main thread calls advance again and again, and no worker waits for it. Workers pin
 * handles on a board, and retire or time those that they find there, which are often stale by then.
 * Each pinned object must end exactly once. The objects that workers keep in their hands reuse the
 * same few slots, and no stale handle may ever end one or give it a timer. */
#include <string.h>

#include "../scenario.h"

enum { MAX_BOARD = 64, HAND_LIMIT = 8, MAX_TICKS = 3 };

static _Atomic(lfpool_handle) board[MAX_BOARD];
static size_t board_size;

static void expire(void *object, void *context)
{
    token_check(object, ((const subject *)context)->departure);
}

static void prepare(stage *scene)
{
    lfpool_config *config = &scene->tested.config;
    memset(board, 0, sizeof board);
    board_size = roll_scale(&scene->die, 1, MAX_BOARD);
    config->entities = true;
    config->expire = one_in(&scene->die, 2) ? expire : NULL;
    if (one_in(&scene->die, 2))
        config->max_objects = roll_scale(&scene->die, scene->threads, 64 * scene->threads);
}

static void retire(lfpool *pool, lfpool_handle handle)
{
    lfpool_result result = lfpool_retire(pool, handle);
    REQUIRE(result == LFPOOL_OK || result == LFPOOL_NOT_LIVE);
    REQUIRE(!lfpool_resolve(pool, handle));
}

/* Whoever takes a handle off the board makes sure that its object ends. */
static void replace(_Atomic(lfpool_handle) *place, lfpool *pool, lfpool_handle handle)
{
    /* Acquire and release: pairs with itself and with the load in shoot(), as a game must order an
     * object's birth before another thread's use of its handle. */
    retire(pool, atomic_exchange_explicit(place, handle, memory_order_acq_rel));
}

static void pin(_Atomic(lfpool_handle) *place, worker *self)
{
    lfpool *pool = self->tested->pool;
    lfpool_handle handle = lfpool_handle_of(pool, worker_give(self, self->tested->departure));
    REQUIRE(handle);
    self->counts.releases++;
    replace(place, pool, handle);
}

static void shoot(_Atomic(lfpool_handle) *place, worker *self)
{
    lfpool *pool = self->tested->pool;
    /* Acquire: pairs with the exchange in replace(). */
    lfpool_handle handle = atomic_load_explicit(place, memory_order_acquire);
    if (one_in(&self->die, 2))
        lfpool_release_after(pool, handle, roll_between(&self->die, 0, MAX_TICKS));
    else
        retire(pool, handle);
}

static void check_hand(const worker *self)
{
    lfpool *pool = self->tested->pool;
    for (size_t i = 0; i < self->held; i++) {
        lfpool_handle handle = lfpool_handle_of(pool, self->hand[i]);
        REQUIRE(lfpool_resolve(pool, handle) == self->hand[i]);
        REQUIRE_EQ(lfpool_time_left(pool, handle), LFPOOL_NEVER);
    }
}

/* The objects may be freed at any moment, so a late loop cannot read them. */
static void iterate(lfpool *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    uintptr_t last = 0;
    for (void *object; (object = lfpool_next(&cursor)); last = (uintptr_t)object)
        REQUIRE((uintptr_t)object != last);
}

static void play(const stage *scene, worker *self)
{
    for (size_t step = 0; step < scene->steps; step++) {
        REQUIRE(worker_churn(self, HAND_LIMIT) || scene->tested.config.max_objects);
        if (self->held)
            pin(&board[roll_between(&self->die, 0, board_size - 1)], self);
        shoot(&board[roll_between(&self->die, 0, board_size - 1)], self);
        check_hand(self);
        if (one_in(&self->die, 256))
            iterate(scene->tested.pool);
    }
    for (size_t i = 0; i < board_size; i++)
        replace(&board[i], scene->tested.pool, 0);
}

const scenario late_scenario = {
    .name = "late",
    .summary = "jobs acquire, retire and set timers while advance runs",
    .prepare = prepare,
    .play = play,
    .expects_failures = true,
    .overlaps_advance = true,
};
