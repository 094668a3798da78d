/* Built as C++20: coroutine frames from pools, and pools as ranges. */
#include <coroutine>
#include <ranges>

#include "support.hpp"

namespace
{

template <class Base = lfp::pooled>
struct basic_task {
    struct promise_type : Base {
        basic_task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
            std::terminate();
        }
    };

    std::coroutine_handle<> frame;
};

using task = basic_task<>;

struct careful : lfp::pooled_nothrow_promise {
    static basic_task<careful> get_return_object_on_allocation_failure()
    {
        return {};
    }
};

/* As a script's value does, it converts to types that it has never heard of. */
struct any_value {
    template <class T>
    requires std::is_enum_v<T> || std::is_same_v<T, std::nothrow_t>
    operator T() const
    {
        std::terminate();
    }
};

template <class Base, class... Args>
__attribute__((noinline)) basic_task<Base> wait(Args...)
{
    co_await std::suspend_always();
}

/* Not inline, or the compiler could keep the frame on the stack. A lone pointer parameter would
 * select a placement operator new, if the promise had one. */
template <std::size_t Size>
__attribute__((noinline)) task count_later(void *counter)
{
    char kept[Size] = {1};
    __asm__ volatile("" : : "r"(kept) : "memory"); /* so that all of it lies in the frame */
    co_await std::suspend_always();
    *static_cast<int *>(counter) += kept[0];
}

} // namespace

static_assert(std::ranges::forward_range<lfp::pool<point>>);
static_assert(std::ranges::forward_range<const lfp::entity_pool<point>>);
static_assert(std::ranges::forward_range<lfp::packed_pool<point, int>>);
static_assert(std::ranges::contiguous_range<lfp::run<point>>);

TEST(a_coroutine_frame_comes_from_a_pool_and_may_end_on_another_thread)
{
    int counter = 0;
    task finished = count_later<100>(&counter), abandoned = count_later<500>(&counter);
    ck_assert(counter == 0 && global_blocks() == 2);
    on_threads(1, [finished](std::size_t) { finished.frame.resume(); });
    abandoned.frame.destroy();
    ck_assert(counter == 1 && global_blocks() == 0);
}

TEST(a_large_coroutine_frame_comes_from_the_heap)
{
    int counter = 0;
    task large = count_later<5000>(&counter);
    ck_assert_uint_eq(global_blocks(), 0);
    large.frame.resume();
    ck_assert_int_eq(counter, 1);
}

TEST(no_parameter_of_a_coroutine_chooses_its_operator_new)
{
    task one = wait<lfp::pooled>(any_value()), two = wait<lfp::pooled>(any_value(), any_value());
    ck_assert_uint_eq(global_blocks(), 2);
    one.frame.destroy();
    two.frame.destroy();
    ck_assert_uint_eq(global_blocks(), 0);
}

TEST(a_promise_that_handles_a_failed_allocation_takes_its_frame_from_a_pool)
{
    basic_task<careful> waiting = wait<careful>();
    ck_assert(waiting.frame && global_blocks() == 1);
    waiting.frame.destroy();
    ck_assert_uint_eq(global_blocks(), 0);
}

template <class Pool>
static void check_range_of_entities()
{
    Pool pool;
    ck_assert(pool.acquire(7, 0) && std::ranges::distance(pool) == 0);
    ck_assert(std::ranges::empty(pool));
    pool.advance(0);
    ck_assert(std::ranges::distance(pool) == 1 && !std::ranges::empty(pool));
    pool.release(&*pool.begin());
    ck_assert(pool.acquire() && std::ranges::empty(pool));
}

TEST(as_a_range_an_entity_pool_leaves_out_new_entities)
{
    check_range_of_entities<lfp::entity_pool<point>>();
    check_range_of_entities<lfp::packed_pool<point, int>>();
}
