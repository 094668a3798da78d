/* Tells a reset hook's acquire from one that follows a clear that was cut short: see clearing.h. */
#include "clearing.h"

#ifdef __GNUC__
#define RESERVE_STACK(size) __builtin_alloca(size)
#define FRAME_ADDRESS() __builtin_frame_address(0)
#else
#include <malloc.h>
#define RESERVE_STACK(size) _alloca(size)
#define FRAME_ADDRESS() _AddressOfReturnAddress()
#endif

/* More than the frames of an acquire, and little for a fiber's stack. */
#define STACK_GAP 4096

/* A caller that is further above the hooks than this is taken to be on another stack. */
#define HIGHEST_CALLER ((uintptr_t)256 << 10)

/* How many acquires one hook is taken to make at most. */
#define MOST_REFUSED 1024

#define IS_CLOSED UINTPTR_MAX

static LFP_NOINLINE uintptr_t stack_position(void)
{
    /* Volatile, or the compiler may take the function for a constant. */
    volatile uintptr_t position = (uintptr_t)FRAME_ADDRESS();
    return position;
}

static void run_below_gap(lfpool *pool, lfp_finish_clear *finish)
{
    /* Volatile, so that the gap is really left, and on the real stack under ASan. */
    volatile size_t size = STACK_GAP;
    volatile char *gap = RESERVE_STACK(size);
    LFPOOL_STORE(&pool->clearing.thread, lfpool_thread_pointer(), relaxed);
    LFPOOL_STORE(&pool->clearing.stack, stack_position(), relaxed);
    finish(pool);
    lfp_forget_clear(pool);
    *gap = 0;
}

void lfp_run_clear(lfpool *pool, lfp_finish_clear *finish)
{
    LFP_ASSERT(!lfp_is_closed(pool));
    LFPOOL_STORE(&pool->clearing.most_refused, MOST_REFUSED, relaxed);
    lfp_note_clearing_hook(pool);
    run_below_gap(pool, finish);
}

bool lfp_clear_refuses(lfpool *pool, lfp_finish_clear *finish)
{
    lfp_clearing *clearing = &pool->clearing;
    uintptr_t hooks = LFPOOL_LOAD(&clearing->stack, relaxed);
    if (!hooks || hooks == IS_CLOSED)
        return hooks != 0;
    bool is_same_thread = LFPOOL_LOAD(&clearing->thread, relaxed) == lfpool_thread_pointer();
    if (is_same_thread && stack_position() - hooks < HIGHEST_CALLER) {
        run_below_gap(pool, finish);
        return false;
    }

    size_t most = LFPOOL_LOAD(&clearing->most_refused, relaxed);
    if (LFPOOL_RMW(fetch_add, &clearing->refused, 1, relaxed) != most)
        return true;
    /* Twice as many the next time, so that hooks which really make so many nest only a few deep. */
    LFPOOL_STORE(&clearing->most_refused, 2 * most, relaxed);
    /* Only a sync point may free entities, and this may be the middle of a frame. */
    if (lfp_is_entities(pool))
        lfp_forget_clear(pool);
    else
        run_below_gap(pool, finish);
    return false;
}

void lfp_forget_clear(lfpool *pool)
{
    if (lfp_is_clearing(pool) && !lfp_is_closed(pool))
        LFPOOL_STORE(&pool->clearing.stack, 0, relaxed);
}

void lfp_close(lfpool *pool)
{
    LFPOOL_STORE(&pool->clearing.stack, IS_CLOSED, relaxed);
}

bool lfp_is_closed(const lfpool *pool)
{
    return LFPOOL_LOAD(&pool->clearing.stack, relaxed) == IS_CLOSED;
}
