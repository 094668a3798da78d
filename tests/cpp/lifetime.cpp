/* When destructors run, in both kinds of pool: each way to end, constructors that throw, and
 * re-entry. */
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

TEST(an_entity_is_destroyed_by_advance)
{
    census counts;
    lfp::entity_pool<counted> pool;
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
    lfp::entity_pool<counted> pool(capped(2, 5));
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
    auto populate = [&counts](lfp::entity_pool<counted> &pool) {
        ck_assert_ptr_nonnull(pool.acquire(counts));
        pool.retire(pool.handle_of(pool.acquire(counts)));
        pool.release(pool.acquire(counts));
    };
    {
        lfp::entity_pool<counted> pool;
        populate(pool);
        ck_assert_uint_eq(pool.clear(), 3);
        ck_assert_int_eq(counts.destroyed, 3);
        populate(pool);
        pool = lfp::entity_pool<counted>();
        ck_assert_int_eq(counts.destroyed, 6);
        populate(pool);
    }
    ck_assert(counts.constructed == 9 && counts.destroyed == 9);
}

template <class Pool>
static void check_slot_from_the_c_api()
{
    census counts;
    Pool pool(capped(1));
    pool.release(pool.acquire(counts));
    lfpool_advance(pool.untyped(), 0);
    ck_assert_ptr_nonnull(lfpool_acquire(pool.untyped()));
    ck_assert_uint_eq(pool.clear(), 1);
    ck_assert_int_eq(counts.destroyed, 1);
}

TEST(a_slot_from_the_c_api_gets_no_destructor)
{
    check_slot_from_the_c_api<lfp::pool<counted>>();
    check_slot_from_the_c_api<lfp::entity_pool<counted>>();
}

TEST(a_release_through_the_c_api_runs_the_destructor)
{
    census counts;
    lfp::pool<counted> pool;
    ck_assert_int_eq(lfpool_release(pool.untyped(), pool.acquire(counts)), LFPOOL_OK);
    ck_assert_int_eq(counts.destroyed, 1);
}

TEST(a_destructor_that_releases_its_own_object_is_refused)
{
    struct selfish {
        lfp::pool<selfish> &pool;
        lfpool_result &second;

        ~selfish() // NOLINT(misc-no-recursion)
        {
            second = pool.release(this);
        }
    };
    hide_stderr();
    lfpool_result second = LFPOOL_OK;
    lfp::pool<selfish> pool;
    ck_assert_int_eq(pool.release(pool.acquire(pool, second)), LFPOOL_OK);
    ck_assert(second == LFPOOL_NOT_LIVE && pool.empty());
}

TEST(a_pool_may_be_assigned_from_one_inside_its_own_objects)
{
    struct node {
        counted member;
        lfp::pool<node> children;

        explicit node(census &counts) : member(counts)
        {
        }
    };
    census counts;
    lfp::pool<node> root;
    node *child = root.acquire(counts), *grandchild = child->children.acquire(counts);
    root = std::move(child->children);
    ck_assert(counts.destroyed == 1 && root.owns(grandchild) && root.size() == 1);
    lfp::pool<node> &same = root;
    root = std::move(same);
    ck_assert(counts.destroyed == 1 && root.owns(grandchild));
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
    lfp::entity_pool<fragile> pool(capped(1, 10));
    ck_assert(throws(pool, counts, fail));
    ck_assert(pool.begin() == pool.end());
    on_threads(1, [&pool](std::size_t) { pool.advance(1); });
    ck_assert_int_eq(counts.destroyed, 1);
    ck_assert_ptr_nonnull(pool.acquire(counts, succeed));
    ck_assert_uint_eq(pool.advance(9), 0);
    ck_assert_uint_eq(pool.advance(1), 1);
    ck_assert_int_eq(counts.destroyed, 2);
}

/* Slots change between the two outcomes, so a mark left over from an earlier object would show. */
TEST(only_the_entities_whose_constructors_finished_are_destroyed)
{
    census counts;
    lfp::entity_pool<fragile> pool;
    lfp::cache<fragile> cache(pool);
    for (int round = 0; round < 4; round++) {
        lfp::range<fragile> part = pool.part(0, 1);
        for (int i = round; i < round + 200; i++) {
            auto step = [i](fragile *) {
                if (i % 2)
                    throw refusal();
            };
            REQUIRE(throws(pool, counts, step) == (i % 2 == 1));
            REQUIRE(throws(cache, counts, step) == (i % 2 == 1));
            throws_a<refusal>([&] { pool.release(pool.acquire_in(part, counts, step)); });
        }
        ck_assert_int_eq(counts.destroyed, 600 * round + 300);
        ck_assert_uint_eq(round < 2 ? pool.advance(1) : pool.clear(), 600);
        ck_assert_int_eq(counts.destroyed, 600 * round + 600);
    }
}

TEST(an_entity_that_its_constructor_retires_is_destroyed_if_that_finishes)
{
    census counts;
    lfp::entity_pool<fragile> pool;
    ck_assert_ptr_nonnull(pool.acquire(counts, [&pool](fragile *self) { pool.release(self); }));
    ck_assert(throws(pool, counts, [&pool](fragile *self) {
        pool.release(self);
        throw refusal();
    }));
    ck_assert_uint_eq(pool.advance(0), 2);
    ck_assert(counts.constructed == 2 && counts.destroyed == 2);
}

TEST(a_handle_that_a_failed_constructor_took_is_stale)
{
    census counts;
    lfp::entity_pool<fragile> pool;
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

template <class Pool>
static void check_threads_that_throw(std::size_t cap)
{
    census counts;
    Pool pool(capped(cap));
    on_threads(4, [&](std::size_t) {
        for (int i = 0; i < 1000; i++)
            i % 3 ? throws(pool, counts, succeed) : throws(pool, counts, fail);
    });
    lfpool_advance(pool.untyped(), 0);
    ck_assert(counts.constructed == 4000 && counts.destroyed == 4000);
}

TEST(threads_that_throw_and_release_at_once_keep_the_count)
{
    check_threads_that_throw<lfp::pool<fragile>>(4);
    check_threads_that_throw<lfp::entity_pool<fragile>>(4000);
}
