/* Typed handles to the objects of an entity pool. */
#ifndef LFPOOL_CPP_HANDLE_HPP
#define LFPOOL_CPP_HANDLE_HPP

#include <memory> /* for std::hash, at less cost than <functional> */

#include "base.hpp"

namespace lfp
{

/* Names an object whose life several parties may end. Any 64 bits are safe, and 0 is null. The
 * order of handles suits a std::map or a binary search, and says nothing about their objects. */
template <class T>
struct handle {
    lfpool_handle untyped = 0;

    /* True unless it is null. Only entity_pool::resolve() knows whether it is stale. */
    explicit operator bool() const noexcept
    {
        return untyped != 0;
    }
    friend bool operator==(handle a, handle b) noexcept
    {
        return a.untyped == b.untyped;
    }
    friend bool operator!=(handle a, handle b) noexcept
    {
        return a.untyped != b.untyped;
    }
    friend bool operator<(handle a, handle b) noexcept
    {
        return a.untyped < b.untyped;
    }
    friend bool operator>(handle a, handle b) noexcept
    {
        return a.untyped > b.untyped;
    }
    friend bool operator<=(handle a, handle b) noexcept
    {
        return a.untyped <= b.untyped;
    }
    friend bool operator>=(handle a, handle b) noexcept
    {
        return a.untyped >= b.untyped;
    }
    friend bool operator==(handle a, std::nullptr_t) noexcept
    {
        return !a;
    }
    friend bool operator==(std::nullptr_t, handle a) noexcept
    {
        return !a;
    }
    friend bool operator!=(handle a, std::nullptr_t) noexcept
    {
        return a.untyped != 0;
    }
    friend bool operator!=(std::nullptr_t, handle a) noexcept
    {
        return a.untyped != 0;
    }
};

} // namespace lfp

template <class T>
struct std::hash<lfp::handle<T>> {
    std::size_t operator()(lfp::handle<T> which) const noexcept
    {
        return std::hash<lfpool_handle>()(which.untyped);
    }
};

#endif
