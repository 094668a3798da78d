/* The table of an entity pool: rows of several arrays, in blocks that never move.
 *
 * Rows from one power of two to the next are an octave. A block holds one octave, or several small
 * ones, so the table grows without copying. Any thread may add a block. A sync point sets aside the
 * blocks past the last row, and trim discards the pages of those. Nothing is unmapped before the
 * pool is destroyed, so even a call that overlaps a sync point reads no freed memory.
 *
 * A vacant row has zeros for its handle and in each mask. */
#ifndef LFP_ROWS_H
#define LFP_ROWS_H

#include "../core/base.h"

#define LFP_OCTAVES 33

/* The arrays whose elements move with their row. The user's columns follow these. */
enum {
    LFP_HANDLES, /* lfpool_word */
    LFP_TIMERS,  /* lfpool_word: see timers.h */
    LFP_FLAGS,   /* uint8_t: see entity_pool.h */
    LFP_OBJECTS, /* the object if the pool is packed, and otherwise a pointer to it */
    LFP_FIRST_COLUMN,
    LFP_MOST_ARRAYS = LFP_FIRST_COLUMN + LFPOOL_MAX_COLUMNS
};

/* The masks, which have one bit for each row. */
typedef enum lfp_mask {
    LFP_RETIRED,
    LFP_RESCHEDULED, /* its timer was set since advance last looked */
    LFP_FINISHED,    /* retired, and its reset hook has been called */
    LFP_CHOSEN, /* for one step of a sync point: the oldest rows, or those that a restore changes */
    LFP_MASKS
} lfp_mask;

/* Each origin is biased, so that it is indexed by the number of a row in the whole table. */
typedef struct lfp_row_block {
    lfp_block_label label;
    lfp_range rows;
    uintptr_t first_object;
    uintptr_t masks[LFP_MASKS];
    uintptr_t hints; /* uint16_t: see timers.h */
    /* Three lists, as a sync point has no way to fail and so must not allocate. Each is as long as
     * the table, but is filled from a few places only, so most of its pages are never touched. */
    /* uint64_t: the lanes' segments. Once those are gathered, a sync point's scratch. */
    uintptr_t keys;
    /* uint32_t: the rows that wait to move, or for a hook; and those that a survey lists. */
    uintptr_t queue, holes;
    size_t size;                 /* of the allocation; 0 in the caller's buffer */
    struct lfp_row_block *older; /* in the list of all blocks */
    uint8_t octave;              /* its first */
    uint8_t copy;                /* under ASan: see lfp_rows_relocate() */
    atomic_bool is_aside;
    bool is_discarded;
    lfpool_array arrays[];
} lfp_row_block;

typedef struct lfp_row_shape {
    size_t stride; /* of LFP_OBJECTS */
    size_t alignment;
    const lfpool_column *columns;
    size_t column_count;
    bool is_packed;
    bool keeps_first;          /* the first block has initial_objects, or is the caller's buffer */
    size_t first_count, limit; /* the rows of the first block, and of the largest table */
} lfp_row_shape;

typedef struct lfp_rows {
    _Atomic(lfp_row_block *) last; /* of the blocks in use */
    lfp_divisor by_stride;
    _Atomic(lfp_row_block *) in_use[LFP_OCTAVES];
    lfp_row_shape shape;
    size_t row_size;
    lfp_heap *heap;
    uint32_t prefab;
    lfpool_word growths; /* the blocks that lfp_rows_extend() found missing, or trimmed */
    /* Of all blocks, in use or not. Rivals may each have made one for the same rows. */
    _Atomic(lfp_row_block *) newest;
} lfp_rows;

/* `rows` is zeroed. `buffer` is NULL, or zeroed memory for one block of every row. */
void lfp_rows_init(lfp_rows *rows, lfp_row_shape shape, const lfp_slots *slots, char *buffer);
void lfp_rows_destroy(lfp_rows *rows);

uint64_t lfp_row_block_size(const lfp_row_shape *shape, lfp_range range);

/* Puts the block of a row to use, if those before it are. NULL if memory runs out. */
lfp_row_block *lfp_rows_extend(lfp_rows *rows, size_t row);

/* Has memory ready for `count` rows. False if there is not so much. */
bool lfp_rows_reserve(lfp_rows *rows, size_t count);

/* At a sync point: sets aside the blocks that `count` rows do not need, but never the first. */
void lfp_rows_shrink(lfp_rows *rows, size_t count);

/* Discards the pages of the blocks that are set aside, and returns their bytes. */
size_t lfp_rows_trim(lfp_rows *rows);

/* Whether `object` is the place of an object in any block, even one that is set aside. */
bool lfp_rows_once_held(const lfp_rows *rows, const void *object);

/* Under ASan, moves the first `count` packed objects and forbids their old addresses. */
void lfp_rows_relocate(lfp_rows *rows, size_t count);

static inline size_t lfp_octave_of(size_t row)
{
    return lfp_highest_bit(2 * (uint64_t)row + 1);
}

/* NULL if the row's block is not in use. */
static inline lfp_row_block *lfp_block_of(const lfp_rows *rows, size_t row)
{
    /* Acquire: pairs with the releases in lfp_rows_extend(), so the block is laid out. */
    return LFPOOL_LOAD(&rows->in_use[lfp_octave_of(row)], acquire);
}

static inline lfp_row_block *lfp_last_block(const lfp_rows *rows)
{
    /* Acquire: pairs with the release in raise_last(), so the blocks before it are there too. */
    return LFPOOL_LOAD(&rows->last, acquire);
}

static inline size_t lfp_rows_capacity(const lfp_rows *rows)
{
    const lfp_row_block *last = lfp_last_block(rows);
    return last ? last->rows.end : 0;
}

/* A row, with its block. */
typedef struct lfp_row {
    const lfp_row_block *block; /* NULL if there is no such row */
    size_t number;
} lfp_row;

static inline lfp_row lfp_row_at(const lfp_rows *rows, size_t number)
{
    return (lfp_row){lfp_block_of(rows, number), number};
}

/* The row of a block at which a packed object starts. */
static inline lfp_row lfp_row_in(const lfp_rows *rows, const lfp_row_block *block,
                                 const void *object)
{
    size_t index = lfp_divide((uintptr_t)object - block->first_object, rows->by_stride);
    return (lfp_row){index < block->rows.end - block->rows.first ? block : NULL,
                     block->rows.first + index};
}

/* The same, in the whole table. Any address is safe, as no object is read. */
static inline lfp_row lfp_rows_find(const lfp_rows *rows, const void *object)
{
    /* From the last block, which is as large as all the others together. */
    for (const lfp_row_block *block = lfp_last_block(rows); block;
         block = block->rows.first ? lfp_block_of(rows, block->rows.first - 1) : NULL) {
        lfp_row row = lfp_row_in(rows, block, object);
        if (row.block)
            return row;
    }
    return (lfp_row){NULL, 0};
}

/* Rows of one block. */
typedef struct lfp_run {
    const lfp_row_block *block;
    size_t first, end;
} lfp_run;

/* Takes the rows of one block off the front of a range. False if there are none. */
static inline bool lfp_next_run(const lfp_rows *rows, lfp_range *range, lfp_run *run)
{
    const lfp_row_block *block =
        range->first < range->end ? lfp_block_of(rows, range->first) : NULL;
    if (!block)
        return false;
    *run = (lfp_run){block, range->first, lfp_min(range->end, block->rows.end)};
    range->first = run->end;
    return true;
}

/* Rows of one group and one block: those whose bits are set. */
typedef struct lfp_row_set {
    const lfp_row_block *block;
    size_t start; /* of the group */
    uint64_t bits;
} lfp_row_set;

/* Takes the rows of one group off the front of a run. False if there are none. */
static inline bool lfp_next_in_run(lfp_run *run, lfp_row_set *set)
{
    if (run->first >= run->end)
        return false;
    size_t start = lfp_round_down(run->first, LFP_GROUP),
           end = lfp_min(start + LFP_GROUP, run->end);
    *set = (lfp_row_set){run->block, start, lfp_bit_range(run->first, end - run->first)};
    run->first = end;
    return true;
}

/* The same, off any range. */
static inline bool lfp_next_row_set(const lfp_rows *rows, lfp_range *range, lfp_row_set *set)
{
    lfp_range rest = *range;
    lfp_run run;
    if (!lfp_next_run(rows, &rest, &run) || !lfp_next_in_run(&run, set))
        return false;
    range->first = run.first;
    return true;
}

/* Takes the lowest row out of a set that has one. */
static inline lfp_row lfp_pop_row(lfp_row_set *set)
{
    lfp_row row = {set->block, set->start + lfp_lowest_bit(set->bits)};
    set->bits &= set->bits - 1;
    return row;
}

static inline lfp_row_set lfp_only_row(lfp_row row)
{
    return (lfp_row_set){row.block, lfp_round_down(row.number, LFP_GROUP), lfp_bit(row.number)};
}

/* ---- A row's elements ----
 *
 * All are read and written relaxed. Between sync points, a row's contents reach a thread through
 * its lane, or through the user who passes on its pointer or handle. */

static inline lfpool_word *lfp_mask_of(lfp_row_set set, lfp_mask mask)
{
    return lfpool_mask_word(set.block->masks[mask], set.start);
}

/* The rows of a set that are in a mask. */
static inline uint64_t lfp_rows_in(lfp_row_set set, lfp_mask mask)
{
    return LFPOOL_LOAD(lfp_mask_of(set, mask), relaxed) & set.bits;
}

static inline bool lfp_row_is(lfp_row row, lfp_mask mask)
{
    return LFPOOL_LOAD(lfpool_mask_word(row.block->masks[mask], row.number), relaxed) >>
               row.number % LFP_GROUP &
           1;
}

/* These two are for a sync point, as they are no read-modify-writes. */
static inline void lfp_add_rows(lfp_row_set set, lfp_mask mask)
{
    lfpool_word *word = lfp_mask_of(set, mask);
    LFPOOL_STORE(word, LFPOOL_LOAD(word, relaxed) | set.bits, relaxed);
}

static inline void lfp_remove_rows(lfp_row_set set, lfp_mask mask)
{
    lfpool_word *word = lfp_mask_of(set, mask);
    LFPOOL_STORE(word, LFPOOL_LOAD(word, relaxed) & ~set.bits, relaxed);
}

static inline void *lfp_element(lfp_row row, size_t array)
{
    return lfpool_element(row.block->arrays[array], row.number);
}

static inline lfpool_word *lfp_word_of(lfp_row row, size_t array)
{
    return (lfpool_word *)(row.block->arrays[array].origin + row.number * sizeof(lfpool_word));
}

static inline uint64_t lfp_handle_in(lfp_row row)
{
    return LFPOOL_LOAD(lfp_word_of(row, LFP_HANDLES), relaxed);
}

static inline void lfp_set_handle(lfp_row row, uint64_t handle)
{
    LFPOOL_STORE(lfp_word_of(row, LFP_HANDLES), handle, relaxed);
}

static inline uint8_t *lfp_flags_of(lfp_row row)
{
    return lfp_element(row, LFP_FLAGS);
}

static inline uint64_t *lfp_key_at(const lfp_rows *rows, size_t index)
{
    return (uint64_t *)(lfp_block_of(rows, index)->keys + index * sizeof(uint64_t));
}

static inline uint32_t *lfp_queue_at(const lfp_rows *rows, size_t index)
{
    return (uint32_t *)(lfp_block_of(rows, index)->queue + index * sizeof(uint32_t));
}

/* At a sync point: gives back the pages of the queue's first entries. */
void lfp_rows_discard_queue(const lfp_rows *rows, size_t count);

/* At a sync point: makes a range of rows vacant. */
void lfp_rows_vacate(const lfp_rows *rows, lfp_range range);

/* How many rows of a range are in a mask. */
size_t lfp_rows_count(const lfp_rows *rows, lfp_range range, lfp_mask mask);

#endif
