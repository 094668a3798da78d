/* The entity pool, whose objects have handles and timers, and can be saved and restored. */
#ifndef LFPOOL_CPP_ENTITY_POOL_HPP
#define LFPOOL_CPP_ENTITY_POOL_HPP

#include "basic_pool.hpp"
#include "handle.hpp"

namespace lfp
{

/* basic_pool.hpp has the calls that it shares with pool. It has no make(), because any holder of a
 * handle may end an object that an owner would take for its own. */
template <class T>
class entity_pool : public detail::basic_pool<T, detail::pool_kind::entity>
{
public:
    using detail::basic_pool<T, detail::pool_kind::entity>::basic_pool;

    /* As acquire(), but takes a slot of `where`, which is a part() of this pool. The slot then does
     * not depend on what the jobs of other parts do. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT T *acquire_in(range<T> &where, Args &&...args)
    {
        return detail::slot<T>::fill(where.start_.pool, detail::pool_kind::entity,
                                     lfpool_acquire_in(&where.start_), std::forward<Args>(args)...);
    }

    range<T, detail::run_step<T>> runs()
    {
        return this->part(0, 1).runs();
    }
    range<const T, detail::run_step<const T>> runs() const
    {
        return this->part(0, 1).runs();
    }

    handle<T> handle_of(const T *object) const
    {
        return {lfpool_handle_of(this->untyped(), object)};
    }
    T *resolve(handle<T> which)
    {
        return static_cast<T *>(lfpool_resolve(this->untyped(), which.untyped));
    }
    const T *resolve(handle<T> which) const
    {
        return static_cast<const T *>(lfpool_resolve(this->untyped(), which.untyped));
    }
    lfpool_result retire(handle<T> which)
    {
        return lfpool_retire(this->untyped(), which.untyped);
    }

    lfpool_result release_after(handle<T> which, std::uint64_t ticks)
    {
        return lfpool_release_after(this->untyped(), which.untyped, ticks);
    }
    std::uint64_t time_left(handle<T> which) const
    {
        return lfpool_time_left(this->untyped(), which.untyped);
    }
    std::uint64_t now() const noexcept
    {
        return lfpool_now(this->untyped());
    }
    /* The sync point of each frame. It is not noexcept, as config::expire may throw. */
    std::size_t advance(std::uint64_t ticks)
    {
        return lfpool_advance(this->untyped(), ticks);
    }

    std::size_t snapshot_size() const noexcept
    {
        return lfpool_snapshot_size(pool_of_bytes());
    }
    lfpool_result snapshot(void *buffer, std::size_t bytes) noexcept
    {
        return lfpool_snapshot(pool_of_bytes(), buffer, bytes);
    }
    lfpool_result restore(const void *buffer, std::size_t bytes) noexcept
    {
        return lfpool_restore(pool_of_bytes(), buffer, bytes);
    }

private:
    lfpool *pool_of_bytes() const noexcept
    {
        static_assert(std::is_trivially_copyable_v<T>,
                      "a snapshot copies bytes, so T must be trivially copyable");
        return this->untyped();
    }
};

} // namespace lfp

/* size() counts new entities too, so it is not the length of the range. */
#ifdef __cpp_lib_ranges
template <class T>
inline constexpr bool std::ranges::disable_sized_range<lfp::entity_pool<T>> = true;
#endif

#endif
