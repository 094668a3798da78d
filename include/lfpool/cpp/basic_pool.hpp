/* What every kind of pool has in common. */
#ifndef LFPOOL_CPP_BASIC_POOL_HPP
#define LFPOOL_CPP_BASIC_POOL_HPP

#include "iterator.hpp"
#include "slot.hpp"

namespace lfp
{
template <class... Ts>
class prefabs;
} // namespace lfp

namespace lfp::detail
{

/* A C config, or the reason why a kind of pool refuses its settings. */
struct description {
    lfpool_config untyped;
    lfpool_result verdict;
};

/* Makes a pool that tests false, for a derived class or a prefab set to fill. */
struct unmade {
    explicit unmade() = default;
};

/* A move-only pool of T, which may still be incomplete where the pool is only named. A pool that
 * was moved from, or failed to be made, tests false, and may only be assigned to or destroyed. */
template <class T, pool_kind Kind>
class basic_pool
{
public:
    using value_type = T;
    using iterator = lfp::iterator<T>;
    using const_iterator = lfp::iterator<const T>;

    /* A pool's arguments as one value, for a prefab set: a config, or only a name. */
    class recipe
    {
    public:
        recipe(const config &settings = {}) noexcept : settings_(settings)
        {
        }
        recipe(const char *name) noexcept
        {
            settings_.name = name;
        }

        description describe() const noexcept
        {
            /* In C a timer's fields imply an entity pool, but pool<T> could never advance it. */
            bool suits = Kind == pool_kind::entity || (!settings_.lifetime && !settings_.expire);
            return {slot<T>::describe(settings_, Kind), suits ? LFPOOL_OK : LFPOOL_NOT_ENTITIES};
        }

    private:
        config settings_;
    };

    /* On failure the pool tests false, and `result` says why. */
    basic_pool(const config &settings, lfpool_result &result) noexcept
    {
        result = create(recipe(settings).describe());
    }

#ifdef __cpp_exceptions
    basic_pool() : basic_pool(config{})
    {
    }
    explicit basic_pool(const config &settings)
    {
        throw_if_failed(create(recipe(settings).describe()));
    }
#endif

    explicit basic_pool(unmade) noexcept
    {
    }

    basic_pool(basic_pool &&other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), is_owner_(other.is_owner_)
    {
    }

    /* `other` is emptied first, as it may lie in one of the objects that are about to go. Here and
     * in the destructor, pool_ stays set meanwhile, as those objects may call their pool. */
    basic_pool &operator=(basic_pool &&other) noexcept
    {
        lfpool *taken = std::exchange(other.pool_, nullptr);
        bool owns_taken = other.is_owner_;
        destroy();
        pool_ = taken;
        is_owner_ = owns_taken;
        return *this;
    }
    ~basic_pool()
    {
        destroy();
    }

    /* The bytes that config::memory must have. 0 if the config is invalid or uncapped. */
    static std::size_t memory_size(const config &settings) noexcept
    {
        description described = recipe(settings).describe();
        return described.verdict == LFPOOL_OK ? lfpool_memory_size(&described.untyped) : 0;
    }

    explicit operator bool() const noexcept
    {
        return pool_ != nullptr;
    }

    /* For the rest of the C API. A slot that is acquired there gets no constructor and no
     * destructor. */
    lfpool *untyped() const noexcept
    {
        return pool_;
    }

    /* NOLINTBEGIN(misc-no-recursion): constructors and destructors may use their own pool. */

    /* Constructs a T from the arguments, or an aggregate from its members. With none, it is T().
     * Returns null, with the arguments untouched, at max_objects or when memory runs out. If the
     * constructor throws, the slot is released and no destructor runs. */
    template <class... Args>
    [[nodiscard]] LFPOOL_HOT T *acquire(Args &&...args)
    {
        lfpool *home = pool_;
        if constexpr (only_sets_members<T, Args...>())
            return LFPOOL_CALL(acquire_body<Args...>)(home, std::forward<Args>(args)...);
        else
            return slot<T>::fill(home, Kind, lfpool_acquire(home), std::forward<Args>(args)...);
    }

    /* As `new T`: members that no constructor sets are left for the caller to write. */
    [[nodiscard]] LFPOOL_HOT T *acquire_for_overwrite()
    {
        return acquire(for_overwrite{});
    }

    /* Destroys the object: now in a plain pool, and in the next advance() in an entity pool. A
     * refused release destroys nothing. */
    LFPOOL_HOT lfpool_result release(T *object)
    {
        return slot<T>::release(pool_, object);
    }

    /* NOLINTEND(misc-no-recursion) */

    lfpool_result reserve(std::size_t total) noexcept
    {
        return lfpool_reserve(pool_, total);
    }
    std::size_t clear() noexcept
    {
        return lfpool_clear(pool_);
    }
    std::size_t trim() noexcept
    {
        return lfpool_trim(pool_);
    }

    bool owns(const T *object) const noexcept
    {
        return lfpool_owns(pool_, object);
    }
    lfpool_stats stats() const noexcept
    {
        return lfpool_get_stats(pool_);
    }
    /* The live objects, including entities that have yet to join iteration. It reads the stats, so
     * it is exact only when no call is in flight, and is too slow for a loop's condition. */
    std::size_t size() const noexcept
    {
        lfpool_stats counts = stats();
        return static_cast<std::size_t>(counts.in_use - counts.retired);
    }
    /* Whether a loop would meet no object, as std::ranges requires. */
    bool empty() const noexcept
    {
        return Kind == pool_kind::plain ? size() == 0 : begin() == end();
    }

    /* As lfpool_iterate(). */
    range<T> part(std::size_t index, std::size_t parts)
    {
        return range<T>(lfpool_iterate(pool_, index, parts));
    }
    range<const T> part(std::size_t index, std::size_t parts) const
    {
        return range<const T>(lfpool_iterate(pool_, index, parts));
    }
    LFPOOL_HOT iterator begin()
    {
        return part(0, 1).begin();
    }
    LFPOOL_HOT const_iterator begin() const
    {
        return part(0, 1).begin();
    }
    iterator end() noexcept
    {
        return {};
    }
    const_iterator end() const noexcept
    {
        return {};
    }

protected:
    lfpool_result create(const description &described) noexcept
    {
        lfpool *made = nullptr;
        lfpool_result result = described.verdict;
        if (result == LFPOOL_OK && (result = lfpool_create(&described.untyped, &made)) == LFPOOL_OK)
            adopt(made, true);
        return result;
    }

private:
    template <class...>
    friend class lfp::prefabs;

    template <class... Args>
    LFPOOL_FORCED static T *acquire_body(lfpool *home, Args &&...args)
    {
        return slot<T>::fill(home, Kind, lfpool_acquire_body(home), std::forward<Args>(args)...);
    }

    void adopt(lfpool *made, bool is_owner) noexcept
    {
        slot<T>::adopt(made, Kind);
        pool_ = made;
        is_owner_ = is_owner;
    }
    void destroy() noexcept
    {
        if (is_owner_)
            lfpool_destroy(pool_);
    }

    lfpool *pool_ = nullptr;
    bool is_owner_ = false; /* else its prefab set is */
};

} // namespace lfp::detail

#endif
