/* A bare Treiber stack: ConcurrencyKit's, with its generation count against ABA. */

/* Under an analyser it would turn to compiler builtins, which have no double-word CAS. */
#define CK_USE_CC_BUILTINS 0
#include <ck_stack.h>

struct list {
    _Alignas(128) ck_stack_t stack;
};

#include "slab.h"

INLINE void *peer_acquire(peer_local local)
{
    return ck_stack_pop_mpmc(&local->stack);
}

INLINE void peer_release(peer_local local, void *object)
{
    ck_stack_push_mpmc(&local->stack, object);
}

#include "../workloads.h"
