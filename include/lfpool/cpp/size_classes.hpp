/* Blocks of any small size, from one plain pool for each size class. The allocator, the memory
 * resource and the base class for `new` all stand on this. */
#ifndef LFPOOL_CPP_SIZE_CLASSES_HPP
#define LFPOOL_CPP_SIZE_CLASSES_HPP

#include <atomic>
#include <cstdlib>
#include <new>

#include "base.hpp"

namespace lfp
{

template <class T>
class allocator;
class memory_resource;

namespace detail
{
class object_heap;

/* Without exceptions it aborts, as operator new does. */
LFPOOL_HOT void *throw_if_null(void *block)
{
    if (LFPOOL_LIKELY(block))
        return block;
#ifdef __cpp_exceptions
    throw std::bad_alloc();
#else
    std::abort();
#endif
}

/* The size of a block that has an address after `size` bytes. An absurd size does not wrap, but
 * gives one that no heap will serve. */
constexpr std::size_t with_address(std::size_t size) noexcept
{
    return size < PTRDIFF_MAX ? size + sizeof(void *) : PTRDIFF_MAX;
}
} // namespace detail

/* Each class gets its pool when it is first used.
 * Threads: any, at any time, except beside release(). */
class size_classes
{
public:
    size_classes(const size_classes &) = delete;
    size_classes &operator=(const size_classes &) = delete;

    /* The classes behind `allocator` and `pooled`. They need no constructor or destructor to run,
     * so those of other globals may use them in any order. Hidden, or plugins would share them,
     * and could never be unloaded. */
    LFPOOL_HIDDEN static size_classes &global() noexcept
    {
        static size_classes classes;
        return classes;
    }

    /* Whether a request is served from a pool. */
    static constexpr bool covers(std::size_t size, std::size_t alignment) noexcept
    {
        return size <= size_of(count - 1) && alignment <= step;
    }

    /* Calls `visit(lfpool *)` for each pool that exists, smallest first. */
    template <class Visit>
    void for_each_pool(Visit visit) const
    {
        for (std::size_t index = 0; index < count; index++)
            if (lfpool *each = pool_at(index))
                visit(each);
    }

    /* The sum of the pools' stats. */
    lfpool_stats stats() const noexcept
    {
        lfpool_stats sum = {};
        for_each_pool([&sum](lfpool *each) { lfpool_add_stats(&sum, each); });
        return sum;
    }

    /* Trims every pool, and returns the bytes that were given back. */
    std::size_t trim() noexcept
    {
        std::size_t bytes = 0;
        for_each_pool([&bytes](lfpool *each) { bytes += lfpool_trim(each); });
        return bytes;
    }

    /* Destroys the pools, with any blocks that are still in use. A later request starts afresh. */
    void release() noexcept
    {
        /* Relaxed: no other call overlaps this one. */
        for (std::atomic<lfpool *> &each : pools_)
            lfpool_destroy(each.exchange(nullptr, std::memory_order_relaxed));
    }

private:
    template <class>
    friend class allocator;
    friend memory_resource;
    friend detail::object_heap;

    /* The classes hold 8, 24, 40 and so on up to 1,032 bytes. With the pool's header, each is a
     * multiple of the alignment, so no slot has padding. */
    static constexpr std::size_t step = 16, smallest = 8, count = 65;

    static constexpr std::size_t size_of(std::size_t index) noexcept
    {
        return smallest + index * step;
    }
    static constexpr std::size_t index_of(std::size_t size) noexcept
    {
        return (size + step - 1 - smallest) / step;
    }

    constexpr size_classes() noexcept = default;

    LFPOOL_FORCED lfpool *pool_at(std::size_t index) const noexcept
    {
        /* Acquire: pairs with the release in create_pool(). */
        return pools_[index].load(std::memory_order_acquire);
    }

    /* Threads that race here each make a pool, and all but the first destroy theirs. */
    LFPOOL_OUT_OF_LINE lfpool *create_pool(std::size_t index) noexcept
    {
        lfpool_config settings = {};
        settings.name = "size class";
        settings.object_size = size_of(index);
        settings.alignment = step;
        settings.initial_objects = LFPOOL_NONE;
        lfpool *made = nullptr, *rival = nullptr;
        if (lfpool_create(&settings, &made) != LFPOOL_OK)
            return pool_at(index);
        /* Release: pairs with the acquire in pool_at(). Acquire: pairs with a rival's release. */
        if (pools_[index].compare_exchange_strong(rival, made, std::memory_order_acq_rel))
            return made;
        lfpool_destroy(made);
        return rival;
    }

    /* The pool for a size that is covered, or null when memory runs out. */
    LFPOOL_FORCED lfpool *pool_for(std::size_t size) noexcept
    {
        lfpool *found = pool_at(index_of(size));
        return LFPOOL_LIKELY(found) ? found : create_pool(index_of(size));
    }

    LFPOOL_FORCED static void *allocate_body(size_classes &self, std::size_t size)
    {
        lfpool *from = self.pool_for(size);
        return LFPOOL_LIKELY(from) ? lfpool_acquire_body(from) : nullptr;
    }

    /* Null when memory runs out. */
    LFPOOL_HOT void *try_allocate(std::size_t size)
    {
        return LFPOOL_CALL(allocate_body)(*this, size);
    }

    LFPOOL_HOT void *allocate(std::size_t size)
    {
        return detail::throw_if_null(try_allocate(size));
    }

    /* The fast path of a release. False if the block needs the slow one; nothing has changed then.
     *
     * lfpool_release() may be given any address, and so looks it up before it reads the header. A
     * deallocator is given a block of some heap, and reads the word before it at once, as free()
     * does. */
    LFPOOL_FORCED bool try_deallocate(void *block, std::size_t size)
    {
        lfpool *to = pool_at(index_of(size));
        std::uint64_t key = 0;
        lfpool_cache_head *own = LFPOOL_LIKELY(to) ? lfpool_look_up(to, &key) : nullptr;
        return LFPOOL_LIKELY(own && block) && lfpool_release_by_header(own, key, block);
    }

    /* The pool refuses a block from anywhere else, or of another class, as misuse. */
    LFPOOL_OUT_OF_LINE void deallocate_slowly(void *block, std::size_t size)
    {
        if (lfpool *to = pool_for(size))
            lfpool_release(to, block);
    }

    LFPOOL_FORCED static void deallocate_body(size_classes &self, void *block, std::size_t size)
    {
        if (LFPOOL_UNLIKELY(!self.try_deallocate(block, size)))
            self.deallocate_slowly(block, size);
    }

    LFPOOL_HOT void deallocate(void *block, std::size_t size)
    {
        LFPOOL_CALL(deallocate_body)(*this, block, size);
    }

    std::atomic<lfpool *> pools_[count] = {};
};

} // namespace lfp

#endif
