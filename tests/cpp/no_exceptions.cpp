/* Built with -fno-exceptions and -fno-rtti, as most engines are. */
#include <list>

#include "support.hpp"

namespace
{

/* Local, so that the linker cannot pick templates that another file built with exceptions. */
struct local : counted {
    using counted::counted;
};

} // namespace

TEST(failure_is_a_result_and_an_empty_pool)
{
    lfp::config config = capped(1);
    config.initial_objects = 2;
    lfpool_result result = LFPOOL_OK;
    lfp::pool<local> pool(config, result);
    ck_assert_int_eq(result, LFPOOL_INITIAL_ABOVE_MAX);
    ck_assert(!pool);
}

TEST(pools_caches_and_owners_need_no_exceptions)
{
    census counts;
    lfpool_result made_pool = LFPOOL_NO_MEMORY, made_cache = LFPOOL_NO_MEMORY;
    lfp::pool<local> pool(capped(1), made_pool);
    lfp::cache<local> cache(pool, made_cache);
    ck_assert(pool && made_pool == LFPOOL_OK);
    ck_assert(cache && made_cache == LFPOOL_OK);
    lfp::owner<local> only = cache.make(counts);
    ck_assert(only && !pool.make(counts));
    only.reset();
    ck_assert(counts.constructed == 1 && counts.destroyed == 1);
}

TEST(entity_pools_need_no_exceptions)
{
    census counts;
    lfpool_result made_pool = LFPOOL_NO_MEMORY, made_cache = LFPOOL_NO_MEMORY;
    lfp::entity_pool<local> pool(capped(1, 1), made_pool);
    lfp::cache<local> cache(pool, made_cache);
    ck_assert(made_pool == LFPOOL_OK && made_cache == LFPOOL_OK);
    ck_assert(cache.acquire(counts) && pool.advance(1) == 1 && counts.destroyed == 1);
}

TEST(packed_pools_and_sets_need_no_exceptions)
{
    struct tag {
    };
    lfpool_result result = LFPOOL_OK;
    ck_assert(!(lfp::packed_pool<tag, int, int>({}, "twin", "twin", result)));
    ck_assert_int_eq(result, LFPOOL_DUPLICATE_COLUMN);
    ck_assert(!(lfp::prefabs<tag, local>("twin", "twin", result)));
    ck_assert_int_eq(result, LFPOOL_DUPLICATE_NAME);
    ck_assert(lfp::packed_pool<tag>({}, result) && result == LFPOOL_OK);
}

TEST(the_adapters_need_no_exceptions)
{
    struct job : lfp::pooled {
    };
    std::list<job, lfp::allocator<job>> queue(2);
    auto running = std::make_unique<job>();
    ck_assert_uint_eq(global_blocks(), 3);
}
