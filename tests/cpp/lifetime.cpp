/* When destructors run: each way to end, owners, constructors that throw, and re-entry. */
#include <thread>

#include "support.hpp"

namespace
{

/* Unwinding destroys the member, so a destructor that the pool ran too would count twice. */
struct fragile {
    counted member;

    template <class Step>
    fragile(census &counts, Step step) : member(counts)
    {
        step(this);
    }
};

const auto succeed = [](fragile *) {};
const auto fail = [](fragile *) { throw refusal(); };

template <class Source, class Step>
bool throws(Source &source, census &counts, Step step)
{
    return throws_a<refusal>([&] { source.release(source.acquire(counts, step)); });
}

/* Builds its tail from its own pool. Its type is incomplete where it names the owner. */
struct chain {
    counted member;
    lfp::owner<chain> tail;

    chain(lfp::pool<chain> &pool, census &counts, int length) // NOLINT(misc-no-recursion)
        : member(counts)
    {
        if (length > 1)
            tail = pool.make(pool, counts, length - 1);
    }
};

/* Leaves a child behind when it goes, if the pool will give it one. */
struct phoenix {
    lfp::pool<phoenix> &pool;
    int lives;
    int &refused;

    phoenix(lfp::pool<phoenix> &home, int left, int &refusals)
        : pool(home), lives(left), refused(refusals)
    {
    }
    ~phoenix()
    {
        if (lives > 1 && !pool.acquire(pool, lives - 1, refused))
            refused++;
    }
};

} // namespace

TEST(a_refused_release_destroys_nothing)
{
    census counts;
    int misuses = 0;
    lfp::config config;
    config.context = &misuses;
    config.on_misuse = [](lfpool_result, const void *, void *seen) { ++*static_cast<int *>(seen); };
    lfp::pool<counted> pool(config), other;
    counted on_stack(counts), *object = pool.acquire(counts);
    ck_assert_int_eq(pool.release(&on_stack), LFPOOL_FOREIGN);
    ck_assert_int_eq(pool.release(other.acquire(counts)), LFPOOL_FOREIGN);
    ck_assert_int_eq(pool.release(nullptr), LFPOOL_OK);
    ck_assert_int_eq(counts.destroyed, 0);
    ck_assert_int_eq(pool.release(object), LFPOOL_OK);
    ck_assert_int_eq(pool.release(object), LFPOOL_NOT_LIVE);
    ck_assert(counts.destroyed == 1 && misuses == 3);
}

TEST(an_object_with_a_handle_is_destroyed_by_advance)
{
    census counts;
    lfp::pool<counted> pool;
    lfp::handle<counted> retired = pool.handle_of(pool.acquire(counts));
    lfp::handle<counted> released = pool.handle_of(pool.acquire(counts));
    ck_assert_int_eq(pool.retire(retired), LFPOOL_OK);
    ck_assert_int_eq(pool.release(pool.resolve(released)), LFPOOL_OK);
    ck_assert_int_eq(pool.retire(released), LFPOOL_NOT_LIVE);
    ck_assert_int_eq(counts.destroyed, 0);
    ck_assert_uint_eq(pool.advance(0), 2);
    ck_assert_int_eq(counts.destroyed, 2);
}

TEST(a_timer_destroys_its_object_when_it_is_due)
{
    census counts;
    lfp::pool<counted> pool(capped(2, 5));
    ck_assert_ptr_nonnull(pool.acquire(counts));
    ck_assert_int_eq(pool.release_after(pool.handle_of(pool.acquire(counts)), 2), LFPOOL_OK);
    for (int tick = 1; tick <= 6; tick++) {
        pool.advance(1);
        ck_assert_int_eq(counts.destroyed, (tick >= 2) + (tick >= 5));
    }
}

TEST(clear_assignment_and_destruction_destroy_live_and_retired_objects)
{
    census counts;
    auto populate = [&counts](lfp::pool<counted> &pool) {
        ck_assert_ptr_nonnull(pool.acquire(counts));
        pool.retire(pool.handle_of(pool.acquire(counts)));
        pool.release(pool.acquire(counts));
    };
    {
        lfp::pool<counted> pool;
        populate(pool);
        ck_assert_uint_eq(pool.clear(), 2);
        ck_assert_int_eq(counts.destroyed, 3);
        populate(pool);
        pool = lfp::pool<counted>();
        ck_assert_int_eq(counts.destroyed, 6);
        populate(pool);
    }
    ck_assert(counts.constructed == 9 && counts.destroyed == 9);
}

TEST(a_slot_from_the_c_api_gets_no_destructor)
{
    census counts;
    lfp::pool<counted> pool(capped(1));
    pool.release(pool.acquire(counts));
    ck_assert_ptr_nonnull(lfpool_acquire(pool.untyped()));
    ck_assert_uint_eq(pool.clear(), 1);
    ck_assert_int_eq(counts.destroyed, 1);
}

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

TEST(a_constructor_that_throws_loses_no_slot_and_gets_no_destructor)
{
    census counts;
    lfp::pool<fragile> pool(capped(1));
    lfp::cache<fragile> cache(pool);
    for (int round = 0; round < 3; round++) {
        ck_assert(throws(pool, counts, fail) && throws(cache, counts, fail));
        ck_assert(!throws(pool, counts, succeed));
    }
    ck_assert(counts.constructed == 9 && counts.destroyed == 9 && pool.stats().in_use == 0);
}

TEST(a_trivially_destructible_type_loses_no_slot_either)
{
    struct trivial {
        trivial(census &, int)
        {
            throw refusal();
        }
    };
    census counts;
    lfp::pool<trivial> pool(capped(1));
    ck_assert(throws(pool, counts, 0) && throws(pool, counts, 0));
}

TEST(under_lifetime_a_failed_slot_returns_at_the_next_advance)
{
    census counts;
    lfp::pool<fragile> pool(capped(1, 10));
    ck_assert(throws(pool, counts, fail));
    ck_assert(pool.begin() == pool.end());
    std::thread([&pool] { pool.advance(1); }).join();
    ck_assert_int_eq(counts.destroyed, 1);
    ck_assert_ptr_nonnull(pool.acquire(counts, succeed));
    ck_assert_uint_eq(pool.advance(9), 0);
    ck_assert_uint_eq(pool.advance(1), 1);
    ck_assert_int_eq(counts.destroyed, 2);
}

TEST(a_handle_that_a_failed_constructor_took_is_stale)
{
    census counts;
    lfp::pool<fragile> pool;
    lfp::handle<fragile> leaked;
    ck_assert(throws(pool, counts, [&](fragile *self) {
        leaked = pool.handle_of(self);
        throw refusal();
    }));
    ck_assert(leaked && !pool.resolve(leaked));
    ck_assert_uint_eq(pool.clear(), 1);
    ck_assert_int_eq(counts.destroyed, 1);
}

/* As when a constructor's fiber moves, and its old worker goes on with the cache. */
TEST(a_failed_constructor_does_not_return_to_its_explicit_cache)
{
    census counts;
    lfp::pool<fragile> pool;
    lfp::cache<fragile> cache(pool);
    ck_assert(throws(cache, counts, fail));
    lfpool_cache_stats caches[2];
    ck_assert_uint_eq(lfpool_get_cache_stats(pool.untyped(), caches, 2), 2);
    for (const lfpool_cache_stats &each : caches)
        ck_assert_uint_eq(each.releases, each.is_explicit ? 0 : 1);
}

TEST(constructors_and_destructors_may_use_their_own_pool)
{
    census counts;
    lfp::pool<chain> pool;
    lfp::owner<chain> head = pool.make(pool, counts, 100);
    head = std::move(head->tail);
    ck_assert(counts.destroyed == 1 && pool.stats().in_use == 99);
    head.reset();
    ck_assert(counts.destroyed == 100 && pool.stats().in_use == 0);
}

TEST(clear_destroys_objects_that_own_each_other_once)
{
    census counts;
    lfp::pool<chain> pool;
    chain *first = pool.acquire(pool, counts, 2);
    first->tail->tail = lfp::owner<chain>(pool, first);
    ck_assert_ptr_nonnull(pool.acquire(pool, counts, 50));
    ck_assert_uint_eq(pool.clear(), 52);
    ck_assert(counts.destroyed == 52 && pool.stats().refused_releases == 0);
}

TEST(a_destructor_may_acquire_except_while_its_pool_goes)
{
    int refused = 0;
    {
        lfp::pool<phoenix> pool;
        pool.release(pool.acquire(pool, 3, refused));
        ck_assert(pool.begin()->lives == 2 && refused == 0);
        pool = lfp::pool<phoenix>();
        ck_assert(pool.acquire(pool, 2, refused) && refused == 1);
    }
    ck_assert_int_eq(refused, 2);
}

TEST(threads_that_throw_and_release_at_once_keep_the_count)
{
    census counts;
    lfp::pool<fragile> pool(capped(4));
    std::thread workers[4];
    for (std::thread &worker : workers)
        worker = std::thread([&] {
            for (int i = 0; i < 1000; i++)
                i % 3 ? throws(pool, counts, succeed) : throws(pool, counts, fail);
        });
    for (std::thread &worker : workers)
        worker.join();
    ck_assert(counts.constructed == 4000 && counts.destroyed == 4000);
}
