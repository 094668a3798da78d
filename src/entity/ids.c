/* Grows, searches and frees the index of ids.h. */
#include "ids.h"

/* New objects take no id of the first octave. That has 0, which is in no handle. */
#define FIRST_ID ((uint64_t)1 << LFP_LEAST_LEAF_BITS)

/* Smaller leaves share their pages. */
#define FIRST_ID_TO_TRIM ((uint32_t)1 << 16)

static size_t leaf_bytes(lfp_id_place place)
{
    size_t size = (size_t)1 << place.leaf_bits;
    return size / 8 + size * sizeof(uint32_t);
}

static uint32_t first_id_of(size_t octave)
{
    return octave ? (uint32_t)FIRST_ID << (octave - 1) : 0;
}

static size_t leaf_count(lfp_id_place place)
{
    return lfp_max(first_id_of(place.octave) >> place.leaf_bits, 1);
}

static void *allocate_node(lfp_ids *ids, size_t size)
{
    size_t lines = lfp_round_up(size, LFP_LINE);
    /* Relaxed: it only keeps rivals apart. */
    size_t carved = LFPOOL_LOAD(&ids->carved, relaxed);
    while (ids->buffer.end - ids->buffer.first - carved >= lines)
        if (LFPOOL_CAS(&ids->carved, &carved, carved + lines, relaxed, relaxed))
            return (void *)(ids->buffer.first + carved);
    return lfp_heap_allocate(ids->heap, LFP_FOR_BOOKKEEPING, size);
}

static void free_node(lfp_ids *ids, void *node, size_t size)
{
    if (node && (uintptr_t)node - ids->buffer.first >= ids->buffer.end - ids->buffer.first)
        lfp_heap_free(ids->heap, LFP_FOR_BOOKKEEPING, node, size);
}

/* The directory or leaf that `link` points to, which is made if need be. */
static void *add_node(lfp_ids *ids, _Atomic(void *) *link, size_t size)
{
    /* Acquire, here and on failure: pairs with the release below. */
    void *node = LFPOOL_LOAD(link, acquire);
    void *ours = node ? NULL : allocate_node(ids, size);
    /* Release: pairs with those, and with the acquires in lfp_find_id(). */
    if (ours && LFPOOL_CAS(link, &node, ours, acq_rel, acquire))
        return ours;
    free_node(ids, ours, size);
    return node;
}

static LFP_NOINLINE bool add_leaf(lfp_ids *ids, uint32_t id)
{
    lfp_id_place place = lfp_place_of_id(id);
    lfp_leaf_pointer *leaves =
        add_node(ids, &ids->directories[place.octave], leaf_count(place) * sizeof *leaves);
    return leaves && add_node(ids, &leaves[place.leaf], leaf_bytes(place));
}

static inline lfp_id find_or_add(lfp_ids *ids, uint32_t id)
{
    lfp_id found = lfp_find_id(ids, id);
    return LFPOOL_LIKELY(found.leaf) || !add_leaf(ids, id) ? found : lfp_find_id(ids, id);
}

lfpool_result lfp_claim_id(lfp_ids *ids, uint32_t id, size_t row)
{
    lfp_id found = find_or_add(ids, id);
    if (!found.leaf)
        return LFPOOL_NO_MEMORY;
    uint64_t used = LFPOOL_LOAD(lfp_used_mask(found), relaxed);
    if (used & lfp_bit(id))
        return LFPOOL_NOT_LIVE;
    LFPOOL_STORE(lfp_used_mask(found), used | lfp_bit(id), relaxed);
    LFPOOL_STORE(lfp_row_of_id(found), (uint32_t)row, relaxed);
    return LFPOOL_OK;
}

/* Moves `*next` to the share's first id from there on, and returns where its ids in that leaf end.
 * Returns 0 if there are no more. */
static uint64_t next_in_share(lfp_id_share share, uint64_t *next)
{
    for (*next = *next < FIRST_ID ? FIRST_ID : *next; *next < share.limit;) {
        uint64_t octave = (uint64_t)1 << lfp_highest_bit(*next);
        uint64_t first = octave + octave * share.first / share.of,
                 end = octave + octave * share.end / share.of;
        if (first == end || *next >= end) {
            *next = 2 * octave;
            continue;
        }
        *next = *next < first ? first : *next;
        uint64_t leaf_end =
            (*next | (((uint64_t)1 << lfp_place_of_id((uint32_t)*next).leaf_bits) - 1)) + 1;
        return end < leaf_end ? end : leaf_end;
    }
    return 0;
}

/* Claims up to `wanted` ids of one leaf, from `*next` up to `end`. `start` is the first of them. */
static size_t claim_in_leaf(lfp_id start, uint64_t *next, uint64_t end, uint32_t *out,
                            size_t wanted)
{
    size_t count = 0;
    lfpool_word *used = lfp_used_mask(start);
    uint64_t group = *next / LFP_GROUP * LFP_GROUP, ours = UINT64_MAX << *next % LFP_GROUP;
    for (; group < end; group += LFP_GROUP, used++, ours = UINT64_MAX) {
        uint64_t free = ~LFPOOL_LOAD(used, relaxed) & ours;
        if (!free)
            continue;
        if (end - group < LFP_GROUP)
            free &= lfp_bit((size_t)end) - 1;
        if (wanted - count < LFP_GROUP)
            free = lfp_lowest_bits(free, wanted - count);
        /* A rival for the same ids is a lane of the same share, or one that has run out. */
        free &= ~LFPOOL_RMW(fetch_or, used, free, relaxed);
        for (; free; free &= free - 1)
            out[count++] = (uint32_t)(group + lfp_lowest_bit(free));
        if (count == wanted)
            break;
    }
    *next = count == wanted ? (uint64_t)out[count - 1] + 1 : end;
    return count;
}

size_t lfp_claim_ids(lfp_ids *ids, lfp_id_share share, uint64_t *next, uint32_t *out, size_t wanted)
{
    size_t count = 0;
    for (uint64_t end; count < wanted && (end = next_in_share(share, next));) {
        lfp_id start = find_or_add(ids, (uint32_t)*next);
        if (!start.leaf)
            break;
        count += claim_in_leaf(start, next, end, out + count, wanted - count);
    }
    return count;
}

bool lfp_reserve_ids(lfp_ids *ids, lfp_id_share share, size_t count)
{
    for (uint64_t next = 0, reserved = 0, end;
         reserved < count && (end = next_in_share(share, &next)); next = end) {
        if (!find_or_add(ids, (uint32_t)next).leaf)
            return false;
        reserved += end - next;
    }
    return true;
}

static void trim_leaf(lfp_ids *ids, void *leaf, lfp_id_place place)
{
    (void)ids;
    uint64_t used = 0;
    for (size_t id = 0; !used && id >> place.leaf_bits == 0; id += LFP_GROUP)
        used = LFPOOL_LOAD(lfpool_mask_word((uintptr_t)leaf, id), relaxed);
    if (!used)
        lfp_discard((uintptr_t)leaf,
                    (uintptr_t)leaf + lfp_round_up(leaf_bytes(place), LFP_REGION_SIZE));
}

static void free_leaf(lfp_ids *ids, void *leaf, lfp_id_place place)
{
    free_node(ids, leaf, leaf_bytes(place));
}

/* Visits an octave's leaves, and returns its directory. At a sync point, so it loads relaxed. */
static lfp_leaf_pointer *visit_leaves(lfp_ids *ids, lfp_id_place place,
                                      void (*visit)(lfp_ids *, void *, lfp_id_place))
{
    lfp_leaf_pointer *leaves = LFPOOL_LOAD(&ids->directories[place.octave], relaxed);
    for (size_t i = 0; leaves && i < leaf_count(place); i++) {
        void *leaf = LFPOOL_LOAD(&leaves[i], relaxed);
        if (leaf)
            visit(ids, leaf, place);
    }
    return leaves;
}

void lfp_trim_ids(lfp_ids *ids)
{
    for (uint32_t id = FIRST_ID_TO_TRIM; id && !ids->buffer.end; id *= 2)
        visit_leaves(ids, lfp_place_of_id(id), trim_leaf);
}

void lfp_destroy_ids(lfp_ids *ids)
{
    for (size_t octave = 0; octave < sizeof ids->directories / sizeof *ids->directories; octave++) {
        lfp_id_place place = lfp_place_of_id(first_id_of(octave));
        free_node(ids, visit_leaves(ids, place, free_leaf),
                  leaf_count(place) * sizeof(lfp_leaf_pointer));
    }
}
