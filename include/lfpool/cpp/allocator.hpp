/* A standard allocator over the global size classes. */
#ifndef LFPOOL_CPP_ALLOCATOR_HPP
#define LFPOOL_CPP_ALLOCATOR_HPP

#include <memory>

#include "size_classes.hpp"

namespace lfp
{

/* For node containers and std::allocate_shared. What the size classes do not cover goes to
 * std::allocator. Any thread may deallocate.
 *
 * Each plugin or DLL has global classes of its own. An allocator remembers whose it uses, so that a
 * container can pass from one to another. */
template <class T>
class allocator
{
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    LFPOOL_HIDDEN allocator() noexcept : classes_(&size_classes::global())
    {
    }
    template <class U>
    allocator(const allocator<U> &other) noexcept : classes_(other.classes_)
    {
    }

    /* One object is the common case, in which the size class is a constant. */
    [[nodiscard]] LFPOOL_HOT T *allocate(std::size_t count)
    {
        if (LFPOOL_LIKELY(count == 1) && is_pooled(1))
            return static_cast<T *>(classes_->allocate(size()));
        return allocate_array(count);
    }
    LFPOOL_HOT void deallocate(T *block, std::size_t count)
    {
        if (LFPOOL_LIKELY(count == 1) && is_pooled(1))
            classes_->deallocate(block, size());
        else
            deallocate_array(block, count);
    }

    template <class U>
    bool operator==(const allocator<U> &other) const noexcept
    {
        return classes_ == other.classes_;
    }
    template <class U>
    bool operator!=(const allocator<U> &other) const noexcept
    {
        return classes_ != other.classes_;
    }

private:
    template <class>
    friend class allocator;

    /* A function, as T may be incomplete until the first allocation. */
    static constexpr std::size_t size() noexcept
    {
        return sizeof(T); // NOLINT(bugprone-sizeof-expression): a hash table allocates pointers
    }
    static constexpr bool is_pooled(std::size_t count) noexcept
    {
        return count <= SIZE_MAX / size() && size_classes::covers(count * size(), alignof(T));
    }

    LFPOOL_OUT_OF_LINE T *allocate_array(std::size_t count)
    {
        return is_pooled(count) ? static_cast<T *>(classes_->allocate(count * size()))
                                : std::allocator<T>().allocate(count);
    }
    LFPOOL_OUT_OF_LINE void deallocate_array(T *block, std::size_t count)
    {
        if (is_pooled(count))
            classes_->deallocate(block, count * size());
        else
            std::allocator<T>().deallocate(block, count);
    }

    size_classes *classes_;
};

} // namespace lfp

#endif
