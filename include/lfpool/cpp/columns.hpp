/* A packed pool's typed columns: their settings, and the runs and parts that give them. */
#ifndef LFPOOL_CPP_COLUMNS_HPP
#define LFPOOL_CPP_COLUMNS_HPP

#include "iterator.hpp"
#include "pack.hpp"
#include "prototype.hpp"

namespace lfp
{

/* A column's settings, as in lfpool_column. The default prototype is Element(). */
template <class Element>
struct column {
    column(const char *its_name = nullptr) : name(its_name)
    {
    }
    column(const char *its_name, const Element &start) : name(its_name), prototype(start)
    {
    }

    const char *name;
    detail::prototype<Element> prototype;
};

/* A run of a packed pool. Element `i` of each column belongs to object `i`. */
template <class T, class... Columns>
class packed_run : public run<T>
{
public:
    packed_run() = default;
    LFPOOL_HOT packed_run(const lfpool *pool, T *first, std::size_t count) noexcept
        : run<T>(first, count)
    {
        if (first)
            arrays_ = find_arrays(pool, first, std::index_sequence_for<Columns...>());
    }

    /* One column, by its position, or by its type if no other has that. */
    template <std::size_t Index>
    run<detail::type_at<Index, Columns...>> column() const noexcept
    {
        return {std::get<Index>(arrays_), this->size()};
    }
    template <class Element>
    auto column() const noexcept
    {
        return column<detail::position_of<const Element, const Columns...>()>();
    }
    /* Every column's array: auto [position, velocity] = run.columns(); */
    std::tuple<Columns *...> columns() const noexcept
    {
        return arrays_;
    }

private:
    template <std::size_t... Index>
    LFPOOL_HOT static std::tuple<Columns *...> find_arrays(const lfpool *pool, T *first,
                                                           std::index_sequence<Index...>) noexcept
    {
        /* As lfpool_field(), whose searches gcc would not merge. */
        [[maybe_unused]] lfpool_place place = lfpool_place_of(pool, first);
        return {static_cast<Columns *>(lfpool_element(place.columns[Index], place.row))...};
    }

    std::tuple<Columns *...> arrays_;
};

/* One part of a packed pool. */
template <class T, class... Columns>
class packed_range : public range<T>
{
public:
    using range<T>::range;

    auto runs() const noexcept
    {
        return range<T, detail::run_step<T, packed_run<T, Columns...>>>(this->start());
    }
};

} // namespace lfp

#endif
