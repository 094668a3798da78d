/* A cache: two magazines, so that work near a boundary swaps them and leaves the depot alone.
 *
 * Between calls, the loaded magazine is lent to the inline fast path. A slow path settles the
 * cache, which ends the loan; works on shared magazines; and resumes. */
#ifndef LFP_CACHE_H
#define LFP_CACHE_H

#include <lfpool/cache.h>

#include "depot.h"
#include "usher.h"

/* Lists of slots for the next lfpool_advance. Each word is a length << 32 | first slot plus one. */
typedef struct lfp_mailbox {
    lfpool_word retired, timed;
    uint32_t collected; /* the retired list that the running advance has taken over */
} lfp_mailbox;

/* Zeros are a closed cache, in which every call takes the slow path. */
struct lfpool_cache {
    union {
        struct {
            _Alignas(LFP_LINE) lfp_loan loan;
            const void *prototype; /* NULL unless copying it is all that an acquire adds */
            size_t object_size;
            lfpool *pool;
            lfp_depot *depot;
            _Atomic(lfp_magazine *) loaded, spare;
            lfpool_word balance; /* acquires less releases, plus the depth of a loan */
            lfpool_word failures;
            lfpool_word dropped; /* entries that the lane popped in vain */
            lfp_mailbox mailbox;
            size_t victim;       /* see lfp_steal() */
            uint32_t shy;        /* calls to go before the next loan */
            bool never_lends;    /* the cap must be exact, and the system has no barrier */
            bool pushes_inline;  /* else every release comes out of line */
            bool only_releases;  /* so what it holds adds nothing to the peak */
            bool is_temporary;   /* see thread.h */
            lfpool_word tenancy; /* a thread's cache: odd while attached to its seat */
            lfp_link link;       /* an explicit cache: in the stack of destroyed ones */
        };
        /* Keeps neighbours apart, also from the prefetch of adjacent lines. */
        char padding[LFP_SEAT_SIZE];
    };
};

_Static_assert(sizeof(lfpool_cache) == LFP_SEAT_SIZE, "a seat's offset counts in these");

static inline lfpool_cache *lfp_cache_of(lfpool_lane *lane)
{
    return (lfpool_cache *)lane;
}

/* The loads of a cache's fields are relaxed, as only its user writes them. */

static inline bool lfp_cache_is_lent(const lfpool_cache *cache)
{
    return LFPOOL_LOAD(&cache->loan.origin, relaxed) != 0;
}

/* Whether a claim on the lane stands. */
static inline bool lfp_cache_grants(const lfpool_cache *cache, uint64_t entry)
{
    /* Relaxed: the fence in lfpool_lane_claim() orders it. */
    return (int64_t)entry >= LFPOOL_LOAD(&cache->loan.floor, relaxed);
}

/* The address of the lane's first empty entry. */
static inline uint64_t lfp_cache_top(const lfpool_cache *cache)
{
    const lfpool_lane *lane = &cache->loan.lane;
    return LFPOOL_LOAD(&lane->pushed, relaxed) - LFPOOL_LOAD(&lane->popped, relaxed);
}

/* Takes back a claim on the lane. */
static inline void lfp_cache_withdraw(lfpool_cache *cache, size_t count)
{
    lfp_add_owned(&cache->loan.lane.popped, 0 - (uint64_t)count * sizeof(lfpool_entry));
}

/* Counts objects that a settled cache has handed out, or, if negative, taken back unused. */
static inline void lfp_cache_count_acquires(lfpool_cache *cache, int64_t count)
{
    lfp_add_owned(&cache->loan.lane.popped, (uint64_t)count * sizeof(lfpool_entry));
    lfp_add_owned(&cache->balance, (uint64_t)count);
}

/* For a claimed entry that could not be redeemed. */
void lfp_cache_drop_duplicate(lfpool_cache *cache, const void *object);

void lfp_cache_settle(lfpool_cache *cache);

/* Lends the loaded magazine again, unless thieves are about. Resuming also notes the peak. */
void lfp_cache_lend(lfpool_cache *cache);
void lfp_cache_resume(lfpool_cache *cache);

/* For a settled cache, and uncounted. Taking refills from the depot, and makes the object live. */
void *lfp_cache_take(lfpool_cache *cache);
void lfp_cache_put(lfpool_cache *cache, void *object);

void lfp_cache_release_slowly(lfpool_cache *cache, void *object);

/* Frees an object that has passed the checks and hooks. */
static inline void lfp_cache_release(lfpool_cache *cache, void *object)
{
    if (!lfp_cache_is_lent(cache))
        lfp_cache_release_slowly(cache, object);
    else if (!lfpool_lane_push(&cache->loan.lane, object))
        lfpool_detail_settle(&cache->loan.lane);
}

/* Settles, and gives both magazines to the depot. */
void lfp_cache_flush(lfpool_cache *cache);

/* Lets the lane release into slots that were added since the loan began. */
static inline void lfp_cache_widen(lfpool_cache *cache)
{
    if (cache->pushes_inline && lfp_cache_is_lent(cache))
        cache->loan.lane.ruler.count = lfp_slots_readable_at_home(cache->depot->slots);
}

#endif
