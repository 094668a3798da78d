/* The expire hook, and what one advance does with the work of its hooks. */
#include "fixtures.h"

/* Each object says what its hooks do. */
struct actor {
    void (*on_expire)(struct actor *self);
    lfpool_handle other;
    uint64_t ticks;
    size_t place; /* in the order of iteration */
};

static lfpool *pool;
static size_t expiries, resets;

static void expire(void *object, void *context)
{
    struct actor *actor = object;
    REQUIRE(context == &pool);
    REQUIRE(lfpool_resolve(pool, lfpool_handle_of(pool, actor)) == actor);
    expiries++;
    if (actor->on_expire)
        actor->on_expire(actor);
}

static void reset(void *object, void *context)
{
    (void)object;
    (void)context;
    resets++;
}

static void open_pool(int storage)
{
    pool = make_entities(storage, CONFIG(.object_size = sizeof(struct actor), .expire = expire,
                                         .reset = reset, .context = &pool));
}

static lfpool_handle spawn(struct actor actor, uint64_t ticks)
{
    struct actor *object = take_one(pool);
    *object = actor;
    lfpool_handle handle = lfpool_handle_of(pool, object);
    REQUIRE_EQ(lfpool_release_after(pool, handle, ticks), LFPOOL_OK);
    return handle;
}

#define ACTOR(...) ((struct actor){__VA_ARGS__})

static const struct actor idle;

static void require_no_reset_yet(struct actor *self)
{
    REQUIRE_EQ(lfpool_time_left(pool, lfpool_handle_of(pool, self)), 0);
    REQUIRE(lfpool_now(pool) == 7 && resets == 0);
}

TEST_EACH(expire_runs_on_a_live_object_which_is_then_released, ENTITY_VARIANTS)
{
    open_pool(_i);
    lfpool_handle handle = spawn(ACTOR(.on_expire = require_no_reset_yet), 5);
    REQUIRE(lfpool_advance(pool, 4) == 0 && expiries == 0);
    REQUIRE_EQ(lfpool_advance(pool, 3), 1);
    REQUIRE(expiries == 1 && resets == 1 && !lfpool_resolve(pool, handle));
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

TEST_EACH(expire_runs_only_for_a_due_timer, ENTITY_KINDS)
{
    open_pool(_i * STORAGES);
    REQUIRE_EQ(lfpool_retire(pool, spawn(idle, 1)), LFPOOL_OK);
    REQUIRE_EQ(lfpool_retire(pool, spawn(idle, LFPOOL_NEVER)), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release_after(pool, spawn(idle, 1), LFPOOL_NEVER), LFPOOL_OK);
    REQUIRE_EQ(lfpool_release_after(pool, spawn(idle, 1), 2), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(pool, 1), 2);
    spawn(idle, 0);
    REQUIRE_EQ(lfpool_clear(pool), 3);
    spawn(idle, 0);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
    REQUIRE(expiries == 0 && resets == 6);
}

static void set_own_timer(struct actor *self)
{
    REQUIRE_EQ(lfpool_release_after(pool, lfpool_handle_of(pool, self), self->ticks), LFPOOL_OK);
}

static const uint64_t periods[] = {0, 1, 10, LFPOOL_NEVER};

TEST_EACH(object_lives_on_if_its_hook_sets_or_cancels_its_timer, COUNT_OF(periods))
{
    uint64_t period = periods[_i];
    open_pool(GROWING);
    lfpool_handle handle = spawn(ACTOR(.on_expire = set_own_timer, .ticks = period), period % 5);
    for (size_t frame = 1; frame <= 5; frame++) {
        REQUIRE_EQ(lfpool_advance(pool, period ? 100 : 0), 0);
        REQUIRE_EQ(expiries, period == LFPOOL_NEVER ? 1 : frame);
        REQUIRE_EQ(lfpool_time_left(pool, handle), period == LFPOOL_NEVER ? period : 0);
        require_iterated(pool, 1, (void *[]){lfpool_resolve(pool, handle)}, 1);
    }
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}

/* The clock is in milliseconds, so a frame seldom ends on a deadline. */
TEST_EACH(repeating_timer_keeps_its_rate_at_any_frame_rate, ENTITY_KINDS)
{
    enum { SECONDS = 60, PERIOD = 70 };
    for (uint64_t rate = 30; rate <= 240; rate *= 2) {
        open_pool(_i * STORAGES);
        expiries = 0;
        spawn(ACTOR(.on_expire = set_own_timer, .ticks = PERIOD), PERIOD);
        for (uint64_t frame = 1; frame <= SECONDS * rate; frame++)
            lfpool_advance(pool, frame * 1000 / rate - lfpool_now(pool));
        REQUIRE_EQ(expiries, SECONDS * 1000 / PERIOD);
        lfpool_destroy(pool);
    }
}

TEST_EACH(repeating_timer_that_falls_behind_is_due_next_and_then_counts_from_there, ENTITY_KINDS)
{
    open_pool(_i * STORAGES);
    lfpool_handle handle = spawn(ACTOR(.on_expire = set_own_timer, .ticks = 10), 10);
    lfpool_advance(pool, 13);
    REQUIRE(expiries == 1 && lfpool_time_left(pool, handle) == 7);
    lfpool_advance(pool, 1000);
    REQUIRE(expiries == 2 && lfpool_time_left(pool, handle) == 0);
    lfpool_advance(pool, 4);
    REQUIRE(expiries == 3 && lfpool_time_left(pool, handle) == 6);
    lfpool_destroy(pool);
}

static void set_timer_and_retire(struct actor *self)
{
    set_own_timer(self);
    REQUIRE_EQ(lfpool_release(pool, self), LFPOOL_OK);
}

TEST_EACH(hook_may_retire_its_own_object, ENTITY_KINDS)
{
    open_pool(_i * STORAGES);
    spawn(ACTOR(.on_expire = set_timer_and_retire, .ticks = 5), 1);
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    REQUIRE(lfpool_advance(pool, 5) == 0 && expiries == 1 && resets == 1);
    REQUIRE_EQ(lfpool_destroy(pool), 0);
}

static void require_order(struct actor *self)
{
    static struct actor last;
    REQUIRE(expiries == 1 || self->ticks > last.ticks ||
            (self->ticks == last.ticks && self->place > last.place));
    last = *self;
}

static const size_t spreads[] = {1, 2, 50, 100000, UINT32_MAX};

TEST_EACH(calls_come_in_order_of_deadline_and_then_of_iteration,
          COUNT_OF(spreads) * ENTITY_VARIANTS)
{
    enum { COUNT = SCALED(ROOMY_CAP) };
    size_t spread = spreads[_i / ENTITY_VARIANTS];
    open_pool(_i % ENTITY_VARIANTS);
    uint64_t seed = spread;
    for (size_t place = 0; place < COUNT; place++) {
        uint64_t ticks = random_below(&seed, spread);
        spawn(ACTOR(.on_expire = require_order, .ticks = ticks, .place = place), ticks);
    }
    size_t early = lfpool_advance(pool, spread / 3), place = 0;
    lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
    for (struct actor *actor; (actor = lfpool_next(&cursor));)
        actor->place = place++;
    REQUIRE_EQ(early + lfpool_advance(pool, spread), COUNT);
    REQUIRE_EQ(expiries, COUNT);
    lfpool_destroy(pool);
}

static void retire_other(struct actor *self)
{
    REQUIRE_EQ(lfpool_retire(pool, self->other), LFPOOL_OK);
}

TEST_EACH(object_that_a_hook_retires_is_freed_in_that_advance_and_does_not_expire, 2)
{
    open_pool(GROWING);
    spawn(ACTOR(.on_expire = retire_other, .other = spawn(idle, _i ? 2 : LFPOOL_NEVER)), 1);
    REQUIRE_EQ(lfpool_advance(pool, 5), 2);
    REQUIRE(expiries == 1 && resets == 2);
    lfpool_destroy(pool);
}

static void set_others_timer(struct actor *self)
{
    REQUIRE_EQ(lfpool_release_after(pool, self->other, self->ticks), LFPOOL_OK);
}

TEST_EACH(due_object_whose_timer_an_earlier_hook_sets_waits_for_the_new_one, COUNT_OF(periods))
{
    open_pool(GROWING);
    lfpool_handle other = spawn(idle, 5);
    spawn(ACTOR(.on_expire = set_others_timer, .other = other, .ticks = periods[_i]), 1);
    REQUIRE(lfpool_advance(pool, 5) == 1 && expiries == 1);
    REQUIRE_EQ(lfpool_time_left(pool, other), periods[_i]);
    REQUIRE_EQ(lfpool_advance(pool, 10), periods[_i] != LFPOOL_NEVER);
    lfpool_destroy(pool);
}

static void split_in_two(struct actor *self)
{
    spawn(*self, 0);
    spawn(*self, 0);
}

TEST_EACH(what_a_hook_acquires_joins_iteration_when_the_advance_returns, ENTITY_VARIANTS)
{
    open_pool(_i);
    spawn(ACTOR(.on_expire = split_in_two), 0);
    for (size_t live = 1; live < 4096; live *= 2) {
        REQUIRE_EQ(lfpool_advance(pool, 1), live);
        REQUIRE_EQ(count_iterated(pool, 0, 1), 2 * live);
    }
    lfpool_destroy(pool);
}

static void spawn_and_retire(struct actor *self)
{
    REQUIRE_EQ(lfpool_retire(pool, spawn(*self, 0)), LFPOOL_OK);
}

TEST_EACH(what_a_hook_both_acquires_and_retires_waits_for_the_next_advance, ENTITY_KINDS)
{
    open_pool(_i * STORAGES);
    spawn(ACTOR(.on_expire = spawn_and_retire), 1);
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    REQUIRE_EQ(stats_of(pool).retired, 1);
    require_iterated(pool, 1, NULL, 0);
    REQUIRE(lfpool_advance(pool, 0) == 1 && expiries == 1);
    lfpool_destroy(pool);
}

static lfpool *other_pool;

static void use_other_pool(struct actor *self)
{
    (void)self;
    give(other_pool, take(other_pool, 2), 1);
}

TEST_EACH(expire_may_use_another_pool, KINDS)
{
    open_pool(GROWING);
    other_pool = make_pool(of_kind(_i, CONFIG(.object_size = 8)));
    for (uint64_t i = 0; i < 100; i++)
        spawn(ACTOR(.on_expire = use_other_pool), i);
    REQUIRE_EQ(lfpool_advance(pool, 100), 100);
    REQUIRE_EQ(lfpool_destroy(other_pool), 100);
    lfpool_destroy(pool);
}
