/* Writes a snapshot. It is a sync point, so every load is relaxed, and columns are copied as bytes.
 */
#include <lfpool/snapshot.h>

#include "../core/misuse.h"
#include "pack.h"
#include "snapshot_format.h"

/* Counts the pool's objects, and writes the masks of its first `room` groups to `snapshot`. */
static lfp_census take_census(const lfpool *pool, char *snapshot, size_t room)
{
    lfp_census census = {0};
    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);) {
        const lfp_span *span = lfp_span_of(view.first);
        size_t number = view.first.number / LFP_GROUP;
        if (number >= room && !LFPOOL_LOAD(&span->occupied, relaxed) && !lfp_is_busy(span))
            continue;
        for (size_t i = 0; i < view.groups; i++, number++) {
            lfp_slot first = lfp_group_in(view, i);
            uint64_t live = LFPOOL_LOAD(&lfp_group_of(first)->live, relaxed),
                     retired = lfp_retired_in(first) & ~live;
            uint64_t visible = LFPOOL_LOAD(&lfp_group_of(first)->visible, relaxed);
            if (number < room)
                lfp_write_masks(snapshot, number, (lfp_masks){live, retired, retired & ~visible});
            census.groups = live | retired ? number + 1 : census.groups;
            census.live += lfp_count_bits(live);
            if (retired)
                census.retired += lfp_count_bits(retired);
        }
    }
    return census;
}

size_t lfpool_snapshot_size(const lfpool *pool)
{
    if (lfp_check_snapshots(pool) != LFPOOL_OK)
        return 0;
    return (size_t)lfp_sections_for(pool, take_census(pool, NULL, 0)).end;
}

static void write_header(const lfpool *pool, lfp_census census, char *snapshot)
{
    const lfp_entity_pool *entities = lfp_entities(pool);
    const uint32_t fields[LFP_FIELDS] = {
        [LFP_FIELD_VERSION] = LFP_SNAPSHOT_VERSION,
        [LFP_FIELD_FLAGS] =
            LFPOOL_LOAD(&entities->has_wrapped, relaxed) * LFP_SNAPSHOT_HAS_WRAPPED |
            LFPOOL_LOAD(&entities->wants_stripes, relaxed) * LFP_SNAPSHOT_WANTS_STRIPES |
            LFPOOL_LOAD(&entities->is_striped, relaxed) * LFP_SNAPSHOT_IS_STRIPED,
        [LFP_FIELD_OBJECT_SIZE] = (uint32_t)pool->config.object_size,
        [LFP_FIELD_ALIGNMENT] = (uint32_t)pool->slots.layout.alignment,
        [LFP_FIELD_EPOCH] = LFPOOL_LOAD(&entities->epoch, relaxed),
        [LFP_FIELD_SALT] = entities->format.salt,
        [LFP_FIELD_PREFAB] = entities->format.prefab,
        [LFP_FIELD_PREFAB_BITS] = entities->format.prefab_bits,
        [LFP_FIELD_GROUPS] = (uint32_t)census.groups,
        [LFP_FIELD_LIVE] = (uint32_t)census.live,
        [LFP_FIELD_RETIRED] = (uint32_t)census.retired,
    };
    uint64_t clock = LFPOOL_LOAD(&entities->clock, relaxed);
    lfp_write_numbers(snapshot, LFP_SNAPSHOT_MAGIC, LFP_MAGIC_SIZE, 1);
    lfp_write_numbers(snapshot + LFP_MAGIC_SIZE, fields, LFP_FIELDS, sizeof *fields);
    lfp_write_numbers(snapshot + LFP_CLOCK_OFFSET, &clock, 1, sizeof clock);
}

/* Follows the masks that are in the snapshot already, so it writes just what was counted. */
static void write_sections(const lfpool *pool, lfp_census census, char *snapshot)
{
    lfp_places packed = lfp_places_in(snapshot, lfp_sections_for(pool, census));
    lfp_slot_set set;
    for (size_t next = 0;
         next < census.groups * LFP_GROUP && lfp_slots_next_set(&pool->slots, &next, &set);)
        lfp_pack(pool, &set, lfp_read_masks(snapshot, set.start.number / LFP_GROUP), &packed);
}

lfpool_result lfpool_snapshot(lfpool *pool, void *buffer, size_t size)
{
    lfpool_result result = lfp_check_snapshots(pool);
    if (result != LFPOOL_OK)
        return result == LFPOOL_NOT_ENTITIES ? lfp_report_misuse(pool, result, NULL) : result;
    if (!buffer && size)
        return LFPOOL_NULL_ARGUMENT;

    /* Twice, so that a buffer which is too small is left alone, and a late job cannot overrun it.
     */
    lfp_census census = take_census(pool, NULL, 0);
    if (!buffer || lfp_sections_for(pool, census).end > size)
        return LFPOOL_BUFFER_TOO_SMALL;
    size_t room = census.groups;
    census = take_census(pool, buffer, room);
    if (census.groups > room || lfp_sections_for(pool, census).end > size)
        return LFPOOL_BUFFER_TOO_SMALL;

    write_header(pool, census, buffer);
    write_sections(pool, census, buffer);
    /* As a restore does, so that the calls which follow get the same slots after either. */
    lfp_entity_restart_search(pool, census.live + census.retired);
    return LFPOOL_OK;
}
