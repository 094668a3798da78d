/* The allocator of heap.h. */
#include "heap.h"

#include <string.h>

#include "../os/os.h"
#include "../os/sanitizers.h"

#define LARGEST_SMALL (LFP_REGION_SIZE / 4)

/* ---- The address map ---- */

static void list_regions(lfp_heap *heap, uintptr_t start, size_t size, uintptr_t contents)
{
    for (uintptr_t region = start; region != start + size; region += LFP_REGION_SIZE) {
        size_t place = lfpool_map_index(region);
        uintptr_t unused = 0;
        /* Acquire: pairs with the release in unlist_regions(). The store is relaxed, as the map is
         * read for objects that reached the reader by some other ordering. */
        if (LFPOOL_CAS(&heap->contents[place], &unused, contents, acquire, relaxed))
            LFPOOL_STORE(&heap->map[place], lfpool_map_value(region), relaxed);
    }
}

static void unlist_regions(lfp_heap *heap, uintptr_t start, size_t size)
{
    for (uintptr_t region = start; region != start + size; region += LFP_REGION_SIZE) {
        size_t place = lfpool_map_index(region);
        if (LFPOOL_LOAD(&heap->map[place], relaxed) != lfpool_map_value(region))
            continue;
        LFPOOL_STORE(&heap->map[place], 0, relaxed);
        /* Release: pairs with the acquire in list_regions(), whose entry must follow this one. */
        LFPOOL_STORE(&heap->contents[place], 0, release);
    }
}

/* ---- Regions ---- */

static void *map_regions(lfp_heap *heap, lfp_use use, size_t size, bool holds_small)
{
    void *start = lfp_os_map(size, size < LFP_HUGE_PAGE ? LFP_REGION_SIZE : LFP_HUGE_PAGE);
    if (!start)
        return NULL;
    if (use == LFP_FOR_OBJECTS)
        list_regions(heap, (uintptr_t)start, size, (uintptr_t)start + holds_small);
    /* Bookkeeping holds the user's pointers too: a context, a buffer, a prototype. */
    lfp_annotate_roots(start, size, true);
    lfp_annotate_give(heap);
    return start;
}

static void unmap_regions(lfp_heap *heap, lfp_use use, void *start, size_t size)
{
    if (use == LFP_FOR_OBJECTS)
        unlist_regions(heap, (uintptr_t)start, size);
    lfp_annotate_roots(start, size, false);
    lfp_os_unmap(start, size);
}

/* ---- Small allocations ---- */

typedef struct heap_class {
    size_t index, size;
} heap_class;

/* There are 32 classes from one power of two to the next, or one for each line if that is fewer. */
static heap_class size_class_of(lfp_use use, size_t size)
{
    size_t lines =
        lfp_round_up(size, use == LFP_FOR_OBJECTS ? LFP_OBJECT_UNIT : LFP_LINE) / LFP_LINE;
    size_t shift = lfp_highest_bit((lines - 1) | 32) - 5;
    size_t steps = ((lines - 1) >> shift) + 1;
    return (heap_class){shift * 32 + steps, (steps << shift) * LFP_LINE};
}

/* Takes `size` bytes that have never been used, from the newest region or from a new one. */
static void *carve(lfp_heap *heap, lfp_use use, size_t size)
{
    struct lfp_small_regions *small = &heap->small[use];
    for (;;) {
        /* Acquire: pairs with the release below, so the region is mapped and listed. */
        uintptr_t unused = LFPOOL_LOAD(&small->unused, acquire);
        if (lfp_round_up(unused, LFP_REGION_SIZE) - unused >= size) {
            /* Relaxed: on success the word is the very one that was acquired above. */
            if (LFPOOL_CAS(&small->unused, &unused, unused + size, relaxed, relaxed))
                return (void *)unused;
            continue;
        }
        lfp_region *region = map_regions(heap, use, LFP_REGION_SIZE, true);
        if (!region)
            return NULL;
        uintptr_t first = (uintptr_t)region + lfp_round_up(sizeof *region, LFP_OBJECT_UNIT);
        if (LFPOOL_CAS(&small->unused, &unused, first, release, relaxed))
            /* Relaxed: only lfp_heap_empty() follows the links. */
            region->older = LFPOOL_RMW(exchange, &small->newest, region, relaxed);
        else
            unmap_regions(heap, use, region, LFP_REGION_SIZE);
    }
}

static void mark_units(uintptr_t start, size_t size)
{
    lfp_region *region = (lfp_region *)lfp_round_down(start, LFP_REGION_SIZE);
    size_t first = start % LFP_REGION_SIZE / LFP_OBJECT_UNIT;
    /* Relaxed: see list_regions(). */
    for (size_t unit = first; unit < first + size / LFP_OBJECT_UNIT; unit++)
        LFPOOL_STORE(&region->first_unit[unit], (uint8_t)first, relaxed);
}

void *lfp_heap_allocate(lfp_heap *heap, lfp_use use, size_t size)
{
    LFP_ASSERT(size && size <= PTRDIFF_MAX);
    if (size > LARGEST_SMALL)
        return map_regions(heap, use, lfp_round_up(size, LFP_REGION_SIZE), false);

    heap_class fitting = size_class_of(use, size);
    void *start = lfp_free_list_pop(&heap->small[use].freed[fitting.index], &heap->records);
    if (start)
        return memset(start, 0, fitting.size);
    start = carve(heap, use, fitting.size);
    if (!start || !lfp_records_add(&heap->records))
        return NULL;
    lfp_annotate_take(heap);
    if (use == LFP_FOR_OBJECTS)
        mark_units((uintptr_t)start, fitting.size);
    return start;
}

void lfp_heap_free(lfp_heap *heap, lfp_use use, void *start, size_t size)
{
    if (size > LARGEST_SMALL) {
        unmap_regions(heap, use, start, lfp_round_up(size, LFP_REGION_SIZE));
        return;
    }
    /* Or the pointers that are left in it would hide the user's leaks. */
    if (use == LFP_FOR_BOOKKEEPING && lfp_annotate_has_leak_checker())
        memset(start, 0, size);
    lfp_free_list_push(&heap->small[use].freed[size_class_of(use, size).index], &heap->records,
                       start);
}

void lfp_heap_empty(lfp_heap *heap)
{
    for (lfp_use use = 0; use < LFP_USES; use++) {
        struct lfp_small_regions *small = &heap->small[use];
        for (lfp_region *region = LFPOOL_LOAD(&small->newest, relaxed), *older; region;
             region = older) {
            older = region->older;
            unmap_regions(heap, use, region, LFP_REGION_SIZE);
        }
        memset(small, 0, sizeof *small);
    }
    lfp_records_empty(&heap->records);
}

size_t lfp_discard(uintptr_t start, uintptr_t end)
{
    size_t page = lfp_os_page_size();
    start = lfp_round_up(start, page);
    end = lfp_round_down(end, page);
    return start < end ? lfp_os_discard((void *)start, end - start) : 0;
}
