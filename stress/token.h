/* What every object holds: an owner mark, a payload and a checksum of both.
 *
 * The fields are plain memory, so TSan reports any change of hands that the pool fails to order. A
 * free object stays sealed too, which shows that the pool never writes into one. A new slot's zeros
 * are a sealed, free token. */
#ifndef STRESS_TOKEN_H
#define STRESS_TOKEN_H

#include "../tests/support/require.h"
#include "dice.h"

enum mark {
    MARK_FREE,
    MARK_ACTIVATED, /* between the activate hook and the worker */
    MARK_DISCARDED, /* between the worker and the reset hook */
    MARK_QUEUED,
    MARK_FIRST_WORKER,
};

typedef struct token {
    uint64_t owner, payload, checksum;
} token;

static inline uint64_t token_checksum(uint64_t owner, uint64_t payload)
{
    return scramble(payload) + owner;
}

static inline void token_check(const volatile token *object, uint64_t owner)
{
    token seen = *object;
    if (seen.owner != owner)
        FAIL("object %p has two owners: its mark is %" PRIu64 ", not %" PRIu64,
             (const volatile void *)object, seen.owner, owner);
    if (seen.checksum != token_checksum(owner, seen.payload))
        FAIL("object %p has a torn or overwritten payload", (const volatile void *)object);
}

static inline void token_pass(volatile token *object, uint64_t from, uint64_t to)
{
    token_check(object, from);
    uint64_t payload = object->checksum + 1;
    object->owner = to;
    object->payload = payload;
    object->checksum = token_checksum(to, payload);
}

#endif
