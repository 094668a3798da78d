/* The ids in an entity pool's handles: which are in use, and the row of each.
 *
 * Each lane takes the lowest free ids of its own share, which is one fraction of every octave. So a
 * lane's next id depends only on what the pool holds, and not on what other lanes are doing. Ids
 * can thus be sparse, and the index has two levels: each octave has a directory of leaves, and only
 * the leaves that are used exist. Any thread may add one. None is freed before the pool is. */
#ifndef LFP_IDS_H
#define LFP_IDS_H

#include "../core/layout.h"

/* It points to the row of each of a leaf's ids. Just before those lies the mask of the ids in use.
 * The row of a free id is stale. */
typedef _Atomic(void *) lfp_leaf_pointer;

#define LFP_LEAST_LEAF_BITS 6
#define LFP_ID_OCTAVES (32 - LFP_LEAST_LEAF_BITS + 1)

/* Zeros, with a heap, are an empty index. */
typedef struct lfp_ids {
    _Atomic(void *) directories[LFP_ID_OCTAVES];
    lfp_heap *heap;
    lfp_range buffer;       /* memory that is used first: the caller's, or for initial_objects */
    _Atomic(size_t) carved; /* of that */
    atomic_bool wants_trim;
} lfp_ids;

/* The ids below 64 count as one octave, the first. */
static inline size_t lfp_octave_of_id(uint32_t id)
{
    return lfp_highest_bit(id | 63) + 1 - LFP_LEAST_LEAF_BITS;
}

/* An octave has 16 leaves, where that makes them neither tiny nor huge. */
static inline size_t lfp_leaf_bits(size_t octave)
{
    static const uint8_t bits[LFP_ID_OCTAVES] = {6,  6,  6,  6,  6,  6,  7,  8,  9,
                                                 10, 11, 12, 13, 13, 13, 13, 13, 13,
                                                 13, 13, 13, 13, 13, 13, 13, 13, 13};
    return bits[octave];
}

/* An id, with its leaf. */
typedef struct lfp_id {
    _Atomic(uint32_t) *leaf; /* NULL if that does not exist */
    size_t index, leaf_bits;
} lfp_id;

static inline lfp_id lfp_find_id(const lfp_ids *ids, uint32_t id)
{
    size_t octave = lfp_octave_of_id(id), bits = lfp_leaf_bits(octave), number = id >> bits;
    /* Acquire, both: they pair with the release in add_node(), so the memory is there. A directory
     * has room for the lower octaves' leaves too, which saves a subtraction. */
    lfp_leaf_pointer *leaves = LFPOOL_LOAD(&ids->directories[octave], acquire);
    return (lfp_id){LFPOOL_LIKELY(leaves) ? LFPOOL_LOAD(&leaves[number], acquire) : NULL,
                    id - (number << bits), bits};
}

/* Both are read and written relaxed: a claim only picks a winner, and whoever reads a row then
 * checks the handle there. */
static inline lfpool_word *lfp_used_mask(lfp_id id)
{
    return lfpool_mask_word((uintptr_t)id.leaf - ((size_t)1 << id.leaf_bits) / 8, id.index);
}

static inline _Atomic(uint32_t) *lfp_row_of_id(lfp_id id)
{
    return id.leaf + id.index;
}

/* At a sync point. `is_shared` says that other jobs are freeing ids too. Both ignore an id
 * that has no leaf, which only a forbidden overlap can leave in a row. */
void lfp_free_ids(const lfp_ids *ids, const uint32_t *freed, size_t count, bool is_shared);

static inline void lfp_free_id(const lfp_ids *ids, uint32_t id)
{
    lfp_id found = lfp_find_id(ids, id);
    if (LFPOOL_LIKELY(found.leaf))
        LFPOOL_STORE(lfp_used_mask(found),
                     LFPOOL_LOAD(lfp_used_mask(found), relaxed) & ~lfp_bit(id), relaxed);
}

/* At a sync point: claims up to 64 given ids, each for its row, or none of them. LFPOOL_NOT_LIVE
 * if one is in use already. */
lfpool_result lfp_adopt_ids(lfp_ids *ids, const uint32_t *given, const uint32_t *rows,
                            size_t count);

/* A fraction of every octave: from `first` to `end` out of 2^32. */
typedef struct lfp_id_share {
    uint64_t first, end;
    uint64_t limit; /* no id is this high */
} lfp_id_share;

#define LFP_SURPLUS_IDS (LFP_LOADS_FIRST * LFP_GROUP)

/* Claims the share's lowest free ids from `*next` on, which moves past them, one for each of
 * `rows`. Returns how many: less if the share or memory runs out. In the first case `*next` reaches
 * the limit. `out` has room for LFP_SURPLUS_IDS more than are wanted. */
size_t lfp_claim_ids(lfp_ids *ids, lfp_id_share share, uint64_t *next, uint32_t *out,
                     lfp_range rows);

/* Makes the leaves of a share's lowest `count` ids. False if memory runs out. */
bool lfp_reserve_ids(lfp_ids *ids, lfp_id_share share, size_t count);

/* At a sync point: discards the pages of the large leaves that have no id in use. */
void lfp_trim_ids(lfp_ids *ids);

void lfp_destroy_ids(lfp_ids *ids);

#endif
