/* Typed prefab sets. */
#include <string>

#include "support.hpp"

namespace
{

struct spark {
    int heat;
};

/* Two pools of points, a packed pool, and a plain pool that snapshots leave alone. */
using world = lfp::prefabs<point, point, lfp::packed_pool<spark, float>, lfp::pool<std::string>>;

world make_world()
{
    lfp::config sparks = capped(10, 2);
    sparks.name = "sparks";
    return world("friends", "foes", {sparks, {"size", 3}}, "names");
}

} // namespace

TEST(a_set_spawns_by_type_or_by_position)
{
    world set = make_world();
    point *foe = set.spawn<1>(1, 2);
    spark *hot = set.spawn<spark>(9);
    std::string *name = set.spawn<std::string>("bat");
    ck_assert(set.get<1>().owns(foe) && set.get<spark>().field<float>(hot) == 3 && *name == "bat");
    ck_assert_ptr_eq(lfpool_prefabs_find(set.untyped(), "foes"),
                     std::as_const(set).get<1>().untyped());
    ck_assert(set.despawn(name) == LFPOOL_OK && set.despawn(foe) == LFPOOL_OK);
    ck_assert(set.advance(1) == 1 && set.advance(1) == 1 && set.stats().in_use == 0);
}

TEST(a_handle_finds_its_object_in_a_set_but_never_as_another_type)
{
    world set = make_world();
    lfp::handle<point> foe = set.get<1>().handle_of(set.spawn<1>(1, 2));
    lfp::handle<spark> mistaken = {foe.untyped};
    ck_assert(std::as_const(set).resolve(foe)->y == 2 && !set.resolve(mistaken));
    ck_assert_int_eq(set.retire(mistaken), LFPOOL_NOT_LIVE);

    std::size_t size = 0;
    auto measure = [&size](auto &object) { size += sizeof object; };
    ck_assert(set.visit(foe.untyped, measure) && size == sizeof(point));
    ck_assert(set.retire(foe) == LFPOOL_OK && !set.visit(foe.untyped, measure));
}

TEST(a_set_is_restored_whole_and_by_name)
{
    world set = make_world();
    lfp::handle<spark> hot = set.get<spark>().handle_of(set.spawn<spark>(9));
    std::vector<char> saved = snapshot_of(set);
    std::uint64_t before = checksum_of(set);
    ck_assert(set.spawn<0>() && set.advance(2) == 1 && checksum_of(set) != before);
    ck_assert(restores(set, saved) && checksum_of(set) == before && set.resolve(hot)->heat == 9);

    lfp::prefabs<point> lacking("foes");
    ck_assert_int_eq(lacking.restore(saved.data(), saved.size()), LFPOOL_SNAPSHOT_UNKNOWN_POOL);
}

TEST(each_destructor_in_a_set_runs_once_however_the_set_is_moved)
{
    census counts;
    {
        lfp::prefabs<counted, lfp::pool<counted>> first, second;
        ck_assert(first.spawn<0>(counts) && first.spawn<1>(counts) && second.spawn<0>(counts));
        ck_assert(lfpool_spawn(first.untyped(), 0)); /* no constructor, so no destructor */
        second = std::move(first);
        ck_assert(counts.destroyed == 1 && second.get<0>().size() == 2);
        lfp::pool<counted> borrowed = std::move(second.get<1>());
    }
    ck_assert_int_eq(counts.destroyed, 3);
}

TEST(a_set_refuses_a_timer_for_a_plain_pool)
{
    lfpool_result result = LFPOOL_OK;
    ck_assert(!lfp::prefabs<lfp::pool<point>>(capped(1, 1), result));
    ck_assert_int_eq(result, LFPOOL_NOT_ENTITIES);
}
