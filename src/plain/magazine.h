/* A magazine: a small stack of free objects, which changes hands whole.
 *
 * One party at a time holds it and may push. Any thread may pop, wherever the magazine is, so no
 * free object is out of reach of a capped pool's acquire, or of trim. Such a thread is a thief. A
 * magazine is in one of two modes.
 *
 * SHARED. The count is in the control word, and each change is a CAS that advances a version. A
 * pop reads the top entries and their stamps first, so the CAS confirms them too.
 *
 * PRIVATE to a cache's fast path (detail/fast_path.h), whose counters then give the count. A thief
 * revokes that in three steps:
 *   1. it reads the control word, and closes the cache's bounds;
 *   2. it runs a process-wide barrier;
 *   3. it reads the cache's counters, and writes their count into the control word by CAS.
 * The owner stores a counter, and then loads a bound. If that load came before the barrier, so did
 * the store, and step 3 sees it. Otherwise the owner finds the bound closed: it takes nothing, and
 * makes the magazine shared before it does anything else. So at most one operation races step 3,
 * and the entries that it pushed, or failed to pop, may lie above the count that the thief
 * recorded. Those are the owner's alone, and lfp_magazine_make_shared() hands them back. The bounds
 * are opened again only after the version has moved, which fails the CAS of any thief that closed
 * them before.
 */
#ifndef LFP_MAGAZINE_H
#define LFP_MAGAZINE_H

#include "../core/base.h"

/* The control word, from its low bits up: the count; the count when the magazine last stopped being
 * private; a flag; the version. */
#define LFP_COUNT_BITS 12
#define LFP_COUNT_MASK ((1U << LFP_COUNT_BITS) - 1)
#define LFP_PRIVATE ((uint64_t)1 << 2 * LFP_COUNT_BITS)
#define LFP_VERSION_SHIFT (2 * LFP_COUNT_BITS + 1)

/* The most objects that one pop takes. */
#define LFP_MOST_POPPED 64

typedef struct lfp_magazine {
    _Alignas(LFP_LINE) lfp_link link;
    lfpool_word control;
    _Atomic(lfpool_cache_head *) user; /* the cache to which it was last private */
    lfpool_entry *entries;             /* one more than the capacity: see lfpool_push() */
    uint32_t capacity;
    uint32_t size_class;
    bool is_discarded;          /* trim has freed the entries' pages, and it has been empty since */
    struct lfp_magazine *aside; /* a link for trim, which holds many at once */
} lfp_magazine;

static inline size_t lfp_control_count(uint64_t control)
{
    return control & LFP_COUNT_MASK;
}

static inline uint64_t lfp_magazine_control(const lfp_magazine *magazine)
{
    /* Acquire: pairs with the release in change_control(), so the entries below the count, and the
     * user's open bounds, are visible. */
    return LFPOOL_LOAD(&magazine->control, acquire);
}

/* For a shared magazine. Only thieves can lower it behind the holder's back. */
static inline size_t lfp_magazine_count(const lfp_magazine *magazine)
{
    return lfp_control_count(lfp_magazine_control(magazine));
}

/* For a magazine that was seen private. */
static inline lfpool_cache_head *lfp_magazine_user(const lfp_magazine *magazine)
{
    /* Acquire: pairs with the release in lfp_magazine_make_private(). It may be a later user than
     * the one seen, and a cache that is new to this thread. */
    return LFPOOL_LOAD(&magazine->user, acquire);
}

/* The address of an entry, which is also the stamp of the object in it. */
static inline uint64_t lfp_magazine_entry(const lfp_magazine *magazine, size_t position)
{
    return (uintptr_t)&magazine->entries[position];
}

static inline void *lfp_magazine_object(const lfp_magazine *magazine, size_t position)
{
    /* Relaxed: the control word orders it. */
    return LFPOOL_LOAD(&magazine->entries[position], relaxed);
}

/* What a cache's counters say of the private magazine whose first entry is at `origin`: from 0 to
 * `most` objects. `pushed` receives the value of that counter. */
size_t lfp_private_count(const lfpool_cache_head *cache, uint64_t origin, size_t most,
                         uint64_t *pushed);

/* ---- For any thread ---- */

/* lfp_magazine_pop() for a thread that need not hold the magazine. */
size_t lfp_magazine_steal(lfp_magazine *magazine, lfpool *pool, void **out, size_t most);

/* A revocation between its first step and its third. */
typedef struct lfp_revocation {
    lfp_magazine *magazine;
    const lfpool_cache_head *user; /* NULL if the magazine was shared already */
    uint64_t control;
} lfp_revocation;

lfp_revocation lfp_magazine_begin_revoke(lfp_magazine *magazine);
void lfp_magazine_finish_revoke(lfp_revocation begun);

/* ---- For the holder ---- */

/* Pops up to `most` objects, whose headers the caller then overwrites, and returns how many. That
 * is 0 only if the magazine is empty or private. Objects without their stamp are rejected. */
size_t lfp_magazine_pop(lfp_magazine *magazine, lfpool *pool, void **out, size_t most);

/* Empties a shared magazine, and returns how many entries it had. They stay as they are until the
 * holder's next push, and their stamps are for it to check. */
size_t lfp_magazine_pop_all(lfp_magazine *magazine);

/* Stamps and pushes as many objects as fit in a shared magazine, and returns how many. */
size_t lfp_magazine_push(lfp_magazine *magazine, void *const *objects, size_t count);

/* For an empty, shared magazine whose first `count` entries the holder has written. */
void lfp_magazine_filled(lfp_magazine *magazine, size_t count);

/* Which code may pop from a private magazine. Inline pops allow the library's too. */
typedef enum lfp_pops { LFP_NO_POPS, LFP_LIBRARY_POPS, LFP_INLINE_POPS } lfp_pops;

/* Returns the count at that instant. */
size_t lfp_magazine_make_private(lfp_magazine *magazine, lfpool_cache_head *cache, lfp_pops pops);

typedef struct lfp_handback {
    size_t kept, count; /* the entries between these are the caller's to push again */
    bool was_revoked;
} lfp_handback;

/* Closes the cache's bounds too. No failed pop may still be announced. */
lfp_handback lfp_magazine_make_shared(lfp_magazine *magazine, lfpool_cache_head *cache);

#endif
