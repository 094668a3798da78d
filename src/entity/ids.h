/* The ids in an entity pool's handles: which are in use, and the row of each.
 *
 * Each lane takes the lowest free ids of its own share, which is one fraction of every octave. So a
 * lane's next id depends only on what the pool holds, and not on what other lanes are doing. Ids
 * can thus be sparse, and the index has two levels: each octave has a directory of leaves, and only
 * the leaves that are used exist. Any thread may add one. None is freed before the pool is. */
#ifndef LFP_IDS_H
#define LFP_IDS_H

#include "../core/layout.h"

/* A leaf is a mask of the ids in use, and then each id's row. The row of a free id is stale. */
typedef _Atomic(void *) lfp_leaf_pointer;

#define LFP_LEAST_LEAF_BITS 6
#define LFP_MOST_LEAF_BITS 13

/* Zeros, with a heap, are an empty index. */
typedef struct lfp_ids {
    _Atomic(void *) directories[32 - LFP_LEAST_LEAF_BITS + 1];
    lfp_heap *heap;
    lfp_range buffer;       /* the addresses that the caller's buffer has for it */
    _Atomic(size_t) carved; /* of that */
    atomic_bool wants_trim;
} lfp_ids;

/* Where an id lies. The ids below 64 count as one octave, the first. */
typedef struct lfp_id_place {
    size_t octave, leaf, leaf_bits;
} lfp_id_place;

static inline lfp_id_place lfp_place_of_id(uint32_t id)
{
    size_t top = lfp_highest_bit(id | 63);
    /* 16 leaves to an octave, where that makes them neither tiny nor huge. */
    size_t bits = lfp_min(lfp_max(top - 4, LFP_LEAST_LEAF_BITS), LFP_MOST_LEAF_BITS);
    return (lfp_id_place){top + 1 - LFP_LEAST_LEAF_BITS, (id & ~((uint32_t)1 << top)) >> bits,
                          bits};
}

/* An id, with its leaf. */
typedef struct lfp_id {
    char *leaf; /* NULL if that does not exist */
    size_t index, leaf_size;
} lfp_id;

static inline lfp_id lfp_find_id(const lfp_ids *ids, uint32_t id)
{
    lfp_id_place place = lfp_place_of_id(id);
    /* Acquire, both: they pair with the release in add_node(), so the memory is there. */
    lfp_leaf_pointer *leaves = LFPOOL_LOAD(&ids->directories[place.octave], acquire);
    size_t size = (size_t)1 << place.leaf_bits;
    return (lfp_id){LFPOOL_LIKELY(leaves) ? LFPOOL_LOAD(&leaves[place.leaf], acquire) : NULL,
                    id & (size - 1), size};
}

/* Both are read and written relaxed: a claim only picks a winner, and whoever reads a row then
 * checks the handle there. */
static inline lfpool_word *lfp_used_mask(lfp_id id)
{
    return lfpool_mask_word((uintptr_t)id.leaf, id.index);
}

static inline _Atomic(uint32_t) *lfp_row_of_id(lfp_id id)
{
    return (_Atomic(uint32_t) *)(void *)(id.leaf + id.leaf_size / 8) + id.index;
}

/* The next two ignore an id that has no leaf, which only a forbidden overlap can leave in a row. */
static inline void lfp_set_row_of_id(const lfp_ids *ids, uint32_t id, size_t row)
{
    lfp_id found = lfp_find_id(ids, id);
    if (LFPOOL_LIKELY(found.leaf))
        LFPOOL_STORE(lfp_row_of_id(found), (uint32_t)row, relaxed);
}

/* At a sync point. `is_shared` says that other jobs are freeing ids too. */
static inline void lfp_free_id(const lfp_ids *ids, uint32_t id, bool is_shared)
{
    lfp_id found = lfp_find_id(ids, id);
    if (LFPOOL_UNLIKELY(!found.leaf))
        return;
    lfpool_word *used = lfp_used_mask(found);
    if (is_shared)
        LFPOOL_RMW(fetch_and, used, ~lfp_bit(id), relaxed);
    else
        LFPOOL_STORE(used, LFPOOL_LOAD(used, relaxed) & ~lfp_bit(id), relaxed);
}

/* At a sync point: claims one id for a row. LFPOOL_NOT_LIVE if it is in use already. */
lfpool_result lfp_claim_id(lfp_ids *ids, uint32_t id, size_t row);

/* A fraction of every octave: from `first` to `end` out of `of`. */
typedef struct lfp_id_share {
    uint32_t first, end, of;
    uint64_t limit; /* no id is this high */
} lfp_id_share;

/* Claims the share's lowest free ids from `*next` on, which moves past them. Returns how many: less
 * than `wanted` if the share or memory runs out. In the first case `*next` reaches the limit. */
size_t lfp_claim_ids(lfp_ids *ids, lfp_id_share share, uint64_t *next, uint32_t *out,
                     size_t wanted);

/* Makes the leaves of a share's lowest `count` ids. False if memory runs out. */
bool lfp_reserve_ids(lfp_ids *ids, lfp_id_share share, size_t count);

/* At a sync point: discards the pages of the large leaves that have no id in use. */
void lfp_trim_ids(lfp_ids *ids);

void lfp_destroy_ids(lfp_ids *ids);

#endif
