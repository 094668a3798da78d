/* Writes a snapshot. It holds nothing that depends on memory or on timing: the new objects follow
 * the table's in the order in which they would join it, and no list of free ids is needed. */
#include <lfpool/snapshot.h>

#include "../entity/gate.h"
#include "../entity/jobs.h"
#include "../entity/shares.h"
#include "../entity/timers.h"
#include "checksum.h"
#include "format.h"
#include "snapshot.h"

/* ---- Describing a pool, with its gate closed ---- */

static size_t count_born(const lfp_entity_pool *pool, lfp_range rows)
{
    size_t count = 0;
    for (lfp_row row = lfp_row_at(&pool->rows, rows.first); row.number < rows.end; row.number++)
        count += lfp_is_born(lfp_handle_in(row));
    return count;
}

/* All the threads' lanes are stored as one. */
static uint32_t stored_lane_at(const lfp_entity_pool *pool, size_t segment)
{
    uint32_t lane = lfp_segment_at(pool, segment).lane;
    return lane < LFP_FIRST_PART_LANE ? 0 : lane - LFP_FIRST_PART_LANE + 1;
}

/* Counts the lanes that have births, and lists them at `out` unless that is NULL. */
static uint32_t list_lanes(const lfp_entity_pool *pool, char *out)
{
    uint32_t lanes = 0;
    for (size_t index = 0, segments = lfp_segment_count(pool); index < segments;) {
        uint32_t lane = stored_lane_at(pool, index);
        size_t births = 0;
        for (; index < segments && stored_lane_at(pool, index) == lane; index++)
            births += count_born(pool, lfp_segment_at(pool, index).rows);
        if (births && out) {
            lfp_write_32(out + lanes * LFP_PAIR_SIZE, lane);
            lfp_write_32(out + lanes * LFP_PAIR_SIZE + sizeof lane, (uint32_t)births);
        }
        lanes += births != 0;
    }
    return lanes;
}

/* By the objects themselves, as whether a pool has ever had a timer depends on its past. */
static bool has_any_timer(const lfp_entity_pool *pool)
{
    lfp_range all = {0, lfp_has_timers(pool) ? lfp_tail(pool) : 0};
    for (lfp_run run; lfp_next_run(&pool->rows, &all, &run);)
        for (lfp_row row = {run.block, run.first}; row.number < run.end; row.number++)
            if (lfp_timer_in(row) && lfp_is_born(lfp_handle_in(row)))
                return true;
    return false;
}

static void describe_pool(lfp_entity_pool *pool, bool is_in_set, lfp_stored_pool *record)
{
    const lfpool_config *config = &pool->base.config;
    size_t births = lfp_gather_births(pool, lfp_count(pool));
    lfp_split split = lfp_split_of(pool);
    lfp_naming naming = lfp_naming_of(pool);
    /* An advance that was cut short has let births join, and has yet to move the epoch on. */
    naming.epoch += pool->has_births && !births;
    record->name = is_in_set && pool->base.is_named ? config->name : NULL;
    record->clock = lfp_clock(pool);
    record->fields = (lfp_fields){
        .position = is_in_set && !record->name ? pool->membership.prefab : 0,
        .name_size = record->name ? (uint32_t)strlen(record->name) + 1 : 0,
        .version = config->version,
        .object_size = (uint32_t)config->object_size,
        .column_count = (uint32_t)config->column_count,
        .naming = naming,
        .count = (uint32_t)lfp_count(pool),
        .births = (uint32_t)births,
        .lanes = list_lanes(pool, NULL),
        .split_parts = split.parts,
        .split_before = split.parts ? (uint32_t)lfp_min(split.before, births) : 0,
        .has_retired =
            lfp_rows_count(&pool->rows, (lfp_range){0, lfp_tail(pool)}, LFP_RETIRED) != 0,
        .has_timers = has_any_timer(pool),
    };
    for (size_t i = 0; i < config->column_count; i++)
        record->columns[i] =
            (lfp_stored_column){config->columns[i].name, config->columns[i].size, NULL};
}

/* ---- Writing its rows ---- */

typedef struct writing {
    const lfp_entity_pool *pool;
    lfp_stored_pool record;
    lfp_jobs jobs;
} writing;

/* Stores a run's rows as those from `place` on. */
static void write_run(const writing *work, lfp_run run, size_t place)
{
    const lfp_stored_pool *record = &work->record;
    size_t count = run.end - run.first, size = record->fields.object_size;
    lfp_row row = {run.block, run.first};
    lfp_copy_numbers(record->handles + place * sizeof(uint64_t), lfp_element(row, LFP_HANDLES),
                     count, sizeof(uint64_t));
    if (record->fields.has_timers)
        lfp_copy_numbers(record->timers + place * sizeof(uint64_t), lfp_element(row, LFP_TIMERS),
                         count, sizeof(uint64_t));
    for (size_t i = 0; i < record->fields.column_count; i++) {
        const lfp_stored_column *column = &record->columns[i];
        memcpy(column->elements + place * column->size, lfp_element(row, LFP_FIRST_COLUMN + i),
               count * column->size);
    }
    size_t step = lfp_is_packed(work->pool) && work->pool->rows.shape.stride == size ? count : 1;
    for (; row.number < run.end; row.number += step, place += step)
        memcpy(record->objects + place * size, lfp_object_in(work->pool, row), step * size);
}

static void write_job(void *argument, size_t index)
{
    const writing *work = argument;
    lfp_range rows = lfp_range_of_job(work->jobs, index);
    for (lfp_run run; lfp_next_run(&work->pool->rows, &rows, &run);)
        write_run(work, run, run.first);
}

static void write_births(const writing *work)
{
    const lfp_rows *rows = &work->pool->rows;
    const lfp_fields *fields = &work->record.fields;
    for (size_t done = 0; done < fields->births;) {
        size_t first = *lfp_queue_at(rows, done), place = fields->count + done;
        lfp_run run = {lfp_block_of(rows, first), first, first};
        for (; done < fields->births && run.end < run.block->rows.end &&
               *lfp_queue_at(rows, done) == run.end;
             done++, run.end++)
            if (lfp_row_is((lfp_row){run.block, run.end}, LFP_RETIRED) && fields->has_retired)
                lfp_store_retired(&work->record, fields->count + done);
        write_run(work, run, place);
    }
}

/* Returns the end of its record, or NULL if that would pass `end`. */
static char *write_pool(lfp_entity_pool *pool, bool is_in_set, char *start, const char *end)
{
    writing work;
    work.pool = pool;
    describe_pool(pool, is_in_set, &work.record);
    if (lfp_record_size(&work.record) > (size_t)(end - start))
        return NULL;
    char *next = lfp_begin_record(&work.record, start);
    list_lanes(pool, work.record.lanes);
    work.jobs = lfp_plan_jobs(lfp_count(pool), LFP_LEAST_JOB);
    lfp_run_jobs(&pool->base.config, work.jobs, write_job, &work);
    write_births(&work);
    lfp_range table = {0, work.record.fields.has_retired ? lfp_count(pool) : 0};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &table, &set);)
        for (set.bits = lfp_rows_in(set, LFP_RETIRED); set.bits;)
            lfp_store_retired(&work.record, lfp_pop_row(&set).number);
    return next;
}

/* ---- The whole ---- */

static lfpool_result measure(lfp_subject subject, size_t *size)
{
    lfpool_result result = lfp_check_subject(subject);
    *size = LFP_HEADER_SIZE;
    for (size_t i = 0; result == LFPOOL_OK && i < subject.count; i++) {
        lfp_entity_pool *pool = lfp_entities(subject.pools[i]);
        if (!lfp_close_gate(pool))
            return LFPOOL_BUSY;
        lfp_stored_pool record;
        describe_pool(pool, subject.is_set, &record);
        lfp_open_gate(pool);
        /* It cannot overflow, as the pools' own memory is larger. */
        *size += (size_t)lfp_record_size(&record);
    }
    return result;
}

size_t lfp_snapshot_size(lfp_subject subject)
{
    size_t size;
    return measure(subject, &size) == LFPOOL_OK ? size : 0;
}

lfpool_result lfp_snapshot(lfp_subject subject, void *buffer, size_t size)
{
    size_t needed;
    lfpool_result result = measure(subject, &needed);
    if (result != LFPOOL_OK)
        return result == LFPOOL_NOT_ENTITIES ? lfp_report_misuse(subject.pools[0], result, NULL)
                                             : result;
    if (!buffer && size)
        return LFPOOL_NULL_ARGUMENT;
    if (!buffer || size < needed)
        return LFPOOL_BUFFER_TOO_SMALL;

    char *start = buffer, *next = start + LFP_HEADER_SIZE;
    for (size_t i = 0; i < subject.count; i++) {
        lfp_entity_pool *pool = lfp_entities(subject.pools[i]);
        if (!lfp_close_gate(pool))
            return LFPOOL_BUSY;
        next = write_pool(pool, subject.is_set, next, start + needed);
        lfp_open_gate(pool);
        if (!next)
            return lfp_report_overlap(pool);
    }
    size = (size_t)(next - start);
    memcpy(start, LFP_MAGIC, LFP_MAGIC_SIZE); /* NOLINT(bugprone-not-null-terminated-result) */
    lfp_write_32(start + LFP_FORMAT_AT, LFP_FORMAT);
    lfp_write_32(start + LFP_IS_SET_AT, subject.is_set);
    lfp_write_64(start + LFP_SIZE_AT, size);
    lfp_write_64(start + LFP_CHECKSUM_AT, lfp_checksum(start, size, lfp_sharing_for(subject)));
    return LFPOOL_OK;
}

size_t lfpool_snapshot_size(const lfpool *pool)
{
    lfpool *only = (lfpool *)(uintptr_t)pool;
    return lfp_snapshot_size((lfp_subject){&only, 1, false});
}

lfpool_result lfpool_snapshot(lfpool *pool, void *buffer, size_t size)
{
    return lfp_snapshot((lfp_subject){&pool, 1, false}, buffer, size);
}
