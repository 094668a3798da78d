/* The entity pool, whose objects have handles and timers, and can be saved and restored. */
#ifndef LFPOOL_CPP_ENTITY_POOL_HPP
#define LFPOOL_CPP_ENTITY_POOL_HPP

#include "basic_pool.hpp"
#include "handle.hpp"

namespace lfp
{

/* As lfpool_snapshot_checksum(), for a pool's snapshot or a set's. */
inline std::uint64_t snapshot_checksum(const void *buffer, std::size_t bytes) noexcept
{
    return lfpool_snapshot_checksum(buffer, bytes);
}

namespace detail
{

/* What entity_pool and packed_pool add to basic_pool. They have no make(), because any holder of a
 * handle may end an object that an owner would take for its own. */
template <class T>
class basic_entity_pool : public basic_pool<T, pool_kind::entity>
{
public:
    using basic_pool<T, pool_kind::entity>::basic_pool;

    /* As acquire(), but in `where`, which is a part() of this pool. The result then does not depend
     * on what the jobs of other parts do. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT T *acquire_in(range<T> &where, Args &&...args)
    {
        return slot<T>::fill(where.start_.pool, pool_kind::entity, lfpool_acquire_in(&where.start_),
                             std::forward<Args>(args)...);
    }
    /* How many more objects `where` may take, or SIZE_MAX with no cap. */
    std::size_t room(const range<T> &where) const noexcept
    {
        return lfpool_room(&where.start_);
    }

    range<T, run_step<T>> runs()
    {
        return this->part(0, 1).runs();
    }
    range<const T, run_step<const T>> runs() const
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

    /* Retires each of a run's objects whose flag is not 0, and returns how many this call ended. */
    std::size_t retire_where(run<T> objects, const std::uint8_t *flags)
    {
        return lfpool_retire_where(this->untyped(), objects.data(), flags, objects.size());
    }
    /* The same for a run that the pool gave, where the flag of object `i` is `is_over(i)`. */
    template <class Test>
    LFPOOL_HOT std::size_t retire_if(run<T> objects, Test is_over)
    {
        std::uint8_t flags[LFPOOL_MAX_RUN];
        for (std::size_t i = 0; i < objects.size(); i++)
            flags[i] = is_over(i) ? 1 : 0;
        return objects.size() ? retire_where(objects, flags) : 0;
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

protected:
    static lfpool_cursor &cursor_of(range<T> &where) noexcept
    {
        return where.start_;
    }

private:
    lfpool *pool_of_bytes() const noexcept
    {
        static_assert(std::is_trivially_copyable_v<T>,
                      "a snapshot copies bytes, so T must be trivially copyable");
        return this->untyped();
    }
};

} // namespace detail

/* Its objects never move, and may have any constructor and destructor. */
template <class T>
class entity_pool : public detail::basic_entity_pool<T>
{
public:
    using detail::basic_entity_pool<T>::basic_entity_pool;
};

} // namespace lfp

/* size() counts new entities too, so it is not the length of the range. */
#ifdef __cpp_lib_ranges
template <class T>
inline constexpr bool std::ranges::disable_sized_range<lfp::entity_pool<T>> = true;
#endif

#endif
