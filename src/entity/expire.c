/* The timers and the ages of expire.h. One thread runs this, so every atomic is relaxed. */
#include "expire.h"

#include "cascade.h"
#include "gate.h"
#include "lanes.h"
#include "sort.h"
#include "survey.h"
#include "timers.h"

/* ---- Timers ---- */

/* A key has the row in its low half. Its high half is how late in the step the deadline is, as far
 * as that fits. */
static bool is_due_before(const lfp_rows *rows, uint64_t a, uint64_t b)
{
    uint32_t lateness = lfp_tag_of(a);
    if (LFPOOL_LIKELY(lateness != lfp_tag_of(b) || lateness != UINT32_MAX))
        return a < b;
    uint64_t first = lfp_deadline_in(lfp_row_at(rows, lfp_index_of(a))),
             second = lfp_deadline_in(lfp_row_at(rows, lfp_index_of(b)));
    return first != second ? first < second : a < b;
}

size_t lfp_list_due(lfp_entity_pool *pool)
{
    const lfp_rows *rows = &pool->rows;
    lfp_survey survey;
    lfp_take_survey(&survey, pool, lfp_count(pool), LFP_DUE_ROWS, true);
    size_t count = 0;
    for (const lfp_piece *piece = survey.pieces; piece != survey.pieces + survey.piece_count;
         piece++) {
        for (size_t i = 0; i < piece->listed; i++) {
            lfp_row row = {piece->run.block, lfp_list_of(piece)[i]};
            uint64_t lateness =
                lfp_deadline_in(row) - lfp_earlier(lfp_deadline_in(row), pool->timers.base);
            *lfp_key_at(rows, count++) =
                lfp_tagged((uint32_t)lfp_earlier(lateness, UINT32_MAX), row.number);
        }
    }
    if (pool->base.config.expire)
        lfp_sort_keys(rows, count, is_due_before);
    /* Out of the keys, which the hooks' acquires will need. */
    for (size_t i = 0; i < count; i++)
        *lfp_queue_at(rows, i) = lfp_index_of(*lfp_key_at(rows, i));
    return count;
}

bool lfp_expire_listed(lfp_entity_pool *pool, size_t count)
{
    const lfpool_config *config = &pool->base.config;
    for (size_t i = 0; i < count; i++) {
        lfp_row row = lfp_row_at(&pool->rows, *lfp_queue_at(&pool->rows, i));
        if (config->expire && !lfp_row_is(row, LFP_RETIRED) && !lfp_row_is(row, LFP_RESCHEDULED)) {
            LFPOOL_STORE(&pool->timers.expired_timer, lfp_timer_in(row), relaxed);
            LFPOOL_STORE(&pool->timers.expiring, lfp_handle_in(row), relaxed);
            config->expire(lfp_object_in(pool, row), config->context);
            LFPOOL_STORE(&pool->timers.expiring, 0, relaxed);
            if (!lfp_is_undisturbed(pool, pool->phase_of_hooks))
                return false;
        }
        if (!lfp_row_is(row, LFP_RESCHEDULED))
            lfp_retire_rows(pool, lfp_only_row(row));
    }
    return true;
}

void lfp_finish_expiring(lfp_entity_pool *pool)
{
    lfp_row row = lfp_row_named(pool, LFPOOL_LOAD(&pool->timers.expiring, relaxed));
    if (row.block && !lfp_row_is(row, LFP_RESCHEDULED))
        lfp_add_rows(lfp_only_row(row), LFP_RETIRED);
    LFPOOL_STORE(&pool->timers.expiring, 0, relaxed);
}

/* ---- Ages ---- */

#define DIGIT_BITS 8

static inline uint32_t age_of(lfp_row row, uint32_t generation)
{
    return (uint32_t)(lfp_handle_in(row) >> 32) - generation;
}

static size_t count_live(const lfp_entity_pool *pool)
{
    size_t born = lfp_count(pool), tail = lfp_tail(pool);
    for (size_t row = born; row < tail; row++)
        born += lfp_is_born(lfp_handle_in(lfp_row_at(&pool->rows, row)));
    return born - lfp_min(born, lfp_rows_count(&pool->rows, (lfp_range){0, tail}, LFP_RETIRED));
}

/* Chooses the live rows of at least that age, and returns how many there are. */
static size_t choose_older(const lfp_entity_pool *pool, uint32_t age)
{
    uint32_t generation = lfp_generation(pool);
    size_t count = 0;
    lfp_range all = {0, lfp_count(pool)};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &all, &set);) {
        size_t first = set.start + lfp_lowest_bit(set.bits);
        const lfpool_word *handles = lfp_word_of((lfp_row){set.block, first}, LFP_HANDLES);
        uint64_t older = 0;
        LFP_UNROLL
        for (size_t i = all.first - first; i--;)
            older = 2 * older +
                    ((uint32_t)(LFPOOL_LOAD(&handles[i], relaxed) >> 32) - generation >= age);
        older = older << first % LFP_GROUP & ~lfp_rows_in(set, LFP_RETIRED);
        LFPOOL_STORE(lfp_mask_of(set, LFP_CHOSEN), older, relaxed);
        count += lfp_count_bits(older);
    }
    return count;
}

/* Counts the chosen rows by one digit of their ages, among those whose higher digits are `high`.
 * Returns the bits of all their ages together. */
static uint32_t count_by_digit(const lfp_entity_pool *pool, uint64_t high, unsigned shift,
                               uint32_t *counts)
{
    uint32_t generation = lfp_generation(pool), all_bits = 0;
    memset(counts, 0, sizeof *counts << DIGIT_BITS);
    lfp_range all = {0, lfp_count(pool)};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &all, &set);) {
        for (set.bits = lfp_rows_in(set, LFP_CHOSEN); set.bits;) {
            uint64_t age = age_of(lfp_pop_row(&set), generation);
            counts[(age >> shift) % (1 << DIGIT_BITS)] += age >> shift >> DIGIT_BITS == high;
            all_bits |= (uint32_t)age;
        }
    }
    return all_bits;
}

/* The age of the youngest of the `*excess` oldest, by radix selection. `*excess` becomes how many
 * of those have just that age. */
static uint32_t find_age_limit(const lfp_entity_pool *pool, size_t *excess)
{
    uint32_t counts[1 << DIGIT_BITS], limit = 0;
    /* Most ages have one digit, and then this first count is the only one. */
    uint32_t all_bits = count_by_digit(pool, 0, 0, counts);
    for (unsigned digits = (unsigned)lfp_highest_bit(all_bits | 1) / DIGIT_BITS + 1; digits--;) {
        if (all_bits >> DIGIT_BITS)
            count_by_digit(pool, limit, digits * DIGIT_BITS, counts);
        uint32_t digit = (1 << DIGIT_BITS) - 1;
        for (; digit && counts[digit] < *excess; digit--)
            *excess -= counts[digit];
        limit = limit << DIGIT_BITS | digit;
    }
    return limit;
}

/* For when expire hooks have acquired more than is kept. The next advance frees them, as it does
 * all that hooks both acquire and retire. */
static void retire_first_births(lfp_entity_pool *pool, size_t count)
{
    if (!lfp_close_gate(pool))
        return;
    for (size_t i = 0, births = lfp_gather_births(pool, lfp_count(pool)); count && i < births;
         i++) {
        lfp_row row = lfp_row_at(&pool->rows, *lfp_queue_at(&pool->rows, i));
        count -= lfp_retire_rows(pool, lfp_only_row(row)) != 0;
    }
    lfp_open_gate(pool);
}

void lfp_retire_oldest(lfp_entity_pool *pool)
{
    size_t kept = pool->base.config.keep_newest;
    size_t live = kept && lfp_tail(pool) > kept ? count_live(pool) : 0;
    if (live <= kept)
        return;
    size_t of_that_age = live - kept;
    /* The limit is usually about what it was, and then few rows need a closer look. */
    uint32_t guess = pool->age_limit - (uint32_t)lfp_min(pool->age_limit, 2);
    if (choose_older(pool, guess) < of_that_age)
        choose_older(pool, 0);
    uint32_t limit = find_age_limit(pool, &of_that_age), generation = lfp_generation(pool);
    pool->age_limit = limit;
    lfp_range all = {0, lfp_count(pool)};
    for (lfp_row_set set; lfp_next_row_set(&pool->rows, &all, &set);) {
        lfp_row_set oldest = {set.block, set.start, 0};
        for (set.bits = lfp_rows_in(set, LFP_CHOSEN); set.bits;) {
            lfp_row row = lfp_pop_row(&set);
            uint32_t age = age_of(row, generation);
            bool is_tied = (age == limit) & (of_that_age != 0);
            of_that_age -= is_tied;
            oldest.bits |= (uint64_t)((age > limit) | is_tied) << row.number % LFP_GROUP;
        }
        if (oldest.bits)
            lfp_retire_rows(pool, oldest);
    }
    if (of_that_age)
        retire_first_births(pool, of_that_age);
}
