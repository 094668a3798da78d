/* The steps of load.h. The gate is closed, so every atomic is relaxed. */
#include "load.h"

#include "../entity/frame.h"
#include "../entity/objects.h"
#include "../entity/shares.h"
#include "../entity/timers.h"

static bool is_older(const lfp_load *load)
{
    return load->record.fields.version < load->pool->base.config.version;
}

static bool must_migrate(const lfp_load *load)
{
    return is_older(load) && load->pool->base.config.migrate && lfp_stored_rows(&load->record);
}

/* ---- Checking ---- */

static const lfp_stored_column *find_column(const lfp_load *load, size_t index)
{
    const char *name = load->pool->base.config.columns[index].name;
    const lfp_stored_column *stored = load->record.columns;
    size_t count = load->record.fields.column_count;
    if (!name)
        return index < count && (is_older(load) || !stored[index].name) ? &stored[index] : NULL;
    for (size_t i = 0; i < count; i++)
        if (stored[i].name && strcmp(stored[i].name, name) == 0)
            return &stored[i];
    return NULL;
}

lfpool_result lfp_check_load(lfp_load *load)
{
    const lfpool *base = &load->pool->base;
    const lfpool_config *config = &base->config;
    const lfp_fields *fields = &load->record.fields;
    if (fields->version > config->version)
        return LFPOOL_SNAPSHOT_TOO_NEW;
    if (fields->object_size != config->object_size && !(is_older(load) && config->migrate))
        return LFPOOL_SNAPSHOT_OTHER_LAYOUT;
    if (fields->column_count != config->column_count && !is_older(load))
        return LFPOOL_SNAPSHOT_OTHER_COLUMNS;
    for (size_t i = 0; i < config->column_count; i++) {
        const lfp_stored_column *stored = find_column(load, i);
        if (!stored && !is_older(load))
            return LFPOOL_SNAPSHOT_OTHER_COLUMNS;
        if (stored && stored->size != config->columns[i].size)
            return LFPOOL_SNAPSHOT_OTHER_COLUMN_SIZE;
        load->columns[i] = stored ? stored->elements : NULL;
    }
    size_t rows = lfp_stored_rows(&load->record);
    if (config->max_objects && rows > config->max_objects)
        return LFPOOL_EXHAUSTED;
    return rows > LFP_TABLE_LIMIT ? LFPOOL_TOO_MANY_OBJECTS : LFPOOL_OK;
}

/* ---- The rows that change ---- */

static void compare_job(void *argument, size_t index)
{
    const lfp_load *load = argument;
    lfp_naming old = lfp_naming_of(load->pool), stored = load->record.fields.naming;
    size_t comparable = old.tag == stored.tag && old.tag_bits == stored.tag_bits
                            ? lfp_min(lfp_stored_rows(&load->record), lfp_count(load->pool))
                            : 0;
    lfp_range rows = lfp_range_of_job(load->jobs, index);
    for (lfp_run run; lfp_next_run(&load->pool->rows, &rows, &run);) {
        for (lfp_row_set set; lfp_next_in_run(&run, &set);) {
            /* Less than a whole group counts as changed, which costs only time. */
            if (set.bits == UINT64_MAX && run.first <= comparable)
                set.bits =
                    lfp_differing_words(lfp_element((lfp_row){set.block, set.start}, LFP_HANDLES),
                                        load->record.handles + set.start * sizeof(uint64_t));
            LFPOOL_STORE(lfp_mask_of(set, LFP_CHOSEN), set.bits, relaxed);
        }
    }
}

typedef struct change_walk {
    lfp_range rest;
    lfp_row_set set;
} change_walk;

static change_walk changes_below(size_t end)
{
    return (change_walk){{0, end}, {NULL, 0, 0}};
}

static inline bool next_change(const lfp_load *load, change_walk *walk, lfp_row *row)
{
    while (!walk->set.bits) {
        if (!lfp_next_row_set(&load->pool->rows, &walk->rest, &walk->set))
            return false;
        walk->set.bits = lfp_rows_in(walk->set, LFP_CHOSEN);
    }
    *row = lfp_pop_row(&walk->set);
    return true;
}

static uint32_t stored_id(const lfp_load *load, lfpool_handle handle)
{
    return (uint32_t)handle >> load->record.fields.naming.tag_bits;
}

/* Some rows that change, and the ids that the pool or the record has for them. */
typedef struct changed_ids {
    uint32_t rows[LFP_GROUP], ids[LFP_GROUP];
    size_t count;
} changed_ids;

LFPOOL_FORCE_INLINE bool next_pool_ids(const lfp_load *load, change_walk *walk, changed_ids *some)
{
    size_t count = 0;
    for (lfp_row row; count < LFP_GROUP && next_change(load, walk, &row);) {
        if (lfp_handle_in(row)) {
            some->rows[count] = (uint32_t)row.number;
            some->ids[count++] = lfp_id_in(load->pool, lfp_handle_in(row));
        }
    }
    return (some->count = count) != 0;
}

/* `*is_sound` becomes false if a handle is not of the record's own naming. */
LFPOOL_FORCE_INLINE bool next_stored_ids(const lfp_load *load, change_walk *walk, changed_ids *some,
                                         bool *is_sound)
{
    lfp_naming naming = load->record.fields.naming;
    size_t count = 0;
    bool are_sound = true;
    for (lfp_row row; count < LFP_GROUP && next_change(load, walk, &row);) {
        uint32_t name = (uint32_t)lfp_stored_handle(&load->record, row.number),
                 id = name >> naming.tag_bits;
        are_sound &= id && (id << naming.tag_bits | naming.tag) == name;
        some->rows[count] = (uint32_t)row.number;
        some->ids[count++] = id;
    }
    *is_sound &= are_sound;
    return (some->count = count) != 0;
}

/* Gives the index the stored rows' ids in place of the pool's. That finds any duplicate. */
static lfpool_result exchange_ids(lfp_load *load)
{
    lfp_ids *ids = &load->pool->ids;
    changed_ids some;
    for (change_walk walk = changes_below(lfp_tail(load->pool)); next_pool_ids(load, &walk, &some);)
        lfp_free_ids(ids, some.ids, some.count, false);

    bool is_sound = true;
    for (change_walk walk = changes_below(lfp_stored_rows(&load->record));
         next_stored_ids(load, &walk, &some, &is_sound);) {
        lfpool_result result =
            is_sound ? lfp_adopt_ids(ids, some.ids, some.rows, some.count) : LFPOOL_NOT_LIVE;
        if (result != LFPOOL_OK)
            return result == LFPOOL_NO_MEMORY ? result : LFPOOL_SNAPSHOT_MALFORMED;
        load->claimed_end = some.rows[some.count - 1] + (size_t)1;
    }
    return LFPOOL_OK;
}

static void take_ids_back(const lfp_load *load)
{
    lfp_ids *ids = &load->pool->ids;
    changed_ids some;
    bool is_sound = true;
    for (change_walk walk = changes_below(load->claimed_end);
         next_stored_ids(load, &walk, &some, &is_sound);)
        lfp_free_ids(ids, some.ids, some.count, false);
    for (change_walk walk = changes_below(lfp_tail(load->pool)); next_pool_ids(load, &walk, &some);)
        lfp_adopt_ids(ids, some.ids, some.rows, some.count);
}

/* ---- Slots, if the pool is not packed ---- */

static void push_slot(lfp_load *load, lfp_slot slot)
{
    /* Only a forbidden overlap can leave a row without its slot. */
    if (!slot.block)
        return;
    LFPOOL_STORE(lfp_note_of(slot), (uint32_t)load->spare_slots, relaxed);
    load->spare_slots = slot.number + 1;
}

static lfp_slot pop_slot(lfp_load *load)
{
    const lfp_slots *slots = &load->pool->base.slots;
    /* Only a forbidden overlap can leave the stack short, or a note that is no slot's number. */
    size_t top = load->spare_slots - 1;
    lfp_slot slot = lfp_slot_at(slots, top < lfp_slots_count(slots) ? top : 0);
    load->spare_slots = LFPOOL_LOAD(lfp_note_of(slot), relaxed);
    LFPOOL_STORE(lfp_note_of(slot), 0, relaxed);
    return slot;
}

static bool claim_extra_slots(lfp_load *load)
{
    lfp_entity_pool *pool = load->pool;
    size_t rows = lfp_stored_rows(&load->record);
    lfp_spawner spawner = {rows > load->in_use ? lfp_make_lane(pool, 0) : NULL, 0, 0};
    for (size_t have = load->in_use; have < rows; have++) {
        lfp_slot slot = spawner.lane ? lfp_claim_slot(pool, spawner) : (lfp_slot){NULL, 0};
        if (!slot.block)
            return false;
        push_slot(load, slot);
    }
    return true;
}

static void free_spare_slots(lfp_load *load)
{
    lfp_range freed = LFP_NONE_FREED;
    while (load->spare_slots)
        lfp_free_slot(load->pool, pop_slot(load), &freed);
    lfp_offer_slots(load->pool, freed);
}

/* An object that the pool has already keeps its slot, though its row may change. The table's keys
 * hold its address meanwhile. */
static void assign_slots(lfp_load *load)
{
    lfp_entity_pool *pool = load->pool;
    const lfp_slots *slots = &pool->base.slots;
    size_t rows = lfp_stored_rows(&load->record);
    lfp_row row;
    for (change_walk walk = changes_below(rows); next_change(load, &walk, &row);)
        *lfp_key_at(&pool->rows, row.number) = 0;
    for (change_walk walk = changes_below(lfp_tail(pool)); next_change(load, &walk, &row);) {
        lfpool_handle handle = lfp_handle_in(row);
        lfp_row stored = lfp_row_by_id(pool, stored_id(load, handle));
        if (handle && stored.block && stored.number < rows &&
            lfp_stored_handle(&load->record, stored.number) == handle)
            *lfp_key_at(&pool->rows, stored.number) = (uintptr_t)lfp_object_in(pool, row);
        else if (handle)
            push_slot(load, lfp_slots_find(slots, lfp_object_in(pool, row)));
    }
    /* Backwards, as the stack has the highest of the new slots on top. */
    for (size_t number = rows; number--;) {
        row = lfp_row_at(&pool->rows, number);
        if (!lfp_row_is(row, LFP_CHOSEN))
            continue;
        void *kept = (void *)(uintptr_t)*lfp_key_at(&pool->rows, number);
        lfp_slot slot = kept ? lfp_slots_find(slots, kept) : (lfp_slot){NULL, 0};
        if (!slot.block)
            slot = pop_slot(load);
        lfp_link_slot(pool, row, slot, stored_id(load, lfp_stored_handle(&load->record, number)));
        if (pool->base.must_reveal)
            lfp_annotate_reveal(lfp_object_at(slots, slot), pool->base.config.object_size);
    }
    free_spare_slots(load);
}

/* ---- Preparing ---- */

static size_t aligned_size(const lfp_load *load)
{
    return (size_t)load->record.fields.object_size + LFP_MAX_ALIGNMENT;
}

static void free_aligned(lfp_load *load)
{
    if (load->aligned)
        lfp_heap_free(load->pool->rows.heap, LFP_FOR_BOOKKEEPING, load->aligned,
                      aligned_size(load));
}

/* The parts that can have had a share of the room. Only those need their lanes. */
static uint32_t parts_with_shares(const lfp_entity_pool *pool, const lfp_fields *fields)
{
    return (uint32_t)lfp_min(fields->split_parts,
                             pool->base.is_capped ? pool->base.config.max_objects : 0);
}

static bool get_memory(lfp_load *load)
{
    lfp_entity_pool *pool = load->pool;
    const lfp_fields *fields = &load->record.fields;
    while (lfp_rows_capacity(&pool->rows) < lfp_stored_rows(&load->record))
        if (!lfp_rows_extend(&pool->rows, lfp_rows_capacity(&pool->rows)))
            return false;
    uint32_t parts = parts_with_shares(pool, fields);
    if (parts && !lfp_part_spawner(pool, parts - 1, fields->split_parts).lane)
        return false;
    if (must_migrate(load) && !(load->aligned = lfp_heap_allocate(
                                    pool->rows.heap, LFP_FOR_BOOKKEEPING, aligned_size(load))))
        return false;
    return lfp_is_packed(pool) || claim_extra_slots(load);
}

static void give_memory_back(lfp_load *load)
{
    free_aligned(load);
    free_spare_slots(load);
    lfp_rows_shrink(&load->pool->rows, lfp_tail(load->pool));
    lfp_open_gate(load->pool);
}

void lfp_cancel_load(lfp_load *load)
{
    take_ids_back(load);
    give_memory_back(load);
}

lfpool_result lfp_prepare_load(lfp_load *load)
{
    lfp_entity_pool *pool = load->pool;
    if (!lfp_close_gate(pool))
        return LFPOOL_BUSY;
    load->in_use = lfp_count(pool) + lfp_gather_births(pool, lfp_count(pool));
    if (!get_memory(load)) {
        give_memory_back(load);
        return LFPOOL_NO_MEMORY;
    }
    load->jobs =
        lfp_plan_jobs(lfp_max(lfp_tail(pool), lfp_stored_rows(&load->record)), LFP_LEAST_JOB);
    lfp_run_jobs(&pool->base.config, load->jobs, compare_job, load);
    lfpool_result result = exchange_ids(load);
    if (result != LFPOOL_OK)
        lfp_cancel_load(load);
    return result;
}

/* ---- Committing ---- */

static void load_objects(const lfp_load *load, lfp_run run)
{
    const lfp_entity_pool *pool = load->pool;
    const lfpool_config *config = &pool->base.config;
    size_t size = config->object_size;
    size_t step = lfp_is_packed(pool) && pool->rows.shape.stride == size ? run.end - run.first : 1;
    bool has_other_size = load->record.fields.object_size != size;
    for (lfp_row row = {run.block, run.first}; row.number < run.end;
         row.number += has_other_size ? 1 : step) {
        void *object = lfp_object_in(pool, row);
        if (!has_other_size)
            memcpy(object, load->record.objects + row.number * size, step * size);
        else if (config->prototype)
            memcpy(object, config->prototype, size);
        else
            memset(object, 0, size);
    }
}

static void load_masks(const lfp_stored_pool *record, lfp_run run)
{
    size_t stored_size = (size_t)(record->handles - record->retired);
    for (lfp_row_set set; lfp_next_in_run(&run, &set);) {
        char retired[sizeof set.bits] = {0};
        if (stored_size)
            memcpy(retired, record->retired + set.start / 8,
                   lfp_min(sizeof retired, stored_size - set.start / 8));
        LFPOOL_STORE(lfp_mask_of(set, LFP_RETIRED), lfp_read_64(retired) & set.bits, relaxed);
    }
}

static void load_job(void *argument, size_t index)
{
    const lfp_load *load = argument;
    const lfp_stored_pool *record = &load->record;
    const lfp_entity_pool *pool = load->pool;
    lfp_range rows = lfp_range_of_job(load->jobs, index);
    for (lfp_run run; lfp_next_run(&pool->rows, &rows, &run);) {
        size_t count = run.end - run.first, offset = run.first * sizeof(uint64_t);
        lfp_row first = {run.block, run.first};
        lfp_copy_numbers(lfp_element(first, LFP_HANDLES), record->handles + offset, count,
                         sizeof(uint64_t));
        if (record->fields.has_timers)
            lfp_copy_numbers(lfp_element(first, LFP_TIMERS), record->timers + offset, count,
                             sizeof(uint64_t));
        else if (lfp_has_timers(pool))
            memset(lfp_element(first, LFP_TIMERS), 0, count * sizeof(uint64_t));
        load_masks(record, run);
        load_objects(load, run);
        for (size_t i = 0; i < pool->rows.shape.column_count; i++) {
            size_t size = pool->rows.shape.columns[i].size;
            if (load->columns[i])
                memcpy(lfp_element(first, LFP_FIRST_COLUMN + i),
                       load->columns[i] + run.first * size, count * size);
            else
                lfp_fill_array(pool, run, LFP_FIRST_COLUMN + i);
        }
    }
}

/* Gives the new objects their lanes, and has them spend the room under a cap as they did. */
static void load_births(lfp_entity_pool *pool, const lfp_stored_pool *record)
{
    lfp_restart_lanes(pool, record->fields.count);
    lfp_restart_shares(pool);
    const lfp_spawner thread = {NULL, 0, 0};
    uint32_t parts = pool->base.is_capped ? record->fields.split_parts : 0;
    size_t spent = parts ? lfp_take_room(pool, thread, record->fields.split_before) : 0;
    if (parts)
        lfp_take_room(pool, lfp_part_spawner(pool, 0, parts), 0);
    for (const char *pair = record->lanes; pair != record->retired; pair += LFP_PAIR_SIZE) {
        uint32_t lane = lfp_read_32(pair), births = lfp_read_32(pair + sizeof lane);
        lfp_adopt_births(pool, lane ? LFP_FIRST_PART_LANE + lane - 1 : 0, births);
        if (lane && lane <= parts_with_shares(pool, &record->fields))
            spent += lfp_take_room(pool, lfp_part_spawner(pool, lane - 1, parts),
                                   lfp_min(births, record->fields.births - spent));
    }
    if (pool->base.is_capped)
        lfp_take_room(pool, thread, record->fields.births - spent);
}

void lfp_commit_load(lfp_load *load)
{
    lfp_entity_pool *pool = load->pool;
    const lfp_stored_pool *record = &load->record;
    size_t rows = lfp_stored_rows(record);
    if (!lfp_is_packed(pool))
        assign_slots(load);
    lfp_range unfinished = {0, pool->is_unfinished ? lfp_count(pool) : 0};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &unfinished, &set);)
        lfp_remove_rows(set, LFP_FINISHED);
    lfp_rows_vacate(&pool->rows, (lfp_range){rows, lfp_tail(pool)});
    lfp_rows_relocate(&pool->rows, 0);
    load->jobs = lfp_plan_jobs(rows, LFP_LEAST_JOB);
    lfp_run_jobs(&pool->base.config, load->jobs, load_job, load);

    lfp_set_naming(pool, record->fields.naming);
    pool->has_births = false;
    if (record->fields.has_timers)
        lfp_set_flag(&pool->timers.are_used);
    LFPOOL_STORE(&pool->timers.clock, record->clock, relaxed);
    pool->timers.base = record->clock;
    pool->timers.hints_are_valid = false;
    load_births(pool, record);

    /* The stats count only the difference. */
    lfp_add_shared(&pool->base.acquires, rows - lfp_min(rows, load->in_use));
    lfp_add_shared(&pool->base.releases, load->in_use - lfp_min(rows, load->in_use));
    lfp_end_sync_point(pool, lfp_max(rows, load->in_use));
}

void lfp_migrate(lfp_load *load)
{
    const lfpool_config *config = &load->pool->base.config;
    size_t size = load->record.fields.object_size;
    void *aligned = (void *)lfp_round_up((uintptr_t)load->aligned, LFP_MAX_ALIGNMENT);
    lfp_range rows = {0, must_migrate(load) ? lfp_stored_rows(&load->record) : 0};
    for (lfp_run run; lfp_next_run(&load->pool->rows, &rows, &run);)
        for (lfp_row row = {run.block, run.first}; row.number < run.end; row.number++)
            config->migrate(lfp_object_in(load->pool, row),
                            memcpy(aligned, load->record.objects + row.number * size, size), size,
                            load->record.fields.version, config->context);
    free_aligned(load);
}
