/* Finds the members of a pack of types, by position or by type. */
#ifndef LFPOOL_CPP_PACK_HPP
#define LFPOOL_CPP_PACK_HPP

#include <tuple>

#include "base.hpp"

namespace lfp::detail
{

template <std::size_t Index, class... Ts>
using type_at = std::tuple_element_t<Index, std::tuple<Ts...>>;

template <class Wanted, class... Ts>
constexpr std::size_t position_of() noexcept
{
    static_assert((0 + ... + std::is_same_v<Wanted, Ts>) == 1,
                  "exactly one must have this type: where several do, give a position instead");
    std::size_t before = 0;
    (void)((std::is_same_v<Wanted, Ts> || (++before, false)) || ...);
    return before;
}

} // namespace lfp::detail

#endif
