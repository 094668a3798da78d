/* Plain pools, and what both kinds share: construction, configs, caches and iteration. */
#include <algorithm>
#include <string>
#include <vector>

#include "support.hpp"

static_assert(!std::is_copy_constructible_v<lfp::pool<point>>);
static_assert(!std::is_copy_constructible_v<lfp::cache<point>>);
static_assert(std::is_nothrow_move_assignable_v<lfp::cache<point>>);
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

TEST(arguments_may_narrow_to_the_members_of_an_aggregate)
{
    struct sprite {
        struct {
            float x, y;
        } position;
        std::uint8_t layer;
        std::string name;
        int &frames;
        unsigned unset;
    };
    int frames = 0;
    lfp::pool<sprite> pool;
    sprite *made = pool.acquire(0, 1.5, 7, "bat", frames);
    ck_assert(made->position.x == 0 && made->position.y == 1.5f && made->layer == 7);
    ck_assert(made->name == "bat" && &made->frames == &frames && made->unset == 0);
}

TEST(size_counts_the_live_objects)
{
    lfp::pool<point> pool;
    ck_assert(pool.empty());
    point *first = pool.acquire();
    ck_assert(pool.acquire() && pool.size() == 2 && !pool.empty());
    pool.release(first);
    ck_assert_uint_eq(pool.size(), 1);
}

TEST(a_plain_pool_names_each_setting_of_entities_that_it_refuses)
{
    lfp::config configs[5];
    configs[0].keep_newest = 1;
    configs[1].seed = 1;
    configs[2].version = 1;
    configs[3].migrate = [](void *, const void *, std::size_t, std::uint32_t, void *) {};
    configs[4].parallel_for = [](void (*)(void *, std::size_t), void *, std::size_t, void *) {};
    const lfpool_result expected[] = {LFPOOL_KEEP_NEWEST_WITHOUT_ENTITIES,
                                      LFPOOL_SEED_WITHOUT_ENTITIES, LFPOOL_VERSION_WITHOUT_ENTITIES,
                                      LFPOOL_MIGRATE_WITHOUT_ENTITIES,
                                      LFPOOL_PARALLEL_FOR_WITHOUT_ENTITIES};
    for (std::size_t i = 0; i < COUNT_OF(configs); i++) {
        lfpool_result result = LFPOOL_OK;
        ck_assert(!lfp::pool<point>(configs[i], result) && result == expected[i]);
    }
}

TEST(a_plain_pool_refuses_the_settings_of_timers)
{
    lfp::config timed = capped(10, 5), expiring;
    expiring.expire = [](void *, void *) {};
    for (const lfp::config &config : {timed, expiring}) {
        lfpool_result result = LFPOOL_OK;
        ck_assert(!lfp::pool<point>(config, result) && result == LFPOOL_NOT_ENTITIES);
        ck_assert_uint_eq(lfp::pool<point>::memory_size(config), 0);
    }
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
    lfp::entity_pool<T> entities;
    for (int i = 0; i < 40; i++)
        REQUIRE(is_aligned(pool.acquire(), alignof(T)) &&
                is_aligned(entities.acquire(), alignof(T)));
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

template <class Pool>
static void check_buffer()
{
    census counts;
    lfp::config config = capped(100);
    std::vector<char> buffer(Pool::memory_size(config), 1);
    config.memory = buffer.data();
    config.memory_size = buffer.size();
    Pool pool(config);
    while (counted *object = pool.acquire(counts))
        ck_assert_uint_lt(reinterpret_cast<std::uintptr_t>(object) -
                              reinterpret_cast<std::uintptr_t>(buffer.data()),
                          buffer.size());
    ck_assert_int_eq(counts.constructed, 100);
}

TEST(a_pool_fits_the_buffer_that_it_asks_for)
{
    check_buffer<lfp::pool<counted>>();
    check_buffer<lfp::entity_pool<counted>>();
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
    lfp::pool<point>::iterator ahead = pool.begin();
    auto behind = ahead++;
    ck_assert_int_eq(behind->x + ahead->x, 3);
    ck_assert(++behind == ahead && ++ahead == pool.end());
}

TEST(every_run_of_a_plain_pool_has_one_object)
{
    lfp::pool<point> pool;
    ck_assert(pool.acquire(1, 0) && pool.acquire(2, 0));
    int sum = 0;
    for (lfp::run<point> run : pool.part(0, 1).runs()) {
        ck_assert_uint_eq(run.size(), 1);
        sum += run[0].x;
    }
    ck_assert_int_eq(sum, 3);
}
