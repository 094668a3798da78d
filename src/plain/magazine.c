/* Pushes, pops and changes of mode: see magazine.h. */
#include "magazine.h"

#include "../core/header.h"

#define CLOSED_CEILING INT64_MIN

/* Replaces the control word `seen` by `next`, one version on. False if a rival changed it first. */
static bool change_control(lfp_magazine *magazine, uint64_t seen, uint64_t next)
{
    next += (uint64_t)1 << LFP_VERSION_SHIFT;
    /* Release: pairs with the acquire in lfp_magazine_control(), which read `seen`. It also keeps a
     * pop's read of an entry before the holder's next write to it. */
    return LFPOOL_CAS(&magazine->control, &seen, next, release, relaxed);
}

static inline size_t pop_objects(lfp_magazine *magazine, lfpool *pool, void **out, size_t most,
                                 bool is_thief)
{
    LFP_ASSERT(most);
    for (;;) {
        uint64_t control = lfp_magazine_control(magazine);
        size_t count = lfp_control_count(control), stamped = 0;
        if (count == 0)
            return 0;
        most = lfp_min(most, LFP_MOST_POPPED);

        /* Before the CAS, because after it the holder may stamp the same object with the same entry
         * anew. If a thief's CAS is going to fail, an entry may be NULL, or lie in a block that is
         * too new for this thread to read. */
        void *object = NULL;
        for (; stamped < lfp_min(most, count); stamped++) {
            size_t position = count - 1 - stamped;
            object = lfp_magazine_object(magazine, position);
            if ((is_thief && !lfp_slots_find(&pool->slots, object).block) ||
                lfp_header(object) != lfp_magazine_entry(magazine, position))
                break;
            out[stamped] = object;
        }
        if (!change_control(magazine, control, control - lfp_max(stamped, 1)))
            continue;
        if (stamped)
            return stamped;
        lfp_reject(pool, object);
    }
}

size_t lfp_magazine_pop(lfp_magazine *magazine, lfpool *pool, void **out, size_t most)
{
    return pop_objects(magazine, pool, out, most, false);
}

size_t lfp_magazine_steal(lfp_magazine *magazine, lfpool *pool, void **out, size_t most)
{
    return pop_objects(magazine, pool, out, most, true);
}

size_t lfp_magazine_pop_all(lfp_magazine *magazine)
{
    for (;;) {
        uint64_t control = lfp_magazine_control(magazine);
        size_t count = lfp_control_count(control);
        if (!count || change_control(magazine, control, control - count))
            return count;
    }
}

size_t lfp_magazine_push(lfp_magazine *magazine, void *const *objects, size_t count)
{
    for (;;) {
        uint64_t control = lfp_magazine_control(magazine);
        LFP_ASSERT(!(control & LFP_PRIVATE));
        size_t top = lfp_control_count(control);
        size_t fitting = lfp_min(count, magazine->capacity - top);
        for (size_t i = 0; i < fitting; i++)
            lfpool_fill_entry(lfp_magazine_entry(magazine, top + i), objects[i]);
        if (!fitting || change_control(magazine, control, control + fitting))
            return fitting;
    }
}

void lfp_magazine_filled(lfp_magazine *magazine, size_t count)
{
    uint64_t control;
    do {
        control = lfp_magazine_control(magazine);
        LFP_ASSERT(!(control & LFP_PRIVATE) && !lfp_control_count(control));
    } while (!change_control(magazine, control, control + count));
}

static void close_bounds(lfpool_cache_head *cache)
{
    /* Relaxed: the barrier orders a thief's closing. */
    LFPOOL_STORE(&cache->ceiling, CLOSED_CEILING, relaxed);
    lfp_close_floors(cache);
}

static void open_bounds(const lfp_magazine *magazine, lfpool_cache_head *cache, lfp_pops pops)
{
    uint64_t floor = lfp_magazine_entry(magazine, 0);
    uint64_t ceiling = lfp_magazine_entry(magazine, magazine->capacity);
    /* Relaxed: the control word orders them. */
    LFPOOL_STORE(&cache->ceiling, (int64_t)ceiling, relaxed);
    if (pops >= LFP_LIBRARY_POPS)
        LFPOOL_STORE(&cache->library_floor, (int64_t)floor, relaxed);
    if (pops == LFP_INLINE_POPS)
        LFPOOL_STORE(&cache->floor, (int64_t)floor, relaxed);
}

size_t lfp_magazine_make_private(lfp_magazine *magazine, lfpool_cache_head *cache, lfp_pops pops)
{
    /* Release: pairs with the acquire in lfp_magazine_user(). */
    LFPOOL_STORE(&magazine->user, cache, release);
    for (;;) {
        uint64_t control = lfp_magazine_control(magazine);
        LFP_ASSERT(!(control & LFP_PRIVATE));
        size_t count = lfp_control_count(control);
        open_bounds(magazine, cache, pops);
        uint64_t popped = LFPOOL_LOAD(&cache->popped, relaxed);
        /* Release: pairs with the acquire in lfp_private_count(), so a thief that reads this for an
         * earlier private spell then sees that spell's end. */
        LFPOOL_STORE(&cache->pushed, popped + lfp_magazine_entry(magazine, count), release);
        /* A count of 0 keeps thieves' pops away. */
        if (change_control(magazine, control, (control - count) | LFP_PRIVATE))
            return count;
    }
}

size_t lfp_private_count(const lfpool_cache_head *cache, uint64_t origin, size_t most,
                         uint64_t *pushed)
{
    /* Acquire: pairs with the release in lfpool_announce_push(), so the entries are visible. It is
     * read first, so that a race can only make the count seem less. */
    *pushed = LFPOOL_LOAD(&cache->pushed, acquire);
    /* Acquire: pairs with the release in lfpool_announce_pop(), for the sake of the next survey. */
    int64_t bytes = (int64_t)(*pushed - LFPOOL_LOAD(&cache->popped, acquire) - origin);
    uint64_t count = bytes > 0 ? (uint64_t)bytes / sizeof(lfpool_entry) : 0;
    return count < most ? (size_t)count : most;
}

/* The control word of a magazine that stops being private with `count` entries. */
static uint64_t shared_with(uint64_t control, size_t count)
{
    return (control & ~(2 * LFP_PRIVATE - 1)) | (uint64_t)count << LFP_COUNT_BITS | count;
}

lfp_handback lfp_magazine_make_shared(lfp_magazine *magazine, lfpool_cache_head *cache)
{
    uint64_t pushed, control;
    size_t count =
        lfp_private_count(cache, lfp_magazine_entry(magazine, 0), magazine->capacity + 1, &pushed);
    /* Relaxed: a hint. */
    bool was_revoked = LFPOOL_LOAD(&cache->ceiling, relaxed) == CLOSED_CEILING;

    while ((control = lfp_magazine_control(magazine)) & LFP_PRIVATE)
        change_control(magazine, control, shared_with(control, lfp_min(count, magazine->capacity)));
    close_bounds(cache);
    return (lfp_handback){lfp_control_count(control >> LFP_COUNT_BITS), count, was_revoked};
}

lfp_revocation lfp_magazine_begin_revoke(lfp_magazine *magazine)
{
    uint64_t control = lfp_magazine_control(magazine);
    lfpool_cache_head *user = control & LFP_PRIVATE ? lfp_magazine_user(magazine) : NULL;
    /* If it is shared again by now, this only sends some cache through its slow path once. */
    if (user)
        close_bounds(user);
    return (lfp_revocation){magazine, user, control};
}

void lfp_magazine_finish_revoke(lfp_revocation begun)
{
    LFP_ASSERT(begun.user);
    lfp_magazine *magazine = begun.magazine;
    uint64_t pushed;
    size_t count =
        lfp_private_count(begun.user, lfp_magazine_entry(magazine, 0), magazine->capacity, &pushed);
    /* Failure means that the owner, or another thief, has made it shared. */
    change_control(magazine, begun.control, shared_with(begun.control, count));
}
