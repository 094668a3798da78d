/* The values of a plain object's header, and what to make of one that is not as expected.
 *
 *   0                        free, in an unclaimed slot
 *   an entry's address       free, in a magazine: its stamp
 *   the pool's key           live
 *   the key plus a state     released, and not yet free: see below
 *
 * The states differ from the key in the byte that is farthest from the previous object, and no
 * address looks like a key. So a short overrun cannot turn one of these into another. */
#ifndef LFP_HEADER_H
#define LFP_HEADER_H

#include "base.h"

/* LFPOOL_RESETTING is the state of an ordinary release. These are the steps of lfpool_clear. */
#define LFP_AWAITS_RESET (2 * LFPOOL_RESETTING)
#define LFP_WAS_RESET (3 * LFPOOL_RESETTING)

/* Relaxed, here and in the next two: a header publishes nothing. An object's bytes are ordered by
 * the magazine or the claim that carries it, or by the user who passes it on. */
static inline uint64_t lfp_header(const void *object)
{
    return LFPOOL_LOAD(lfpool_header_of(object), relaxed);
}

static inline void lfp_set_header(void *object, uint64_t header)
{
    LFPOOL_STORE(lfpool_header_of(object), header, relaxed);
}

static inline bool lfp_change_header(void *object, uint64_t from, uint64_t to)
{
    return LFPOOL_CAS(lfpool_header_of(object), &from, to, relaxed, relaxed);
}

/* Whether the header is the key, or was until an overrun changed a few of its bytes. */
static inline bool lfp_was_live(const lfpool *pool, uint64_t header)
{
    return (header ^ pool->key) >> 32 == 0;
}

/* Why an object with this header is not live: LFPOOL_NOT_LIVE or LFPOOL_DAMAGED. */
lfpool_result lfp_diagnose(const lfpool *pool, uint64_t header);

/* Reports a free object whose header says otherwise, and counts it as in use again. Either it was
 * released twice at once, and the other release stands; or its header was overwritten, and it is
 * never handed out again. */
void lfp_reject(lfpool *pool, const void *object);

/* lfp_claim(), but where slots have headers it rejects the slots whose headers are not 0, and
 * leaves them claimed. */
uint64_t lfp_claim_sound(lfpool *pool, lfp_slot_set set);

#endif
