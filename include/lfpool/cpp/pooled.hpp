/* A base class that gives `new`, `delete` and coroutine frames from the global size classes. */
#ifndef LFPOOL_CPP_POOLED_HPP
#define LFPOOL_CPP_POOLED_HPP

#include <cstring>
#include <new>

#include "size_classes.hpp"

namespace lfp
{

/* Derive a class from it, or a coroutine's promise type. Any thread may delete. Arrays, and what
 * the size classes do not cover, go to the global operators.
 *
 * Each DLL has global classes of its own, and `new` and `delete` are often compiled into different
 * ones. So each object is followed by the address of the classes that it came from.
 *
 * There is no placement form, because a coroutine whose only parameter is a pointer would choose
 * it, and build its frame at that address. Write `::new (place) T`. */
class pooled
{
public:
    // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp): its partner is the sized delete
    LFPOOL_HOT static void *operator new(std::size_t size)
    {
        if (LFPOOL_UNLIKELY(!is_pooled(size)))
            return ::operator new(size);
        return with_address(size_classes::global().allocate(size + address_size), size);
    }
    LFPOOL_HOT static void operator delete(void *block, std::size_t size) noexcept
    {
        if (LFPOOL_UNLIKELY(!is_pooled(size) || !block))
            ::operator delete(block);
        else if (LFPOOL_UNLIKELY(
                     !size_classes::global().try_deallocate(block, size + address_size)))
            home_of(block, size).deallocate_slowly(block, size + address_size);
    }

    LFPOOL_HOT static void *operator new(std::size_t size, const std::nothrow_t &tag) noexcept
    {
        if (!is_pooled(size))
            return ::operator new(size, tag);
        void *block = size_classes::global().try_allocate(size + address_size);
        return block ? with_address(block, size) : nullptr;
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

private:
    static constexpr std::size_t address_size = sizeof(void *);

    static constexpr bool is_pooled(std::size_t size) noexcept
    {
        return size_classes::covers(size + address_size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
    }

    LFPOOL_HOT static void *with_address(void *block, std::size_t size) noexcept
    {
        size_classes *home = &size_classes::global();
        std::memcpy(static_cast<char *>(block) + size, &home, address_size);
        return block;
    }

    /* The address is believed only for a block that is not ours, as an overrun may have hit it. */
    LFPOOL_OUT_OF_LINE static size_classes &home_of(void *block, std::size_t size) noexcept
    {
        size_classes *home = &size_classes::global();
        lfpool *ours = home->pool_at(size_classes::index_of(size + address_size));
        if (!ours || !lfpool_owns(ours, block))
            std::memcpy(&home, static_cast<char *>(block) + size, address_size);
        return *home;
    }
};

} // namespace lfp

#endif
