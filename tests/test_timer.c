/* Timed release. */
#include "fixtures.h"

static const lfpool_config basic = {.object_size = 16, .entities = true};

static lfpool_handle take_timed(lfpool *pool, uint64_t ticks)
{
    lfpool_handle handle = take_handle(pool);
    REQUIRE_EQ(lfpool_release_after(pool, handle, ticks), LFPOOL_OK);
    return handle;
}

/* The object lives one tick short of `ticks`, and no longer. Nothing else ends meanwhile. */
static void require_due_in(lfpool *pool, lfpool_handle handle, uint64_t ticks)
{
    REQUIRE_EQ(lfpool_time_left(pool, handle), ticks);
    REQUIRE_EQ(lfpool_advance(pool, ticks - 1), 0);
    REQUIRE_EQ(lfpool_time_left(pool, handle), 1);
    REQUIRE(lfpool_resolve(pool, handle));
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    REQUIRE(!lfpool_resolve(pool, handle));
}

static const uint64_t start_times[] = {0, 1, 63, 4095, UINT32_MAX, UINT64_C(0x0123456789abcdef)};

TEST_EACH(timer_of_any_length_is_due_on_its_exact_tick, COUNT_OF(start_times))
{
    for (unsigned bit = 1; bit < 64; bit++) {
        lfpool *pool = make_pool(basic);
        lfpool_advance(pool, start_times[_i]);
        uint64_t length = (UINT64_C(1) << bit) - 1;
        lfpool_handle handles[3];
        for (size_t i = 0; i < COUNT_OF(handles); i++)
            handles[i] = take_timed(pool, length + i);
        for (size_t i = 0; i < COUNT_OF(handles); i++)
            require_due_in(pool, handles[i], i ? 1 : length);
        lfpool_destroy(pool);
    }
}

TEST_EACH(timers_of_mixed_lengths_are_due_whatever_the_steps, ENTITY_VARIANTS)
{
    enum { COUNT = 2000 };
    static uint64_t deadlines[COUNT];
    static lfpool_handle handles[COUNT];
    lfpool *pool = make_entities(_i, basic);
    uint64_t seed = (uint64_t)_i, now = 0;
    for (size_t i = 0; i < COUNT; i++) {
        deadlines[i] = random_bits(&seed) >> (3 + i % 61);
        handles[i] = take_timed(pool, deadlines[i]);
    }
    for (size_t left = COUNT; left > 0;) {
        uint64_t step = random_bits(&seed) % (now / 3 + 2);
        now += step;
        left -= lfpool_advance(pool, step);
        for (size_t i = 0; i < COUNT; i++)
            REQUIRE_EQ(!lfpool_resolve(pool, handles[i]), deadlines[i] <= now);
        REQUIRE_EQ(stats_of(pool).in_use, left);
    }
    lfpool_destroy(pool);
}

TEST_EACH(one_huge_jump_releases_all_that_it_passes, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, basic));
    for (unsigned bit = 0; bit < 64; bit++)
        take_timed(pool, UINT64_C(1) << bit);
    REQUIRE_EQ(lfpool_advance(pool, INT64_MAX), 63);
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    lfpool_destroy(pool);
}

TEST_EACH(deadlines_and_the_clock_saturate, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, basic));
    lfpool_advance(pool, 1000);
    /* The last deadline is the tick before LFPOOL_NEVER. */
    require_due_in(pool, take_timed(pool, LFPOOL_NEVER - 1), LFPOOL_NEVER - 1 - 1000);
    REQUIRE_EQ(lfpool_advance(pool, UINT64_MAX), 0);
    take_timed(pool, 5);
    REQUIRE_EQ(lfpool_advance(pool, 0), 1);
    lfpool_destroy(pool);

    pool = make_pool(of_kind(ENTITY + _i, basic));
    lfpool_advance(pool, 1000);
    take_timed(pool, 1 << 20);
    take_timed(pool, UINT64_MAX - 10);
    REQUIRE_EQ(lfpool_advance(pool, UINT64_MAX), 2);
    lfpool_destroy(pool);
}

TEST_EACH(second_call_replaces_the_deadline, 2)
{
    static const uint64_t lengths[] = {2, 60, 70, 5000, UINT64_C(1) << 40};
    lfpool *pool = make_pool(basic);
    for (size_t first = 0; first < COUNT_OF(lengths); first++) {
        for (size_t second = 0; second < COUNT_OF(lengths); second++) {
            lfpool_handle handle = take_timed(pool, lengths[first]);
            if (_i)
                REQUIRE_EQ(lfpool_advance(pool, 1), 0);
            REQUIRE_EQ(lfpool_release_after(pool, handle, lengths[second]), LFPOOL_OK);
            require_due_in(pool, handle, lengths[second]);
        }
    }
    lfpool_destroy(pool);
}

/* 2.5 s, at 60 ticks a second. */
enum { BULLET_LIFE = 150 };

TEST_EACH(bullet_in_a_reused_slot_lives_its_own_full_time, ROUTES_OF_A_KIND - 2)
{
    struct route route =
        open_route_of(ENTITY, 2 * CAPPED + _i,
                      CONFIG(.object_size = 16, .max_objects = 1, .lifetime = BULLET_LIFE));
    void **bullet = route_take(route, 1);
    REQUIRE_EQ(lfpool_advance(route.pool, 100), 0);
    route_give(route, bullet, 1);
    REQUIRE_EQ(lfpool_advance(route.pool, 1), 1);
    REQUIRE(route_acquire(route) == *bullet);
    require_due_in(route.pool, lfpool_handle_of(route.pool, *bullet), BULLET_LIFE);
    lfpool_destroy(route.pool);
}

TEST(timer_never_touches_an_occupant_without_one)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 16, .max_objects = 1, .entities = true));
    lfpool_handle handle = take_timed(pool, BULLET_LIFE);
    REQUIRE_EQ(lfpool_advance(pool, 1), 0);
    REQUIRE_EQ(lfpool_retire(pool, handle), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    REQUIRE_EQ(lfpool_time_left(pool, take_handle(pool)), LFPOOL_NEVER);
    REQUIRE_EQ(lfpool_advance(pool, UINT64_MAX), 0);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}

TEST_EACH(paused_game_frees_only_retired_objects_and_zero_tick_timers, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, basic));
    lfpool_handle waiting = take_timed(pool, 1), immediate = take_timed(pool, 0);
    REQUIRE_EQ(lfpool_retire(pool, take_timed(pool, 0)), LFPOOL_OK);
    REQUIRE(lfpool_resolve(pool, immediate));
    REQUIRE_EQ(lfpool_advance(pool, 0), 2);
    for (int frame = 0; frame < 1000; frame++)
        REQUIRE_EQ(lfpool_advance(pool, 0), 0);
    require_due_in(pool, waiting, 1);
    lfpool_destroy(pool);
}

TEST_EACH(lifetime_times_every_acquire_and_can_be_replaced, ENTITY_ROUTES)
{
    struct route route = open_entity_route(_i, CONFIG(.object_size = 16, .lifetime = BULLET_LIFE));
    void *objects[40];
    route_take(route, 2000);
    REQUIRE_EQ(lfpool_advance(route.pool, 1), 0);
    REQUIRE_EQ(route_acquire_n(route, objects, COUNT_OF(objects)), LFPOOL_OK);
    lfpool_handle longer = lfpool_handle_of(route.pool, objects[0]);
    REQUIRE_EQ(lfpool_release_after(route.pool, longer, BULLET_LIFE + 9), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(route.pool, BULLET_LIFE - 2), 0);
    REQUIRE_EQ(lfpool_advance(route.pool, 1), 2000);
    REQUIRE_EQ(lfpool_advance(route.pool, 1), COUNT_OF(objects) - 1);
    require_due_in(route.pool, longer, 9);
    lfpool_destroy(route.pool);
}

TEST(clock_is_the_sum_of_the_advances)
{
    lfpool *pool = make_pool(basic);
    uint64_t sum = 0;
    for (uint64_t ticks = 0; ticks < UINT64_C(1) << 60; ticks = 3 * ticks + 1) {
        REQUIRE_EQ(lfpool_now(pool), sum);
        lfpool_advance(pool, ticks);
        sum += ticks;
    }
    lfpool_advance(pool, UINT64_MAX);
    REQUIRE_EQ(lfpool_now(pool), UINT64_MAX);
    lfpool_destroy(pool);
}

TEST_EACH(never_cancels_a_timer, 2)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 16, .lifetime = 5));
    lfpool_handle handle = take_handle(pool);
    if (_i)
        lfpool_advance(pool, 1);
    REQUIRE_EQ(lfpool_release_after(pool, handle, LFPOOL_NEVER), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(pool, UINT64_MAX), 0);
    REQUIRE_EQ(lfpool_time_left(pool, handle), LFPOOL_NEVER);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}

TEST(lifetime_of_never_sets_no_timer)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 16, .lifetime = LFPOOL_NEVER));
    REQUIRE_EQ(lfpool_time_left(pool, take_handle(pool)), LFPOOL_NEVER);
    REQUIRE_EQ(lfpool_advance(pool, UINT64_MAX), 0);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}

/* Hooks that set timers and retire */

static lfpool *own;

static void shorten_life(void *object, void *context)
{
    (void)context;
    REQUIRE_EQ(lfpool_release_after(own, lfpool_handle_of(own, object), 3), LFPOOL_OK);
}

TEST_EACH(timer_set_in_activate_replaces_the_lifetime, ENTITY_KINDS)
{
    own = make_pool(CONFIG(.object_size = 16, .lifetime = BULLET_LIFE, .activate = shorten_life,
                           KIND(ENTITY + _i)));
    require_due_in(own, take_handle(own), 3);
    lfpool_destroy(own);
}

/* A fuse names the next, which its reset retires, or gives a timer of `ticks`. */
struct fuse {
    lfpool_handle next;
    uint64_t ticks;
};

#define AT_ONCE UINT64_MAX

static void light_next(void *object, void *context)
{
    const struct fuse *fuse = object;
    (void)context;
    if (fuse->ticks == AT_ONCE)
        lfpool_retire(own, fuse->next);
    else
        lfpool_release_after(own, fuse->next, fuse->ticks);
}

static lfpool_handle lay_fuse(lfpool_handle next, uint64_t ticks)
{
    struct fuse *fuse = take_one(own);
    *fuse = (struct fuse){next, ticks};
    return lfpool_handle_of(own, fuse);
}

static void open_fuses(int kind)
{
    own = make_pool(CONFIG(.object_size = sizeof(struct fuse), .reset = light_next, KIND(kind)));
}

TEST_EACH(timer_that_a_hook_sets_is_due_in_a_later_advance, ENTITY_KINDS)
{
    open_fuses(ENTITY + _i);
    lfpool_handle head = 0;
    for (int i = 0; i < 100; i++) {
        head = lay_fuse(head, 0);
        REQUIRE_EQ(lfpool_release_after(own, head, 1 << 20), LFPOOL_OK);
    }
    REQUIRE_EQ(lfpool_release_after(own, head, 10), LFPOOL_OK);
    for (int i = 0; i < 100; i++)
        REQUIRE_EQ(lfpool_advance(own, 1000), 1);
    REQUIRE_EQ(lfpool_destroy(own), 0);
}

/* The fuse burns towards lower slots, towards higher ones, or to and fro. */
TEST_EACH(one_advance_finishes_a_cascade_of_any_length, 3 * ENTITY_KINDS)
{
    enum { COUNT = SCALED(50000) };
    const size_t steps[] = {1, COUNT - 1, 7919};
    open_fuses(ENTITY + _i / 3);
    void **fuses = take(own, COUNT);
    lfpool_handle head = 0;
    for (size_t i = 0; i < COUNT; i++) {
        struct fuse *fuse = fuses[i * steps[_i % 3] % COUNT];
        *fuse = (struct fuse){head, AT_ONCE};
        head = lfpool_handle_of(own, fuse);
    }
    REQUIRE_EQ(lfpool_release_after(own, head, 10), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(own, 10), COUNT);
    REQUIRE_EQ(lfpool_destroy(own), 0);
}

TEST_EACH(timer_set_during_advance_counts_from_the_new_time, ENTITY_KINDS)
{
    open_fuses(ENTITY + _i);
    lfpool_handle second = lay_fuse(0, 0);
    REQUIRE_EQ(lfpool_release_after(own, lay_fuse(second, 70), 10), LFPOOL_OK);
    REQUIRE_EQ(lfpool_advance(own, 5000), 1);
    require_due_in(own, second, 70);
    lfpool_destroy(own);
}

TEST_EACH(objects_due_together_may_end_each_other_and_go_once, 2 * ENTITY_KINDS)
{
    enum { COUNT = 500 };
    open_fuses(ENTITY + _i / 2);
    void **fuses = take(own, COUNT);
    lfpool_handle *handles = handles_of(own, fuses, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        *(struct fuse *)fuses[i] =
            (struct fuse){handles[(i * 7 + 1) % COUNT], _i % 2 ? AT_ONCE : 0};
        REQUIRE_EQ(lfpool_release_after(own, handles[i], i), LFPOOL_OK);
    }
    size_t released = 0;
    for (size_t more; (more = lfpool_advance(own, COUNT));)
        released += more;
    REQUIRE_EQ(released, COUNT);
    REQUIRE(stats_of(own).in_use == 0 && stats_of(own).retired == 0);
    require_live(own, 1, take(own, COUNT), COUNT);
    lfpool_destroy(own);
}

static void respawn(void *object, void *context)
{
    (void)object;
    (void)context;
    lfpool_acquire(own);
}

TEST_EACH(object_acquired_during_advance_lives_its_full_time, ENTITY_KINDS)
{
    own = make_pool(CONFIG(.object_size = 16, .lifetime = 5, .reset = respawn, KIND(ENTITY + _i)));
    take(own, 2000);
    for (int generation = 0; generation < 4; generation++) {
        REQUIRE_EQ(lfpool_advance(own, 4), 0);
        REQUIRE_EQ(lfpool_advance(own, 1 + 100 * (uint64_t)generation), 2000);
    }
    REQUIRE_EQ(lfpool_destroy(own), 2000);
}

enum { SHARED = 2000 };

/* Thread 0 retires each tenth object, while the others set rival deadlines. */
static void time_or_retire(size_t index, void *context)
{
    const lfpool_handle *handles = context;
    rendezvous();
    for (size_t i = 0; i < SHARED; i++) {
        if (index > 0)
            REQUIRE(lfpool_release_after(own, handles[i], 100 * index) == LFPOOL_OK || i % 10 == 0);
        else if (i % 10 == 0)
            REQUIRE_EQ(lfpool_retire(own, handles[i]), LFPOOL_OK);
    }
}

TEST_EACH(any_thread_may_set_a_timer_and_one_deadline_wins, ENTITY_VARIANTS)
{
    own = make_entities(_i, basic);
    for (int round = 0; round < SCALED(10); round++) {
        run_threads(3, time_or_retire, handles_of(own, take(own, SHARED), SHARED));
        REQUIRE_EQ(lfpool_advance(own, 99), SHARED / 10);
        size_t early = lfpool_advance(own, 1);
        REQUIRE_EQ(lfpool_advance(own, 99), 0);
        REQUIRE_EQ(early + lfpool_advance(own, 1), SHARED - SHARED / 10);
    }
    REQUIRE_EQ(lfpool_destroy(own), 0);
}
