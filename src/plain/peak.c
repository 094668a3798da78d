/* Moves the windows of peak.h. Every atomic is relaxed: these are statistics, and the two sums that
 * must agree are in one word. */
#include "peak.h"

#include "../core/caches.h"

#define WIDTH_BITS 28

/* Wider would save nothing: a cache goes to the depot more often than this. */
#define WIDEST_WINDOW 16384

/* How many bursts must outgrow a window before it takes its fair share regardless; and how many
 * must overlap another cache's before it widens without limit. */
#define BURSTS_TO_INSIST 1024
#define OVERLAPS_TO_WIDEN 16

#define FIRST_STEP 4

/* Leaves room in the sum for the least windows of any number of caches. */
#define MOST_EXTRA_WIDTH ((size_t)1 << (WIDTH_BITS - 2))

static size_t sum_of_widths(uint64_t sums)
{
    return sums % (1U << WIDTH_BITS);
}

static uint64_t sums_of(const lfp_window *window)
{
    return (window->top << WIDTH_BITS) + window->width;
}

/* `above_bottom` is how far the caller's own balance lies above the bottom of its window. */
static void record_peak(lfpool *pool, lfp_windows *all, uint64_t sums, size_t above_bottom)
{
    uint64_t uncached =
        LFPOOL_LOAD(&pool->acquires, relaxed) - LFPOOL_LOAD(&pool->releases, relaxed);
    /* Modulo 2^36, and negative only while a double release has not been found. */
    uint64_t tops = (sums + (uncached << WIDTH_BITS)) >> WIDTH_BITS;
    if (tops >> (63 - WIDTH_BITS))
        return;
    lfp_raise(&pool->peak, (size_t)tops);
    if (tops + above_bottom > sum_of_widths(sums))
        lfp_raise(&all->proven_peak, (size_t)tops + above_bottom - sum_of_widths(sums));
}

void lfp_note_peak(lfpool *pool, lfp_windows *all)
{
    record_peak(pool, all, LFPOOL_LOAD(&all->sums, relaxed), 0);
}

size_t lfp_fair_share(const lfp_windows *all)
{
    return LFPOOL_LOAD(&all->proven_peak, relaxed) / lfp_max(LFPOOL_LOAD(&all->count, relaxed), 1);
}

/* The width that a cache may have, beside windows whose widths add up to `others`. */
static size_t width_beside(const lfp_windows *all, size_t others)
{
    size_t budget = lfp_min(LFPOOL_LOAD(&all->proven_peak, relaxed), MOST_EXTRA_WIDTH) +
                    (LFPOOL_LOAD(&all->count, relaxed) - 1) * LFP_LEAST_WINDOW;
    size_t extra = lfp_min(lfp_fair_share(all), budget - lfp_min(budget, others));
    return lfp_min(LFP_LEAST_WINDOW + extra, WIDEST_WINDOW);
}

/* For a burst that rose past the top of the window, and has now fallen past its bottom. */
static void note_burst(lfp_windows *all, lfp_window *window, bool has_overlapped)
{
    if (window->overlaps == OVERLAPS_TO_WIDEN) {
        window->least_width = (uint32_t)lfp_min((size_t)2 * window->width, WIDEST_WINDOW);
        LFPOOL_STORE(&all->any_has_widened, true, relaxed);
    } else if (has_overlapped || LFPOOL_LOAD(&all->any_has_widened, relaxed)) {
        window->overlaps++;
    } else if (window->bursts < BURSTS_TO_INSIST) {
        window->bursts++;
    } else {
        window->least_width =
            (uint32_t)lfp_min(LFP_LEAST_WINDOW + lfp_fair_share(all), WIDEST_WINDOW);
    }
}

/* The top of a window that has been given its new width, direction and step. */
static uint64_t top_for(const lfp_windows *all, const lfp_window *window, uint64_t balance)
{
    if (window->last_rose)
        return balance + lfp_min(window->step, LFP_LEAST_WINDOW + lfp_fair_share(all));
    uint64_t above = window->width - window->step, before = window->top - balance;
    return balance + (above < before ? above : before);
}

/* A number that changes whenever another cache acquires. It reads every cache, so it is kept for a
 * window that is stuck: the others may be busy within their windows, which the sums do not show. */
static uint64_t activity_beside(const lfpool_cache *own)
{
    uint64_t sum = 0;
    for (const lfpool_cache *cache = NULL; (cache = lfp_next_cache(own->pool, cache));)
        sum += cache == own ? 0 : LFPOOL_LOAD(&cache->head.popped, relaxed);
    return sum;
}

void lfp_window_move(const lfpool_cache *cache, lfp_windows *all, lfp_window *window,
                     uint64_t balance)
{
    if (!window->width)
        LFPOOL_RMW(fetch_add, &all->count, 1, relaxed);
    lfp_prefetch(&all->sums);
    uint64_t sums = LFPOOL_LOAD(&all->sums, relaxed);
    bool rose = (int64_t)(balance - window->top) > 0;
    bool is_stuck = window->bursts == BURSTS_TO_INSIST && window->overlaps < OVERLAPS_TO_WIDEN;
    /* Only the turn from a rise to a fall compares it. */
    uint64_t activity = is_stuck && (rose || window->last_rose) ? activity_beside(cache) : 0;
    if (window->last_rose && !rose)
        note_burst(all, window, sums + activity != window->last_seen);

    /* The window moves a little past the balance, so that it comes to rest around a repeating
     * pattern; and further each time that the balance keeps its direction. */
    size_t step =
        rose == window->last_rose ? lfp_max((size_t)4 * window->step, FIRST_STEP) : FIRST_STEP;
    lfp_window moved;
    uint64_t new_sums;
    do {
        moved = *window;
        moved.last_rose = rose;
        moved.width = (uint32_t)lfp_max(width_beside(all, sum_of_widths(sums) - window->width),
                                        window->least_width);
        moved.step = (uint32_t)lfp_min(step, moved.width);
        moved.top = top_for(all, &moved, balance);
        new_sums = sums - sums_of(window) + sums_of(&moved);
    } while (!LFPOOL_CAS(&all->sums, &sums, new_sums, relaxed, relaxed));
    moved.last_seen = new_sums + activity;
    *window = moved;
    record_peak(cache->pool, all, new_sums, moved.width - (size_t)(moved.top - balance));
}

void lfp_window_close(lfp_windows *all, lfp_window *window, uint64_t balance)
{
    lfp_window closed = {.top = balance};
    LFPOOL_RMW(fetch_add, &all->sums, sums_of(&closed) - sums_of(window), relaxed);
    if (window->width)
        LFPOOL_RMW(fetch_sub, &all->count, 1, relaxed);
    *window = closed;
}
