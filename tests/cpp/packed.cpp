/* Packed pools and their columns. headers.sh tests the types that must not compile. */
#include <cstring>

#include "support.hpp"

namespace
{

struct ship {
    int id = -1;
};

enum { position, velocity, health };
using ship_pool = lfp::packed_pool<ship, point, point, float>;

ship_pool make_ships(const lfp::config &config = {})
{
    return ship_pool(config, "position", {"velocity", {1, 2}}, {"health", 100});
}

} // namespace

static_assert(!std::is_convertible_v<ship_pool &, lfp::entity_pool<ship> &>);
static_assert(std::is_nothrow_move_assignable_v<ship_pool>);
static_assert(
    std::is_same_v<decltype(std::declval<const ship_pool &>().runs().begin()->column<float>()),
                   lfp::run<const float>>);

TEST(a_new_object_has_the_prototype_of_each_column)
{
    ship_pool ships = make_ships();
    lfp::cache<ship> cache(ships);
    for (const ship *made : {ships.acquire(7), cache.acquire(7)}) {
        auto [at, speed, left] = std::as_const(ships).fields(made);
        ck_assert(made->id == 7 && at.x == 0 && speed.y == 2 && left == 100);
        ck_assert(&at == &ships.field<position>(made) && &speed == &ships.field<velocity>(made));
        ck_assert(&left == &std::as_const(ships).field<float>(made));
    }
}

TEST(the_columns_of_a_run_stay_with_their_objects_as_others_end)
{
    const int count = 10000;
    ship_pool ships = make_ships();
    std::vector<lfp::handle<ship>> handles;
    for (int id = 0; id < count; id++) {
        ship *made = ships.acquire(id);
        ships.field<position>(made).x = id;
        handles.push_back(ships.handle_of(made));
    }
    ships.advance(0);

    std::size_t ended = 0;
    for (std::size_t part = 0; part < 3; part++)
        for (ship_pool::run_type run : ships.part(part, 3).runs()) {
            auto [at, speed, left] = run.columns();
            for (std::size_t i = 0; i < run.size(); i++)
                at[i].x += speed[i].x;
            REQUIRE(run.column<health>().data() == left &&
                    run.column<float>().size() == run.size());
            ended += ships.retire_if(run, [&run](std::size_t i) { return run[i].id % 4 == 0; });
        }
    ck_assert(ended == count / 4 && ships.advance(0) == ended);

    for (int id = 0; id < count; id++) {
        ship *found = ships.resolve(handles[static_cast<std::size_t>(id)]);
        REQUIRE(id % 4 ? found->id == id && ships.field<position>(found).x == id + 1 : !found);
    }
}

TEST(a_part_acquires_runs_until_it_has_no_room)
{
    ship_pool ships = make_ships(capped(100));
    auto part = ships.part(1, 2);
    ck_assert(ships.room(part) == 50 && ships.acquire_in(part, 7)->id == 7);
    std::size_t taken = 0;
    while (auto run = ships.acquire_run(part, 20)) {
        taken += run.size();
        for (std::size_t i = 0; i < run.size(); i++)
            REQUIRE(run[i].id == -1 && run.column<health>()[i] == 100);
    }
    ck_assert(taken == 49 && ships.room(part) == 0 && !ships.acquire_in(part));

    ships.advance(0);
    const std::uint8_t flags[50] = {1};
    ck_assert_uint_eq(ships.retire_where(*ships.runs().begin(), flags), 1);
}

TEST(an_over_aligned_column_is_aligned)
{
    struct alignas(64) line {
        char bytes[64];
    };
    lfp::packed_pool<char, char, line> pool;
    for (int i = 0; i < 1000; i++)
        REQUIRE(is_aligned(&pool.field<line>(pool.acquire()), alignof(line)));
}

TEST(memory_size_counts_the_columns)
{
    lfp::config config = capped(1000);
    std::vector<char> memory(ship_pool::memory_size(config, "position", "velocity", "health"));
    ck_assert_uint_gt(ship_pool::memory_size(config), lfp::packed_pool<ship>::memory_size(config));
    config.memory = memory.data();
    config.memory_size = memory.size();
    ship_pool ships = make_ships(config);
    while (ships.acquire()) {
    }
    ck_assert_uint_eq(ships.size(), 1000);
}

TEST(a_patch_keeps_columns_by_name_and_migrates_objects)
{
    lfp::packed_pool<char, float, int> old({}, "health", "dropped");
    char *saved = old.acquire('a');
    old.field<float>(saved) = 5;

    lfp::config config;
    config.version = 1;
    config.migrate = [](void *object, const void *stored, std::size_t, std::uint32_t, void *) {
        static_cast<ship *>(object)->id *= *static_cast<const char *>(stored);
    };
    ship_pool ships = make_ships(config);
    ck_assert(restores(ships, snapshot_of(old)));
    ship *loaded = ships.resolve({old.handle_of(saved).untyped});
    ck_assert(loaded->id == -'a' && ships.field<health>(loaded) == 5);
    ck_assert_int_eq(ships.field<velocity>(loaded).y, 2);
}

TEST(large_work_goes_to_parallel_for)
{
    int calls = 0;
    lfp::config config = capped(200000, 1);
    config.context = &calls;
    config.parallel_for = [](void (*job)(void *, std::size_t), void *work, std::size_t count,
                             void *context) {
        ++*static_cast<int *>(context);
        while (count--)
            job(work, count);
    };
    ship_pool ships = make_ships(config);
    for (auto all = ships.part(0, 1); ships.acquire_run(all, LFPOOL_MAX_RUN);) {
    }
    ships.advance(0);
    ck_assert(restores(ships, snapshot_of(ships)) && ships.advance(1) == 200000 && calls > 0);
}

TEST(what_lay_in_memory_does_not_reach_a_snapshot_as_padding)
{
    struct padded {
        char low = 1;
        double high = 2;
    };
    auto checksum_after = [](int stale) {
        padded source;
        std::memset(static_cast<void *>(&source), stale, sizeof source);
        source.low = 3;
        source.high = 4;
        lfp::config config;
        config.seed = 1;
#if __has_builtin(__builtin_clear_padding)
        lfp::packed_pool<padded, padded, padded> pool(config, {}, {"copied", source});
        REQUIRE(pool.acquire(source));
#else
        lfp::packed_pool<padded, padded> pool(config);
#endif
        padded *doomed = pool.acquire();
        std::memcpy(doomed, &source, sizeof source);
        std::memcpy(&pool.field<0>(doomed), &source, sizeof source);
        pool.release(doomed);
        pool.advance(0);
        REQUIRE(pool.acquire(source.low, source.high) && pool.acquire_for_overwrite());
        return checksum_of(pool);
    };
    ck_assert_uint_eq(checksum_after(0), checksum_after(0xff));
}
