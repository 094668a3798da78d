/* The loops that compilers do not vectorise, because they end in a mask of 64 bits. */
#ifndef LFP_VECTORS_H
#define LFP_VECTORS_H

#include <string.h>

#include "../core/endian.h"
#include "../core/layout.h"

#ifdef LFP_HAS_SSE2
#include <emmintrin.h>

/* A bit for each of 64 bytes that is not 0. */
static inline uint64_t lfp_nonzero_bytes(const uint8_t *bytes)
{
    uint64_t zeros = 0;
    LFP_UNROLL
    for (size_t i = 0; i < LFP_GROUP; i += 16) {
        __m128i some = _mm_loadu_si128((const void *)(bytes + i));
        zeros |= (uint64_t)(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_setzero_si128()))
                 << i;
    }
    return ~zeros;
}

/* A bit for each of 64 words that is not the same as a little-endian one at any address. */
static inline uint64_t lfp_differing_words(const void *words, const char *stored)
{
    uint64_t same = 0;
    LFP_UNROLL
    for (size_t i = 0; i < LFP_GROUP; i += 4) {
        const __m128i *ours = (const __m128i *)words + i / 2;
        const char *theirs = stored + i * sizeof same;
        __m128i low = _mm_cmpeq_epi32(_mm_loadu_si128(ours), _mm_loadu_si128((const void *)theirs));
        __m128i high = _mm_cmpeq_epi32(_mm_loadu_si128(ours + 1),
                                       _mm_loadu_si128((const void *)(theirs + 16)));
        __m128i both_halves = _mm_cmpeq_epi32(_mm_packs_epi32(low, high), _mm_set1_epi32(-1));
        same |= (uint64_t)(unsigned)_mm_movemask_ps(_mm_castsi128_ps(both_halves)) << i;
    }
    return ~same;
}

/* Finds 16-bit values that lie at most `reach` past `from`, modulo 2^16. The distances are kept
 * less 2^15, as SSE2 compares only with signs. */
typedef struct lfp_window_search {
    __m128i from, reach, nearest;
} lfp_window_search;

static inline lfp_window_search lfp_begin_search(uint16_t from, uint16_t reach)
{
    return (lfp_window_search){_mm_set1_epi16((short)(from ^ 0x8000)),
                               _mm_set1_epi16((short)(reach ^ 0x8000)), _mm_set1_epi16(INT16_MAX)};
}

/* A bit for each of 64 values that is within reach. */
static inline uint64_t lfp_search_group(lfp_window_search *search, const uint16_t *values)
{
    uint64_t beyond = 0;
    LFP_UNROLL
    for (size_t i = 0; i < LFP_GROUP; i += 16) {
        __m128i low = _mm_sub_epi16(_mm_load_si128((const void *)(values + i)), search->from);
        __m128i high = _mm_sub_epi16(_mm_load_si128((const void *)(values + i + 8)), search->from);
        search->nearest = _mm_min_epi16(search->nearest, _mm_min_epi16(low, high));
        __m128i both = _mm_packs_epi16(_mm_cmpgt_epi16(low, search->reach),
                                       _mm_cmpgt_epi16(high, search->reach));
        beyond |= (uint64_t)(unsigned)_mm_movemask_epi8(both) << i;
    }
    return ~beyond;
}

/* The least distance of any value so far. */
static inline uint16_t lfp_nearest(const lfp_window_search *search)
{
    uint16_t each[8];
    memcpy(each, &search->nearest, sizeof each);
    size_t nearest = UINT16_MAX;
    for (size_t i = 0; i < 8; i++)
        nearest = lfp_min(nearest, each[i] ^ 0x8000U);
    return (uint16_t)nearest;
}

#else /* the same in plain C, where a multiplication gathers eight bits at a time */

static inline uint64_t lfp_nonzero_bytes(const uint8_t *bytes)
{
    const uint64_t low_bits = UINT64_MAX / 255 * 0x7f;
    uint64_t found = 0;
    for (size_t i = 0; i < LFP_GROUP; i += 8) {
        uint64_t word = lfp_read_64(bytes + i);
        word = (((word & low_bits) + low_bits) | word) & ~low_bits;
        found |= word * UINT64_C(0x0002040810204081) >> 56 << i;
    }
    return found;
}

static inline uint64_t lfp_differing_words(const void *words, const char *stored)
{
    uint8_t differs[LFP_GROUP];
    for (size_t i = 0; i < LFP_GROUP; i++)
        differs[i] = ((const uint64_t *)words)[i] != lfp_read_64(stored + i * sizeof(uint64_t));
    return lfp_nonzero_bytes(differs);
}

typedef struct lfp_window_search {
    uint16_t from, reach, nearest;
} lfp_window_search;

static inline lfp_window_search lfp_begin_search(uint16_t from, uint16_t reach)
{
    return (lfp_window_search){from, reach, UINT16_MAX};
}

static inline uint64_t lfp_search_group(lfp_window_search *search, const uint16_t *values)
{
    uint8_t is_near[LFP_GROUP];
    uint16_t nearest = search->nearest;
    for (size_t i = 0; i < LFP_GROUP; i++) {
        uint16_t distance = (uint16_t)(values[i] - search->from);
        nearest = distance < nearest ? distance : nearest;
        is_near[i] = distance <= search->reach;
    }
    search->nearest = nearest;
    return lfp_nonzero_bytes(is_near);
}

static inline uint16_t lfp_nearest(const lfp_window_search *search)
{
    return search->nearest;
}
#endif

#endif
