/* Iteration over a pool's live objects, one at a time or in runs. */
#ifndef LFPOOL_CPP_ITERATOR_HPP
#define LFPOOL_CPP_ITERATOR_HPP

#include <iterator>

#include "base.hpp"

namespace lfp
{

/* Adjacent live objects, which form an array. */
template <class T>
class run
{
public:
    run() = default;
    run(T *first, std::size_t count) noexcept : first_(first), count_(count)
    {
    }

    explicit operator bool() const noexcept
    {
        return first_ != nullptr;
    }
    T *data() const noexcept
    {
        return first_;
    }
    std::size_t size() const noexcept
    {
        return count_;
    }
    T &operator[](std::size_t index) const noexcept
    {
        return first_[index];
    }
    T *begin() const noexcept
    {
        return first_;
    }
    T *end() const noexcept
    {
        return first_ + count_;
    }

private:
    T *first_ = nullptr;
    std::size_t count_ = 0;
};

namespace detail
{

template <class T>
class basic_entity_pool;

/* The two ways to step a cursor. Each holds what it found last, which is null at the end. */
template <class T>
struct object_step {
    using reference = T &;
    using pointer = T *;

    LFPOOL_HOT void next(lfpool_cursor &cursor)
    {
        object = static_cast<T *>(lfpool_next(&cursor));
    }
    T *get() const noexcept
    {
        return object;
    }
    const void *position() const noexcept
    {
        return object;
    }

    T *object = nullptr;
};

template <class T, class Run = run<T>>
struct run_step {
    using reference = Run;
    using pointer = const Run *;

    LFPOOL_HOT void next(lfpool_cursor &cursor)
    {
        std::size_t count;
        auto *first = static_cast<T *>(lfpool_next_run(&cursor, &count));
        if constexpr (std::is_same_v<Run, run<T>>)
            found = Run(first, count);
        else
            found = Run(cursor.pool, first, count);
    }
    const Run *get() const noexcept
    {
        return &found;
    }
    const void *position() const noexcept
    {
        return found.data();
    }

    Run found;
};

} // namespace detail

/* Walks live objects, or runs of them. The default value is the end. */
template <class T, class Step = detail::object_step<T>>
class iterator
{
public:
    using reference = typename Step::reference;
    using value_type = std::remove_const_t<std::remove_reference_t<reference>>;
    using pointer = typename Step::pointer;
    using difference_type = std::ptrdiff_t;
    /* A forward iterator must give a true reference, and a run is given by value. */
    using iterator_category =
        std::conditional_t<std::is_reference_v<reference>, std::forward_iterator_tag,
                           std::input_iterator_tag>;

    iterator() = default;
    LFPOOL_HOT explicit iterator(const lfpool_cursor &start) : cursor_(start)
    {
        ++*this;
    }

    reference operator*() const noexcept
    {
        return *step_.get();
    }
    pointer operator->() const noexcept
    {
        return step_.get();
    }
    LFPOOL_HOT iterator &operator++()
    {
        step_.next(cursor_);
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
        return a.step_.position() == b.step_.position();
    }
    friend bool operator!=(const iterator &a, const iterator &b) noexcept
    {
        return !(a == b);
    }

private:
    lfpool_cursor cursor_ = {};
    Step step_;
};

/* One part of a pool's live objects. It is good until the next sync point. */
template <class T, class Step = detail::object_step<T>>
class range
{
public:
    explicit range(const lfpool_cursor &start) noexcept : start_(start)
    {
    }
    LFPOOL_HOT iterator<T, Step> begin() const
    {
        return iterator<T, Step>(start_);
    }
    iterator<T, Step> end() const noexcept
    {
        return {};
    }

    /* The same objects, as arrays that a compiler can vectorise a loop over. */
    range<T, detail::run_step<T>> runs() const noexcept
    {
        return range<T, detail::run_step<T>>(start_);
    }

protected:
    const lfpool_cursor &start() const noexcept
    {
        return start_;
    }

private:
    friend detail::basic_entity_pool<T>;

    lfpool_cursor start_;
};

} // namespace lfp

#endif
