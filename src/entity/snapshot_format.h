/* Version 1 of the snapshot format. docs/snapshots.md describes it for users.
 *
 *   the header     64 bytes
 *   masks          for each group, two 64-bit masks: see lfp_masks
 *   generations    32 bits for each live object
 *   timers         64 bits for each live object, as timers.h stores them
 *   objects        object_size bytes for each live or retired object
 *
 * Each section is in slot order, and every number is little-endian. */
#ifndef LFP_SNAPSHOT_FORMAT_H
#define LFP_SNAPSHOT_FORMAT_H

#include <string.h>

#include "entities.h"

#define LFP_SNAPSHOT_MAGIC "lfpool\r\n" /* a transfer as text would change the line ending */
#define LFP_SNAPSHOT_VERSION 1

/* The flags, which are those of lfp_entity_pool. */
#define LFP_SNAPSHOT_HAS_WRAPPED 1U
#define LFP_SNAPSHOT_WANTS_STRIPES 2U
#define LFP_SNAPSHOT_IS_STRIPED 4U
#define LFP_SNAPSHOT_FLAGS 7U

/* After the magic's 8 bytes come these, 32 bits each, and then the clock's 64. */
enum {
    LFP_FIELD_VERSION,
    LFP_FIELD_FLAGS,
    LFP_FIELD_OBJECT_SIZE,
    LFP_FIELD_ALIGNMENT,
    LFP_FIELD_EPOCH,
    LFP_FIELD_SALT,
    LFP_FIELD_PREFAB,
    LFP_FIELD_PREFAB_BITS,
    LFP_FIELD_GROUPS,
    LFP_FIELD_LIVE,
    LFP_FIELD_RETIRED,
    LFP_FIELD_ZERO,
    LFP_FIELDS
};

#define LFP_MAGIC_SIZE 8
#define LFP_CLOCK_OFFSET (LFP_MAGIC_SIZE + LFP_FIELDS * sizeof(uint32_t))
#define LFP_MASKS_OFFSET (LFP_CLOCK_OFFSET + sizeof(uint64_t))
#define LFP_MASKS_SIZE (2 * sizeof(uint64_t))

/* The counts that decide a snapshot's size. */
typedef struct lfp_census {
    size_t groups, live, retired;
} lfp_census;

/* Where each section begins, in 64 bits so that no count can overflow them. */
typedef struct lfp_sections {
    uint64_t generations, timers, objects, end;
} lfp_sections;

static inline lfp_sections lfp_sections_for(const lfpool *pool, lfp_census census)
{
    lfp_sections at;
    at.generations = LFP_MASKS_OFFSET + (uint64_t)census.groups * LFP_MASKS_SIZE;
    at.timers = at.generations + (uint64_t)census.live * sizeof(uint32_t);
    at.objects = at.timers + (uint64_t)census.live * sizeof(uint64_t);
    at.end = at.objects + ((uint64_t)census.live + census.retired) * pool->config.object_size;
    return at;
}

/* Why the pool can have no snapshot, if so. */
static inline lfpool_result lfp_check_snapshots(const lfpool *pool)
{
    if (!lfp_is_entities(pool))
        return LFPOOL_NOT_ENTITIES;
    return pool->config.construct || pool->config.destruct ? LFPOOL_SNAPSHOT_WITH_CONSTRUCT
                                                           : LFPOOL_OK;
}

/* Turns numbers of `size` bytes from this machine's byte order to little-endian, or back. */
static inline void lfp_swap_if_big_endian(void *numbers, size_t count, size_t size)
{
    const uint16_t one = 1;
    if (*(const unsigned char *)&one)
        return;
    for (unsigned char *number = numbers; count--; number += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            unsigned char byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
    }
}

static inline void lfp_write_numbers(char *to, const void *numbers, size_t count, size_t size)
{
    lfp_swap_if_big_endian(memcpy(to, numbers, count * size), count, size);
}

static inline void lfp_read_numbers(void *numbers, const char *from, size_t count, size_t size)
{
    lfp_swap_if_big_endian(memcpy(numbers, from, count * size), count, size);
}

/* The second stored mask is `retired`, and the first is `live` and `short_lived` together. */
typedef struct lfp_masks {
    uint64_t live, retired;
    uint64_t short_lived; /* the retired objects that were never visible */
} lfp_masks;

static inline lfp_masks lfp_read_masks(const char *snapshot, size_t group)
{
    uint64_t masks[2];
    lfp_read_numbers(masks, snapshot + LFP_MASKS_OFFSET + group * LFP_MASKS_SIZE, 2, sizeof *masks);
    return (lfp_masks){masks[0] & ~masks[1], masks[1], masks[0] & masks[1]};
}

static inline void lfp_write_masks(char *snapshot, size_t group, lfp_masks masks)
{
    const uint64_t stored[] = {masks.live | masks.short_lived, masks.retired};
    lfp_write_numbers(snapshot + LFP_MASKS_OFFSET + group * LFP_MASKS_SIZE, stored, 2,
                      sizeof *stored);
}

#endif
