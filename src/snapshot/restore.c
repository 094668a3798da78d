/* Restores a snapshot: it matches the records with the pools, keeps their handles apart, and then
 * loads them all or none. */
#include <lfpool/snapshot.h>

#include "../core/misuse.h"
#include "checksum.h"
#include "load.h"
#include "snapshot.h"
#include "version1.h"

/* ---- Handles ----
 *
 * A restored pool names its objects as the stored one did. Two pools of a set may then have tags
 * that do not tell their handles apart, and only their generations can. */

/* The least number of epochs that such pools must be apart. Unrelated ones are 2^31 on average. */
#define LEAST_DISTANCE ((uint32_t)1 << 16)
#define WIDE_DISTANCE ((uint32_t)1 << 30)

/* Whether `a` has used a generation of `b`'s, or will within `distance` epochs. */
static bool runs_into(lfp_naming a, lfp_naming b, uint32_t distance)
{
    return (uint32_t)(a.salt - b.salt) <= (uint64_t)a.epoch + distance;
}

static bool could_share(lfp_naming a, lfp_naming b, uint32_t distance)
{
    uint32_t common_bits = a.tag_bits < b.tag_bits ? a.tag_bits : b.tag_bits;
    return (a.tag ^ b.tag) % ((uint32_t)1 << common_bits) == 0 &&
           (runs_into(a, b, distance) || runs_into(b, a, distance));
}

static bool has_own_tag(const lfp_load *load)
{
    lfp_naming naming = load->record.fields.naming;
    return naming.tag == load->pool->membership.prefab &&
           naming.tag_bits == load->pool->membership.prefab_bits;
}

/* For one pool of a set. A rollback changes nothing, and then reads no other pool. */
static bool shares_with_rest_of_set(const lfp_load *load)
{
    const lfp_set *set = load->pool->membership.set;
    lfp_naming old = lfp_naming_of(load->pool), stored = load->record.fields.naming;
    /* Relaxed: the user orders the restore that set it. */
    if (!set ||
        (old.salt == stored.salt && old.tag == stored.tag && old.tag_bits == stored.tag_bits) ||
        (has_own_tag(load) && !LFPOOL_LOAD(&set->has_foreign_tags, relaxed)))
        return false;
    for (size_t i = 0; i < set->count; i++)
        if (set->pools[i] != &load->pool->base &&
            could_share(stored, lfp_naming_of(lfp_entities(set->pools[i])), LEAST_DISTANCE))
            return true;
    return false;
}

static bool shares_with_loads(const lfp_load *load, const lfp_load *loads, size_t count,
                              uint32_t distance)
{
    for (const lfp_load *other = loads; other != loads + count; other++)
        if (other != load && other->pool &&
            could_share(load->record.fields.naming, other->record.fields.naming, distance))
            return true;
    return false;
}

/* ---- Matching a set's records ---- */

static bool is_record_of(const lfp_stored_pool *record, const lfpool *pool)
{
    if (record->name)
        return pool->is_named && strcmp(record->name, pool->config.name) == 0;
    return !pool->is_named && record->fields.position == lfp_entities(pool)->membership.prefab;
}

/* The records are usually in the pools' order, so each search starts where the last one ended. */
static lfpool_result match_records(lfp_subject set, const char *next, const char *end,
                                   lfp_load *loads)
{
    for (size_t index = 0; next != end;) {
        lfp_stored_pool record;
        if (!lfp_read_record(&record, &next, end))
            return LFPOOL_SNAPSHOT_MALFORMED;
        size_t tried = 0;
        while (tried < set.count && !is_record_of(&record, set.pools[index %= set.count]))
            index++, tried++;
        if (tried >= set.count && lfp_stored_rows(&record))
            return LFPOOL_SNAPSHOT_UNKNOWN_POOL;
        if (tried >= set.count)
            continue;
        if (loads[index].pool)
            return LFPOOL_SNAPSHOT_MALFORMED;
        loads[index] = (lfp_load){.pool = lfp_entities(set.pools[index]), .record = record};
    }
    return LFPOOL_OK;
}

/* For a pool that the snapshot lacks: an empty record. Its handles and its clock depend on the
 * snapshot alone, so that peers which restore it agree. */
static void make_empty_load(lfp_subject set, lfp_load *loads, size_t index, uint64_t checksum,
                            uint64_t clock)
{
    static char nothing;
    lfp_load *load = &loads[index];
    lfp_entity_pool *pool = load->pool = lfp_entities(set.pools[index]);
    const lfpool_config *config = &pool->base.config;
    load->record = (lfp_stored_pool){
        .fields = {.version = config->version,
                   .object_size = (uint32_t)config->object_size,
                   .column_count = (uint32_t)config->column_count},
        .clock = clock,
        .lanes = &nothing,
        .retired = &nothing,
        .handles = &nothing,
    };
    for (size_t i = 0; i < config->column_count; i++)
        load->record.columns[i] =
            (lfp_stored_column){config->columns[i].name, config->columns[i].size, NULL};
    uint64_t salt = checksum + index;
    for (uint32_t tries = 0; tries < 256; tries++) {
        salt = lfp_mix(salt + 1);
        load->record.fields.naming =
            (lfp_naming){(uint32_t)salt, 0, pool->membership.prefab, pool->membership.prefab_bits};
        if (!shares_with_loads(load, loads, set.count, WIDE_DISTANCE >> tries / 16))
            break;
    }
}

static lfpool_result match_set(lfp_subject set, const char *bytes, size_t size, lfp_load *loads)
{
    lfpool_result result = match_records(set, bytes + LFP_HEADER_SIZE, bytes + size, loads);
    if (result != LFPOOL_OK)
        return result;
    uint64_t clock =
        size > LFP_HEADER_SIZE ? lfp_read_64(bytes + LFP_HEADER_SIZE + sizeof(lfp_fields)) : 0;
    for (size_t i = 0; i < set.count; i++)
        if (!loads[i].pool)
            make_empty_load(set, loads, i, lfp_read_64(bytes + LFP_CHECKSUM_AT), clock);
    for (size_t i = 0; i < set.count; i++)
        if (!has_own_tag(&loads[i]) &&
            shares_with_loads(&loads[i], loads, set.count, LEAST_DISTANCE))
            return LFPOOL_SNAPSHOT_SHARES_HANDLES;
    return LFPOOL_OK;
}

/* ---- Loading ---- */

static lfpool_result load_all(lfp_load *loads, size_t count, bool is_whole_set)
{
    lfpool_result result = LFPOOL_OK;
    for (size_t i = 0; result == LFPOOL_OK && i < count; i++)
        result = lfp_check_load(&loads[i]);
    if (result == LFPOOL_OK && !is_whole_set && shares_with_rest_of_set(loads))
        result = LFPOOL_SNAPSHOT_SHARES_HANDLES;
    size_t prepared = 0;
    while (result == LFPOOL_OK && prepared < count &&
           (result = lfp_prepare_load(&loads[prepared])) == LFPOOL_OK)
        prepared++;
    if (result != LFPOOL_OK) {
        while (prepared--)
            lfp_cancel_load(&loads[prepared]);
        return result;
    }

    bool has_foreign_tags = false;
    for (size_t i = 0; i < count; i++) {
        lfp_commit_load(&loads[i]);
        has_foreign_tags |= !has_own_tag(&loads[i]);
    }
    lfp_set *set = loads->pool->membership.set;
    /* Relaxed: the user orders this before the set's handles are used. */
    if (set && (has_foreign_tags || is_whole_set))
        LFPOOL_STORE(&set->has_foreign_tags, has_foreign_tags, relaxed);
    /* Last, so that a hook may resolve handles in any of the pools. */
    for (size_t i = 0; i < count; i++)
        lfp_migrate(&loads[i]);
    return LFPOOL_OK;
}

static lfpool_result restore_set(lfp_subject set, const char *bytes, size_t size)
{
    if (!set.count)
        return match_records(set, bytes + LFP_HEADER_SIZE, bytes + size, &(lfp_load){0});
    lfp_heap *heap = set.pools[0]->slots.heap;
    lfp_load *loads = set.count <= LFP_LARGEST_ALLOCATION / sizeof *loads
                          ? lfp_heap_allocate(heap, LFP_FOR_BOOKKEEPING, set.count * sizeof *loads)
                          : NULL;
    if (!loads)
        return LFPOOL_NO_MEMORY;
    lfpool_result result = match_set(set, bytes, size, loads);
    if (result == LFPOOL_OK)
        result = load_all(loads, set.count, true);
    lfp_heap_free(heap, LFP_FOR_BOOKKEEPING, loads, set.count * sizeof *loads);
    return result;
}

static lfpool_result restore_record(lfpool *pool, const char *next, const char *end)
{
    lfp_load load = {.pool = lfp_entities(pool)};
    return lfp_read_record(&load.record, &next, end) && next == end ? load_all(&load, 1, false)
                                                                    : LFPOOL_SNAPSHOT_MALFORMED;
}

static lfpool_result restore_version1(lfpool *pool, const char *bytes, size_t size)
{
    lfp_stored_pool record;
    lfpool_result result = lfp_check_version1(bytes, size, &record);
    if (result != LFPOOL_OK)
        return result;
    uint64_t needed = lfp_record_size(&record);
    char *converted = needed <= LFP_LARGEST_ALLOCATION
                          ? lfp_heap_allocate(pool->slots.heap, LFP_FOR_BOOKKEEPING, (size_t)needed)
                          : NULL;
    if (!converted)
        return LFPOOL_NO_MEMORY;
    lfp_convert_version1(bytes, &record, converted);
    result = restore_record(pool, converted, converted + needed);
    lfp_heap_free(pool->slots.heap, LFP_FOR_BOOKKEEPING, converted, (size_t)needed);
    return result;
}

lfpool_result lfp_restore(lfp_subject subject, const void *buffer, size_t size)
{
    lfpool_result result = lfp_check_subject(subject);
    if (result != LFPOOL_OK)
        return result == LFPOOL_NOT_ENTITIES ? lfp_report_misuse(subject.pools[0], result, NULL)
                                             : result;
    if (!buffer && size)
        return LFPOOL_NULL_ARGUMENT;
    if (!buffer)
        return LFPOOL_SNAPSHOT_CUT_SHORT;
    const char *bytes = buffer;
    uint32_t format;
    result = lfp_read_header(bytes, &size, &format);
    if (result != LFPOOL_OK)
        return result;
    if (format == 1)
        return subject.is_set ? LFPOOL_SNAPSHOT_OF_POOL
                              : restore_version1(subject.pools[0], bytes, size);
    if (lfp_checksum(bytes, size, lfp_sharing_for(subject)) != lfp_read_64(bytes + LFP_CHECKSUM_AT))
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (lfp_read_32(bytes + LFP_IS_SET_AT) != subject.is_set)
        return subject.is_set ? LFPOOL_SNAPSHOT_OF_POOL : LFPOOL_SNAPSHOT_OF_SET;
    return subject.is_set ? restore_set(subject, bytes, size)
                          : restore_record(subject.pools[0], bytes + LFP_HEADER_SIZE, bytes + size);
}

lfpool_result lfpool_restore(lfpool *pool, const void *buffer, size_t size)
{
    return lfp_restore((lfp_subject){&pool, 1, false}, buffer, size);
}
