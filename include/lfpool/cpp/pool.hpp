/* The plain pool, whose objects each have one owner. */
#ifndef LFPOOL_CPP_POOL_HPP
#define LFPOOL_CPP_POOL_HPP

#include "basic_pool.hpp"
#include "owner.hpp"

namespace lfp
{

/* basic_pool.hpp has the calls that it shares with the entity pools. */
template <class T>
class pool : public detail::basic_pool<T, detail::pool_kind::plain>
{
public:
    using detail::basic_pool<T, detail::pool_kind::plain>::basic_pool;

    /* As acquire(), into an owner, which is empty on failure. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT owner<T> make(Args &&...args) // NOLINT(misc-no-recursion)
    {
        lfpool *home = this->untyped();
        return owner<T>(home, this->acquire(std::forward<Args>(args)...));
    }
};

} // namespace lfp

#endif
