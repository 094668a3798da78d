/* Bounds a plain pool's peak, though the fast path writes to no shared counter.
 *
 * A cache's balance is its acquires less its releases. Each cache declares a window in which its
 * balance will stay, and its bounds send it to the slow path at either edge. The sum of the
 * windows' tops is never under the number of objects in use, and its highest value is reported as
 * the peak. The sum of their bottoms is never over that number, so its highest value is a peak that
 * was really reached. The windows together are no wider than that, plus a little for each cache. So
 * the reported peak is at most twice the true one, plus that little.
 *
 * There are two exceptions, both for a cache whose bursts keep outgrowing its window. If they
 * overlap other threads' bursts, the threads would fight over the sums at every edge. So the window
 * widens downwards until it holds them, and such threads are counted as if their bursts peaked at
 * once, which is what a budget must allow for anyway. Otherwise it takes its fair share in the end,
 * even if an idle cache is keeping the width; the reported peak can then be three times the true
 * one. */
#ifndef LFP_PEAK_H
#define LFP_PEAK_H

#include "../core/base.h"

/* The width that every window may have. */
#ifndef LFP_LEAST_WINDOW
#define LFP_LEAST_WINDOW 15
#endif

typedef struct lfp_windows {
    _Alignas(LFP_LINE) lfpool_word sums; /* of the tops, in the high bits, and of the widths */
    _Atomic(size_t) count;
    _Atomic(size_t) proven_peak;
    atomic_bool any_has_widened; /* past its share, so all later bursts count as overlaps */
} lfp_windows;

/* Zeros are no window. */
typedef struct lfp_window {
    uint64_t top;       /* a balance, modulo 2^64 */
    uint64_t last_seen; /* differs at the next move if another cache has been busy meanwhile */
    uint32_t width;
    uint32_t step;        /* how far past the balance its last move took it */
    uint32_t least_width; /* which repeated bursts raise */
    uint16_t bursts;      /* that it did not hold */
    uint8_t overlaps;     /* those of them that overlapped another cache's */
    bool last_rose;
} lfp_window;

static inline bool lfp_window_holds(const lfp_window *window, uint64_t balance)
{
    return window->width && window->top - balance <= window->width;
}

/* Moves a window to hold `balance`. An acquire calls it before its objects reach the user. */
void lfp_window_move(const lfpool_cache *cache, lfp_windows *all, lfp_window *window,
                     uint64_t balance);

/* For a cache that goes out of use. */
void lfp_window_close(lfp_windows *all, lfp_window *window, uint64_t balance);

/* For an acquire that has no cache, once it is counted in the pool's `acquires`. */
void lfp_note_peak(lfpool *pool, lfp_windows *all);

/* One cache's share of the proven peak. */
size_t lfp_fair_share(const lfp_windows *all);

#endif
