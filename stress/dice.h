/* The ways in which the stress test draws seeded random numbers. */
#ifndef STRESS_DICE_H
#define STRESS_DICE_H

#include <stdbool.h>

#include "../tests/support/random.h"

typedef struct dice {
    uint64_t state;
} dice;

static inline uint64_t roll(dice *die)
{
    return random_bits(&die->state);
}

/* Both ends are possible. */
static inline size_t roll_between(dice *die, size_t least, size_t most)
{
    return least + random_below(&die->state, most - least + 1);
}

static inline bool one_in(dice *die, size_t chances)
{
    return roll_between(die, 1, chances) == 1;
}

/* Makes each order of magnitude about equally likely. */
static inline size_t roll_scale(dice *die, size_t least, size_t most)
{
    size_t bound = most;
    size_t doublings = (size_t)(63 - __builtin_clzll(most / least));
    bound >>= roll_between(die, 0, doublings);
    return roll_between(die, bound / 2 < least ? least : bound / 2 + 1, bound);
}

#endif
