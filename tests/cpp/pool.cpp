/* Construction, types, handles, caches and iteration. */
#include <algorithm>
#include <vector>

#include "support.hpp"

static_assert(!std::is_copy_constructible_v<lfp::pool<point>>);
static_assert(!std::is_copy_constructible_v<lfp::cache<point>>);
static_assert(!std::is_copy_constructible_v<lfp::owner<point>>);
static_assert(std::is_nothrow_move_assignable_v<lfp::cache<point>>);
static_assert(!std::is_convertible_v<lfp::handle<point>, lfp::handle<counted>>);
static_assert(!std::is_convertible_v<lfpool_handle, lfp::handle<point>>);
static_assert(std::is_trivially_copyable_v<lfp::handle<point>>);
static_assert(sizeof(lfp::handle<point>) == sizeof(lfpool_handle));
static_assert(
    std::is_same_v<decltype(*std::declval<const lfp::pool<point> &>().begin()), const point &>);

TEST(arguments_choose_a_constructor_before_an_initializer_list)
{
    lfp::pool<std::vector<int>> pool;
    ck_assert_uint_eq(pool.acquire(std::size_t{3}, 7)->size(), 3);
}

TEST(acquire_builds_an_aggregate_and_zeroes_it_by_default)
{
    lfp::pool<point> pool(capped(1));
    point *first = pool.acquire(3, 4);
    ck_assert(first->x == 3 && first->y == 4);
    pool.release(first);
    ck_assert_ptr_eq(pool.acquire_for_overwrite(), first);
    pool.release(first);
    point *zeroed = pool.acquire();
    ck_assert(zeroed->x == 0 && zeroed->y == 0);
}

TEST(an_exhausted_pool_leaves_the_arguments_alone)
{
    lfp::pool<std::unique_ptr<int>> pool(capped(1));
    ck_assert_int_eq(**pool.acquire(std::make_unique<int>(1)), 1);
    auto spare = std::make_unique<int>(2);
    ck_assert_ptr_null(pool.acquire(std::move(spare)));
    ck_assert_ptr_nonnull(spare.get()); // NOLINT(bugprone-use-after-move): the promise
}

TEST(a_class_may_forbid_operator_new)
{
    struct pooled_only {
        int value;
        static void *operator new(std::size_t) = delete;
    };
    lfp::pool<pooled_only> pool;
    ck_assert_int_eq(pool.acquire(5)->value, 5);
}

TEST(a_trivially_destructible_type_pays_for_no_flag)
{
    lfp::pool<point> pool;
    ck_assert_uint_eq(lfpool_object_size(pool.untyped()), sizeof(point));
}

template <class T>
static void check_alignment()
{
    lfp::pool<T> pool;
    for (int i = 0; i < 40; i++)
        REQUIRE(is_aligned(pool.acquire(), alignof(T)));
}

TEST(over_aligned_types_are_aligned)
{
    struct alignas(64) line {
        char bytes[64];
    };
    struct alignas(4096) page {
        std::unique_ptr<int> needs_destroying = std::make_unique<int>();
    };
    check_alignment<line>();
    check_alignment<page>();
}

TEST(a_bad_config_throws_its_result)
{
    lfp::config config;
    config.memory_size = 1;
    try {
        lfp::pool<point> pool(config);
        ck_abort_msg("nothing was thrown");
    } catch (const lfp::error &error) {
        ck_assert_int_eq(error.result(), LFPOOL_SIZE_WITHOUT_MEMORY);
        ck_assert_str_eq(error.what(), lfpool_result_string(LFPOOL_SIZE_WITHOUT_MEMORY));
    }
}

TEST(a_pool_fits_the_buffer_that_it_asks_for)
{
    census counts;
    lfp::config config = capped(100);
    std::vector<char> buffer(lfp::pool<counted>::memory_size(config), 1);
    config.memory = buffer.data();
    config.memory_size = buffer.size();
    lfp::pool<counted> pool(config);
    while (counted *object = pool.acquire(counts))
        ck_assert_uint_lt(reinterpret_cast<std::uintptr_t>(object) -
                              reinterpret_cast<std::uintptr_t>(buffer.data()),
                          buffer.size());
    ck_assert_int_eq(counts.constructed, 100);
}

TEST(reserve_and_trim_run_no_constructor_or_destructor)
{
    census counts;
    lfp::pool<counted> pool({"reserved"});
    ck_assert_str_eq(lfpool_name(pool.untyped()), "reserved");
    ck_assert_int_eq(pool.reserve(50000), LFPOOL_OK);
    counted *kept = pool.acquire(counts);
    ck_assert_uint_gt(pool.trim(), 0);
    ck_assert(pool.owns(kept));
    ck_assert(counts.constructed == 1 && counts.destroyed == 0);
}

TEST(a_handle_stays_stale_after_its_slot_is_reused)
{
    lfp::pool<point> pool(capped(1));
    point *object = pool.acquire();
    lfp::handle<point> old = pool.handle_of(object);
    ck_assert(old && old == pool.handle_of(object) && !lfp::handle<point>());
    ck_assert_ptr_eq(std::as_const(pool).resolve(old), object);
    pool.retire(old);
    pool.advance(0);
    lfp::handle<point> fresh = pool.handle_of(pool.acquire());
    ck_assert(fresh != old && pool.resolve(fresh) == object && !pool.resolve(old));
    std::hash<lfp::handle<point>> hash;
    ck_assert_uint_ne(hash(fresh), hash(old));
}

TEST(objects_and_owners_outlive_their_cache)
{
    census counts;
    lfp::pool<counted> pool;
    std::vector<lfp::cache<counted>> caches;
    caches.emplace_back(pool);
    counted *raw = caches[0].acquire(counts);
    lfp::owner<counted> owned = caches[0].make(counts);
    caches[0] = lfp::cache<counted>(pool);
    ck_assert_int_eq(caches[0].release(raw), LFPOOL_OK);
    caches.clear();
    owned.reset();
    ck_assert(counts.destroyed == 2 && pool.stats().in_use == 0);
}

TEST(range_for_gives_each_live_object_once)
{
    lfp::pool<point> pool;
    ck_assert(pool.begin() == pool.end());
    for (int i = 0; i < 3000; i++)
        ck_assert_ptr_nonnull(pool.acquire(i, 0));
    for (point &each : pool)
        if (each.x % 3 != 0)
            pool.release(&each);
    for (std::size_t part = 0; part < 7; part++)
        for (point &each : pool.part(part, 7))
            each.y++;
    const lfp::pool<point> &view = pool;
    auto seen_once = [](const point &each) { return each.x % 3 == 0 && each.y == 1; };
    ck_assert_int_eq(std::distance(view.begin(), view.end()), 1000);
    ck_assert(std::all_of(view.begin(), view.end(), seen_once));
}

TEST(a_copy_of_an_iterator_keeps_its_place)
{
    lfp::pool<point> pool;
    ck_assert(pool.acquire(1, 0) && pool.acquire(2, 0));
    auto ahead = pool.begin();
    auto behind = ahead++;
    ck_assert_int_eq(behind->x + ahead->x, 3);
    ck_assert(++behind == ahead && ++ahead == pool.end());
}
