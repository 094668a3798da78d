/* A base class that gives `new`, `delete` and coroutine frames from the global size classes. */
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
 * Each DLL has global classes of its own, and `new` and `delete` are often compiled into different
 * ones. So each object is followed by the address of the classes that it came from. */
class object_heap
{
public:
    static constexpr bool covers(std::size_t size) noexcept
    {
        return size_classes::covers(size + address_size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
    }

    /* Null when memory runs out. */
    LFPOOL_HOT static void *try_allocate(std::size_t size)
    {
        size_classes *home = &size_classes::global();
        void *block = home->try_allocate(size + address_size);
        if (LFPOOL_LIKELY(block))
            std::memcpy(static_cast<char *>(block) + size, &home, address_size);
        return block;
    }

    LFPOOL_HOT static void deallocate(void *block, std::size_t size)
    {
        if (LFPOOL_UNLIKELY(!size_classes::global().try_deallocate(block, size + address_size)))
            deallocate_slowly(block, size);
    }

private:
    static constexpr std::size_t address_size = sizeof(void *);

    /* It believes the address only if the block is not ours, as an overrun may have changed it. */
    LFPOOL_OUT_OF_LINE static void deallocate_slowly(void *block, std::size_t size)
    {
        size_classes *home = &size_classes::global();
        lfpool *ours = home->pool_at(size_classes::index_of(size + address_size));
        if (block && (!ours || !lfpool_owns(ours, block)))
            std::memcpy(&home, static_cast<char *>(block) + size, address_size);
        home->deallocate_slowly(block, size + address_size);
    }
};

} // namespace detail

/* Derive a class from it, or a coroutine's promise type. Any thread may delete. Arrays, and what
 * the size classes do not cover, go to the global operators.
 *
 * There is no placement form, because a coroutine whose only parameter is a pointer would choose
 * it, and build its frame at that address. Write `::new (place) T`. */
class pooled
{
public:
    // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp): its partner is the sized delete
    LFPOOL_HOT static void *operator new(std::size_t size)
    {
        if (LFPOOL_UNLIKELY(!detail::object_heap::covers(size)))
            return ::operator new(size);
        return detail::throw_if_null(detail::object_heap::try_allocate(size));
    }
    LFPOOL_HOT static void operator delete(void *block, std::size_t size) noexcept
    {
        if (LFPOOL_UNLIKELY(!detail::object_heap::covers(size)))
            ::operator delete(block);
        else
            detail::object_heap::deallocate(block, size);
    }

    LFPOOL_HOT static void *operator new(std::size_t size, const std::nothrow_t &tag) noexcept
    {
        if (LFPOOL_UNLIKELY(!detail::object_heap::covers(size)))
            return ::operator new(size, tag);
        return detail::object_heap::try_allocate(size);
    }
    /* Runs if the constructor throws. It is not told the size, so it searches for the pool. */
    LFPOOL_HOT static void operator delete(void *block, const std::nothrow_t &tag) noexcept
    {
        lfpool *home = nullptr;
        size_classes::global().for_each_pool([&home, block](lfpool *each) {
            if (lfpool_owns(each, block))
                home = each;
        });
        if (home)
            lfpool_release(home, block);
        else
            ::operator delete(block, tag);
    }

    /* Without these, an over-aligned class would silently get the forms above. */
    LFPOOL_HOT static void *operator new(std::size_t size, std::align_val_t alignment)
    {
        return ::operator new(size, alignment);
    }
    LFPOOL_HOT static void operator delete(void *block, std::align_val_t alignment) noexcept
    {
        ::operator delete(block, alignment);
    }
    LFPOOL_HOT static void *operator new(std::size_t size, std::align_val_t alignment,
                                         const std::nothrow_t &tag) noexcept
    {
        return ::operator new(size, alignment, tag);
    }
    LFPOOL_HOT static void operator delete(void *block, std::align_val_t alignment,
                                           const std::nothrow_t &tag) noexcept
    {
        ::operator delete(block, alignment, tag);
    }
};

} // namespace lfp

#endif
