/* What pool and entity_pool have in common. */
#ifndef LFPOOL_CPP_BASIC_POOL_HPP
#define LFPOOL_CPP_BASIC_POOL_HPP

#include "iterator.hpp"
#include "slot.hpp"

namespace lfp::detail
{

/* A move-only pool of T, which may still be incomplete where the pool is only named. A pool that
 * was moved from, or failed to be made, tests false, and may only be assigned to or destroyed. */
template <class T, pool_kind Kind>
class basic_pool
{
public:
    using value_type = T;
    using iterator = lfp::iterator<T>;
    using const_iterator = lfp::iterator<const T>;

    /* On failure the pool tests false, and `result` says why. */
    basic_pool(const config &settings, lfpool_result &result) noexcept
    {
        result = create(settings);
    }

#ifdef __cpp_exceptions
    basic_pool() : basic_pool(config{})
    {
    }
    explicit basic_pool(const config &settings)
    {
        throw_if_failed(create(settings));
    }
#endif

    basic_pool(basic_pool &&other) noexcept : pool_(std::exchange(other.pool_, nullptr))
    {
    }

    /* `other` is emptied first, as it may lie in one of the objects that are about to go. Here and
     * in the destructor, pool_ stays set meanwhile, as those objects may call their pool. */
    basic_pool &operator=(basic_pool &&other) noexcept
    {
        lfpool *taken = std::exchange(other.pool_, nullptr);
        lfpool_destroy(pool_);
        pool_ = taken;
        return *this;
    }
    ~basic_pool()
    {
        lfpool_destroy(pool_);
    }

    /* The bytes that config::memory must have. 0 if the config is invalid or uncapped. */
    static std::size_t memory_size(const config &settings) noexcept
    {
        lfpool_config described = slot<T>::describe(settings, Kind);
        return suits_kind(settings) ? lfpool_memory_size(&described) : 0;
    }

    explicit operator bool() const noexcept
    {
        return pool_ != nullptr;
    }

    /* For the rest of the C API. A slot that is acquired there gets no constructor and no
     * destructor. */
    lfpool *untyped() const noexcept
    {
        return pool_;
    }

    /* NOLINTBEGIN(misc-no-recursion): constructors and destructors may use their own pool. */

    /* Constructs a T from the arguments, or an aggregate from its members. With none, it is T().
     * Returns null, with the arguments untouched, at max_objects or when memory runs out. If the
     * constructor throws, the slot is released and no destructor runs. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT T *acquire(Args &&...args)
    {
        lfpool *home = pool_;
        if constexpr (only_sets_members<T, Args...>())
            return LFPOOL_CALL(acquire_body<Args...>)(home, std::forward<Args>(args)...);
        else
            return slot<T>::fill(home, Kind, lfpool_acquire(home), std::forward<Args>(args)...);
    }

    /* As `new T`: members that no constructor sets are left for the caller to write. */
    [[nodiscard]] LFPOOL_HOT T *acquire_for_overwrite()
    {
        return acquire(for_overwrite{});
    }

    /* Destroys the object: now in a plain pool, and in the next advance() in an entity pool. A
     * refused release destroys nothing. */
    LFPOOL_HOT lfpool_result release(T *object)
    {
        return slot<T>::release(pool_, object);
    }

    /* NOLINTEND(misc-no-recursion) */

    lfpool_result reserve(std::size_t total) noexcept
    {
        return lfpool_reserve(pool_, total);
    }
    std::size_t clear() noexcept
    {
        return lfpool_clear(pool_);
    }
    std::size_t trim() noexcept
    {
        return lfpool_trim(pool_);
    }

    bool owns(const T *object) const noexcept
    {
        return lfpool_owns(pool_, object);
    }
    lfpool_stats stats() const noexcept
    {
        return lfpool_get_stats(pool_);
    }
    /* The live objects, including entities that have yet to join iteration. It reads the stats, so
     * it is exact only when no call is in flight, and is too slow for a loop's condition. */
    std::size_t size() const noexcept
    {
        lfpool_stats counts = stats();
        return static_cast<std::size_t>(counts.in_use - counts.retired);
    }
    bool empty() const noexcept
    {
        return size() == 0;
    }

    /* As lfpool_iterate(). */
    range<T> part(std::size_t index, std::size_t parts)
    {
        return range<T>(lfpool_iterate(pool_, index, parts));
    }
    range<const T> part(std::size_t index, std::size_t parts) const
    {
        return range<const T>(lfpool_iterate(pool_, index, parts));
    }
    LFPOOL_HOT iterator begin()
    {
        return part(0, 1).begin();
    }
    LFPOOL_HOT const_iterator begin() const
    {
        return part(0, 1).begin();
    }
    iterator end() noexcept
    {
        return {};
    }
    const_iterator end() const noexcept
    {
        return {};
    }

private:
    template <class... Args>
    LFPOOL_FORCED static T *acquire_body(lfpool *home, Args &&...args)
    {
        return slot<T>::fill(home, Kind, lfpool_acquire_body(home), std::forward<Args>(args)...);
    }

    /* In C a timer's fields imply an entity pool, but pool<T> could never advance it. */
    static bool suits_kind(const config &settings) noexcept
    {
        return Kind == pool_kind::entity || (!settings.lifetime && !settings.expire);
    }

    lfpool_result create(const config &settings) noexcept
    {
        return suits_kind(settings) ? slot<T>::create_pool(settings, Kind, &pool_)
                                    : LFPOOL_NOT_ENTITIES;
    }

    lfpool *pool_ = nullptr;
};

} // namespace lfp::detail

#endif
