/* The free list of free_list.h. */
#include "free_list.h"

#include "../os/sanitizers.h"

/* Enough to outlast a rival's pop, unless that thread is descheduled. */
#ifndef LFP_FREE_LIST_LOOKS
#define LFP_FREE_LIST_LOOKS 1024
#endif

static void push_chain(lfp_free_list *list, lfp_free_node *first, lfp_free_node *last)
{
    /* Relaxed: a push reads nothing from the nodes below. */
    lfp_free_node *top = LFPOOL_LOAD(&list->top, relaxed);
    do {
        last->next = top;
        lfp_annotate_give(list);
        /* Release: pairs with the acquire in lfp_free_list_pop(). */
    } while (!LFPOOL_CAS(&list->top, &top, first, release, relaxed));
}

void lfp_free_list_push(lfp_free_list *list, lfp_free_node *node)
{
    push_chain(list, node, node);
    LFPOOL_RMW(fetch_add, &list->count, 1, relaxed);
}

lfp_free_node *lfp_free_list_pop(lfp_free_list *list)
{
    lfp_free_node *first = NULL;
    /* The count is relaxed, as it is a hint. Acquire: pairs with the release in push_chain(), so
     * the nodes are ours. */
    for (size_t looks = 1; !(first = LFPOOL_RMW(exchange, &list->top, first, acquire)); looks++)
        if (looks >= LFP_FREE_LIST_LOOKS || LFPOOL_LOAD(&list->count, relaxed) <= 0)
            return NULL;
    LFPOOL_RMW(fetch_sub, &list->count, 1, relaxed);
    lfp_annotate_take(list);
    if (!first->next)
        return first;

    /* The rest may be long, and what rivals pushed meanwhile is short. So the rest goes back by an
     * exchange, and only the rivals' nodes are walked. Acquire: as above. It needs no release,
     * because an exchange continues the release sequences of the pushes before it. */
    lfp_annotate_give(list);
    lfp_free_node *newer = LFPOOL_RMW(exchange, &list->top, first->next, acquire);
    if (newer) {
        lfp_annotate_take(list);
        lfp_free_node *last = newer;
        while (last->next)
            last = last->next;
        push_chain(list, newer, last);
    }
    return first;
}
