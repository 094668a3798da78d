/* Explicit caches, for job systems that have a worker index. */
#ifndef LFPOOL_CPP_CACHE_HPP
#define LFPOOL_CPP_CACHE_HPP

#include <memory>

#include "entity_pool.hpp"
#include "pool.hpp"

namespace lfp
{

/* A cache of any kind of pool, for one thread at a time. Each call behaves as the pool's own.
 * Destroy the cache before its pool; its objects and owners may outlive it. A cache that was moved
 * from, or failed to be made, tests false, and may only be assigned to or destroyed. */
template <class T>
class cache
{
public:
    /* On failure the cache tests false, and `result` is LFPOOL_NO_MEMORY. */
    cache(pool<T> &of, lfpool_result &result) noexcept
    {
        result = create(of.untyped(), detail::pool_kind::plain);
    }
    cache(detail::basic_entity_pool<T> &of, lfpool_result &result) noexcept
    {
        result = create(of.untyped(), detail::pool_kind::entity);
    }

#ifdef __cpp_exceptions
    explicit cache(pool<T> &of)
    {
        detail::throw_if_failed(create(of.untyped(), detail::pool_kind::plain));
    }
    explicit cache(detail::basic_entity_pool<T> &of)
    {
        detail::throw_if_failed(create(of.untyped(), detail::pool_kind::entity));
    }
#endif

    explicit operator bool() const noexcept
    {
        return cache_ != nullptr;
    }
    lfpool_cache *untyped() const noexcept
    {
        return cache_.get();
    }

    /* NOLINTBEGIN(misc-no-recursion): a constructor may acquire from its own pool. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT T *acquire(Args &&...args)
    {
        return detail::slot<T>::fill(pool_, kind_, lfpool_cache_acquire(untyped()),
                                     std::forward<Args>(args)...);
    }
    [[nodiscard]] LFPOOL_HOT T *acquire_for_overwrite()
    {
        return acquire(detail::for_overwrite{});
    }
    /* For the cache of a plain pool. Any other reports misuse, and gives an empty owner. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT owner<T> make(Args &&...args)
    {
        lfpool *home = pool_;
        if (LFPOOL_UNLIKELY(kind_ != detail::pool_kind::plain)) {
            lfpool_detail_misuse(home, LFPOOL_OWNER_OF_ENTITY);
            return nullptr;
        }
        return owner<T>(home, acquire(std::forward<Args>(args)...));
    }
    /* NOLINTEND(misc-no-recursion) */

    LFPOOL_HOT lfpool_result release(T *object)
    {
        return detail::slot<T>::release(untyped(), object);
    }

private:
    struct destroyer {
        void operator()(lfpool_cache *doomed) const noexcept
        {
            lfpool_cache_destroy(doomed);
        }
    };

    lfpool_result create(lfpool *of, detail::pool_kind kind) noexcept
    {
        cache_.reset(lfpool_cache_create(of));
        pool_ = of;
        kind_ = kind;
        return cache_ ? LFPOOL_OK : LFPOOL_NO_MEMORY;
    }

    std::unique_ptr<lfpool_cache, destroyer> cache_;
    lfpool *pool_ = nullptr;
    detail::pool_kind kind_ = detail::pool_kind::plain;
};

} // namespace lfp

#endif
