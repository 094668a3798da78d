/* Unbuilds slots and discards their pages: see trim.h. */
#include "trim.h"

#include "../os/os.h"
#include "../os/sanitizers.h"
#include "growth.h"
#include "header.h"

/* The most slots that are claimed at once while their pages are discarded. Under a cap it is a
 * small share, as acquires cannot have them meanwhile. */
#define LONGEST_RUN ((size_t)1 << 16)
#define RUNS_IN_A_CAP 32

static void unbuild(lfpool *pool, lfp_slot_set built)
{
    /* First, so that a hook that never returns does not run twice. Relaxed: see lfp_build(). */
    LFPOOL_RMW(fetch_and, lfp_built_mask(built.start), ~built.bits, relaxed);
    lfp_raise(&pool->most_built, lfp_total(pool));
    LFPOOL_RMW(fetch_sub, &pool->total, lfp_count_bits(built.bits), relaxed);
    if (!pool->is_watched && !pool->config.destruct)
        return;
    for (; built.bits; built.bits &= built.bits - 1) {
        void *object = lfp_object_at(&pool->slots, lfp_lowest_slot(built));
        lfp_annotate_reveal(object, lfp_body_size(pool));
        if (pool->config.destruct)
            pool->config.destruct(object, pool->config.context);
        lfp_annotate_give(object);
    }
}

void lfp_destruct_all(lfpool *pool)
{
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(&pool->slots, &next, &set);)
        for (uint64_t built; (built = lfp_built_in(set));)
            unbuild(pool, (lfp_slot_set){set.start, lfp_lowest_bits(built, lfp_most_claims(pool))});
}

/* Unbuilds all the free slots but the lowest `kept`. Returns the end of the last set that it
 * changed, or 0. */
static size_t unbuild_free_slots(lfpool *pool, size_t kept)
{
    lfp_slots *slots = &pool->slots;
    size_t end = 0;
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(slots, &next, &set);) {
        uint64_t idle = lfp_unclaimed_in(set) & lfp_built_in(set);
        uint64_t spared = lfp_lowest_bits(idle, kept);
        kept -= lfp_count_bits(spared);
        for (idle &= ~spared; idle; end = next) {
            lfp_slot_set claimed = {set.start, lfp_lowest_bits(idle, lfp_most_claims(pool))};
            idle &= ~claimed.bits;
            claimed.bits = lfp_claim_sound(pool, claimed);
            unbuild(pool, (lfp_slot_set){set.start, lfp_built_in(claimed)});
            lfp_give_back(slots, claimed);
        }
    }
    return end;
}

static size_t count_claimed(const lfp_slots *slots)
{
    size_t count = 0;
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(slots, &next, &set);)
        count += lfp_count_bits(lfp_in_circulation(set));
    return count;
}

/* Claims up to `most` unbuilt slots in a row, from `first` on and within its block. Returns where
 * they end. */
static size_t claim_run(lfp_slots *slots, size_t first, size_t most)
{
    size_t end = first + lfp_min(most, lfp_slot_at(slots, first).block->slots.end - first);
    lfp_slot_set set;
    for (size_t next = first; first < end && lfp_slots_next_set(slots, &next, &set); first = next) {
        next = lfp_min(next, end);
        set.bits = lfp_bit_range(first, next - first);
        lfp_slot_set claimed = {set.start, lfp_unclaimed_in(set) & ~lfp_built_in(set)};
        claimed.bits = lfp_claim(claimed);
        size_t length =
            lfp_run_length((claimed.bits & ~lfp_built_in(claimed)) >> first % LFP_GROUP);
        if (first + length < next) {
            claimed.bits &= UINT64_MAX << (first + length) % LFP_GROUP;
            lfp_give_back(slots, claimed);
            return first + length;
        }
    }
    return first;
}

static void give_back_run(lfp_slots *slots, lfp_range run)
{
    lfp_slot_set set;
    for (size_t next = run.first; next < run.end && lfp_slots_next_set(slots, &next, &set);) {
        if (next > run.end)
            set.bits &= lfp_bit(run.end) - 1;
        lfp_unclaim(set);
    }
    lfp_slots_rewind(slots, run.first);
}

/* A free slot's header and note may become zeros. */
static size_t discard_run(const lfp_slots *slots, lfp_range run)
{
    const lfp_layout *layout = &slots->layout;
    const lfp_block *block = lfp_slot_at(slots, run.first).block;
    uintptr_t objects = block->objects - layout->header_size;
    return lfp_discard(objects + run.first * layout->stride, objects + run.end * layout->stride) +
           lfp_discard(block->notes + run.first * layout->note_size,
                       block->notes + run.end * layout->note_size);
}

/* Discards the pages of each run of unbuilt slots that begins before `end`. */
static size_t discard_unbuilt(lfpool *pool, size_t end)
{
    lfp_slots *slots = &pool->slots;
    /* A long run is done in pieces, which overlap so that no page falls between two. */
    size_t overlap = lfp_os_page_size() / slots->layout.stride + 1;
    size_t longest =
        pool->is_capped ? lfp_min(slots->layout.limit / RUNS_IN_A_CAP, LONGEST_RUN) : LONGEST_RUN;
    longest = lfp_max(longest, 2 * overlap);

    size_t bytes = 0;
    lfp_slot_set set;
    for (size_t next = 0; next < end && lfp_slots_next_set(slots, &next, &set);) {
        set.bits = lfp_unclaimed_in(set) & ~lfp_built_in(set);
        if (!set.bits)
            continue;
        lfp_range run = {lfp_lowest_slot(set).number, 0};
        run.end = claim_run(slots, run.first, longest);
        bytes += discard_run(slots, run);
        give_back_run(slots, run);
        next = run.end - run.first == longest ? run.end - overlap : lfp_max(run.end, run.first + 1);
    }
    return bytes;
}

size_t lfp_trim_slots(lfpool *pool)
{
    lfp_slots *slots = &pool->slots;
    /* So that growth fills the holes that this makes. Relaxed: a hint. */
    LFPOOL_STORE(&slots->frontier, 0, relaxed);
    size_t least = slots->layout.initial_objects;
    size_t end = unbuild_free_slots(pool, least - lfp_min(least, count_claimed(slots)));
    /* Or the kernel would fill the gaps again, to make huge pages. */
    if (end)
        lfp_slots_refuse_huge_pages(slots);
    /* To the end of the block, as a huge page may reach past the last slot that was built. */
    return end ? discard_unbuilt(pool, lfp_slot_at(slots, end - 1).block->slots.end) : 0;
}
