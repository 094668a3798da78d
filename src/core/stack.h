/* A Treiber stack with a tagged pointer, in one lock-free word.
 *
 * The nodes are elements of an array, so a pointer compresses to a 32-bit index, and a node may be
 * read at any time. The other 32 bits are a tag that every pop advances. A pop reads the top node
 * and the one below, and then swaps the head. If a rival has popped meanwhile, then even with the
 * same node on top again (the ABA problem) the tag differs, so the stale link is never installed.
 * Only a pop that sleeps through an exact multiple of 2^32 others could be deceived. */
#ifndef LFP_STACK_H
#define LFP_STACK_H

#include "bits.h"

/* A tagged pointer: a tag in the high half of a word, and an index in the low half. */
static inline uint64_t lfp_tagged(uint32_t tag, size_t index)
{
    return (uint64_t)tag << 32 | index;
}

static inline uint32_t lfp_tag_of(uint64_t tagged)
{
    return (uint32_t)(tagged >> 32);
}

static inline uint32_t lfp_index_of(uint64_t tagged)
{
    return (uint32_t)tagged;
}

/* The first member of every node. */
typedef struct lfp_link {
    _Atomic(uint32_t) below; /* an index plus one, or 0 */
    uint32_t index;          /* of this node in its array */
} lfp_link;

/* Zeros are an empty stack. */
typedef struct lfp_stack {
    lfpool_word head; /* tagged: the top node's index plus one */
} lfp_stack;

void lfp_stack_push(lfp_stack *stack, lfp_link *node);

/* Finds a node of an array by its index. */
typedef lfp_link *lfp_node_at(void *nodes, size_t index);

/* Returns the top node, or NULL. */
void *lfp_stack_pop(lfp_stack *stack, lfp_node_at *node_at, void *nodes);

#endif
