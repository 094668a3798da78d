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

/* Small allocations for objects are whole units, so that one byte can say where each begins. */
#define LFP_OBJECT_UNIT (LFP_REGION_SIZE / 256)

/* How a region of small allocations begins. */
typedef struct lfp_region {
    struct lfp_region *older;
    /* For each unit, the first unit of its allocation; 0 if there is none. */
    _Atomic(uint8_t) first_unit[LFP_REGION_SIZE / LFP_OBJECT_UNIT];
} lfp_region;

/* Zeros are an empty heap. */
typedef struct lfp_heap {
    struct lfp_small_regions {
        lfpool_atomic_address unused; /* where the newest region's unused part begins */
        _Atomic(lfp_region *) newest;
        lfp_free_list freed[LFP_SIZE_CLASSES];
    } small[LFP_USES];
    lfp_records records; /* one for each small allocation that there has been at once */
    lfpool_atomic_address map[LFPOOL_MAP_SIZE];
    /* For each listed region: the large allocation that it is part of; or, if it holds small ones,
     * its own address plus one. */
    lfpool_atomic_address contents[LFPOOL_MAP_SIZE];
} lfp_heap;

/* Zeroed memory that starts a cache line, or NULL. */
void *lfp_heap_allocate(lfp_heap *heap, lfp_use use, size_t size);

/* `use` and `size` are as they were at allocation. */
void lfp_heap_free(lfp_heap *heap, lfp_use use, void *start, size_t size);

/* The allocation for objects in which `address` lies, or NULL if the map does not list it. A small
 * one may have been freed: it is then as it was left. */
static inline void *lfp_heap_find(const lfp_heap *heap, const void *address)
{
    static const lfp_region no_units;
    uintptr_t region = lfp_round_down((uintptr_t)address, LFP_REGION_SIZE);
    size_t place = lfpool_map_index(region);
    /* Relaxed, all three: see list_regions(). */
    if (LFPOOL_LOAD(&heap->map[place], relaxed) != lfpool_map_value(region))
        return NULL;
    uintptr_t contents = LFPOOL_LOAD(&heap->contents[place], relaxed);
    /* By masks, as a branch on the size would be unpredictable. */
    uintptr_t if_small = 0 - contents % 2,
              units = (region & if_small) | ((uintptr_t)&no_units & ~if_small);
    size_t unit = (uintptr_t)address % LFP_REGION_SIZE / LFP_OBJECT_UNIT;
    size_t first = LFPOOL_LOAD(&((const lfp_region *)units)->first_unit[unit], relaxed);
    return first < contents % 2 ? NULL : (void *)(contents + if_small + first * LFP_OBJECT_UNIT);
}

/* Gives every region back. Overlaps no other call, and no allocation is in use. */
void lfp_heap_empty(lfp_heap *heap);

/* Frees the memory behind the whole pages of a range, and returns how much that was. */
size_t lfp_discard(uintptr_t start, uintptr_t end);

#endif
