/* Grows, searches and frees the index of ids.h. */
#include "ids.h"

/* New objects take no id of the first octave. That has 0, which is in no handle. */
#define FIRST_ID ((uint64_t)1 << LFP_LEAST_LEAF_BITS)

/* Smaller leaves share their pages. */
#define FIRST_ID_TO_TRIM ((uint32_t)1 << 16)

#define IDS_IN_LINE ((size_t)8 * LFP_LINE) /* of a mask */

static size_t mask_bytes_of(size_t octave)
{
    return ((size_t)1 << lfp_leaf_bits(octave)) / 8;
}

static size_t leaf_bytes(size_t octave)
{
    return mask_bytes_of(octave) + (sizeof(uint32_t) << lfp_leaf_bits(octave));
}

static size_t directory_length(size_t octave)
{
    return (size_t)(FIRST_ID << octave >> lfp_leaf_bits(octave));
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

static bool is_carved(const lfp_ids *ids, const void *node)
{
    return (uintptr_t)node - ids->buffer.first < ids->buffer.end - ids->buffer.first;
}

static void free_node(lfp_ids *ids, void *node, size_t size)
{
    if (node && !is_carved(ids, node))
        lfp_heap_free(ids->heap, LFP_FOR_BOOKKEEPING, node, size);
}

/* The directory or leaf that `link` points `offset` bytes into, which is made if need be. */
static void *add_node(lfp_ids *ids, _Atomic(void *) *link, size_t size, size_t offset)
{
    /* Acquire, here and on failure: pairs with the release below. */
    void *node = LFPOOL_LOAD(link, acquire);
    char *ours = node ? NULL : allocate_node(ids, size);
    /* Release: pairs with those, and with the acquires in lfp_find_id(). */
    if (ours && LFPOOL_CAS(link, &node, (void *)(ours + offset), acq_rel, acquire))
        return ours + offset;
    free_node(ids, ours, size);
    return node;
}

static LFP_NOINLINE bool add_leaf(lfp_ids *ids, uint32_t id)
{
    size_t octave = lfp_octave_of_id(id);
    lfp_leaf_pointer *leaves =
        add_node(ids, &ids->directories[octave], directory_length(octave) * sizeof *leaves, 0);
    return leaves && add_node(ids, &leaves[id >> lfp_leaf_bits(octave)], leaf_bytes(octave),
                              mask_bytes_of(octave));
}

static inline lfp_id find_or_add(lfp_ids *ids, uint32_t id)
{
    lfp_id found = lfp_find_id(ids, id);
    return LFPOOL_LIKELY(found.leaf) || !add_leaf(ids, id) ? found : lfp_find_id(ids, id);
}

lfpool_result lfp_adopt_ids(lfp_ids *ids, const uint32_t *given, const uint32_t *rows, size_t count)
{
    LFP_ASSERT(count <= LFP_GROUP);
    lfpool_word *masks[LFP_GROUP];
    _Atomic(uint32_t) *entries[LFP_GROUP];
    for (size_t i = 0; i < count; i++) {
        lfp_id found = find_or_add(ids, given[i]);
        if (!found.leaf)
            return LFPOOL_NO_MEMORY;
        masks[i] = lfp_used_mask(found);
        lfpool_prefetch(entries[i] = lfp_row_of_id(found));
    }
    for (size_t i = 0; i < count; i++) {
        lfpool_word *mask = masks[i];
        _Atomic(uint32_t) *entry = entries[i];
        uint64_t bit = lfp_bit(given[i]), used = LFPOOL_LOAD(mask, relaxed);
        if (used & bit) {
            lfp_free_ids(ids, given, i, false);
            return LFPOOL_NOT_LIVE;
        }
        LFPOOL_STORE(entry, rows[i], relaxed);
        LFPOOL_STORE(mask, used | bit, relaxed);
    }
    return LFPOOL_OK;
}

void lfp_free_ids(const lfp_ids *ids, const uint32_t *freed, size_t count, bool is_shared)
{
    /* No load overtakes a locked instruction, so all the lookups come first. */
    for (size_t batch; (batch = lfp_min(count, LFP_GROUP)); count -= batch, freed += batch) {
        lfpool_word *masks[LFP_GROUP];
        for (size_t i = 0; i < batch; i++) {
            lfp_id found = lfp_find_id(ids, freed[i]);
            masks[i] = LFPOOL_LIKELY(found.leaf) ? lfp_used_mask(found) : NULL;
            lfpool_prefetch(masks[i]);
        }
        for (size_t i = 0; i < batch; i++)
            if (LFPOOL_LIKELY(masks[i]) && is_shared)
                LFPOOL_RMW(fetch_and, masks[i], ~lfp_bit(freed[i]), relaxed);
            else if (LFPOOL_LIKELY(masks[i]))
                LFPOOL_STORE(masks[i], LFPOOL_LOAD(masks[i], relaxed) & ~lfp_bit(freed[i]),
                             relaxed);
    }
}

/* Moves `*next` to the share's first id from there on, and returns where its ids in that leaf end.
 * Returns 0 if there are no more. */
static inline uint64_t next_in_share(lfp_id_share share, uint64_t *next)
{
    for (*next = *next < FIRST_ID ? FIRST_ID : *next; *next < share.limit;) {
        size_t top = lfp_highest_bit(*next);
        uint64_t octave = (uint64_t)1 << top;
        uint64_t first = octave + (share.first >> (32 - top)),
                 end = octave + (share.end >> (32 - top));
        if (first == end || *next >= end) {
            *next = 2 * octave;
            continue;
        }
        *next = *next < first ? first : *next;
        uint64_t leaf_end =
            (*next | (((uint64_t)1 << lfp_leaf_bits(top + 1 - LFP_LEAST_LEAF_BITS)) - 1)) + 1;
        return end < leaf_end ? end : leaf_end;
    }
    return 0;
}

/* Lists the free ids of one leaf from `first` up to `end`, until it has at least `wanted`. */
static inline size_t list_free(const lfpool_word *used, uint64_t first, uint64_t end, uint32_t *out,
                               size_t wanted)
{
    uint32_t *next = out;
    /* Other cores have freed ids here, and a claim that waited for each line would be slow. */
    for (uint64_t line = first / IDS_IN_LINE; line * IDS_IN_LINE < end; line++)
        lfpool_prefetch(used + (line - first / IDS_IN_LINE) * (IDS_IN_LINE / LFP_GROUP));
    uint64_t ours = UINT64_MAX << first % LFP_GROUP;
    for (uint64_t group = first / LFP_GROUP * LFP_GROUP; group < end && next < out + wanted;
         ours = UINT64_MAX) {
        uint64_t free[LFP_LOADS_FIRST];
        if (end - group >= (size_t)LFP_LOADS_FIRST * LFP_GROUP && LFPOOL_LOAD(used, relaxed)) {
            LFP_UNROLL
            for (size_t i = 0; i < LFP_LOADS_FIRST; i++)
                free[i] = ~LFPOOL_LOAD(used++, relaxed);
            free[0] &= ours;
            LFP_UNROLL
            for (size_t i = 0; i < LFP_LOADS_FIRST; i++, group += LFP_GROUP)
                next = lfp_list_bits(next, (size_t)group, free[i]);
            continue;
        }
        if (end - group < LFP_GROUP)
            ours &= lfp_bit((size_t)end) - 1;
        next = lfp_list_bits(next, (size_t)group, ~LFPOOL_LOAD(used++, relaxed) & ours);
        group += LFP_GROUP;
    }
    return (size_t)(next - out);
}

/* Claims listed ids of one leaf for the rows from `row` on, and keeps those that no rival had. That
 * is a lane with the same share, or one that has used up its own. */
static inline size_t claim_listed(lfp_id start, uint32_t first, uint32_t *ids, size_t count,
                                  size_t row)
{
    uintptr_t used = (uintptr_t)lfp_used_mask(start) - first / LFP_GROUP * sizeof(lfpool_word);
    uintptr_t rows = (uintptr_t)lfp_row_of_id(start) - first * sizeof(uint32_t);
    size_t won = 0;
    for (size_t i = 0; i < count; i++)
        lfpool_prefetch((void *)(rows + ids[i] * sizeof(uint32_t)));
    /* A word at a time where its ids are many, as when a pool grows. */
    for (size_t i = 0; i < count;) {
        uint32_t id = ids[i];
        if (count - i >= 8 && ids[i + 7] / LFP_GROUP == id / LFP_GROUP) {
            uint64_t bits = 0;
            for (; i < count && ids[i] / LFP_GROUP == id / LFP_GROUP; i++)
                bits |= lfp_bit(ids[i]);
            for (bits &= ~LFPOOL_RMW(fetch_or, lfpool_mask_word(used, id), bits, relaxed); bits;
                 bits &= bits - 1)
                ids[won++] = (uint32_t)(lfp_round_down(id, LFP_GROUP) + lfp_lowest_bit(bits));
            continue;
        }
        uint64_t bit = (uint64_t)1 << (id & 63);
        if (LFPOOL_LIKELY(!(LFPOOL_RMW(fetch_or, lfpool_mask_word(used, id), bit, relaxed) & bit)))
            ids[won++] = id;
        i++;
    }
    for (size_t i = 0; i < won; i++)
        LFPOOL_STORE((_Atomic(uint32_t) *)(rows + ids[i] * sizeof(uint32_t)), (uint32_t)(row + i),
                     relaxed);
    return won;
}

size_t lfp_claim_ids(lfp_ids *ids, lfp_id_share share, uint64_t *next, uint32_t *out,
                     lfp_range rows)
{
    size_t count = 0, wanted = rows.end - rows.first;
    uint64_t first = *next;
    for (uint64_t end; count < wanted && (end = next_in_share(share, &first)); first = end) {
        lfp_id start = find_or_add(ids, (uint32_t)first);
        if (!start.leaf)
            break;
        size_t listed = list_free(lfp_used_mask(start), first, end, out + count, wanted - count);
        if (listed >= wanted - count) {
            listed = wanted - count;
            end = (uint64_t)out[wanted - 1] + 1;
        }
        count += claim_listed(start, (uint32_t)first, out + count, listed, rows.first + count);
    }
    *next = first;
    return count;
}

bool lfp_reserve_ids(lfp_ids *ids, lfp_id_share share, size_t count)
{
    for (uint64_t next = 0, reserved = 0, end; (end = next_in_share(share, &next)); next = end) {
        if (!find_or_add(ids, (uint32_t)next).leaf)
            return false;
        reserved += end - next;
        /* To the end of the octave, as the share may be divided among many lanes. */
        if (reserved >= count)
            share.limit = (uint64_t)2 << lfp_highest_bit(next);
    }
    return true;
}

/* Both are given where a leaf's memory starts. */
static void trim_leaf(lfp_ids *ids, char *start, size_t octave)
{
    if (is_carved(ids, start))
        return;
    uint64_t used = 0;
    for (size_t id = 0; !used && id >> lfp_leaf_bits(octave) == 0; id += LFP_GROUP)
        used = LFPOOL_LOAD(lfpool_mask_word((uintptr_t)start, id), relaxed);
    if (!used)
        lfp_discard((uintptr_t)start,
                    (uintptr_t)start + lfp_round_up(leaf_bytes(octave), LFP_REGION_SIZE));
}

static void free_leaf(lfp_ids *ids, char *start, size_t octave)
{
    free_node(ids, start, leaf_bytes(octave));
}

/* Visits an octave's leaves, and returns its directory. At a sync point, so it loads relaxed. */
static lfp_leaf_pointer *visit_leaves(lfp_ids *ids, size_t octave,
                                      void (*visit)(lfp_ids *, char *, size_t))
{
    lfp_leaf_pointer *leaves = LFPOOL_LOAD(&ids->directories[octave], relaxed);
    for (size_t i = directory_length(octave) / 2; leaves && i < directory_length(octave); i++) {
        char *leaf = LFPOOL_LOAD(&leaves[i], relaxed);
        if (leaf)
            visit(ids, leaf - mask_bytes_of(octave), octave);
    }
    return leaves;
}

void lfp_trim_ids(lfp_ids *ids)
{
    for (size_t octave = lfp_octave_of_id(FIRST_ID_TO_TRIM); octave < LFP_ID_OCTAVES; octave++)
        visit_leaves(ids, octave, trim_leaf);
}

void lfp_destroy_ids(lfp_ids *ids)
{
    for (size_t octave = 0; octave < LFP_ID_OCTAVES; octave++)
        free_node(ids, visit_leaves(ids, octave, free_leaf),
                  directory_length(octave) * sizeof(lfp_leaf_pointer));
}
