/* Owners: moves, conversions to a base class, and comparisons. */
#include <thread>
#include <unordered_set>

#include "support.hpp"

namespace
{

struct drawable {
    int layer = 1;
};

struct audible {
    int volume = 2;
};

struct tagged {
    int tag = 3;
};

/* No base has a virtual destructor, and only one of them lies at the start. */
struct actor : drawable, audible, virtual tagged {
    counted member;

    explicit actor(census &counts) : member(counts)
    {
    }
};

struct never_defined;

} // namespace

static_assert(!std::is_copy_constructible_v<lfp::owner<point>>);
static_assert(std::is_nothrow_constructible_v<lfp::owner<audible>, lfp::owner<actor>>);
static_assert(!std::is_constructible_v<lfp::owner<audible>, lfp::owner<actor> &>);
static_assert(!std::is_constructible_v<lfp::owner<actor>, lfp::owner<audible>>);
static_assert(!std::is_constructible_v<lfp::owner<point>, lfp::owner<const point>>);

TEST(an_owner_releases_once_wherever_it_and_its_pool_move)
{
    census counts;
    lfp::pool<counted> first, second;
    lfp::owner<counted> one = first.make(counts), two = second.make(counts);
    lfp::pool<counted> moved = std::move(second);
    one = std::move(two);
    ck_assert(counts.destroyed == 1 && first.stats().in_use == 0 && moved.owns(&*one));
    std::swap(one, one);
    lfp::owner<counted> adopter(moved, one.detach());
    ck_assert(!one && adopter.get() && counts.destroyed == 1);
    std::thread([](lfp::owner<counted>) {}, std::move(adopter)).join();
    ck_assert(counts.destroyed == 2 && moved.stats().in_use == 0);
}

TEST(an_owner_of_any_base_destroys_the_whole_object)
{
    census counts;
    lfp::pool<actor> pool;
    {
        lfp::owner<drawable> first = pool.make(counts);
        lfp::owner<audible> second = pool.make(counts);
        lfp::owner<tagged> shared = pool.make(counts);
        ck_assert(first->layer == 1 && second->volume == 2 && shared->tag == 3);
        second = pool.make(counts);
        lfp::owner<const audible> converted_twice = std::move(second);
        ck_assert(converted_twice->volume == 2 && counts.destroyed == 1);
    }
    ck_assert(counts.destroyed == 4 && pool.empty() && pool.stats().refused_releases == 0);
}

TEST(an_empty_owner_converts_to_an_empty_owner)
{
    lfp::owner<audible> second = lfp::owner<actor>();
    lfp::owner<tagged> shared = lfp::owner<actor>();
    ck_assert(!second && !shared);
}

TEST(an_owner_compares_with_and_is_assigned_nullptr)
{
    lfp::pool<point> pool;
    lfp::owner<point> full = pool.make(), other = pool.make(), empty = nullptr;
    ck_assert(full != nullptr && nullptr != full && empty == nullptr && nullptr == empty);
    ck_assert(full != other && !(full == empty));
    full = nullptr;
    ck_assert(full == empty && pool.size() == 1);
}

TEST(owners_can_be_the_keys_of_a_hash_table)
{
    lfp::pool<point> pool;
    std::unordered_set<lfp::owner<point>> owners;
    owners.insert(pool.make());
    owners.insert(pool.make());
    ck_assert(owners.size() == 2 && pool.size() == 2);
    owners.clear();
    ck_assert(pool.empty());
}

TEST(an_owner_may_be_destroyed_where_its_type_is_incomplete)
{
    lfp::owner<never_defined> hidden;
    hidden.reset();
    ck_assert(!hidden);
}
