/* The checksum of checksum.h, which docs/snapshots.md defines.
 *
 * It is a sum over blocks, so jobs may take them in any order. Within a block, each word is XORed
 * with its own key and its halves are multiplied, as in the NH hash, which vectors do as fast as
 * they can load. A half can cancel its key, and so hide the other; the plain sum covers that. */
#include "checksum.h"

#include <lfpool/snapshot.h>

#include "../entity/jobs.h"
#include "format.h"

#ifdef LFP_HAS_SSE2
#include <emmintrin.h>
#endif

#define BLOCK_WORDS 128
#define BLOCK_SIZE (BLOCK_WORDS * sizeof(uint64_t))
#define LEAST_BLOCKS_IN_JOB 64

typedef struct summing {
    _Alignas(16) uint64_t keys[BLOCK_WORDS];
    const char *body;
    lfp_jobs jobs;
    uint64_t sums[LFP_MOST_JOBS];
} summing;

static inline uint64_t hash_block(const char *bytes, const uint64_t *keys, size_t number)
{
    uint64_t products = 0, sum = 0;
#ifdef LFP_HAS_SSE2
    __m128i some_products = _mm_setzero_si128(), some_sums = _mm_setzero_si128();
    LFP_UNROLL
    for (size_t i = 0; i < BLOCK_WORDS; i += 2) {
        __m128i keyed = _mm_xor_si128(_mm_loadu_si128((const void *)(bytes + i * sizeof sum)),
                                      _mm_load_si128((const void *)(keys + i)));
        some_products =
            _mm_add_epi64(some_products, _mm_mul_epu32(keyed, _mm_srli_epi64(keyed, 32)));
        some_sums = _mm_add_epi64(some_sums, keyed);
    }
    uint64_t halves[4];
    memcpy(halves, &some_products, sizeof some_products);
    memcpy(halves + 2, &some_sums, sizeof some_sums);
    products += halves[0] + halves[1];
    sum += halves[2] + halves[3];
#else
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        uint64_t keyed = lfp_read_64(bytes + i * sizeof sum) ^ keys[i];
        products += (keyed & UINT32_MAX) * (keyed >> 32);
        sum += keyed;
    }
#endif
    return lfp_mix(products + lfp_mix(sum + lfp_mix(number)));
}

static void sum_job(void *argument, size_t index)
{
    summing *work = argument;
    lfp_range blocks = lfp_range_of_job(work->jobs, index);
    uint64_t sum = 0;
    for (size_t block = blocks.first; block < blocks.end; block++)
        sum += hash_block(work->body + block * BLOCK_SIZE, work->keys, block);
    work->sums[index] = sum;
}

uint64_t lfp_checksum(const void *snapshot, size_t size, const lfpool_config *sharing)
{
    size_t blocks = (size - LFP_HEADER_SIZE) / BLOCK_SIZE,
           rest = (size - LFP_HEADER_SIZE) % BLOCK_SIZE;
    summing work;
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        work.keys[i] = lfp_mix(i + 1);
    work.body = (const char *)snapshot + LFP_HEADER_SIZE;
    work.jobs = lfp_plan_jobs(blocks, LEAST_BLOCKS_IN_JOB);
    lfp_run_jobs(sharing, work.jobs, sum_job, &work);

    char last[BLOCK_SIZE] = {0};
    uint64_t sum =
        hash_block(memcpy(last, work.body + blocks * BLOCK_SIZE, rest), work.keys, blocks);
    for (size_t job = 0; job < work.jobs.count; job++)
        sum += work.sums[job];
    for (size_t offset = 0; offset < LFP_CHECKSUM_AT; offset += sizeof sum)
        sum = lfp_mix(sum + lfp_read_64((const char *)snapshot + offset));
    return sum ? sum : 1;
}

uint64_t lfpool_snapshot_checksum(const void *buffer, size_t size)
{
    uint32_t format = 0;
    if (!buffer || lfp_read_header(buffer, &size, &format) != LFPOOL_OK || format != LFP_FORMAT)
        return 0;
    return lfp_read_64((const char *)buffer + LFP_CHECKSUM_AT);
}
