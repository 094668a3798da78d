/* A lock-free list of unused memory, for things that are reused too seldom to need a tagged stack.
 *
 * A pop takes the whole list, and puts back all but the first node. So no thread reads a node that
 * it does not own, and there is no ABA problem. A rival that comes meanwhile looks again a few
 * times, and then uses new memory. */
#ifndef LFP_FREE_LIST_H
#define LFP_FREE_LIST_H

#include "bits.h"

typedef struct lfp_free_node {
    struct lfp_free_node *next;
} lfp_free_node;

/* Zeros are an empty list. */
typedef struct lfp_free_list {
    _Atomic(lfp_free_node *) top;
    _Atomic(ptrdiff_t) count; /* a hint, which includes the nodes that a pop is about to put back */
} lfp_free_list;

void lfp_free_list_push(lfp_free_list *list, lfp_free_node *node);

/* NULL if the list is empty. */
lfp_free_node *lfp_free_list_pop(lfp_free_list *list);

#endif
