/* Entity pools: handles, timers, runs, spawning in parts, and snapshots. lifetime.cpp tests when
 * their destructors run, and headers.sh tests the calls that must not compile. */
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "support.hpp"

using point_pool = lfp::entity_pool<point>;
using point_handle = lfp::handle<point>;

static_assert(!std::is_copy_constructible_v<point_pool>);
static_assert(std::is_nothrow_move_assignable_v<point_pool>);
static_assert(!std::is_convertible_v<point_pool &, lfp::pool<point> &>);
static_assert(!std::is_convertible_v<point_handle, lfp::handle<counted>>);
static_assert(!std::is_convertible_v<lfpool_handle, point_handle>);
static_assert(std::is_trivially_copyable_v<point_handle>);
static_assert(sizeof(point_handle) == sizeof(lfpool_handle));
static_assert(std::is_same_v<decltype(*std::declval<const point_pool &>().runs().begin()),
                             lfp::run<const point>>);

TEST(a_handle_stays_stale_after_its_slot_is_reused)
{
    point_pool pool(capped(1));
    point *object = pool.acquire();
    point_handle old = pool.handle_of(object);
    ck_assert(old && old == pool.handle_of(object) && !point_handle());
    ck_assert_ptr_eq(std::as_const(pool).resolve(old), object);
    pool.retire(old);
    pool.advance(0);
    point_handle fresh = pool.handle_of(pool.acquire());
    ck_assert(fresh != old && pool.resolve(fresh) == object && !pool.resolve(old));
    std::hash<point_handle> hash;
    ck_assert_uint_ne(hash(fresh), hash(old));
}

TEST(a_const_pool_gives_the_handles_of_its_const_objects)
{
    point_pool pool;
    point_handle handle = pool.handle_of(pool.acquire());
    pool.advance(0);
    const point_pool &view = pool;
    ck_assert(view.handle_of(&*view.begin()) == handle);
    ck_assert(handle != nullptr && nullptr != handle);
    ck_assert(view.handle_of(nullptr) == nullptr && nullptr == point_handle());
}

TEST(handles_are_ordered)
{
    point_handle low = {1}, high = {2}, same = low;
    ck_assert(low < high && low <= high && high > low && high >= low);
    ck_assert(!(high < low) && !(high <= low) && !(low > high) && !(low >= high));
    ck_assert(!(low < same) && low <= same && !(low > same) && low >= same);
    std::map<point_handle, int> scores = {{high, 20}, {low, 10}};
    ck_assert_int_eq(scores.begin()->second, 10);
}

TEST(an_entity_counts_at_once_and_joins_iteration_at_advance)
{
    point_pool pool;
    lfp::cache<point> cache(pool);
    point *doomed = pool.acquire(1, 0);
    ck_assert(cache.acquire(2, 0) && pool.size() == 2 && pool.begin() == pool.end());
    pool.advance(0);
    ck_assert_int_eq(std::distance(pool.begin(), pool.end()), 2);
    ck_assert_int_eq(cache.release(doomed), LFPOOL_OK);
    ck_assert(pool.size() == 1 && pool.stats().in_use == 2 && pool.begin()->x == 2);
}

TEST(the_cache_of_an_entity_pool_makes_no_owner)
{
    lfpool_result told = LFPOOL_OK;
    lfp::config config;
    config.context = &told;
    config.on_misuse = [](lfpool_result why, const void *, void *context) {
        *static_cast<lfpool_result *>(context) = why;
    };
    point_pool pool(config);
    lfp::cache<point> cache(pool);
    ck_assert(!cache.make(1, 2) && pool.size() == 0 && told == LFPOOL_OWNER_OF_ENTITY);
}

TEST(an_iterator_over_runs_has_an_arrow)
{
    point_pool pool;
    point *only = pool.acquire();
    pool.advance(0);
    ck_assert(pool.runs().begin()->size() == 1 && pool.runs().begin()->data() == only);
}

TEST(the_clock_and_a_timer_can_be_read)
{
    point_pool pool(capped(1, 10));
    point_handle handle = pool.handle_of(pool.acquire());
    pool.advance(4);
    ck_assert(pool.now() == 4 && pool.time_left(handle) == 6);
    pool.release_after(handle, LFPOOL_NEVER);
    ck_assert(pool.advance(100) == 0 && pool.time_left(handle) == LFPOOL_NEVER);
}

TEST(expire_meets_a_whole_object_and_may_let_it_live_on)
{
    struct game {
        std::unique_ptr<lfp::entity_pool<std::string>> pool;
        std::string log;
    } state;
    lfp::config config = capped(1, 2);
    config.context = &state;
    config.expire = [](void *object, void *context) {
        auto &[pool, log] = *static_cast<game *>(context);
        auto *word = static_cast<std::string *>(object);
        log += *word;
        word->pop_back();
        if (!word->empty())
            pool->release_after(pool->handle_of(word), 1);
    };
    state.pool = std::make_unique<lfp::entity_pool<std::string>>(config);
    ck_assert_ptr_nonnull(state.pool->acquire("abc"));
    for (int tick = 1; tick <= 5; tick++)
        ck_assert_uint_eq(state.pool->advance(1), tick == 4);
    ck_assert_str_eq(state.log.c_str(), "abcaba");
}

TEST(an_expire_hook_that_throws_costs_no_other_timer)
{
    int calls = 0;
    lfp::config config = capped(10, 1);
    config.context = &calls;
    config.expire = [](void *, void *count) {
        if (++*static_cast<int *>(count) == 3)
            throw refusal();
    };
    point_pool pool(config);
    while (pool.acquire()) {
    }
    ck_assert(throws_a<refusal>([&pool] { pool.advance(1); }));
    pool.advance(1);
    ck_assert(calls >= 10 && pool.size() <= 1);
}

/* Objects are numbered as they are acquired, and every seventh is released. */
template <class T>
static void check_runs()
{
    lfp::entity_pool<T> pool;
    ck_assert_uint_eq(lfpool_object_size(pool.untyped()), sizeof(T));
    for (int i = 0; i < 7000; i++)
        REQUIRE(pool.acquire(i));
    pool.advance(0);
    for (T &each : pool)
        if (each.x % 7 == 0)
            pool.release(&each);

    std::vector<int> seen(7000);
    for (std::size_t part = 0; part < 3; part++)
        for (lfp::run<T> run : pool.part(part, 3).runs()) {
            for (const T &each : run) {
                seen[static_cast<std::size_t>(each.x)]++;
            }
        }
    for (std::size_t i = 0; i < seen.size(); i++)
        REQUIRE(seen[i] == (i % 7 != 0));
}

TEST(runs_are_arrays_whether_or_not_the_type_has_a_destructor)
{
    struct named {
        int x;
        std::string name;
    };
    check_runs<point>();
    check_runs<named>();
}

TEST(spawning_in_parts_gives_the_same_snapshot_on_any_number_of_threads)
{
    const std::size_t parts = 4;
    point_pool pool;
    std::vector<char> start = snapshot_of(pool);
    auto play = [&](std::size_t threads) {
        ck_assert_int_eq(pool.restore(start.data(), start.size()), LFPOOL_OK);
        on_threads(threads, [&](std::size_t self) {
            for (std::size_t index = parts - 1 - self; index < parts; index -= threads) {
                lfp::range<point> part = pool.part(index, parts);
                for (int i = 0; i < 1000; i++)
                    REQUIRE(pool.acquire_in(part, index, i));
            }
        });
        pool.advance(1);
        return snapshot_of(pool);
    };
    ck_assert(play(1) == play(parts));
    ck_assert_uint_eq(pool.size(), parts * 1000);
}

TEST(a_snapshot_carries_objects_handles_and_timers_to_another_pool)
{
    point_pool original(capped(10, 8)), copy;
    point_handle handle = original.handle_of(original.acquire(3, 4));
    original.advance(5);
    std::vector<char> bytes = snapshot_of(original);
    ck_assert_int_eq(original.snapshot(bytes.data(), bytes.size() - 1), LFPOOL_BUFFER_TOO_SMALL);
    ck_assert_int_eq(copy.restore(bytes.data(), bytes.size() - 1), LFPOOL_SNAPSHOT_CUT_SHORT);
    ck_assert_int_eq(copy.restore(bytes.data(), bytes.size()), LFPOOL_OK);
    ck_assert(copy.resolve(handle)->y == 4 && copy.now() == 5 && copy.time_left(handle) == 3);
}

TEST(keep_newest_retires_the_oldest)
{
    lfp::config config;
    config.keep_newest = 1;
    point_pool pool(config);
    point_handle old = pool.handle_of(pool.acquire());
    pool.advance(1);
    point_handle fresh = pool.handle_of(pool.acquire());
    ck_assert(pool.advance(1) == 1 && !pool.resolve(old) && pool.resolve(fresh));
}

TEST(pools_with_one_seed_have_one_checksum_until_they_differ)
{
    lfp::config config;
    config.seed = 7;
    point_pool one(config), other(config);
    point *object = one.acquire(1, 2);
    ck_assert(one.handle_of(object) == other.handle_of(other.acquire(1, 2)));
    ck_assert(checksum_of(one) != 0 && checksum_of(one) == checksum_of(other));
    object->x++;
    ck_assert(checksum_of(one) != checksum_of(other));
}

/* A C config aligns these 16 bytes to 16, and C++ to 4. */
TEST(snapshots_pass_between_c_and_cpp_though_their_alignments_differ)
{
    struct particle {
        float x, y, vx, vy;
    };
    lfp::entity_pool<particle> typed;
    lfp::handle<particle> handle = typed.handle_of(typed.acquire(1, 2, 3, 4));
    std::vector<char> bytes = snapshot_of(typed);

    lfpool_config config = {};
    config.object_size = sizeof(particle);
    config.entities = true;
    lfpool *untyped = nullptr;
    REQUIRE(lfpool_create(&config, &untyped) == LFPOOL_OK);
    ck_assert_int_eq(lfpool_restore(untyped, bytes.data(), bytes.size()), LFPOOL_OK);
    static_cast<particle *>(lfpool_resolve(untyped, handle.untyped))->vy++;
    ck_assert_int_eq(lfpool_snapshot(untyped, bytes.data(), bytes.size()), LFPOOL_OK);
    lfpool_destroy(untyped);

    lfp::packed_pool<particle> packed;
    ck_assert(restores(packed, bytes) && packed.resolve(handle)->vy == 5);
}
