/* The tagged Treiber stack of stack.h. */
#include "stack.h"

void lfp_stack_push(lfp_stack *stack, lfp_link *node)
{
    /* Relaxed: a push reads nothing from the nodes below. */
    uint64_t head = LFPOOL_LOAD(&stack->head, relaxed), pushed;
    do {
        LFPOOL_STORE(&node->below, lfp_index_of(head), relaxed);
        pushed = lfp_tagged(lfp_tag_of(head), node->index + 1);
        /* Release: pairs with the acquire in lfp_stack_pop(), so the node's contents are visible.
         */
    } while (!LFPOOL_CAS(&stack->head, &head, pushed, release, relaxed));
}

void *lfp_stack_pop(lfp_stack *stack, lfp_node_at *node_at, void *nodes)
{
    for (;;) {
        /* Acquire: pairs with the release in lfp_stack_push(). */
        uint64_t head = LFPOOL_LOAD(&stack->head, acquire);
        if (lfp_index_of(head) == 0)
            return NULL;
        lfp_link *node = node_at(nodes, lfp_index_of(head) - 1);
        /* Relaxed: a stale link means that a rival popped, which moved the tag and fails the CAS.
         */
        uint64_t popped = lfp_tagged(lfp_tag_of(head) + 1, LFPOOL_LOAD(&node->below, relaxed));
        /* Relaxed: on success the head is the very one that was acquired above. */
        if (LFPOOL_CAS(&stack->head, &head, popped, relaxed, relaxed))
            return node;
    }
}
