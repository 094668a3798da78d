/* Base classes that give `new`, `delete` and coroutine frames from the global size classes. */
#ifndef LFPOOL_CPP_POOLED_HPP
#define LFPOOL_CPP_POOLED_HPP

#include <cstring>
#include <new>

#include "size_classes.hpp"

namespace lfp
{

namespace detail
{

/* The work of `pooled`, kept apart so that no derived class inherits these names.
 *
 * A block is followed by a word that says where it came from, so one `delete` serves every form of
 * `new`, and a `new` that another plugin compiled. The word is the address of some size classes. Or
 * it is odd, for the global operator new, and its other bits are the alignment that was asked. */
class LFPOOL_HIDDEN object_heap
{
public:
    /* `nothrow` is std::nothrow, or nothing. */
    template <class... Nothrow>
    LFPOOL_HOT static void *allocate(std::size_t size, const Nothrow &...nothrow)
    {
        if (LFPOOL_UNLIKELY(!covers(size)))
            return allocate_large(size, nothrow...);
        void *block = LFPOOL_CALL(allocate_body)(size);
        return sizeof...(nothrow) ? block : throw_if_null(block);
    }
    template <class... Nothrow>
    LFPOOL_OUT_OF_LINE static void *allocate_aligned(std::size_t size, std::align_val_t alignment,
                                                     const Nothrow &...nothrow)
    {
        return label(::operator new(with_address(size), alignment, nothrow...), size,
                     static_cast<std::uintptr_t>(alignment) | from_new);
    }

    LFPOOL_HOT static void deallocate(void *block, std::size_t size)
    {
        LFPOOL_CALL(deallocate_body)(block, size);
    }

    /* For a block of allocate() whose size is not told. It searches for the pool. */
    LFPOOL_OUT_OF_LINE static void deallocate(void *block) noexcept
    {
        lfpool *home = nullptr;
        size_classes::global().for_each_pool([&home, block](lfpool *each) {
            if (lfpool_owns(each, block))
                home = each;
        });
        if (home)
            lfpool_release(home, block);
        else
            ::operator delete(block);
    }
    LFPOOL_OUT_OF_LINE static void deallocate_aligned(void *block,
                                                      std::align_val_t alignment) noexcept
    {
        ::operator delete(block, alignment);
    }

private:
    static constexpr std::uintptr_t from_new = 1;

    static constexpr bool covers(std::size_t size) noexcept
    {
        return size_classes::covers(with_address(size), __STDCPP_DEFAULT_NEW_ALIGNMENT__);
    }

    template <class... Nothrow>
    LFPOOL_OUT_OF_LINE static void *allocate_large(std::size_t size, const Nothrow &...nothrow)
    {
        return label(::operator new(with_address(size), nothrow...), size, from_new);
    }

    static void *label(void *block, std::size_t size, std::uintptr_t origin) noexcept
    {
        if (LFPOOL_LIKELY(block))
            std::memcpy(static_cast<char *>(block) + size, &origin, sizeof origin);
        return block;
    }

    LFPOOL_FORCED static void *allocate_body(std::size_t size)
    {
        size_classes &home = size_classes::global();
        return label(size_classes::allocate_body(home, with_address(size)), size,
                     reinterpret_cast<std::uintptr_t>(&home));
    }

    LFPOOL_FORCED static void deallocate_body(void *block, std::size_t size)
    {
        if (LFPOOL_UNLIKELY(!covers(size) ||
                            !size_classes::global().try_deallocate(block, with_address(size))))
            deallocate_slowly(block, size);
    }

    /* It believes the word only if the block is not ours, as an overrun may have changed it. */
    LFPOOL_OUT_OF_LINE static void deallocate_slowly(void *block, std::size_t size)
    {
        if (!block)
            return;
        size_classes &own = size_classes::global();
        lfpool *ours =
            covers(size) ? own.pool_at(size_classes::index_of(with_address(size))) : nullptr;
        auto origin = reinterpret_cast<std::uintptr_t>(&own);
        if (!ours || !lfpool_owns(ours, block))
            std::memcpy(&origin, static_cast<char *>(block) + size, sizeof origin);

        if (origin == from_new)
            ::operator delete(block);
        else if (origin & from_new)
            ::operator delete(block, static_cast<std::align_val_t>(origin - from_new));
        else
            reinterpret_cast<size_classes *>(origin)->deallocate_slowly(block, with_address(size));
    }
};

/* Whether a T is neither an alignment nor std::nothrow, but converts to one, as a JSON value does.
 */
template <class T>
constexpr bool converts_to_tag() noexcept
{
    return !std::is_same_v<T, std::align_val_t> &&
           !std::is_convertible_v<T *, const std::nothrow_t *> &&
           (std::is_convertible_v<T &, std::align_val_t> ||
            std::is_convertible_v<T &, const std::nothrow_t &>);
}

} // namespace detail

/* Derive a class from it, or a coroutine's promise type. Any thread may delete. Arrays, and what
 * the size classes do not cover, go to the global operators.
 *
 * There is no placement form, because a coroutine whose only parameter is a pointer would choose
 * it, and build its frame at that address. Write `::new (place) T`. The templates are forced
 * inline, or gcc would warn that they do not match their partners. */
class pooled
{
public:
    /* NOLINTBEGIN(misc-new-delete-overloads,cert-dcl54-cpp): the sized delete partners them all. */
    LFPOOL_HIDDEN LFPOOL_HOT static void *
    operator new(std::size_t size) /* for a noexcept one, derive from lfp::pooled_nothrow_promise */
    {
        return detail::object_heap::allocate(size);
    }
    LFPOOL_HIDDEN LFPOOL_HOT static void *operator new(std::size_t size,
                                                       const std::nothrow_t &tag) noexcept
    {
        return detail::object_heap::allocate(size, tag);
    }
    /* Without these two, an over-aligned class would silently get the forms above. */
    LFPOOL_HIDDEN LFPOOL_HOT static void *operator new(std::size_t size, std::align_val_t alignment)
    {
        return detail::object_heap::allocate_aligned(size, alignment);
    }
    LFPOOL_HIDDEN LFPOOL_HOT static void *operator new(std::size_t size, std::align_val_t alignment,
                                                       const std::nothrow_t &tag) noexcept
    {
        return detail::object_heap::allocate_aligned(size, alignment, tag);
    }
    /* A coroutine offers its parameters, and some would be converted to suit the forms above. */
    template <class... Args, std::enable_if_t<(detail::converts_to_tag<Args>() || ...), int> = 0>
    LFPOOL_FORCED static void *operator new(std::size_t size, const Args &...)
    {
        return operator new(size);
    }

    LFPOOL_HIDDEN LFPOOL_HOT static void operator delete(void *block, std::size_t size) noexcept
    {
        detail::object_heap::deallocate(block, size);
    }

    /* These run only if a constructor throws. The last is a template, which keeps `delete` and
     * coroutines from choosing it. */
    LFPOOL_HIDDEN LFPOOL_HOT static void operator delete(void *block,
                                                         const std::nothrow_t &) noexcept
    {
        detail::object_heap::deallocate(block);
    }
    LFPOOL_HIDDEN LFPOOL_HOT static void operator delete(void *block, std::align_val_t alignment,
                                                         const std::nothrow_t &) noexcept
    {
        detail::object_heap::deallocate_aligned(block, alignment);
    }
    template <class = void>
    LFPOOL_FORCED static void operator delete(void *block, std::align_val_t alignment) noexcept
    {
        detail::object_heap::deallocate_aligned(block, alignment);
    }
    /* NOLINTEND(misc-new-delete-overloads,cert-dcl54-cpp) */
};

/* For a promise that has get_return_object_on_allocation_failure(): its `new` gives null. */
class pooled_nothrow_promise
{
public:
    // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp): its partner is the sized delete
    LFPOOL_HIDDEN LFPOOL_HOT static void *operator new(std::size_t size) noexcept
    {
        return detail::object_heap::allocate(size, std::nothrow);
    }
    LFPOOL_HIDDEN LFPOOL_HOT static void operator delete(void *block, std::size_t size) noexcept
    {
        detail::object_heap::deallocate(block, size);
    }
};

} // namespace lfp

#endif
