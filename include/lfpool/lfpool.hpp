/* lfpool for C++17: typed pools that run constructors and destructors.
 *
 * Each call keeps the contract, and the rules for threads, of the C call of the same name. The
 * destructor is the pool's reset hook, so it runs exactly once however the object ends. A
 * trivially destructible type has no hook, and compiles to the same code as in C. That is why the
 * hot calls are not noexcept: around a C function, it costs them their tail calls. */
#ifndef LFPOOL_LFPOOL_HPP
#define LFPOOL_LFPOOL_HPP

#include <cstddef>
#include <cstdint>
#include <exception>
#include <iterator>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "lfpool.h"

#include "cpp/allocator.hpp"
#include "cpp/memory_resource.hpp"
#include "cpp/pooled.hpp"

namespace lfp
{

template <class T>
class pool;

namespace detail
{
template <class T, class Self>
class source;
}

/* The fields of lfpool_config that the type does not decide. Zero means the default. */
struct config {
    const char *name = nullptr;
    std::size_t initial_objects = 0;
    std::size_t max_objects = 0;
    std::uint64_t lifetime = 0;
    void *memory = nullptr; /* of pool<T>::memory_size() bytes */
    std::size_t memory_size = 0;
    void (*on_misuse)(lfpool_result why, const void *object, void *context) = nullptr;
    void *context = nullptr;
};

/* Thrown when a pool or a cache cannot be made, and by nothing else. */
class error : public std::exception
{
public:
    explicit error(lfpool_result result) noexcept : result_(result)
    {
    }
    lfpool_result result() const noexcept
    {
        return result_;
    }
    const char *what() const noexcept override
    {
        return lfpool_result_string(result_);
    }

private:
    lfpool_result result_;
};

/* Names an object whose life several parties may end. Any 64 bits are safe, and 0 is null. */
template <class T>
struct handle {
    lfpool_handle untyped = 0;

    /* Not null. Only pool::resolve() knows whether it is stale. */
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
        return !(a == b);
    }
};

/* The one party that ends an object's life: no timer or retire may, and no clear that the owner
 * outlives. It releases through the cache of whichever thread it is on by then, and survives a move
 * of its pool. It is no std::unique_ptr, whose destructor clang leaves out of line. */
template <class T>
class owner
{
public:
    owner() = default;
    /* Adopts an object of `from`, or null. */
    owner(pool<T> &from, T *object) noexcept : owner(from.untyped(), object)
    {
    }
    owner(owner &&other) noexcept : owner(other.pool_, other.detach())
    {
    }
    /* The old object goes last, as it may hold `other`: head = std::move(head->next). */
    LFPOOL_HOT owner &operator=(owner &&other) noexcept
    {
        owner old(std::move(other));
        std::swap(pool_, old.pool_);
        std::swap(object_, old.object_);
        return *this;
    }
    LFPOOL_HOT ~owner()
    {
        reset();
    }

    explicit operator bool() const noexcept
    {
        return object_ != nullptr;
    }
    T *get() const noexcept
    {
        return object_;
    }
    T *operator->() const noexcept
    {
        return object_;
    }
    T &operator*() const noexcept
    {
        return *object_;
    }

    /* Releases the object now. */
    LFPOOL_HOT void reset()
    {
        if (T *object = detach())
            lfpool_release(pool_, object);
    }
    /* Hands the object, still live, to the caller. */
    [[nodiscard]] T *detach() noexcept
    {
        return std::exchange(object_, nullptr);
    }

private:
    template <class, class>
    friend class detail::source;

    owner(lfpool *from, T *object) noexcept : pool_(from), object_(object)
    {
    }

    lfpool *pool_ = nullptr;
    T *object_ = nullptr;
};

/* NOLINTBEGIN(misc-no-recursion): a constructor may acquire from its own pool. */
namespace detail
{

/* Asks for default-initialisation, in place of constructor arguments. */
struct for_overwrite {
};

/* A slot holds a T. If T needs destroying, one more byte says whether its constructor finished.
 *
 * That fact must lie in the slot. When an object has a handle, as all do under `lifetime`, the hook
 * for a failed constructor runs in a later advance, perhaps on another thread. */
template <class T>
class slot
{
    static_assert(std::is_object_v<T> && !std::is_array_v<T> && !std::is_const_v<T> &&
                      !std::is_volatile_v<T>,
                  "a pool holds plain object types: wrap an array in std::array");
    static_assert(std::is_nothrow_destructible_v<T>, "the destructor must be public and noexcept");

public:
    static lfpool_config describe(const config &settings) noexcept
    {
        lfpool_config untyped = {};
        untyped.name = settings.name;
        untyped.object_size = sizeof(T);
        untyped.alignment = alignof(T);
        untyped.initial_objects = settings.initial_objects;
        untyped.max_objects = settings.max_objects;
        untyped.lifetime = settings.lifetime;
        untyped.memory = settings.memory;
        untyped.memory_size = settings.memory_size;
        untyped.on_misuse = settings.on_misuse;
        untyped.context = settings.context;
        if constexpr (needs_destroying) {
            untyped.object_size += sizeof(bool);
            untyped.reset = destroy;
        }
        return untyped;
    }

    /* Builds a T in `place`, which is fresh from `from`, or null. */
    template <class... Args>
    LFPOOL_HOT static T *fill(lfpool *from, void *place, Args &&...args)
    {
        if (LFPOOL_UNLIKELY(!place))
            return nullptr;
        rollback unless_finished{from, place};
        T *object = construct(place, std::forward<Args>(args)...);
        unless_finished.place = nullptr;
        if constexpr (needs_destroying)
            is_constructed(place) = true;
        return object;
    }

private:
    static constexpr bool needs_destroying = !std::is_trivially_destructible_v<T>;

    /* Never through an explicit cache: a constructor that moved its fiber has left that behind. */
    struct rollback {
        lfpool *home;
        void *place;

        LFPOOL_HOT ~rollback()
        {
            if (place)
                lfpool_release(home, place);
        }
    };

    template <class... Args>
    LFPOOL_HOT static T *construct(void *place, Args &&...args)
    {
        if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>)
            return ::new (place) T{std::forward<Args>(args)...};
        else
            return ::new (place) T(std::forward<Args>(args)...);
    }

    LFPOOL_HOT static T *construct(void *place, for_overwrite)
    {
        return ::new (place) T;
    }

    /* False in every free slot: a new one is zeroed, and the pool never writes to it. */
    static bool &is_constructed(void *place) noexcept
    {
        return static_cast<bool *>(place)[sizeof(T)];
    }

    static void destroy(void *place, void * /* context */) noexcept
    {
        if (std::exchange(is_constructed(place), false))
            std::destroy_at(static_cast<T *>(place));
    }
};

LFPOOL_HOT void *acquire(lfpool *from)
{
    return lfpool_acquire(from);
}

LFPOOL_HOT void *acquire(lfpool_cache *from)
{
    return lfpool_cache_acquire(from);
}

/* What a pool and a cache have in common: the ways to make an object. `Self` gives untyped(), to
 * acquire from, and untyped_pool(). */
template <class T, class Self>
class source
{
public:
    /* Constructs a T from the arguments, or an aggregate from its members. With none, it is T().
     * Returns null, with the arguments untouched, at max_objects or when memory runs out. If the
     * constructor throws, the slot is released and no destructor runs. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT T *acquire(Args &&...args)
    {
        Self &self = static_cast<Self &>(*this);
        lfpool *home = self.untyped_pool();
        return slot<T>::fill(home, detail::acquire(self.untyped()), std::forward<Args>(args)...);
    }

    /* As `new T`: members that no constructor sets are left for the caller to write. */
    [[nodiscard]] LFPOOL_HOT T *acquire_for_overwrite()
    {
        return acquire(for_overwrite{});
    }

    /* As acquire(), into an owner, which is empty on failure. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT owner<T> make(Args &&...args)
    {
        lfpool *from = static_cast<Self &>(*this).untyped_pool();
        return owner<T>(from, acquire(std::forward<Args>(args)...));
    }
};

} // namespace detail
/* NOLINTEND(misc-no-recursion) */

/* Walks live objects. The default value is the end. */
template <class T>
class iterator
{
public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = T *;
    using reference = T &;

    iterator() = default;
    LFPOOL_HOT explicit iterator(const lfpool_cursor &cursor) : cursor_(cursor)
    {
        ++*this;
    }

    T &operator*() const noexcept
    {
        return *object_;
    }
    T *operator->() const noexcept
    {
        return object_;
    }
    LFPOOL_HOT iterator &operator++()
    {
        object_ = static_cast<T *>(lfpool_next(&cursor_));
        return *this;
    }
    iterator operator++(int) // NOLINT(cert-dcl21-cpp): a const result is no std::forward_iterator
    {
        iterator before = *this;
        ++*this;
        return before;
    }
    friend bool operator==(const iterator &a, const iterator &b) noexcept
    {
        return a.object_ == b.object_;
    }
    friend bool operator!=(const iterator &a, const iterator &b) noexcept
    {
        return !(a == b);
    }

private:
    lfpool_cursor cursor_ = {};
    T *object_ = nullptr;
};

/* One part of a pool's live objects. Good until the next sync point. */
template <class T>
class range
{
public:
    explicit range(const lfpool_cursor &start) noexcept : start_(start)
    {
    }
    LFPOOL_HOT iterator<T> begin() const
    {
        return iterator<T>(start_);
    }
    iterator<T> end() const noexcept
    {
        return {};
    }

private:
    lfpool_cursor start_;
};

/* A pool of T, which may still be incomplete where the pool is only named. An empty pool (moved
 * from, or failed) may only be tested, assigned to and destroyed. */
template <class T>
class pool : public detail::source<T, pool<T>>
{
public:
    /* On failure the pool is empty, and `result` says why. */
    pool(const config &settings, lfpool_result &result) noexcept
    {
        result = create(settings);
    }

#ifdef __cpp_exceptions
    pool() : pool(config{})
    {
    }
    explicit pool(const config &settings)
    {
        if (lfpool_result result = create(settings); result != LFPOOL_OK)
            throw error(result);
    }
#endif

    pool(pool &&other) noexcept : pool_(std::exchange(other.pool_, nullptr))
    {
    }

    /* Both leave pool_ set while the objects go, as their destructors may call this pool. */
    pool &operator=(pool &&other) noexcept
    {
        if (this != &other) {
            lfpool_destroy(pool_);
            pool_ = std::exchange(other.pool_, nullptr);
        }
        return *this;
    }
    ~pool()
    {
        lfpool_destroy(pool_);
    }

    /* The bytes that config::memory must have. 0 if the config is invalid or uncapped. */
    static std::size_t memory_size(const config &settings) noexcept
    {
        lfpool_config described = detail::slot<T>::describe(settings);
        return lfpool_memory_size(&described);
    }

    explicit operator bool() const noexcept
    {
        return pool_ != nullptr;
    }

    /* For the rest of the C API. A slot that is acquired there gets no constructor or destructor.
     */
    lfpool *untyped() const noexcept
    {
        return pool_;
    }

    /* Destroys the object: now, or in the next advance() if it has a handle. A refused release
     * destroys nothing. */
    LFPOOL_HOT lfpool_result release(T *object)
    {
        return lfpool_release(pool_, object);
    }

    handle<T> handle_of(T *object)
    {
        return {lfpool_handle_of(pool_, object)};
    }
    T *resolve(handle<T> which)
    {
        return static_cast<T *>(lfpool_resolve(pool_, which.untyped));
    }
    const T *resolve(handle<T> which) const
    {
        return static_cast<const T *>(lfpool_resolve(pool_, which.untyped));
    }
    lfpool_result retire(handle<T> which)
    {
        return lfpool_retire(pool_, which.untyped);
    }
    lfpool_result release_after(handle<T> which, std::uint64_t ticks)
    {
        return lfpool_release_after(pool_, which.untyped, ticks);
    }

    /* The sync points. */
    std::size_t advance(std::uint64_t ticks) noexcept
    {
        return lfpool_advance(pool_, ticks);
    }
    std::size_t clear() noexcept
    {
        return lfpool_clear(pool_);
    }
    std::size_t trim() noexcept
    {
        return lfpool_trim(pool_);
    }

    lfpool_result reserve(std::size_t total) noexcept
    {
        return lfpool_reserve(pool_, total);
    }
    bool owns(const T *object) const noexcept
    {
        return lfpool_owns(pool_, object);
    }
    lfpool_stats stats() const noexcept
    {
        return lfpool_get_stats(pool_);
    }

    /* As lfpool_iterate(). An object is live from before its constructor runs. */
    range<T> part(std::size_t index, std::size_t parts)
    {
        return range<T>(lfpool_iterate(pool_, index, parts));
    }
    range<const T> part(std::size_t index, std::size_t parts) const
    {
        return range<const T>(lfpool_iterate(pool_, index, parts));
    }
    LFPOOL_HOT iterator<T> begin()
    {
        return part(0, 1).begin();
    }
    LFPOOL_HOT iterator<const T> begin() const
    {
        return part(0, 1).begin();
    }
    iterator<T> end() noexcept
    {
        return {};
    }
    iterator<const T> end() const noexcept
    {
        return {};
    }

private:
    friend detail::source<T, pool>;

    lfpool_result create(const config &settings) noexcept
    {
        lfpool_config described = detail::slot<T>::describe(settings);
        return lfpool_create(&described, &pool_);
    }
    lfpool *untyped_pool() const noexcept
    {
        return pool_;
    }

    lfpool *pool_ = nullptr;
};

/* An explicit cache, for one thread at a time. Destroy it before its pool; its objects and owners
 * may outlive it. An empty cache is as an empty pool. */
template <class T>
class cache : public detail::source<T, cache<T>>
{
public:
    /* On failure the cache is empty, and `result` is LFPOOL_NO_MEMORY. */
    cache(pool<T> &of, lfpool_result &result) noexcept : cache(of.untyped())
    {
        result = cache_ ? LFPOOL_OK : LFPOOL_NO_MEMORY;
    }

#ifdef __cpp_exceptions
    explicit cache(pool<T> &of) : cache(of.untyped())
    {
        if (!cache_)
            throw error(LFPOOL_NO_MEMORY);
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
    LFPOOL_HOT lfpool_result release(T *object)
    {
        return lfpool_cache_release(untyped(), object);
    }

private:
    friend detail::source<T, cache>;

    struct destroyer {
        void operator()(lfpool_cache *doomed) const noexcept
        {
            lfpool_cache_destroy(doomed);
        }
    };

    explicit cache(lfpool *of) noexcept : cache_(lfpool_cache_create(of)), pool_(of)
    {
    }
    lfpool *untyped_pool() const noexcept
    {
        return pool_;
    }

    std::unique_ptr<lfpool_cache, destroyer> cache_;
    lfpool *pool_;
};

} // namespace lfp

/* <memory> declares std::hash, with its specialisations for integers. */
template <class T>
struct std::hash<lfp::handle<T>> {
    std::size_t operator()(lfp::handle<T> which) const noexcept
    {
        return std::hash<lfpool_handle>()(which.untyped);
    }
};

#undef LFPOOL_COLD
#undef LFPOOL_HOT

#endif
