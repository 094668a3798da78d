/* The library's own memory allocator, which unlike malloc takes no lock.
 *
 * Memory comes from the system in regions of 64 KiB. A large allocation has regions to itself, and
 * gives them back when it is freed. Small ones share regions, so that a small pool costs less than
 * a page, and are kept for reuse until the library is unloaded.
 *
 * Regions that hold objects hold no bookkeeping of caches, and are listed in the address map
 * (detail/fast_path.h). The map is direct-mapped: a region whose place is taken is left out, and
 * its objects are then found by a search. */
#ifndef LFP_HEAP_H
#define LFP_HEAP_H

#include "free_list.h"

#define LFP_REGION_SIZE ((size_t)1 << LFPOOL_REGION_BITS)
#define LFP_HUGE_PAGE ((size_t)2 << 20)
#define LFP_LARGEST_ALLOCATION (PTRDIFF_MAX - 2 * LFP_HUGE_PAGE)
#define LFP_SIZE_CLASSES 129

typedef enum lfp_use { LFP_FOR_BOOKKEEPING, LFP_FOR_OBJECTS, LFP_USES } lfp_use;

/* Zeros are an empty heap. */
typedef struct lfp_heap {
    struct lfp_small_regions {
        lfpool_atomic_address unused; /* where the newest region's unused part begins */
        _Atomic(struct lfp_region *) newest;
        lfp_free_list freed[LFP_SIZE_CLASSES];
    } small[LFP_USES];
    lfp_records records; /* one for each small allocation that there has been at once */
    lfpool_atomic_address map[LFPOOL_MAP_SIZE];
    /* For each listed region: the large allocation that it is part of, or a mark for small ones. */
    lfpool_atomic_address contents[LFPOOL_MAP_SIZE];
} lfp_heap;

/* Zeroed memory that starts a cache line, or NULL. */
void *lfp_heap_allocate(lfp_heap *heap, lfp_use use, size_t size);

/* `use` and `size` are as they were at allocation. */
void lfp_heap_free(lfp_heap *heap, lfp_use use, void *start, size_t size);

/* The allocation for objects in which `address` lies, or NULL if the map does not list it. A small
 * one may have been freed: it is then as it was left. */
void *lfp_heap_find(const lfp_heap *heap, const void *address);

/* Gives every region back. Overlaps no other call, and no allocation is in use. */
void lfp_heap_empty(lfp_heap *heap);

/* Frees the memory behind the whole pages of a range, and returns how much that was. */
size_t lfp_discard(uintptr_t start, uintptr_t end);

#endif
