/* The depot: the magazines that no cache holds, on Treiber stacks. One CAS moves a whole magazine.
 *
 * Magazines come in size classes, each twice the last. A release must not fail for lack of memory,
 * so memory for them is provided as slots and caches are added, and costs nothing until it is used.
 * If it runs out all the same, a released object's slot is simply unclaimed. */
#ifndef LFP_DEPOT_H
#define LFP_DEPOT_H

#include "magazine.h"

/* A test build may shrink them, to reach the depot in fewer steps. */
#ifndef LFP_MAGAZINE_UNIT
#define LFP_MAGAZINE_UNIT 16 /* the entries of the smallest class */
#endif
#ifndef LFP_MAGAZINE_CLASSES
#define LFP_MAGAZINE_CLASSES 7
#endif

typedef struct lfp_depot {
    /* An exchange of large magazines misses once, as all that it needs is on the first line. */
    _Alignas(LFP_LINE) lfp_stack stocked;
    _Atomic(size_t) stock; /* the magazines on that stack, and those about to be */
    lfpool_word taken;     /* objects in use or in caches, as of each cache's last slow path */
    lfp_stack empty[LFP_MAGAZINE_CLASSES]; /* the largest class first */

    lfp_heap *heap;
    size_t most_capacity;   /* of any magazine */
    _Atomic(size_t) opened; /* magazines that have been used */
    _Atomic(size_t) carved; /* units of entries that they have taken */
    _Atomic(size_t) caches; /* that are provided for */
    lfp_array magazines, entries;
} lfp_depot;

/* The bytes that the depot of a pool in the caller's buffer takes there. */
uint64_t lfp_depot_buffer_size(const lfp_layout *layout);

/* `depot` is zeroed, and so is `buffer` unless it is NULL. */
void lfp_depot_init(lfp_depot *depot, const lfp_layout *layout, lfp_heap *heap, char *buffer);
void lfp_depot_destroy(lfp_depot *depot);

/* Provides magazines for a pool of `total` slots, with `more_caches` than before. */
void lfp_depot_provide(lfp_depot *depot, size_t total, size_t more_caches);

/* The smallest class that holds `count` objects, or else the largest that the pool has. */
size_t lfp_depot_class_for(const lfp_depot *depot, size_t count);

/* A magazine with objects, or NULL. Thieves may have emptied it. */
lfp_magazine *lfp_depot_take_stocked(lfp_depot *depot);

/* An empty magazine, of that class if possible; or NULL. */
lfp_magazine *lfp_depot_take_empty(lfp_depot *depot, size_t size_class);

/* Takes a shared magazine back. NULL is allowed. */
void lfp_depot_return(lfp_depot *depot, lfp_magazine *magazine);

/* Frees the pages of the empty magazines, and returns their bytes. */
size_t lfp_depot_trim(lfp_depot *depot);

/* About how much memory the magazines take. */
size_t lfp_depot_bytes(const lfp_depot *depot, size_t total);

static inline size_t lfp_depot_opened(const lfp_depot *depot)
{
    /* Acquire: pairs with the release in open_magazine(), so the array reaches this far. */
    return LFPOOL_LOAD(&depot->opened, acquire);
}

/* Relaxed, here and in the next: they are hints. */
static inline size_t lfp_depot_stock(const lfp_depot *depot)
{
    return LFPOOL_LOAD(&depot->stock, relaxed);
}

static inline size_t lfp_depot_caches(const lfp_depot *depot)
{
    return LFPOOL_LOAD(&depot->caches, relaxed);
}

static inline lfp_magazine *lfp_depot_magazine(const lfp_depot *depot, size_t index)
{
    return lfp_array_at(&depot->magazines, index);
}

#endif
