/* Copies the objects of a group, with their generations and timers, to or from the packed sections
 * of a snapshot. */
#ifndef LFP_PACK_H
#define LFP_PACK_H

#include "snapshot_format.h"

/* The address of an element in each of the three. */
typedef struct lfp_places {
    uintptr_t generation, timer, object;
} lfp_places;

/* Both copy the slots of a set that are in `masks`, and move `packed` past them. The timers of a
 * pool that has none are written as zeros, and not read. */
void lfp_pack(const lfpool *pool, const lfp_slot_set *set, lfp_masks masks, lfp_places *packed);
void lfp_unpack(const lfpool *pool, const lfp_slot_set *set, lfp_masks masks, lfp_places *packed);

/* Where the sections of a snapshot begin. */
static inline lfp_places lfp_places_in(const char *snapshot, lfp_sections at)
{
    return (lfp_places){(uintptr_t)(snapshot + at.generations), (uintptr_t)(snapshot + at.timers),
                        (uintptr_t)(snapshot + at.objects)};
}

#endif
