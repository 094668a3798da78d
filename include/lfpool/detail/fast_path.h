/* The fast path: how inline code pops from a cache and pushes to it.
 *
 * It works on the entries of one magazine (an array of free objects) that is private to the cache,
 * and uses no locked instruction. Each operation first announces itself in a counter, and then
 * checks a bound. A thread that wants the magazine closes both bounds and runs a process-wide
 * barrier, so either it sees the announcement, or the owner sees the closed bound.
 * src/plain/magazine.h has the whole argument.
 *
 * An entity pool's caches are always closed, so its calls go straight to the library. */
#ifndef LFPOOL_DETAIL_FAST_PATH_H
#define LFPOOL_DETAIL_FAST_PATH_H

#include "thread_pointer.h"

LFPOOL_BEGIN_DECLS

typedef LFPOOL_ATOMIC(uint64_t) lfpool_word;
typedef LFPOOL_ATOMIC(void *) lfpool_entry;
typedef LFPOOL_ATOMIC(uintptr_t) lfpool_atomic_address;

/* ---- Headers ----
 *
 * Each object of a plain pool has a header word just before it. While the object is live, the
 * header holds its pool's key. While the object is in a magazine, the header holds its
 * stamp: the address of the one entry that may hand it out. */

/* The low bits of a key are its pool's index in a prefab set, modulo this. */
#define LFPOOL_PREFABS_IN_KEY (1U << 18)

/* Added to the key while the object's reset hook runs. It takes one from the top four bits. */
#define LFPOOL_RESETTING (UINT64_C(0xf) << 60)

/* It is made from the pool's address, so no two pools have one key at the same time. A pool is
 * aligned to 64 bytes, which with the shift leaves 18 bits for the index. Negation sets the top
 * bits, so a key is unlike any address; a constant would cost lfpool_look_up() a register. */
LFPOOL_FORCE_INLINE uint64_t lfpool_make_key(const void *pool, size_t prefab)
{
    uint64_t address = LFPOOL_REINTERPRET(uintptr_t, pool);
    return prefab % LFPOOL_PREFABS_IN_KEY - (address << 12);
}

LFPOOL_FORCE_INLINE uintptr_t lfpool_header_address(const void *object)
{
    /* Not by pointer arithmetic, or compilers warn when a caller passes a stack address. */
    return LFPOOL_REINTERPRET(uintptr_t, object) - sizeof(lfpool_word);
}

LFPOOL_FORCE_INLINE lfpool_word *lfpool_header_of(const void *object)
{
    return LFPOOL_REINTERPRET(lfpool_word *, lfpool_header_address(object));
}

/* ---- The address map ----
 *
 * A direct-mapped table of the 64 KiB regions in which the library keeps objects. Release looks
 * there before it reads a header, so it never reads memory that is not the library's. */

#define LFPOOL_REGION_BITS 16
#ifdef LFPOOL_SEAM_MAP_SIZE
#define LFPOOL_MAP_SIZE LFPOOL_SEAM_MAP_SIZE
#else
#define LFPOOL_MAP_SIZE 65536u
#endif

LFPOOL_FORCE_INLINE size_t lfpool_map_index(uintptr_t address)
{
    uint32_t low = address & UINT32_MAX;
    return (low >> LFPOOL_REGION_BITS) % LFPOOL_MAP_SIZE;
}

/* What the map holds for the region of a header: the address of the region's last word, which is
 * never 0. A misaligned header's lowest bits stay, so no entry matches it. */
LFPOOL_FORCE_INLINE uintptr_t lfpool_map_value(uintptr_t header)
{
    return header | ((1U << LFPOOL_REGION_BITS) - sizeof(lfpool_word));
}

LFPOOL_FORCE_INLINE bool lfpool_map_has_header(const lfpool_atomic_address *map, const void *object)
{
    uintptr_t header = lfpool_header_address(object);
    /* Relaxed: a region is entered before any of its objects is handed out. */
    return LFPOOL_LOAD(&map[lfpool_map_index(header)], relaxed) == lfpool_map_value(header);
}

/* ---- Caches ---- */

/* The part of a cache that inline code uses. */
typedef struct lfpool_cache_head {
    /* Both counters step by the size of an entry, and `pushed` is biased so that their difference
     * is the address of the first empty entry. So the statistics cost no store of their own. */
    lfpool_word popped, pushed;
    LFPOOL_ATOMIC(int64_t) floor;   /* the lowest entry that inline code may pop */
    LFPOOL_ATOMIC(int64_t) ceiling; /* the lowest entry whose filling needs the slow path */
    /* The floor for pops that go on to prepare the object, as the library's do. Where each must be
     * prepared, `floor` stays closed. */
    LFPOOL_ATOMIC(int64_t) library_floor;
    lfpool_word key; /* the pool's, or 0 once that is destroyed */
    /* While the cache has a private magazine, one of these is the address map: the second if the
     * pool has a reset hook. Otherwise both are NULL. */
    const lfpool_atomic_address *release_map, *reset_map;

    /* The rest is seldom written, and lies on the next cache line, as other threads read it. */
    uintptr_t buffer, buffer_size; /* the slots in the caller's buffer, which no map lists */
    void (*reset)(void *object, void *context); /* the pool's hook */
    void *context;
    const void *prototype;
    size_t prototype_size;       /* 0 unless an acquire only pops and copies the prototype */
    lfpool_atomic_address owner; /* the thread pointer of the thread that it serves */
    LFPOOL_ATOMIC(struct lfpool_cache_head *) next_in_bucket;
} lfpool_cache_head;

LFPOOL_FORCE_INLINE uint64_t lfpool_key_of(const lfpool_cache_head *cache)
{
    /* Relaxed: the user orders a pool's create and destroy with its calls. Only a call on another
     * pool can overlap the destroy, and to that both values say "not yours". */
    return LFPOOL_LOAD(&cache->key, relaxed);
}

LFPOOL_FORCE_INLINE lfpool_entry *lfpool_entry_at(uint64_t address)
{
    return LFPOOL_REINTERPRET(lfpool_entry *, LFPOOL_CAST(uintptr_t, address));
}

/* ---- Acquire ---- */

/* Announces a pop of `count` entries, and returns the address of the lowest. */
LFPOOL_FORCE_INLINE uint64_t lfpool_announce_pop(lfpool_cache_head *cache, size_t count)
{
    /* Relaxed: only this thread writes the counters. */
    uint64_t popped = LFPOOL_LOAD(&cache->popped, relaxed) + count * sizeof(lfpool_entry);
    uint64_t entry = LFPOOL_LOAD(&cache->pushed, relaxed) - popped;
    /* Release: pairs with the acquire in lfp_private_count(), so a thief that sees this pop also
     * sees the pushes before it, and does not think the magazine empty. */
    LFPOOL_STORE(&cache->popped, popped, release);
    /* Pairs with the barrier that precedes lfp_magazine_finish_revoke(). */
    LFPOOL_LIGHT_FENCE();
    return entry;
}

/* Makes a popped entry's object live. False if the object does not bear this entry's stamp: it was
 * released twice at once, or its header was overwritten. */
LFPOOL_FORCE_INLINE bool lfpool_make_live(uint64_t entry, uint64_t key, void **object)
{
    /* Relaxed: the entry and the stamp came with the magazine, or from this thread. */
    *object = LFPOOL_LOAD(lfpool_entry_at(entry), relaxed);
    LFPOOL_ASSUME(*object);
    if (LFPOOL_UNLIKELY(LFPOOL_LOAD(lfpool_header_of(*object), relaxed) != entry))
        return false;
    LFPOOL_STORE(lfpool_header_of(*object), key, relaxed);
    return true;
}

/* How many pops ahead an object's header is prefetched. */
#define LFPOOL_PREFETCH_DISTANCE 24

/* Asks for the header of an object that a later pop will give, which the core that released it may
 * still hold. It is assembly because the builtin does not ask to write unless -mprfchw is given. */
LFPOOL_FORCE_INLINE void lfpool_prefetch_later_object(uint64_t entry, int64_t lowest)
{
#if defined(__GNUC__) && defined(__x86_64__)
    uint64_t later = entry - LFPOOL_PREFETCH_DISTANCE * sizeof(lfpool_entry);
    if (LFPOOL_CAST(int64_t, later) >= lowest) {
        /* Relaxed: any address will do. */
        void *object = LFPOOL_LOAD(lfpool_entry_at(later), relaxed);
        __asm__ volatile("prefetchw {-8(%0)|[%0 - 8]}" : : "r"(object));
    }
#else
    (void)entry, (void)lowest;
#endif
}

/* Finishes the announced pop of `entry`, unless that lies below the floor or has the wrong stamp.
 * The announcement then still stands, for the slow path to withdraw. */
LFPOOL_FORCE_INLINE bool lfpool_finish_pop(uint64_t entry, LFPOOL_ATOMIC(int64_t) *bound,
                                           uint64_t key, void **object)
{
    /* Relaxed: the fence in the announcement orders it. */
    int64_t lowest = LFPOOL_LOAD(bound, relaxed);
    if (LFPOOL_UNLIKELY(LFPOOL_CAST(int64_t, entry) < lowest))
        return false;
    lfpool_prefetch_later_object(entry, lowest);
    return lfpool_make_live(entry, key, object);
}

LFPOOL_FORCE_INLINE bool lfpool_pop(lfpool_cache_head *cache, uint64_t key, void **object)
{
    return lfpool_finish_pop(lfpool_announce_pop(cache, 1), &cache->floor, key, object);
}

/* lfpool_pop() for a cache with a `prototype_size`. */
LFPOOL_FORCE_INLINE bool lfpool_clone(lfpool_cache_head *cache, uint64_t key, void **object)
{
    if (LFPOOL_UNLIKELY(
            !lfpool_finish_pop(lfpool_announce_pop(cache, 1), &cache->library_floor, key, object)))
        return false;
    memcpy(*object, cache->prototype, cache->prototype_size);
    return true;
}

/* ---- Release ---- */

/* Whether the word before `object` is the library's to read. False may also mean that the map,
 * which is not NULL, does not list it. */
LFPOOL_FORCE_INLINE bool lfpool_has_header(const lfpool_cache_head *cache,
                                           const lfpool_atomic_address *map, const void *object)
{
    if (LFPOOL_LIKELY(lfpool_map_has_header(map, object)))
        return true;
    uintptr_t offset = lfpool_header_address(object) - cache->buffer;
    return offset < cache->buffer_size && offset % sizeof(lfpool_word) == 0;
}

LFPOOL_FORCE_INLINE uint64_t lfpool_read_header(const void *object)
{
    /* Relaxed: the caller owns the object, so it has seen the header's last write. */
    return LFPOOL_LOAD(lfpool_header_of(object), relaxed);
}

/* Whether `object` is a live object of the cache's pool, as far as the map can tell. */
LFPOOL_FORCE_INLINE bool lfpool_is_live(const lfpool_cache_head *cache,
                                        const lfpool_atomic_address *map, uint64_t key,
                                        const void *object)
{
    return lfpool_has_header(cache, map, object) &&
           LFPOOL_LIKELY(lfpool_read_header(object) == key);
}

LFPOOL_FORCE_INLINE void lfpool_fill_entry(uint64_t entry, void *object)
{
    /* Relaxed: the store that raises the magazine's count publishes both. */
    LFPOOL_STORE(lfpool_header_of(object), entry, relaxed);
    LFPOOL_STORE(lfpool_entry_at(entry), object, relaxed);
}

/* The slow path of a push that reached the ceiling. */
LFPOOL_API void lfpool_detail_past_ceiling(lfpool_cache_head *cache);

/* Announces that the entries up to `last` are filled. */
LFPOOL_FORCE_INLINE void lfpool_announce_push(lfpool_cache_head *cache, uint64_t pushed,
                                              uint64_t last)
{
    /* Release: pairs with the acquire in lfp_private_count(), so a thief sees the objects. */
    LFPOOL_STORE(&cache->pushed, pushed, release);
    /* Pairs with the barrier that precedes lfp_magazine_finish_revoke(), and orders the load. */
    LFPOOL_LIGHT_FENCE();
    if (LFPOOL_UNLIKELY(LFPOOL_CAST(int64_t, last) >= LFPOOL_LOAD(&cache->ceiling, relaxed)))
        lfpool_detail_past_ceiling(cache);
}

/* There is always room, as a magazine has one entry more than its capacity. */
LFPOOL_FORCE_INLINE void lfpool_push(lfpool_cache_head *cache, void *object)
{
    /* Relaxed: only this thread writes the counters. */
    uint64_t pushed = LFPOOL_LOAD(&cache->pushed, relaxed);
    uint64_t entry = pushed - LFPOOL_LOAD(&cache->popped, relaxed);
    lfpool_fill_entry(entry, object);
    lfpool_announce_push(cache, pushed + sizeof(lfpool_entry), entry);
}

/* For a cache with a `release_map`, and an object whose header has been read. False if the object
 * needs the slow path, here and in the next two. Nothing has changed then. */
LFPOOL_FORCE_INLINE bool lfpool_push_if_live(lfpool_cache_head *cache, uint64_t key,
                                             uint64_t header, void *object)
{
    if (LFPOOL_UNLIKELY(header != key))
        return false;
    lfpool_push(cache, object);
    return true;
}

/* Releases an object that the caller knows to have a word before it. */
LFPOOL_FORCE_INLINE bool lfpool_release_by_header(lfpool_cache_head *cache, uint64_t key,
                                                  void *object)
{
    return LFPOOL_LIKELY(cache->release_map) &&
           lfpool_push_if_live(cache, key, lfpool_read_header(object), object);
}

/* The same for any address. */
LFPOOL_FORCE_INLINE bool lfpool_try_release(lfpool_cache_head *cache, uint64_t key, void *object)
{
    const lfpool_atomic_address *map = cache->release_map;
    if (LFPOOL_UNLIKELY(!map || !lfpool_has_header(cache, map, object)))
        return false;
    return lfpool_push_if_live(cache, key, lfpool_read_header(object), object);
}

/* A release from a pool with a reset hook has two steps, and the caller runs the hook in between.
 * The first is false if the object needs the slow path. Nothing has changed then. */
LFPOOL_FORCE_INLINE bool lfpool_begin_release(lfpool_cache_head *cache, uint64_t key, void *object)
{
    const lfpool_atomic_address *map = cache->reset_map;
    if (LFPOOL_UNLIKELY(!map || !lfpool_is_live(cache, map, key, object)))
        return false;
    /* Relaxed: the caller owns the object. */
    LFPOOL_STORE(lfpool_header_of(object), key + LFPOOL_RESETTING, relaxed);
    return true;
}

LFPOOL_API void lfpool_detail_finish_release(lfpool_cache_head *cache, void *object);

/* `is_explicit` says which kind of cache the first step used. */
LFPOOL_FORCE_INLINE void lfpool_finish_release(lfpool_cache_head *cache, bool is_explicit,
                                               void *object)
{
    /* The hook may have moved its fiber to another thread. Relaxed: see lfpool_own_cache(). */
    bool is_ours = is_explicit || LFPOOL_LOAD(&cache->owner, relaxed) == lfpool_thread_pointer();
    if (LFPOOL_LIKELY(is_ours && cache->reset_map))
        lfpool_push(cache, object);
    else
        lfpool_detail_finish_release(cache, object);
}

/* With a profile, gcc may inline the hook here, and the hook may release. See LFPOOL_CALL. */
LFPOOL_OUTSIDE_BODY void lfpool_run_reset(void *object, const lfpool_cache_head *cache)
{
    cache->reset(object, cache->context);
}

/* Both steps, around the pool's own hook. */
LFPOOL_FORCE_INLINE bool lfpool_try_reset_and_release(lfpool_cache_head *cache, bool is_explicit,
                                                      uint64_t key, void *object)
{
    if (!lfpool_begin_release(cache, key, object))
        return false;
    lfpool_run_reset(object, cache);
    lfpool_finish_release(cache, is_explicit, object);
    return true;
}

LFPOOL_END_DECLS

#endif
