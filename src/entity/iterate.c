/* Iteration over an entity pool, whose parts are ranges of rows; and the way to an object's
 * columns. */
#include "entity.h"

/* One cache line of a mask covers so many rows. */
#define ROWS_IN_LINE ((size_t)8 * LFP_LINE)

/* Borders are rounded, so that parts share no cache line; but by no more than 1/32 of a part. */
static size_t first_row_of(size_t count, size_t part, size_t parts)
{
    if (part == parts)
        return count;
    if (parts >= count)
        return lfp_min(part, count);
    size_t unit = (size_t)1 << lfp_highest_bit(lfp_min(count / parts / 32, ROWS_IN_LINE) | 1);
    return lfp_round_down((size_t)((uint64_t)count * part / parts), unit);
}

bool lfp_entity_find_stretch(const lfpool *base, size_t part, size_t parts, size_t from,
                             lfpool_stretch *found)
{
    const lfp_entity_pool *pool = lfp_entities(base);
    /* Relaxed: the user orders the sync point that wrote it. */
    size_t visible = LFPOOL_LOAD(&pool->visible, relaxed);
    lfp_range rest = {from ? from : first_row_of(visible, part, parts),
                      first_row_of(visible, part + 1, parts)};
    lfp_run run;
    if (!lfp_next_run(&pool->rows, &rest, &run))
        return false;
    *found = (lfpool_stretch){
        .row = run.first,
        .end = run.end,
        .array = run.block->arrays[LFP_OBJECTS],
        .retired = run.block->masks[LFP_RETIRED],
        .key = lfp_is_packed(pool) ? LFPOOL_HOLDS_OBJECTS : LFPOOL_HOLDS_POINTERS,
    };
    return true;
}

void lfp_entity_visit_live(const lfpool *base, lfp_visitor *visit, void *context)
{
    const lfp_entity_pool *pool = lfp_entities(base);
    lfp_range all = {0, lfp_tail(pool)};
    for (lfp_run run; lfp_next_run(&pool->rows, &all, &run);)
        for (lfp_row row = {run.block, run.first}; row.number < run.end; row.number++)
            if (lfp_is_born(lfp_handle_in(row)) && !lfp_row_is(row, LFP_RETIRED))
                visit(lfp_object_in(pool, row), context);
}

uint64_t lfpool_detail_locate(const void *base, const void *object)
{
    uint64_t columns = ((const lfpool *)base)->config.column_count;
    lfp_row row = columns ? lfp_rows_find(&lfp_entities(base)->rows, object) : (lfp_row){NULL, 0};
    return LFPOOL_LIKELY(row.block) ? (uint64_t)row.block->octave << 40 | columns << 32 | row.number
                                    : 0;
}

const lfpool_array *lfpool_detail_columns(const void *base, uint64_t place)
{
    /* Relaxed: lfpool_detail_locate() has acquired it. */
    const lfp_row_block *block =
        LFPOOL_LIKELY(place) ? LFPOOL_LOAD(&lfp_entities(base)->rows.in_use[place >> 40], relaxed)
                             : NULL;
    return block ? block->arrays + LFP_FIRST_COLUMN : NULL;
}
