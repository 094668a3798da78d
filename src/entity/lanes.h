/* Lanes: where new objects lie until the next advance.
 *
 * Each part that calls lfpool_acquire_in has a lane, and so has each thread that makes other
 * acquires. A lane claims a segment of rows at the table's tail, and prepares them all at once: it
 * gives each an id, a timer and the prototypes. A birth then only takes the lane's next row, with
 * one CAS that no other thread contends for, unless it breaks the rules of determinism.
 *
 * Timing decides where a segment lies, and how long it is. Nothing else depends on that: a lane's
 * ids are its own, and births join the table in order of lane, and then of time. */
#ifndef LFP_LANES_H
#define LFP_LANES_H

#include "entity_pool.h"

/* With more parts than this, lfpool_acquire_in is an ordinary acquire. */
#define LFP_MOST_PARTS ((size_t)1 << 16)

/* Lanes are numbered in the order of their births: the threads', and then the parts'. */
#define LFP_FIRST_PART_LANE ((uint32_t)1 << 12)

#ifndef LFP_LONGEST_SEGMENT
#define LFP_LONGEST_SEGMENT 512
#endif

struct lfp_lane {
    /* From the high bits down: the rows that were spare when it claimed its segment, the rows that
     * are left, and the next of those. */
    _Alignas(LFP_LINE) lfpool_word segment;
    lfpool_word spent; /* see shares.h */
    /* The rest are hints, and so are relaxed. */
    lfpool_word next_id; /* the number of parts, and an id below which its share has none free */
    _Atomic(uint32_t) prepared; /* rows, in this frame */
    _Atomic(uint32_t) expected; /* its births in the last frame that had any */
    /* See objects.c. */
    _Atomic(size_t) next_slot; /* plus one */
    _Atomic(size_t) growth_first, growth_end;
    _Atomic(size_t) growth_size;
};

#define LFP_ONE_LEFT ((uint64_t)1 << 32)

static inline size_t lfp_rows_left(uint64_t segment)
{
    return (uint16_t)(segment / LFP_ONE_LEFT);
}

/* A lane, and who is using it. */
typedef struct lfp_spawner {
    lfp_lane *lane; /* NULL if memory has run out */
    uint32_t number;
    uint32_t parts; /* 0 for a thread */
} lfp_spawner;

/* The threads' lanes and the parts' take turns in the array, so that a few of each are close. */
static inline size_t lfp_lane_index(uint32_t number)
{
    return number < LFP_FIRST_PART_LANE ? 2 * (size_t)number
                                        : 2 * (size_t)(number - LFP_FIRST_PART_LANE) + 1;
}

/* NULL if it has never been used. */
static inline lfp_lane *lfp_find_lane(const lfp_entity_pool *pool, uint32_t number)
{
    size_t index = lfp_lane_index(number);
    return index < lfp_table_count(&pool->lanes.table) ? lfp_array_at(&pool->lanes, index) : NULL;
}

/* NULL if memory runs out. */
lfp_lane *lfp_make_lane(lfp_entity_pool *pool, uint32_t number);

static inline lfp_spawner lfp_part_spawner(lfp_entity_pool *pool, size_t part, size_t parts)
{
    LFP_ASSERT(part < parts && parts <= LFP_MOST_PARTS);
    uint32_t number = LFP_FIRST_PART_LANE + (uint32_t)part;
    return (lfp_spawner){lfp_make_lane(pool, number), number, (uint32_t)parts};
}

static inline bool lfp_is_recent(const lfp_recent_lane *recent, uintptr_t user, uint64_t phase)
{
    return recent->user == user && recent->phase == phase;
}

/* The first thread since the last sync point gets lane 0, through any of its caches. So the ids do
 * not depend on which thread that is. `cache` may be NULL. */
lfp_spawner lfp_thread_spawner(lfp_entity_pool *pool, lfp_entity_cache *cache);

/* Takes up to `wanted` prepared rows, or none if the lane has none left. */
static inline lfp_range lfp_take_prepared(lfp_lane *lane, size_t wanted)
{
    /* Relaxed: the CAS checks it. That is acquire, which pairs with the release in fill_lane(), so
     * the rows are prepared. */
    uint64_t segment = LFPOOL_LOAD(&lane->segment, relaxed);
    size_t count;
    do
        count = lfp_min(wanted, lfp_rows_left(segment));
    while (count && !LFPOOL_CAS(&lane->segment, &segment, segment + count - count * LFP_ONE_LEFT,
                                acquire, relaxed));
    return (lfp_range){(uint32_t)segment, (uint32_t)segment + count};
}

/* Claims and prepares a segment, and takes up to `wanted` rows of it, which lie in one block. It
 * takes none if memory or ids have run out, or during a sync point. */
lfp_range lfp_claim_segment(lfp_entity_pool *pool, lfp_spawner spawner, size_t wanted);

static inline lfp_range lfp_take_rows(lfp_entity_pool *pool, lfp_spawner spawner, size_t wanted)
{
    lfp_range taken = lfp_take_prepared(spawner.lane, wanted);
    return LFPOOL_LIKELY(taken.first < taken.end) ? taken
                                                  : lfp_claim_segment(pool, spawner, wanted);
}

/* The handle that a prepared row's word stands for. */
static inline lfpool_handle lfp_handle_for(const lfp_entity_pool *pool, uint64_t prepared)
{
    return (uint64_t)lfp_generation(pool) << 32 | prepared >> 32;
}

/* Makes a prepared row's object new. */
static inline void lfp_give_birth(const lfp_entity_pool *pool, lfp_row row)
{
    lfp_set_handle(row, lfp_handle_for(pool, lfp_handle_in(row)));
}

/* Gives packed rows the prototype, or zeros, in the objects or in one column. */
void lfp_fill_array(const lfp_entity_pool *pool, lfp_run run, size_t array);

/* Has the index ready for the first `count` births, if one thread makes them, or parts that
 * make equally many. */
bool lfp_reserve_lanes(lfp_entity_pool *pool, size_t count);

/* ---- For sync points ---- */

typedef struct lfp_segment {
    uint32_t lane;
    lfp_range rows;
} lfp_segment;

static inline size_t lfp_segment_count(const lfp_entity_pool *pool)
{
    return lfp_tag_of(LFPOOL_LOAD(&pool->tail, relaxed));
}

/* Segments are listed in the table's keys, so that sorting those puts the births in order. */
static inline lfp_segment lfp_segment_at(const lfp_entity_pool *pool, size_t index)
{
    uint64_t key = *lfp_key_at(&pool->rows, index);
    size_t first = (uint32_t)(key >> 10);
    return (lfp_segment){(uint32_t)(key >> 42), {first, first + key % 1024}};
}

/* Empties the lanes, and vacates the rows that they prepared in vain. Sorts the segments, and lists
 * in the table's queue its rows from `first` on, and then the new objects', in order. Returns how
 * many there are. The objects stay new, and the next births go on from them as if nothing had
 * happened. */
size_t lfp_gather_births(lfp_entity_pool *pool, size_t first);

/* Begins a frame with `count` rows, and no segments. */
void lfp_restart_lanes(lfp_entity_pool *pool, size_t count);

/* For a restore: makes the next `count` rows at the tail the births of a lane. */
void lfp_adopt_births(lfp_entity_pool *pool, uint32_t lane, size_t count);

#endif
