/* Tells a reset hook's acquire from any other: see clearing.h. Every atomic here is relaxed, for
 * the reason given there. */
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

/* A caller that is further below the hooks than this is taken to be on another stack. */
#define DEEPEST_HOOK ((uintptr_t)256 << 10)

#define IS_CLOSED UINTPTR_MAX

static LFP_NOINLINE uintptr_t stack_position(void)
{
    /* Volatile, or the compiler may take the function for a constant. */
    volatile uintptr_t position = (uintptr_t)FRAME_ADDRESS();
    return position;
}

void lfp_run_clear(lfpool *pool, lfp_finish_clear *finish)
{
    if (lfp_is_closed(pool)) {
        finish(pool);
        return;
    }
    /* Volatile, so that the gap is really left, and on the real stack under ASan. */
    volatile size_t size = STACK_GAP;
    volatile char *gap = RESERVE_STACK(size);
    LFPOOL_STORE(&pool->clearing_thread, lfpool_thread_pointer(), relaxed);
    LFPOOL_STORE(&pool->clearing_stack, stack_position(), relaxed);
    finish(pool);
    LFPOOL_STORE(&pool->clearing_stack, 0, relaxed);
    *gap = 0;
}

void lfp_close(lfpool *pool)
{
    LFPOOL_STORE(&pool->clearing_stack, IS_CLOSED, relaxed);
}

bool lfp_is_closed(const lfpool *pool)
{
    return LFPOOL_LOAD(&pool->clearing_stack, relaxed) == IS_CLOSED;
}

bool lfp_clear_refuses(lfpool *pool, lfp_finish_clear *finish)
{
    uintptr_t hooks = LFPOOL_LOAD(&pool->clearing_stack, relaxed);
    if (lfp_is_closed(pool) || hooks - stack_position() < DEEPEST_HOOK)
        return true;
    if (hooks && LFPOOL_LOAD(&pool->clearing_thread, relaxed) == lfpool_thread_pointer())
        lfp_run_clear(pool, finish);
    return false;
}
