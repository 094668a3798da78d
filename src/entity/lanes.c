/* Claims, prepares and gathers the segments of lanes.h. */
#include "lanes.h"

#include <string.h>

#include "../os/sanitizers.h"
#include "gate.h"
#include "sort.h"
#include "timers.h"

/* The most bytes of rows that a lane prepares ahead of need. */
#define MOST_AHEAD ((size_t)32 << 10)

/* So many births with no advance, most of them retired, are taken for a mistake. */
#define NEVER_ADVANCED ((size_t)1 << 20)

/* Later threads share this many fractions of the ids. */
#define THREAD_SHARES 8

#define ONE_SPARE ((uint64_t)1 << 48)
#define ONE_PART ((uint64_t)1 << 40) /* in `next_id` */

_Static_assert(LFP_LONGEST_SEGMENT < 1024, "a segment's key has 10 bits for its length");

/* ---- Lanes ---- */

lfp_lane *lfp_make_lane(lfp_entity_pool *pool, uint32_t number)
{
    lfp_lane *lane = lfp_find_lane(pool, number);
    if (LFPOOL_LIKELY(lane) ||
        !lfp_array_extend(&pool->lanes, pool->rows.heap, lfp_lane_index(number) + 1))
        return lane;
    return lfp_find_lane(pool, number);
}

lfp_spawner lfp_thread_spawner(lfp_entity_pool *pool, lfp_entity_cache *cache)
{
    uintptr_t self = lfpool_thread_pointer();
    uint64_t phase = lfp_phase(pool);
    if (cache && lfp_is_recent(&cache->of_thread, self, phase))
        return (lfp_spawner){cache->of_thread.lane, cache->thread_lane_number, 0};

    /* Relaxed, all three: any lane is safe for any thread. */
    uintptr_t first = LFPOOL_LOAD(&pool->first_thread, relaxed);
    bool is_first = (!first && LFPOOL_CAS(&pool->first_thread, &first, self, relaxed, relaxed)) ||
                    first == self;
    uint32_t later =
        is_first || !cache ? 0 : LFPOOL_RMW(fetch_add, &pool->later_threads, 1, relaxed);
    uint32_t number = is_first ? 0 : 1 + later % (LFP_FIRST_PART_LANE - 1);
    lfp_lane *lane = lfp_make_lane(pool, number);
    if (cache && lane) {
        cache->of_thread = (lfp_recent_lane){self, phase, lane, NULL};
        cache->thread_lane_number = number;
    }
    return (lfp_spawner){lane, number, 0};
}

/* Lane 0 has the first quarter of each octave, later threads the second, and the parts the rest. */
static lfp_id_share share_of(const lfp_entity_pool *pool, lfp_spawner spawner)
{
    uint64_t limit = (uint64_t)1 << (32 - lfp_naming_of(pool).tag_bits);
    uint64_t index = 0, of = 4;
    if (spawner.parts) {
        index = spawner.parts + spawner.number - LFP_FIRST_PART_LANE;
        of = 2 * (uint64_t)spawner.parts;
    } else if (spawner.number) {
        index = THREAD_SHARES + (spawner.number - 1) % THREAD_SHARES;
        of *= THREAD_SHARES;
    }
    return (lfp_id_share){(index << 32) / of, ((index + 1) << 32) / of, limit};
}

bool lfp_reserve_lanes(lfp_entity_pool *pool, size_t count)
{
    lfp_spawner thread = {NULL, 0, 0}, part = {NULL, LFP_FIRST_PART_LANE, 1};
    return lfp_reserve_ids(&pool->ids, share_of(pool, thread), count) &&
           lfp_reserve_ids(&pool->ids, share_of(pool, part), count);
}

/* ---- Claiming a segment ---- */

/* A thread that has used up its share goes on to all the ids, as a second lap of `next_id`. A part
 * does not, as the timing of other parts would then decide which it got. */
static size_t claim_ids_for(lfp_entity_pool *pool, lfp_spawner spawner, uint32_t *ids,
                            lfp_range rows)
{
    lfp_id_share share = share_of(pool, spawner);
    uint64_t hint = LFPOOL_LOAD(&spawner.lane->next_id, relaxed);
    /* With another number of parts, the lane had another share. */
    uint64_t next = hint / ONE_PART == spawner.parts ? hint % ONE_PART : 0;
    size_t count = lfp_claim_ids(&pool->ids, share, &next, ids, rows);
    rows.first += count;
    if (rows.first < rows.end && next >= share.limit && !spawner.parts) {
        next -= share.limit;
        count += lfp_claim_ids(&pool->ids, (lfp_id_share){0, (uint64_t)1 << 32, share.limit}, &next,
                               ids + count, rows);
        next += share.limit;
    }
    LFPOOL_STORE(&spawner.lane->next_id, spawner.parts * ONE_PART + next, relaxed);
    return count;
}

static void fill_elements(char *first, size_t stride, size_t count, const void *prototype,
                          size_t size)
{
    if (!prototype || size < stride)
        memset(first, 0, prototype ? stride : count * stride);
    if (!prototype)
        return;
    memcpy(first, prototype, size);
    for (size_t done = 1; done < count; done *= 2)
        memcpy(first + done * stride, first, lfp_min(done, count - done) * stride);
}

void lfp_fill_array(const lfp_entity_pool *pool, lfp_run run, size_t array)
{
    const lfpool_config *config = &pool->base.config;
    lfpool_column column = array == LFP_OBJECTS
                               ? (lfpool_column){NULL, config->object_size, config->prototype}
                               : config->columns[array - LFP_FIRST_COLUMN];
    fill_elements(lfp_element((lfp_row){run.block, run.first}, array),
                  run.block->arrays[array].size, run.end - run.first, column.prototype,
                  column.size);
}

static void prepare_rows(lfp_entity_pool *pool, lfp_run run, const uint32_t *ids)
{
    const lfpool_config *config = &pool->base.config;
    lfp_naming naming = lfp_naming_of(pool);
    lfpool_word *handles = lfp_word_of((lfp_row){run.block, run.first}, LFP_HANDLES);
    for (size_t i = 0; i < run.end - run.first; i++)
        LFPOOL_STORE(&handles[i], (uint64_t)(ids[i] << naming.tag_bits | naming.tag) << 32,
                     relaxed);
    /* If the first timer is set just now, these rows have never had one. */
    if (lfp_has_timers(pool)) {
        uint64_t timer = config->lifetime ? lfp_make_timer(lfp_clock(pool), config->lifetime) : 0;
        for (size_t row = run.first; row < run.end; row++)
            LFPOOL_STORE(lfp_word_of((lfp_row){run.block, row}, LFP_TIMERS), timer, relaxed);
    }
    /* Any slot will do. A birth that overlaps a sync point may land in a row that it never linked,
     * and no hook or snapshot must then find a null pointer. */
    const lfp_slots *slots = &pool->base.slots;
    void *any = config->packed ? NULL : lfp_object_at(slots, lfp_slot_at(slots, 0));
    for (size_t row = run.first; any && row < run.end; row++)
        LFPOOL_STORE((lfpool_entry *)lfp_element((lfp_row){run.block, row}, LFP_OBJECTS), any,
                     relaxed);
    if (pool->uses_marks)
        memset(lfp_flags_of((lfp_row){run.block, run.first}), 0, run.end - run.first);
    for (size_t array = LFP_OBJECTS;
         config->packed && array < LFP_FIRST_COLUMN + config->column_count; array++)
        lfp_fill_array(pool, run, array);
}

/* The lane's guess at how many more rows it will need in this frame. */
static size_t likely_need(const lfp_entity_pool *pool, const lfp_lane *lane)
{
    size_t prepared = LFPOOL_LOAD(&lane->prepared, relaxed),
           expected = LFPOOL_LOAD(&lane->expected, relaxed);
    size_t need =
        prepared < expected ? expected - prepared : lfp_max(prepared / 8, lfp_min(prepared, 16));
    return lfp_min(need, MOST_AHEAD / pool->rows.row_size);
}

/* Rows that are claimed ahead of need come out of the spare eighth of the table, so a pool that was
 * sized for its objects never grows for want of them. Relaxed: it publishes nothing. */
static size_t take_spare(lfp_entity_pool *pool, size_t wanted)
{
    size_t spare = LFPOOL_LOAD(&pool->spare, relaxed), taken;
    do
        taken = lfp_min(wanted, spare - spare / 2);
    while (taken && !LFPOOL_CAS(&pool->spare, &spare, spare - taken, relaxed, relaxed));
    return taken;
}

static void add_spare(lfp_entity_pool *pool, size_t count)
{
    if (count)
        LFPOOL_RMW(fetch_add, &pool->spare, count, relaxed);
}

static uint64_t segment_key(uint32_t lane, lfp_run run)
{
    return (uint64_t)lane << 42 | (uint64_t)run.first << 10 | (run.end - run.first);
}

/* Moves the tail past up to `count` rows of one block. Relaxed: the rows are vacant, and the gate
 * publishes the key. */
static lfp_run claim_rows(lfp_entity_pool *pool, uint32_t lane, size_t count)
{
    uint64_t tail = LFPOOL_LOAD(&pool->tail, relaxed);
    lfp_run run;
    do {
        run.first = run.end = lfp_index_of(tail);
        if (!(run.block = lfp_rows_extend(&pool->rows, run.first)))
            return run;
        run.end += lfp_min(count, run.block->rows.end - run.first);
    } while (!LFPOOL_CAS(&pool->tail, &tail, lfp_tagged(lfp_tag_of(tail) + 1, run.end), relaxed,
                         relaxed));
    if (pool->base.must_reveal)
        lfp_annotate_take(&pool->rows);
    *lfp_key_at(&pool->rows, lfp_tag_of(tail)) = segment_key(lane, run);
    if (run.first && run.first == run.block->rows.first)
        add_spare(pool, (run.block->rows.end - run.first) / 8);
    return run;
}

static lfp_range fill_lane(lfp_entity_pool *pool, lfp_spawner spawner, size_t wanted)
{
    lfp_lane *lane = spawner.lane;
    /* Relaxed: the last segment is used up, so it publishes nothing, and its rows were not spare.
     */
    uint64_t last = LFPOOL_LOAD(&lane->segment, relaxed);
    if (last && !lfp_rows_left(last) && LFPOOL_CAS(&lane->segment, &last, 0, relaxed, relaxed))
        add_spare(pool, (size_t)(last / ONE_SPARE));

    wanted = lfp_min(wanted, LFP_LONGEST_SEGMENT);
    size_t need = lfp_min(likely_need(pool, lane), LFP_LONGEST_SEGMENT);
    size_t spare = take_spare(pool, need - lfp_min(need, wanted));
    lfp_run run = claim_rows(pool, spawner.number, wanted + spare);
    uint32_t ids[LFP_LONGEST_SEGMENT + LFP_SURPLUS_IDS];
    run.end = run.first + claim_ids_for(pool, spawner, ids, (lfp_range){run.first, run.end});
    if (run.first < run.end)
        prepare_rows(pool, run, ids);
    LFPOOL_STORE(&lane->prepared,
                 (uint32_t)(LFPOOL_LOAD(&lane->prepared, relaxed) + run.end - run.first), relaxed);

    size_t next = lfp_min(run.first + wanted, run.end), left = run.end - next;
    add_spare(pool, spare - left);
    if (pool->base.must_reveal)
        lfp_annotate_give(lane);
    uint64_t empty = 0;
    /* Release: pairs with the acquires in lfp_take_prepared(). If a rival's segment is there, the
     * rest of this one stays unused. */
    if (left)
        LFPOOL_CAS(&lane->segment, &empty, left * (ONE_SPARE + LFP_ONE_LEFT) + next, release,
                   relaxed);
    return (lfp_range){run.first, next};
}

/* Looks each time that the frame's births have doubled. */
static void check_for_advance(const lfp_entity_pool *pool, size_t from, size_t to)
{
    size_t count = lfp_count(pool);
    if (to < count + NEVER_ADVANCED ||
        lfp_highest_bit((from - count) | 1) == lfp_highest_bit(to - count))
        return;
    if (lfp_rows_count(&pool->rows, (lfp_range){0, to}, LFP_RETIRED) > (to - count) / 2)
        lfp_report_misuse(&pool->base, LFPOOL_NEVER_ADVANCED, NULL);
}

lfp_range lfp_claim_segment(lfp_entity_pool *pool, lfp_spawner spawner, size_t wanted)
{
    if (!lfp_enter_gate(pool))
        return (lfp_range){0, 0};
    lfp_range taken = fill_lane(pool, spawner, wanted);
    size_t tail = lfp_tail(pool);
    lfp_leave_gate(pool);
    if (taken.first < taken.end)
        check_for_advance(pool, taken.first, tail);
    return taken;
}

/* ---- Sync points ---- */

static bool is_lower(const lfp_rows *rows, uint64_t a, uint64_t b)
{
    (void)rows;
    return a < b;
}

/* Lists a segment's births in the queue, from `count` on, and returns the new count. */
static size_t list_births(lfp_entity_pool *pool, lfp_range rows, size_t count)
{
    const lfpool_word *handles = lfp_word_of(lfp_row_at(&pool->rows, rows.first), LFP_HANDLES);
    for (size_t row = rows.first; row < rows.end;) {
        /* As far as the queue's entries lie side by side. */
        uint32_t *first = lfp_queue_at(&pool->rows, count), *next = first;
        size_t end =
            row + lfp_min(rows.end - row, lfp_block_of(&pool->rows, count)->rows.end - count);
        for (; row < end; row++) {
            uint64_t word = LFPOOL_LOAD(handles++, relaxed);
            if (LFPOOL_LIKELY(lfp_is_born(word))) {
                *next++ = (uint32_t)row;
            } else if (word) {
                lfp_free_id(&pool->ids, lfp_id_in(pool, word >> 32));
                lfp_set_handle(lfp_row_at(&pool->rows, row), 0);
            }
        }
        count += (size_t)(next - first);
    }
    return count;
}

/* Relaxed: the gate orders it. */
static void empty_lane(lfp_lane *lane, size_t births)
{
    LFPOOL_STORE(&lane->segment, 0, relaxed);
    LFPOOL_STORE(&lane->next_id, 0, relaxed);
    LFPOOL_STORE(&lane->next_slot, 0, relaxed);
    LFPOOL_STORE(&lane->prepared, 0, relaxed);
    LFPOOL_STORE(&lane->expected, (uint32_t)births, relaxed);
}

size_t lfp_gather_births(lfp_entity_pool *pool, size_t first)
{
    size_t segments = lfp_segment_count(pool), count = 0;
    for (; first + count < lfp_count(pool); count++)
        *lfp_queue_at(&pool->rows, count) = (uint32_t)(first + count);
    lfp_sort_keys(&pool->rows, segments, is_lower);
    /* Other cores wrote them last. */
    for (size_t index = 0; index < lfp_min(segments, 16); index++) {
        lfp_segment segment = lfp_segment_at(pool, index);
        lfpool_prefetch(lfp_find_lane(pool, segment.lane));
        for (lfp_row row = lfp_row_at(&pool->rows, segment.rows.first);
             row.number < segment.rows.end; row.number += 8)
            lfpool_prefetch(lfp_word_of(row, LFP_HANDLES));
    }
    for (size_t index = 0; index < segments;) {
        uint32_t number = lfp_segment_at(pool, index).lane;
        size_t before = count;
        for (lfp_segment segment;
             index < segments && (segment = lfp_segment_at(pool, index)).lane == number; index++)
            count = list_births(pool, segment.rows, count);
        lfp_lane *lane = lfp_find_lane(pool, number);
        if (lane)
            empty_lane(lane, count - before);
    }
    if (LFPOOL_LOAD(&pool->first_thread, relaxed)) {
        LFPOOL_STORE(&pool->threads_before, LFPOOL_LOAD(&pool->later_threads, relaxed) + 1,
                     relaxed);
        LFPOOL_STORE(&pool->first_thread, 0, relaxed);
        LFPOOL_STORE(&pool->later_threads, 0, relaxed);
    }
    return count;
}

void lfp_restart_lanes(lfp_entity_pool *pool, size_t count)
{
    /* Relaxed: the gate orders them. */
    LFPOOL_STORE(&pool->count, count, relaxed);
    LFPOOL_STORE(&pool->tail, lfp_tagged(0, count), relaxed);
    size_t used =
        count ? lfp_block_of(&pool->rows, count - 1)->rows.end : pool->rows.shape.first_count;
    LFPOOL_STORE(&pool->spare, used / 8, relaxed);
}

void lfp_adopt_births(lfp_entity_pool *pool, uint32_t lane, size_t count)
{
    while (count) {
        lfp_run run = claim_rows(pool, lane, lfp_min(count, LFP_LONGEST_SEGMENT));
        LFP_ASSERT(run.block);
        count -= run.end - run.first;
    }
}
