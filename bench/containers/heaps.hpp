/* The peers of the containers suite. Each gives an `allocator<T>` for the standard containers, and
 * a `promise_base` from which a coroutine gets its frame. All may be used from any thread. */
#ifndef BENCH_HEAPS_HPP
#define BENCH_HEAPS_HPP

#include "../support.h"
#include "../weak_mimalloc.h"

#include <boost/pool/pool_alloc.hpp>
#include <lfpool/lfpool.hpp>
#include <memory_resource>

struct lfpool_heap {
    template <class T>
    using allocator = lfp::allocator<T>;
    using promise_base = lfp::pooled;

    static allocator<char> get_allocator()
    {
        return {};
    }
};

struct default_heap {
    template <class T>
    using allocator = std::allocator<T>;
    struct promise_base {
    };

    static allocator<char> get_allocator()
    {
        return {};
    }
};

/* NOLINTBEGIN(misc-new-delete-overloads,cert-dcl54-cpp): the sized delete is the partner of new. */

template <class Resource>
struct resource_heap {
    template <class T>
    using allocator = std::pmr::polymorphic_allocator<T>;

    struct promise_base {
        static void *operator new(size_t size)
        {
            return resource->allocate(size);
        }
        static void operator delete(void *frame, size_t size)
        {
            resource->deallocate(frame, size);
        }
    };

    static allocator<char> get_allocator()
    {
        return resource;
    }

    static inline Resource *resource;
};

/* Boost.Pool has one pool for each size, which must be a constant. */
struct boost_heap {
    template <class T>
    using allocator = boost::fast_pool_allocator<T>;

    struct promise_base {
        static constexpr size_t frame_size = 64;
        using pool = boost::singleton_pool<promise_base, frame_size>;

        static void *operator new(size_t size)
        {
            void *frame = pool::malloc();
            REQUIRE(frame && size <= frame_size);
            return frame;
        }
        static void operator delete(void *frame)
        {
            pool::free(frame);
        }
    };

    static allocator<char> get_allocator()
    {
        return {};
    }
};

/* NOLINTEND(misc-new-delete-overloads,cert-dcl54-cpp) */

/* mimalloc's own allocator template does not use its faster call for small objects. */
struct mimalloc_heap {
    static void *allocate_small(size_t size)
    {
        void *memory = size <= MI_SMALL_SIZE_MAX ? mi_malloc_small(size) : nullptr;
        REQUIRE(memory);
        return memory;
    }

    template <class T>
    struct allocator {
        using value_type = T;

        allocator() = default;
        template <class Other>
        allocator(const allocator<Other> & /* other */)
        {
        }
        T *allocate(size_t count)
        {
            return static_cast<T *>(allocate_small(count * sizeof(T)));
        }
        void deallocate(T *memory, size_t /* count */)
        {
            mi_free(memory);
        }
        bool operator==(const allocator &) const = default;
    };

    struct promise_base {
        static void *operator new(size_t size)
        {
            return allocate_small(size);
        }
        static void operator delete(void *frame)
        {
            mi_free(frame);
        }
    };

    static allocator<char> get_allocator()
    {
        return {};
    }
};

#endif
