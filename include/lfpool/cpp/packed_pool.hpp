/* The packed pool: an entity pool whose objects lie side by side, with columns. */
#ifndef LFPOOL_CPP_PACKED_POOL_HPP
#define LFPOOL_CPP_PACKED_POOL_HPP

#include "columns.hpp"
#include "entity_pool.hpp"

namespace lfp
{

namespace detail
{

/* std::atomic and its like count as trivially copyable, as they cannot be copied at all. */
template <class T>
constexpr bool moves_as_bytes() noexcept
{
    return std::is_trivially_copyable_v<T> && std::is_trivially_move_constructible_v<T>;
}

/* The arguments of a packed pool. A description points into it. */
template <class T, class... Columns>
class packed_recipe
{
    using plain_recipe = typename basic_entity_pool<T>::recipe;

public:
    packed_recipe(const config &settings = {}) : plain_(settings)
    {
    }
    packed_recipe(const char *name) : plain_(name)
    {
    }
    /* A template, so that it yields to those above if there is no column. */
    template <class = void>
    packed_recipe(const plain_recipe &settings, const column<Columns> &...columns)
        : plain_(settings), columns_(columns...)
    {
    }

    description describe() noexcept
    {
        description described = plain_.describe();
        described.untyped.packed = true;
        described.untyped.prototype = prototype_.untyped();
        std::apply(
            [this](column<Columns> &...each) {
                [[maybe_unused]] lfpool_column *next = untyped_;
                ((*next++ = {each.name, sizeof(Columns), each.prototype.untyped()}), ...);
            },
            columns_);
        described.untyped.columns = sizeof...(Columns) ? untyped_ : nullptr;
        described.untyped.column_count = sizeof...(Columns);
        return described;
    }

private:
    plain_recipe plain_;
    /* Where T() is zeros, a large T need not lie on the stack. */
    prototype<std::conditional_t<std::is_trivially_default_constructible_v<T>, char, T>> prototype_;
    std::tuple<column<Columns>...> columns_;
    lfpool_column untyped_[sizeof...(Columns) + 1] = {};
};

} // namespace detail

/* It has the calls of entity_pool too. Objects and their columns move at sync points, so a pointer
 * is good until the next one, and a handle for the object's life. */
template <class T, class... Columns>
class packed_pool : public detail::basic_entity_pool<T>
{
    static_assert(detail::moves_as_bytes<T>() && (detail::moves_as_bytes<Columns>() && ...),
                  "a packed pool moves its objects and columns as bytes, so each must be trivially "
                  "copyable: use entity_pool for other types, and std::array for an array");
    static_assert(sizeof...(Columns) <= LFPOOL_MAX_COLUMNS, "a pool has at most 32 columns");
    static_assert(((alignof(Columns) <= 64) && ...), "a column is aligned to at most 64 bytes");

    using base = detail::basic_entity_pool<T>;

public:
    using recipe = detail::packed_recipe<T, Columns...>;
    using run_type = packed_run<T, Columns...>;

    /* Each column may be given a name and a prototype, as {"health", 100}. On failure the pool
     * tests false, and `result` says why. */
    packed_pool(const config &settings, lfpool_result &result) : base(detail::unmade())
    {
        result = this->create(recipe(settings).describe());
    }
    template <class = void>
    packed_pool(const config &settings, const column<Columns> &...columns, lfpool_result &result)
        : base(detail::unmade())
    {
        result = this->create(recipe({settings}, columns...).describe());
    }

#ifdef __cpp_exceptions
    packed_pool() : packed_pool(config{})
    {
    }
    explicit packed_pool(const config &settings) : base(detail::unmade())
    {
        detail::throw_if_failed(this->create(recipe(settings).describe()));
    }
    template <class = void>
    explicit packed_pool(const config &settings, const column<Columns> &...columns)
        : base(detail::unmade())
    {
        detail::throw_if_failed(this->create(recipe({settings}, columns...).describe()));
    }
#endif

    explicit packed_pool(detail::unmade tag) noexcept : base(tag)
    {
    }

    /* The bytes that config::memory must have. 0 if the config is invalid or uncapped. */
    static std::size_t memory_size(const config &settings, const column<Columns> &...columns)
    {
        recipe whole({settings}, columns...);
        detail::description described = whole.describe();
        return lfpool_memory_size(&described.untyped);
    }
    template <class = void>
    static std::size_t memory_size(const config &settings)
    {
        return memory_size(settings, column<Columns>()...);
    }

    /* An object's element in one column, by position, or by type if no other column has that. */
    template <std::size_t Index>
    LFPOOL_HOT auto &field(const T *object) noexcept
    {
        return *static_cast<detail::type_at<Index, Columns...> *>(
            lfpool_field(this->untyped(), object, Index));
    }
    template <std::size_t Index>
    LFPOOL_HOT const auto &field(const T *object) const noexcept
    {
        return const_cast<packed_pool &>(*this).template field<Index>(object);
    }
    template <class Element>
    LFPOOL_HOT Element &field(const T *object) noexcept
    {
        return field<detail::position_of<Element, Columns...>()>(object);
    }
    template <class Element>
    LFPOOL_HOT const Element &field(const T *object) const noexcept
    {
        return field<detail::position_of<Element, Columns...>()>(object);
    }
    /* All of its elements: auto [position, velocity] = pool.fields(object); */
    LFPOOL_HOT std::tuple<Columns &...> fields(const T *object) noexcept
    {
        return std::apply([](Columns *...each) { return std::tie(*each...); },
                          packed_run<const T, Columns...>(this->untyped(), object, 1).columns());
    }
    LFPOOL_HOT std::tuple<const Columns &...> fields(const T *object) const noexcept
    {
        return const_cast<packed_pool &>(*this).fields(object);
    }

    /* From 1 to `wanted` new objects of the part `where`, each a copy of T(). The run tests false
     * if there is no room for any. */
    [[nodiscard]] LFPOOL_HOT run_type acquire_run(range<T> &where, std::size_t wanted)
    {
        std::size_t count;
        lfpool_cursor &cursor = this->cursor_of(where);
        auto *first = static_cast<T *>(lfpool_acquire_run(&cursor, wanted, &count));
        return {cursor.pool, first, count};
    }

    packed_range<T, Columns...> part(std::size_t index, std::size_t parts)
    {
        return packed_range<T, Columns...>(lfpool_iterate(this->untyped(), index, parts));
    }
    packed_range<const T, const Columns...> part(std::size_t index, std::size_t parts) const
    {
        return packed_range<const T, const Columns...>(
            lfpool_iterate(this->untyped(), index, parts));
    }
    auto runs()
    {
        return part(0, 1).runs();
    }
    auto runs() const
    {
        return part(0, 1).runs();
    }
};

} // namespace lfp

/* size() counts new entities too, so it is not the length of the range. */
#ifdef __cpp_lib_ranges
template <class T, class... Columns>
inline constexpr bool std::ranges::disable_sized_range<lfp::packed_pool<T, Columns...>> = true;
#endif

#endif
