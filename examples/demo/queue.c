/* The job queue. ConcurrencyKit orders memory in assembly, which TSan cannot see, so this file
 * tells TSan that a push happens before its pop. It hides no access from TSan. */
#include "queue.h"

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define UNDER_TSAN
#endif
#endif

#if defined(UNDER_TSAN) || defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#define TELL_TSAN(edge, address) __tsan_##edge(address)
#else
#define TELL_TSAN(edge, address) (void)(address)
#endif

void queue_init(struct queue *queue)
{
    ck_ring_init(&queue->ring, QUEUE_SLOTS);
}

bool queue_push(struct queue *queue, void *item)
{
    ck_ring_buffer_t *slot = ck_ring_enqueue_reserve_spsc(&queue->ring, queue->slots);
    if (!slot)
        return false;
    slot->value = item;
    /* Pairs with the acquire in queue_pop(). */
    TELL_TSAN(release, queue);
    ck_ring_enqueue_commit_spsc(&queue->ring);
    return true;
}

void *queue_pop(struct queue *queue)
{
    /* Looks first, as the acquire belongs between seeing an item and reading its slot. */
    if (ck_ring_size(&queue->ring) == 0)
        return NULL;
    /* Pairs with the release in queue_push(). */
    TELL_TSAN(acquire, queue);
    void *item;
    return ck_ring_dequeue_spsc(&queue->ring, queue->slots, &item) ? item : NULL;
}
