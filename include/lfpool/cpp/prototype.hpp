/* The bytes of a new value, kept clear of stale ones, as a snapshot holds padding too. */
#ifndef LFPOOL_CPP_PROTOTYPE_HPP
#define LFPOOL_CPP_PROTOTYPE_HPP

#include <memory>
#include <new>

#include "base.hpp"

namespace lfp::detail
{

/* A copy brings along the padding of its source. Not every compiler can find that. */
template <class T>
LFPOOL_FORCED void clear_padding([[maybe_unused]] T &object) noexcept
{
#if defined(_MSC_VER) && !defined(__clang__)
    if constexpr (std::is_trivially_copyable_v<T>)
        __builtin_zero_non_value_bits(std::addressof(object));
#elif defined(__has_builtin)
#if __has_builtin(__builtin_clear_padding)
    if constexpr (std::is_trivially_copyable_v<T>)
        __builtin_clear_padding(std::addressof(object));
#endif
#endif
}

/* A value as bytes, which unlike a T are copied exactly. */
template <class T>
class prototype
{
public:
    /* T(), or zeros if there is no such thing. */
    prototype()
    {
        if constexpr (std::is_default_constructible_v<T>)
            clear_padding(*::new (static_cast<void *>(bytes_)) T());
    }
    explicit prototype(const T &value)
    {
        clear_padding(*::new (static_cast<void *>(bytes_)) T(value));
    }

    /* Null for zeros, which the library sets faster. */
    const void *untyped() const noexcept
    {
        for (unsigned char byte : bytes_)
            if (byte)
                return bytes_;
        return nullptr;
    }

private:
    alignas(T) unsigned char bytes_[sizeof(T)] = {};
};

} // namespace lfp::detail

#endif
