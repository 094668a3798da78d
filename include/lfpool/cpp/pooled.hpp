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
 * ones. So the address of its pool follows each object.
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
        void *block = acquire(size);
        if (LFPOOL_UNLIKELY(!block))
            size_classes::out_of_memory();
        return block;
    }
    LFPOOL_HOT static void operator delete(void *block, std::size_t size) noexcept
    {
        if (LFPOOL_UNLIKELY(!is_pooled(size) || !block))
            return ::operator delete(block);
        lfpool *home;
        std::memcpy(&home, static_cast<char *>(block) + size, address_size);
        lfpool_release(home, block);
    }

    LFPOOL_HOT static void *operator new(std::size_t size, const std::nothrow_t &tag) noexcept
    {
        return is_pooled(size) ? acquire(size) : ::operator new(size, tag);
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

    LFPOOL_HOT static void *acquire(std::size_t size)
    {
        lfpool *home = size_classes::global().pool_for(size + address_size);
        void *block = LFPOOL_LIKELY(home) ? lfpool_acquire(home) : nullptr;
        if (LFPOOL_LIKELY(block))
            std::memcpy(static_cast<char *>(block) + size, &home, address_size);
        return block;
    }
};

} // namespace lfp

#endif
