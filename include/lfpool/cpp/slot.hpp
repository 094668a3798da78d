/* How a T is constructed in a slot, and how its destructor comes to run exactly once.
 *
 * The destructor is the pool's reset hook, so it runs however the object ends. It must not run for
 * a slot whose constructor threw, or one that was acquired through the C API. So a slot is marked
 * when its constructor finishes: in a plain pool by a byte after the object, and in an entity pool
 * by a bit on the side. A trivially destructible type needs neither hook nor mark. */
#ifndef LFPOOL_CPP_SLOT_HPP
#define LFPOOL_CPP_SLOT_HPP

#include <new>

#include "config.hpp"
#include "prototype.hpp"

namespace lfp::detail
{

enum class pool_kind : bool { plain, entity };

/* Asks for default-initialisation, in place of constructor arguments. */
struct for_overwrite {
};

/* NOLINTBEGIN(misc-no-recursion): constructors and destructors may use their own pool. */

/* The arguments were forwarded, so a constant such as 0 is a mere int by now. They convert as
 * quietly as in std::make_unique, even where they narrow to an aggregate's members. */
LFPOOL_PUSH_WARNINGS
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#else
#pragma warning(disable : 4244 4267 4838)
#endif
template <class T, class... Args>
LFPOOL_HOT T *construct(void *place, Args &&...args)
{
    if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>)
        return ::new (place) T{std::forward<Args>(args)...}; // NOLINT(*-narrowing-conversions)
    else
        return ::new (place) T(std::forward<Args>(args)...);
}
LFPOOL_POP_WARNINGS

template <class T>
LFPOOL_HOT T *construct(void *place, for_overwrite)
{
    return ::new (place) T;
}

/* Whether making a T only sets members, and so may be part of a body: see LFPOOL_CALL. */
template <class T, class... Args>
constexpr bool only_sets_members() noexcept
{
    if constexpr (std::is_aggregate_v<T> && std::is_trivially_default_constructible_v<T>)
        return (std::is_trivially_copyable_v<std::remove_reference_t<Args>> && ...);
    else
        return std::is_trivially_constructible_v<T, Args...>;
}

struct begun_release {
    lfpool_cache_head *through; /* null if the library has done it all */
    lfpool_result result;
};

/* The steps before and after a destructor. `To` is a pool or an explicit cache. An entity always
 * goes to the library, which retires it. */
template <class To>
LFPOOL_FORCED begun_release begin_release(To *to, void *place)
{
    lfpool *home = nullptr;
    lfpool_cache_head *through;
    std::uint64_t key = 0;
    if constexpr (std::is_same_v<To, lfpool>) {
        home = to;
        through = lfpool_look_up(home, &key);
    } else {
        through = reinterpret_cast<lfpool_cache_head *>(to);
        key = lfpool_key_of(through);
    }
    if (LFPOOL_LIKELY(through && lfpool_begin_release(through, key, place)))
        return {through, LFPOOL_OK};
    return {nullptr, lfpool_detail_release(through, place, home)};
}

template <class To>
LFPOOL_FORCED void finish_release(lfpool_cache_head *through, void *place)
{
    lfpool_finish_release(through, std::is_same_v<To, lfpool_cache>, place);
}

template <class T>
class slot
{
    static_assert(std::is_object_v<T> && !std::is_array_v<T> && !std::is_const_v<T> &&
                      !std::is_volatile_v<T>,
                  "a pool holds plain object types: wrap an array in std::array");
    static_assert(std::is_nothrow_destructible_v<T>, "the destructor must be public and noexcept");

public:
    /* Every field but those of a packed pool. */
    static lfpool_config describe(const config &settings, pool_kind kind) noexcept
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
        untyped.entities = kind == pool_kind::entity;
        untyped.expire = settings.expire;
        untyped.keep_newest = settings.keep_newest;
        untyped.seed = settings.seed;
        untyped.version = settings.version;
        untyped.migrate = settings.migrate;
        untyped.parallel_for = settings.parallel_for;
        if constexpr (needs_destroying) {
            untyped.object_size += untyped.entities ? 0 : sizeof(bool);
            untyped.reset = untyped.entities ? destroy : destroy_if_marked;
        }
        return untyped;
    }

    /* For a pool that has just been made from describe(). */
    static void adopt(lfpool *made, pool_kind kind) noexcept
    {
        if (needs_destroying && kind == pool_kind::entity)
            lfpool_detail_use_marks(made);
    }

    /* Builds a T in `place`, which is fresh from `home`, or null. */
    template <class... Args>
    LFPOOL_HOT static T *fill(lfpool *home, pool_kind kind, void *place, Args &&...args)
    {
        if (LFPOOL_UNLIKELY(!place))
            return nullptr;
        rollback unless_finished{home, place};
        T *object = detail::construct<T>(place, std::forward<Args>(args)...);
        unless_finished.place = nullptr;
        if (kind == pool_kind::entity)
            clear_padding(*object);
        if (needs_destroying && kind == pool_kind::entity)
            lfpool_detail_mark(home, place);
        else if (needs_destroying)
            mark_of(place) = true;
        return object;
    }

    LFPOOL_HOT static lfpool_result release(lfpool *to, T *object)
    {
        if constexpr (needs_destroying)
            return destroy_and_release(to, object);
        else
            return lfpool_release(to, object);
    }
    LFPOOL_HOT static lfpool_result release(lfpool_cache *to, T *object)
    {
        if constexpr (needs_destroying)
            return destroy_and_release(to, object);
        else
            return lfpool_cache_release(to, object);
    }

private:
    static constexpr bool needs_destroying = !std::is_trivially_destructible_v<T>;

    /* It never releases through an explicit cache, which a constructor that moved its fiber to
     * another thread has left behind. */
    struct rollback {
        lfpool *home;
        void *place;

        LFPOOL_HOT ~rollback()
        {
            if (place)
                lfpool_release(home, place);
        }
    };

    /* A plain pool's mark is a byte after the object. It is false in every free slot, because a new
     * slot is zeroed and the pool never writes to it. */
    static bool &mark_of(void *place) noexcept
    {
        return static_cast<bool *>(place)[sizeof(T)];
    }

    static void destroy(void *place, void * /* context */) noexcept
    {
        static_cast<T *>(place)->T::~T();
    }

    static void destroy_if_marked(void *place, void *context) noexcept
    {
        if (LFPOOL_LIKELY(std::exchange(mark_of(place), false)))
            destroy(place, context);
    }

    /* What the library does for a pool with a reset hook, but with the hook inline. */
    template <class To>
    LFPOOL_HOT static lfpool_result destroy_and_release(To *to, void *place)
    {
        begun_release begun = LFPOOL_CALL(begin_release<To>)(to, place);
        if (LFPOOL_UNLIKELY(!begun.through))
            return begun.result;
        /* gcc cannot tell that null and stack addresses never get here, and would warn of them. */
        LFPOOL_OPAQUE(place);
        destroy_if_marked(place, nullptr);
        LFPOOL_CALL(finish_release<To>)(begun.through, place);
        return LFPOOL_OK;
    }
};

/* NOLINTEND(misc-no-recursion) */

} // namespace lfp::detail

#endif
