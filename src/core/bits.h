/* Assertions, compiler hints and the bit arithmetic that all modules share. */
#ifndef LFP_BITS_H
#define LFP_BITS_H

#include <lfpool/detail/fast_path.h>

#ifdef LFPOOL_DEBUG
#undef NDEBUG
#include <assert.h>
#define LFP_ASSERT(condition) assert(condition)
#else
#define LFP_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#define LFP_LINE 64 /* bytes in a cache line */

#ifdef __GNUC__
#define LFP_NOINLINE __attribute__((noinline))
#define LFP_UNROLL _Pragma("GCC unroll 4")
#else
#define LFP_NOINLINE __declspec(noinline)
#define LFP_UNROLL
#endif

#if defined(__SSE2__) || defined(_M_X64)
#define LFP_HAS_SSE2
#endif

/* Where the processor does not guess past stores (as in many virtual machines), a load waits for
 * the address of every store before it. So loops that scatter take this many loads, and then the
 * stores. */
#define LFP_LOADS_FIRST ((size_t)4)

/* `bits` is not 0, here and in the next. */
static inline size_t lfp_lowest_bit(uint64_t bits)
{
    return lfpool_lowest_bit(bits);
}

static inline size_t lfp_highest_bit(uint64_t bits)
{
#if defined(__GNUC__) && defined(__x86_64__) && !defined(__LZCNT__)
    /* The builtin would be bsr, which is microcoded on AMD. A CPU without lzcnt runs it as bsr, so
     * the result for 1 is 63 or 0, and is just what turns either kind of result into a position. */
    uint64_t of_one = 1;
    __asm__("lzcnt %0, %0" : "+r"(bits) : : "cc");
    __asm__("lzcnt %0, %0" : "+r"(of_one) : : "cc");
    return bits ^ of_one;
#elif defined(__GNUC__)
    return 63 ^ (unsigned)__builtin_clzll(bits);
#else
    unsigned long index;
    if (_BitScanReverse(&index, (unsigned long)(bits >> 32)))
        return index + 32;
    _BitScanReverse(&index, (unsigned long)bits);
    return index;
#endif
}

/* Written out, as the builtin is a library call on x86 unless the user passes -mpopcnt. */
static inline size_t lfp_count_bits(uint64_t bits)
{
    const uint64_t bytes = UINT64_MAX / 255;
    bits -= bits >> 1 & bytes * 0x55;
    bits = (bits & bytes * 0x33) + (bits >> 2 & bytes * 0x33);
    return (size_t)(((bits + (bits >> 4)) & bytes * 0x0f) * bytes >> 56);
}

static inline uint64_t lfp_bit(size_t index)
{
    return (uint64_t)1 << index % 64;
}

/* `count` bits, from 1 to 64, that start at the bit of `first` and stay within the word. */
static inline uint64_t lfp_bit_range(size_t first, size_t count)
{
    LFP_ASSERT(count && first % 64 + count <= 64);
    return UINT64_MAX >> (64 - count) << first % 64;
}

/* How many bits are set in a row, from bit 0 up. */
static inline size_t lfp_run_length(uint64_t bits)
{
    return ~bits ? lfp_lowest_bit(~bits) : 64;
}

/* Appends `start` plus the position of each set bit, and returns the list's new end. Most masks
 * have two bits at most, so those cost no branch: it may write one entry past the end. */
static inline uint32_t *lfp_list_bits(uint32_t *list, size_t start, uint64_t bits)
{
    for (size_t i = 0; i < 2; i++) {
        *list = (uint32_t)(start + lfp_lowest_bit(bits | lfp_bit(63)));
        list += bits != 0;
        bits &= bits - 1;
    }
    for (; LFPOOL_UNLIKELY(bits); bits &= bits - 1)
        *list++ = (uint32_t)(start + lfp_lowest_bit(bits));
    return list;
}

/* The lowest `most` of the set bits. */
static inline uint64_t lfp_lowest_bits(uint64_t bits, size_t most)
{
    uint64_t rest = most < 64 ? bits : 0;
    for (; rest && most; most--)
        rest &= rest - 1;
    return bits ^ rest;
}

static inline size_t lfp_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t lfp_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* `unit` is a power of two, here and in the next. */
static inline size_t lfp_round_down(size_t value, size_t unit)
{
    return value & ~(unit - 1);
}

static inline size_t lfp_round_up(size_t value, size_t unit)
{
    return lfp_round_down(value + unit - 1, unit);
}

static inline uint64_t lfp_whole_lines(uint64_t bytes)
{
    return (bytes + LFP_LINE - 1) / LFP_LINE * LFP_LINE;
}

/* Spreads each bit of a word over all the others, and maps no two words to one. It is SplitMix64's
 * last step. */
static inline uint64_t lfp_mix(uint64_t word)
{
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

/* The least power of two that is at least `value`. */
static inline size_t lfp_power_of_two(size_t value)
{
    return value > 1 ? (size_t)2 << lfp_highest_bit(value - 1) : 1;
}

/* Makes a statistic at least `value`. */
static inline void lfp_raise(_Atomic(size_t) *word, size_t value)
{
    /* Relaxed: it publishes nothing. */
    size_t seen = LFPOOL_LOAD(word, relaxed);
    while (seen < value && !LFPOOL_CAS(word, &seen, value, relaxed, relaxed))
        continue;
}

/* Adds to a count that others may read, but that only this thread writes. */
static inline void lfp_add_owned(lfpool_word *word, uint64_t amount)
{
    /* Relaxed: it is a statistic, or its reader checks it against a magazine's version. */
    LFPOOL_STORE(word, LFPOOL_LOAD(word, relaxed) + amount, relaxed);
}

/* Adds to a statistic that any thread may write. */
static inline void lfp_add_shared(lfpool_word *word, uint64_t amount)
{
    /* Relaxed: it publishes nothing. */
    LFPOOL_RMW(fetch_add, word, amount, relaxed);
}

#endif
