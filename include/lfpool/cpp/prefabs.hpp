/* A typed prefab set: pools that advance together, and are saved and restored whole. */
#ifndef LFPOOL_CPP_PREFABS_HPP
#define LFPOOL_CPP_PREFABS_HPP

#include "entity_pool.hpp"
#include "pack.hpp"

namespace lfp
{

namespace detail
{

template <class T, pool_kind Kind>
std::true_type is_pool(const basic_pool<T, Kind> *);
std::false_type is_pool(const void *);

/* A pool stands for itself, and any other type for an entity pool of it. */
template <class T>
using pool_for =
    std::conditional_t<decltype(is_pool(std::declval<T *>()))::value, T, entity_pool<T>>;

template <class T>
using object_of = typename pool_for<T>::value_type;

/* Whether pool_for<T> has handles. */
template <class T>
constexpr bool has_entities() noexcept
{
    return std::is_base_of_v<basic_entity_pool<object_of<T>>, pool_for<T>>;
}

} // namespace detail

/* Each of Ts is a pool, an entity_pool or a packed_pool, or else a type to have an entity_pool of.
 * The set is move-only, and owns its pools. One that was moved from, or failed to be made, tests
 * false, and may only be assigned to or destroyed. */
template <class... Ts>
class prefabs
{
    static_assert(sizeof...(Ts) > 0, "a set needs a pool");

    template <class T>
    using recipe = typename detail::pool_for<T>::recipe;

public:
    /* Each pool is given a name, or a config, or {config, columns...}. On failure the set tests
     * false, and `result` says why. */
    prefabs(recipe<Ts>... recipes, lfpool_result &result) noexcept
    {
        result = create(recipes...);
    }

#ifdef __cpp_exceptions
    prefabs() : prefabs(recipe<Ts>()...)
    {
    }
    explicit prefabs(recipe<Ts>... recipes)
    {
        detail::throw_if_failed(create(recipes...));
    }
#endif

    prefabs(prefabs &&other) noexcept
        : pools_(std::move(other.pools_)), set_(std::exchange(other.set_, nullptr))
    {
    }
    /* As with a pool, `other` is emptied first, and the old objects can still call their set. */
    prefabs &operator=(prefabs &&other) noexcept
    {
        prefabs taken(std::move(other));
        lfpool_prefabs_destroy(set_);
        set_ = std::exchange(taken.set_, nullptr);
        pools_ = std::move(taken.pools_);
        return *this;
    }
    ~prefabs()
    {
        lfpool_prefabs_destroy(set_);
    }

    explicit operator bool() const noexcept
    {
        return set_ != nullptr;
    }
    lfpool_prefabs *untyped() const noexcept
    {
        return set_;
    }

    /* One pool, by its position, or by its objects' type if no other pool has that. */
    template <std::size_t Index>
    auto &get() noexcept
    {
        return std::get<Index>(pools_);
    }
    template <std::size_t Index>
    const auto &get() const noexcept
    {
        return std::get<Index>(pools_);
    }
    template <class T>
    auto &get() noexcept
    {
        return get<detail::position_of<T, detail::object_of<Ts>...>()>();
    }
    template <class T>
    const auto &get() const noexcept
    {
        return get<detail::position_of<T, detail::object_of<Ts>...>()>();
    }
    /* Calls `action(pool)` for each pool, in order. */
    template <class Action>
    void for_each_pool(Action action)
    {
        std::apply([&action](auto &...each) { ((void)action(each), ...); }, pools_);
    }

    /* NOLINTBEGIN(misc-no-recursion): constructors may use their own set. */
    template <std::size_t Index, class... Args>
    [[nodiscard]] LFPOOL_HOT auto *spawn(Args &&...args)
    {
        return get<Index>().acquire(std::forward<Args>(args)...);
    }
    template <class T, class... Args>
    [[nodiscard]] LFPOOL_HOT T *spawn(Args &&...args)
    {
        return get<T>().acquire(std::forward<Args>(args)...);
    }
    /* NOLINTEND(misc-no-recursion) */
    LFPOOL_HOT lfpool_result despawn(void *object)
    {
        return lfpool_despawn(set_, object);
    }

    /* A typed handle resolves only in the pools of its type. */
    template <class T>
    T *resolve(handle<T> which)
    {
        static_assert(
            ((std::is_same_v<T, detail::object_of<Ts>> && detail::has_entities<Ts>()) || ...),
            "the set has no entity pool of this type");
        T *found = nullptr;
        for_each_pool([&found, which](auto &each) {
            if constexpr (std::is_convertible_v<decltype(&each), detail::basic_entity_pool<T> *>)
                found = found ? found : each.resolve(which);
        });
        return found;
    }
    template <class T>
    const T *resolve(handle<T> which) const
    {
        return const_cast<prefabs &>(*this).resolve(which);
    }
    template <class T>
    lfpool_result retire(handle<T> which)
    {
        return resolve(which) ? retire(which.untyped) : LFPOOL_NOT_LIVE;
    }

    /* For a handle of any type. visit() calls `action(object)`, with a reference of the object's
     * own type, and returns false if the handle is stale. */
    template <class Action>
    bool visit(lfpool_handle which, Action action)
    {
        bool is_found = false;
        for_each_pool([&](auto &each) {
            if constexpr (detail::has_entities<std::remove_reference_t<decltype(each)>>())
                if (auto *object = is_found ? nullptr : each.resolve({which})) {
                    is_found = true;
                    action(*object);
                }
        });
        return is_found;
    }
    lfpool_result retire(lfpool_handle which)
    {
        return lfpool_prefabs_retire(set_, which);
    }

    /* It is not noexcept, as config::expire may throw. */
    std::size_t advance(std::uint64_t ticks)
    {
        return lfpool_prefabs_advance(set_, ticks);
    }
    lfpool_stats stats() const noexcept
    {
        return lfpool_prefabs_get_stats(set_);
    }

    /* These cover the entity pools, and leave plain ones alone. */
    std::size_t snapshot_size() const noexcept
    {
        return lfpool_prefabs_snapshot_size(set_of_bytes());
    }
    lfpool_result snapshot(void *buffer, std::size_t bytes) noexcept
    {
        return lfpool_prefabs_snapshot(set_of_bytes(), buffer, bytes);
    }
    lfpool_result restore(const void *buffer, std::size_t bytes) noexcept
    {
        return lfpool_prefabs_restore(set_of_bytes(), buffer, bytes);
    }

private:
    lfpool_result create(recipe<Ts> &...recipes) noexcept
    {
        lfpool_config configs[sizeof...(Ts)];
        std::size_t count = 0;
        for (const detail::description &each : {recipes.describe()...}) {
            if (each.verdict != LFPOOL_OK)
                return each.verdict;
            configs[count++] = each.untyped;
        }
        lfpool_result result = lfpool_prefabs_create(configs, count, &set_);
        std::size_t index = 0;
        if (result == LFPOOL_OK)
            for_each_pool([&](auto &each) { each.adopt(lfpool_prefabs_at(set_, index++), false); });
        return result;
    }

    lfpool_prefabs *set_of_bytes() const noexcept
    {
        static_assert(((!detail::has_entities<Ts>() ||
                        std::is_trivially_copyable_v<detail::object_of<Ts>>)&&...),
                      "a snapshot copies bytes, so each entity's type must be trivially copyable");
        return set_;
    }

    std::tuple<detail::pool_for<Ts>...> pools_{detail::pool_for<Ts>(detail::unmade())...};
    lfpool_prefabs *set_ = nullptr;
};

} // namespace lfp

#endif
