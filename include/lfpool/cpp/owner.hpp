/* A move-only pointer that releases its object. */
#ifndef LFPOOL_CPP_OWNER_HPP
#define LFPOOL_CPP_OWNER_HPP

#include <memory> /* for std::hash, at less cost than <functional> */

#include "base.hpp"

namespace lfp
{

template <class T>
class pool;
template <class T>
class cache;

/* The one party that ends an object's life, so drop it before its pool is cleared or destroyed. It
 * releases through the cache of whichever thread it is on by then, and survives a move of its pool.
 *
 * The pool's reset hook runs the destructor. So T may be incomplete here, or be a base class with
 * no virtual destructor. This is no std::unique_ptr, whose destructor clang leaves out of line. */
template <class T>
class owner
{
public:
    using element_type = T;

    owner() = default;
    owner(std::nullptr_t) noexcept
    {
    }
    /* Adopts an object of `from`, or null. */
    owner(pool<T> &from, T *object) noexcept : owner(from.untyped(), object)
    {
    }
    owner(owner &&other) noexcept : pool_(other.pool_), slot_(other.slot_), object_(other.detach())
    {
    }
    /* From an owner of a derived class, or of a type that is less const. */
    template <class U, class = std::enable_if_t<std::is_convertible_v<U *, T *>>>
    owner(owner<U> &&other) noexcept
        : pool_(other.pool_), slot_(other.slot_), object_(other.detach())
    {
    }
    /* The old object goes last, as it may hold `other`: head = std::move(head->next). */
    LFPOOL_HOT owner &operator=(owner &&other) noexcept
    {
        owner(std::move(other)).swap(*this);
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
        LFPOOL_CALL(reset_body)(*this);
    }
    /* Hands the object, still live, to the caller. */
    [[nodiscard]] T *detach() noexcept
    {
        return std::exchange(object_, nullptr);
    }
    void swap(owner &other) noexcept
    {
        std::swap(pool_, other.pool_);
        std::swap(slot_, other.slot_);
        std::swap(object_, other.object_);
    }

    /* Either side may be nullptr, which converts to an empty owner. */
    friend bool operator==(const owner &a, const owner &b) noexcept
    {
        return a.object_ == b.object_;
    }
    friend bool operator!=(const owner &a, const owner &b) noexcept
    {
        return a.object_ != b.object_;
    }

private:
    template <class>
    friend class owner;
    friend class pool<T>;
    friend class cache<T>;

    owner(lfpool *from, T *object) noexcept : pool_(from), slot_(object), object_(object)
    {
    }

    LFPOOL_FORCED static void reset_body(owner &self)
    {
        if (std::exchange(self.object_, nullptr))
            lfpool_release_body(self.pool_, self.slot_);
    }

    lfpool *pool_ = nullptr;
    void *slot_ = nullptr; /* the whole object, of which `object_` may be a base part */
    T *object_ = nullptr;
};

} // namespace lfp

template <class T>
struct std::hash<lfp::owner<T>> {
    std::size_t operator()(const lfp::owner<T> &which) const noexcept
    {
        return std::hash<T *>()(which.get());
    }
};

#endif
