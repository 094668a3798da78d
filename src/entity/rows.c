/* Lays out, adds, sets aside and frees the blocks of rows.h. */
#include "rows.h"

#include <string.h>

#include "../core/growth.h"
#include "../os/os.h"
#include "../os/sanitizers.h"

/* While a table is smaller than this, each block is up to 16 times the rest, so that a loop over a
 * small pool has few runs. Pages that no row has reached cost nothing. */
#define SMALL_TABLE_ROWS 4096
#define SMALL_TABLE_BYTES ((size_t)512 << 10)

/* Between large arrays, so that one row's elements do not compete for one set of a cache. */
#define SKEW ((size_t)9 * LFP_LINE)
#define LEAST_SKEWED 4096

/* Under ASan a packed block has this many places for its objects and columns, and uses them in
 * turn. It is prime, so that no usual period of frames brings an old pointer back to life. */
#define SANITIZED_COPIES 7

/* ---- Layout ---- */

static size_t array_count(const lfp_row_shape *shape)
{
    return LFP_FIRST_COLUMN + shape->column_count;
}

static size_t element_size(const lfp_row_shape *shape, size_t array)
{
    if (array >= LFP_FIRST_COLUMN)
        return shape->columns[array - LFP_FIRST_COLUMN].size;
    return array == LFP_OBJECTS ? shape->stride : array == LFP_FLAGS ? 1 : sizeof(lfpool_word);
}

static size_t copies_of(const lfp_row_shape *shape)
{
    return shape->is_packed && lfp_annotate_red_zone() ? SANITIZED_COPIES : 1;
}

static size_t alignment_of(const lfp_row_shape *shape)
{
    return lfp_max(shape->alignment, LFP_LINE);
}

static uint64_t array_bytes(lfp_range range, size_t size)
{
    uint64_t bytes = lfp_whole_lines((uint64_t)(range.end - range.first) * size);
    return bytes < LEAST_SKEWED ? bytes : bytes + SKEW;
}

/* One copy of the objects and the columns. A loop over pointers reads a few past their end. */
static uint64_t copy_bytes(const lfp_row_shape *shape, lfp_range range)
{
    uint64_t bytes = shape->is_packed ? 0 : LFPOOL_ROWS_AHEAD * sizeof(void *);
    for (size_t array = LFP_OBJECTS; array < array_count(shape); array++)
        bytes += array_bytes(range, element_size(shape, array));
    return (bytes + alignment_of(shape) - 1) / alignment_of(shape) * alignment_of(shape);
}

static size_t header_bytes(const lfp_row_shape *shape)
{
    return lfp_round_up(sizeof(lfp_row_block) + array_count(shape) * sizeof(lfpool_array),
                        LFP_LINE);
}

/* Places an array at `*next`, which moves past it, and returns its origin. */
static uintptr_t place(uint64_t *next, lfp_range range, size_t size)
{
    uintptr_t origin = (uintptr_t)*next - range.first * size;
    *next += array_bytes(range, size);
    return origin;
}

/* Places the objects and the columns in the block's current copy, and returns where the copies end.
 */
static uint64_t place_objects(const lfp_row_shape *shape, lfp_row_block *block)
{
    uint64_t start = lfp_round_up((uintptr_t)block + header_bytes(shape), alignment_of(shape));
    uint64_t each = copy_bytes(shape, block->rows), next = start + block->copy * each;
    block->first_object = (uintptr_t)next;
    for (size_t array = LFP_OBJECTS; array < array_count(shape); array++) {
        size_t size = element_size(shape, array);
        block->arrays[array] = (lfpool_array){place(&next, block->rows, size), size};
    }
    return start + copies_of(shape) * each;
}

/* Places the rest from `next` on, and returns where it ends. What every frame uses comes first. */
static uint64_t place_bookkeeping(lfp_row_block *block, lfpool_array *arrays, uint64_t next)
{
    lfp_range rows = block->rows, groups = {rows.first / LFP_GROUP, (rows.end - 1) / LFP_GROUP + 1};
    arrays[LFP_HANDLES] =
        (lfpool_array){place(&next, rows, sizeof(lfpool_word)), sizeof(lfpool_word)};
    for (lfp_mask mask = 0; mask < LFP_MASKS; mask++) {
        block->masks[mask] = (uintptr_t)next - groups.first * sizeof(lfpool_word);
        next += (uint64_t)(groups.end - groups.first) * sizeof(lfpool_word);
    }
    next = lfp_whole_lines(next);
    block->hints = place(&next, groups, LFP_GROUP * sizeof(uint16_t));
    arrays[LFP_TIMERS] =
        (lfpool_array){place(&next, rows, sizeof(lfpool_word)), sizeof(lfpool_word)};
    arrays[LFP_FLAGS] = (lfpool_array){place(&next, rows, 1), 1};
    block->keys = place(&next, rows, sizeof(uint64_t));
    block->queue = place(&next, rows, sizeof(uint32_t));
    block->holes = place(&next, rows, sizeof(uint32_t));
    return next;
}

uint64_t lfp_row_block_size(const lfp_row_shape *shape, lfp_range range)
{
    lfp_row_block measured = {.rows = range};
    lfpool_array arrays[LFP_OBJECTS];
    /* At most 2^32 rows of 33 GiB, which 64 bits do not quite hold. */
    for (size_t array = LFP_OBJECTS; array < array_count(shape); array++)
        if ((uint64_t)(range.end - range.first) * element_size(shape, array) >> 54)
            return (uint64_t)1 << 62;
    return place_bookkeeping(&measured, arrays,
                             header_bytes(shape) + alignment_of(shape) - LFP_LINE +
                                 copies_of(shape) * copy_bytes(shape, range));
}

static lfp_row_block *init_block(lfp_rows *rows, lfp_range range, void *memory)
{
    lfp_row_block *block = memory;
    block->rows = range;
    block->octave = (uint8_t)lfp_octave_of(range.first);
    /* Relaxed: lfp_rows_extend() publishes it. */
    LFPOOL_STORE(&block->label.prefab, rows->prefab, relaxed);
    place_bookkeeping(block, block->arrays, place_objects(&rows->shape, block));
    lfp_row_block *older = LFPOOL_LOAD(&rows->newest, relaxed);
    do {
        block->older = older;
        lfp_annotate_give(rows);
        /* Release: pairs with the acquire in newest_block(). */
    } while (!LFPOOL_CAS(&rows->newest, &older, block, release, relaxed));
    return block;
}

/* The rows that share a block with `row`, whether or not that block exists. */
static lfp_range range_of(const lfp_rows *rows, size_t row)
{
    uint64_t first = 0, end = rows->shape.first_count;
    while (end <= row) {
        first = end;
        end *= 2;
        while (end < 16 * first && end < SMALL_TABLE_ROWS &&
               end < SMALL_TABLE_BYTES / rows->row_size)
            end *= 2;
    }
    return (lfp_range){(size_t)first, (size_t)(end < rows->shape.limit ? end : rows->shape.limit)};
}

/* ---- Growth ---- */

static lfp_use use_of(const lfp_rows *rows)
{
    return rows->shape.is_packed ? LFP_FOR_OBJECTS : LFP_FOR_BOOKKEEPING;
}

static lfp_row_block *allocate_block(lfp_rows *rows, lfp_range range)
{
    uint64_t size = lfp_row_block_size(&rows->shape, range);
    void *memory = size <= LFP_LARGEST_ALLOCATION
                       ? lfp_heap_allocate(rows->heap, use_of(rows), (size_t)size)
                       : NULL;
    if (!memory)
        return NULL;
    /* Each array's last huge page would be partly waste, and loops here gain nothing from them. */
    if (size >= LFP_HUGE_PAGE)
        lfp_os_advise_huge(memory, lfp_round_down((size_t)size, LFP_REGION_SIZE), false);
    lfp_row_block *block = init_block(rows, range, memory);
    block->size = (size_t)size;
    return block;
}

static void free_row_block(lfp_rows *rows, lfp_row_block *block)
{
    if (copies_of(&rows->shape) > 1)
        lfp_annotate_reveal(block, (size_t)lfp_row_block_size(&rows->shape, block->rows));
    if (block->size)
        lfp_heap_free(rows->heap, use_of(rows), block, block->size);
}

static lfp_row_block *newest_block(const lfp_rows *rows)
{
    /* Acquire: pairs with the release in init_block(), so every block of the list is laid out. */
    lfp_row_block *block = LFPOOL_LOAD(&rows->newest, acquire);
    lfp_annotate_take((void *)(uintptr_t)rows);
    return block;
}

/* The first block of the list, from `block` on, that begins at row `first` and seems to be aside.
 */
static lfp_row_block *find_aside(lfp_row_block *block, size_t first)
{
    /* Relaxed: take_aside() decides. */
    while (block && (block->rows.first != first || !LFPOOL_LOAD(&block->is_aside, relaxed)))
        block = block->older;
    return block;
}

/* If true, the caller has the block to itself. */
static bool take_aside(lfp_rows *rows, lfp_row_block *block)
{
    /* Acquire: pairs with the release in set_aside(). */
    bool was_aside = LFPOOL_RMW(exchange, &block->is_aside, false, acquire);
    lfp_annotate_take(rows);
    return was_aside;
}

static void set_aside(lfp_rows *rows, lfp_row_block *block)
{
    lfp_annotate_give(rows);
    /* Release: pairs with the acquire in take_aside(). */
    LFPOOL_STORE(&block->is_aside, true, release);
}

/* A block for the caller alone: one that was set aside, or a new one. `*is_fresh` says whether
 * it has yet to get its pages. */
static lfp_row_block *obtain_block(lfp_rows *rows, lfp_range range, bool *is_fresh)
{
    lfp_row_block *block = newest_block(rows);
    while ((block = find_aside(block, range.first)) && !take_aside(rows, block))
        block = block->older;
    *is_fresh = !block || block->is_discarded;
    if (!block)
        return allocate_block(rows, range);
    if (block->is_discarded)
        lfp_os_reuse(block, block->size);
    block->is_discarded = false;
    return block;
}

static void raise_last(lfp_rows *rows, lfp_row_block *block)
{
    lfp_row_block *last = lfp_last_block(rows);
    /* Release: pairs with the acquire in lfp_last_block(), and with the one on failure. */
    while ((!last || last->rows.first < block->rows.first) &&
           !LFPOOL_CAS(&rows->last, &last, block, acq_rel, acquire))
        continue;
}

lfp_row_block *lfp_rows_extend(lfp_rows *rows, size_t row)
{
    if (row < lfp_rows_capacity(rows))
        return lfp_block_of(rows, row);
    if (row >= rows->shape.limit)
        return NULL;
    lfp_range range = range_of(rows, row);
    size_t octave = lfp_octave_of(range.first);
    lfp_row_block *block = lfp_block_of(rows, range.first);
    if (!block) {
        bool is_fresh;
        lfp_row_block *ours = obtain_block(rows, range, &is_fresh);
        if (!ours)
            return NULL;
        lfp_annotate_give(rows);
        /* Release, here and below: pairs with the acquire in lfp_block_of(), and with the one on
         * failure. Rivals each make the block, so that none waits. */
        if (LFPOOL_CAS(&rows->in_use[octave], &block, ours, acq_rel, acquire)) {
            lfp_add_shared(&rows->growths, is_fresh);
            block = ours;
        } else {
            set_aside(rows, ours);
        }
    }
    while (++octave <= lfp_octave_of(range.end - 1))
        LFPOOL_STORE(&rows->in_use[octave], block, release);
    raise_last(rows, block);
    return block;
}

/* Gets the pages of a block's first rows now, so that no frame waits for them. */
static void touch_rows(const lfp_rows *rows, lfp_row_block *block, size_t end)
{
    size_t count = lfp_min(end, block->rows.end) - block->rows.first;
    for (size_t array = 0; array < array_count(&rows->shape); array++)
        if (array == LFP_HANDLES || array >= LFP_OBJECTS)
            memset(lfpool_element(block->arrays[array], block->rows.first), 0,
                   count * block->arrays[array].size);
}

bool lfp_rows_reserve(lfp_rows *rows, size_t count)
{
    if (count > rows->shape.limit)
        return false;
    size_t in_use = lfp_rows_capacity(rows);
    uint64_t bytes = 0;
    for (lfp_range range = {0, in_use}; range.end < count && bytes <= LFP_LARGEST_ALLOCATION;) {
        range = range_of(rows, range.end);
        /* A guess, which only spares a hopeless request its work. */
        if (!find_aside(newest_block(rows), range.first))
            bytes += lfp_row_block_size(&rows->shape, range);
    }
    if (!lfp_could_map(bytes))
        return false;

    for (lfp_range range = {0, in_use}; range.end < count;) {
        range = range_of(rows, range.end);
        bool is_fresh;
        lfp_row_block *block = obtain_block(rows, range, &is_fresh);
        if (!block)
            return false;
        if (is_fresh)
            touch_rows(rows, block, count);
        set_aside(rows, block);
    }
    return true;
}

void lfp_rows_init(lfp_rows *rows, lfp_row_shape shape, const lfp_slots *slots, char *buffer)
{
    rows->shape = shape;
    rows->by_stride = lfp_make_divisor(shape.stride);
    rows->heap = slots->heap;
    rows->prefab = slots->prefab;
    uint64_t row_size = sizeof(lfpool_word);
    for (size_t array = LFP_OBJECTS; array < array_count(&shape); array++)
        row_size += element_size(&shape, array);
    rows->row_size = (size_t)(row_size < SIZE_MAX ? row_size : SIZE_MAX);
    if (buffer)
        set_aside(rows, init_block(rows, (lfp_range){0, shape.limit}, buffer));
}

/* ---- Shrinking ---- */

static void set_last_aside(lfp_rows *rows)
{
    lfp_row_block *block = lfp_last_block(rows);
    lfp_range range = block->rows;
    /* Release: as in raise_last(), for the stats. The rest are relaxed, as they publish nothing. */
    LFPOOL_STORE(&rows->last, range.first ? lfp_block_of(rows, range.first - 1) : NULL, release);
    for (size_t octave = lfp_octave_of(range.first); octave <= lfp_octave_of(range.end - 1);
         octave++)
        LFPOOL_STORE(&rows->in_use[octave], NULL, relaxed);
    set_aside(rows, block);
}

void lfp_rows_shrink(lfp_rows *rows, size_t count)
{
    for (const lfp_row_block *last; (last = lfp_last_block(rows)) &&
                                    last->rows.first >= lfp_max(count, rows->shape.keeps_first);)
        set_last_aside(rows);
}

size_t lfp_rows_trim(lfp_rows *rows)
{
    size_t bytes = 0;
    for (lfp_row_block *block = newest_block(rows); block; block = block->older) {
        if ((!block->rows.first && rows->shape.keeps_first) || !take_aside(rows, block))
            continue;
        if (!block->is_discarded)
            bytes += lfp_discard((uintptr_t)block + header_bytes(&rows->shape),
                                 (uintptr_t)block + block->size);
        block->is_discarded = true;
        set_aside(rows, block);
    }
    return bytes;
}

void lfp_rows_destroy(lfp_rows *rows)
{
    for (lfp_row_block *block = newest_block(rows), *older; block; block = older) {
        older = block->older;
        free_row_block(rows, block);
    }
}

bool lfp_rows_once_held(const lfp_rows *rows, const void *object)
{
    for (const lfp_row_block *block = newest_block(rows); block; block = block->older)
        if (lfp_row_in(rows, block, object).block)
            return true;
    return false;
}

/* ---- Ranges of rows ---- */

void lfp_rows_relocate(lfp_rows *rows, size_t count)
{
    const lfp_row_shape *shape = &rows->shape;
    size_t capacity = copies_of(shape) > 1 ? lfp_rows_capacity(rows) : 0;
    for (size_t first = 0; first < capacity;) {
        lfp_row_block *block = lfp_block_of(rows, first);
        size_t bytes = (size_t)copy_bytes(shape, block->rows);
        size_t used = lfp_min(lfp_max(count, first), block->rows.end) - first;
        char *from = (char *)block->first_object;
        block->copy = (uint8_t)((block->copy + 1) % SANITIZED_COPIES);
        place_objects(shape, block);
        char *to = (char *)block->first_object;
        lfp_annotate_reveal(to, bytes);
        for (size_t array = LFP_OBJECTS; array < array_count(shape); array++) {
            char *elements = lfpool_element(block->arrays[array], first);
            memcpy(elements, from + (elements - to), used * block->arrays[array].size);
        }
        lfp_annotate_hide(from, bytes);
        first = block->rows.end;
    }
}

void lfp_rows_discard_queue(const lfp_rows *rows, size_t count)
{
    lfp_range all = {0, count};
    for (lfp_run run; lfp_next_run(rows, &all, &run) && run.block->size;)
        lfp_discard(run.block->queue + run.first * sizeof(uint32_t),
                    run.block->queue + run.end * sizeof(uint32_t));
}

void lfp_rows_vacate(const lfp_rows *rows, lfp_range range)
{
    for (lfp_run run; lfp_next_run(rows, &range, &run);) {
        for (size_t row = run.first; row < run.end; row++)
            lfp_set_handle((lfp_row){run.block, row}, 0);
        for (lfp_row_set set; lfp_next_in_run(&run, &set);)
            if (lfp_rows_in(set, LFP_RETIRED))
                lfp_remove_rows(set, LFP_RETIRED);
    }
}

size_t lfp_rows_count(const lfp_rows *rows, lfp_range range, lfp_mask mask)
{
    size_t count = 0;
    for (lfp_run run; lfp_next_run(rows, &range, &run);)
        for (lfp_row_set set; lfp_next_in_run(&run, &set);)
            count += lfp_count_bits(lfp_rows_in(set, mask));
    return count;
}
