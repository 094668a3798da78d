/* Seeded random numbers, by SplitMix64. A seed gives the same sequence on every platform. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Mixes the bits of a word. No two words give the same result, and zero gives zero. */
static inline uint64_t scramble(uint64_t word)
{
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static inline uint64_t random_bits(uint64_t *seed)
{
    return scramble(*seed += UINT64_C(0x9e3779b97f4a7c15));
}

/* The bound is at most 2^32. */
static inline size_t random_below(uint64_t *seed, size_t bound)
{
    return (size_t)((random_bits(seed) >> 32) * bound >> 32);
}

#endif
