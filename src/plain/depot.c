/* Provides, opens and stacks magazines: see depot.h. */
#include "depot.h"

#define UNIT_BYTES (LFP_MAGAZINE_UNIT * sizeof(lfpool_entry))
#define LARGEST_MAGAZINE (LFP_MAGAZINE_UNIT << (LFP_MAGAZINE_CLASSES - 1))

/* The most object bytes in a magazine, which bounds what a cache can hoard. */
#define MAGAZINE_BYTES ((size_t)2 << 20)

/* The caches whose magazines the caller's buffer has room for. Those of others come from the heap.
 */
#define CACHES_IN_BUFFER 3

_Static_assert(LARGEST_MAGAZINE <= LFP_COUNT_MASK, "a count must fit the control word");

static size_t most_capacity(const lfp_layout *layout)
{
    size_t capacity = lfp_min(lfp_max(MAGAZINE_BYTES / layout->stride, 1), LARGEST_MAGAZINE - 1);
    /* So that a few caches cannot hold a whole budget, and make every acquire a theft. */
    return lfp_min(capacity, lfp_max(layout->limit / 8, 31));
}

typedef struct provision {
    size_t magazines, units;
} provision;

/* Enough for every object in the largest magazines; for two of the smallest in each cache; and for
 * the classes through which each cache grows, which the pool's size bounds too. */
static provision provision_for(size_t total, size_t caches, size_t capacity)
{
    size_t units_each = lfp_power_of_two((capacity + LFP_MAGAZINE_UNIT) / LFP_MAGAZINE_UNIT);
    size_t largest = total / capacity;
    size_t growing =
        lfp_min(lfp_round_down(total, LFP_MAGAZINE_UNIT), (caches + 1) * units_each * 6);
    size_t smaller = lfp_min(total / LFP_MAGAZINE_UNIT * 4, 16 * (caches + 1));
    return (provision){largest + 2 * caches + smaller, largest * units_each + 2 * caches + growing};
}

static provision first_blocks(const lfp_layout *layout, bool is_in_buffer)
{
    size_t capacity = most_capacity(layout);
    return is_in_buffer ? provision_for(layout->limit, CACHES_IN_BUFFER, capacity)
                        : provision_for(layout->initial_objects, 1, capacity);
}

uint64_t lfp_depot_buffer_size(const lfp_layout *layout)
{
    provision first = first_blocks(layout, true);
    return (uint64_t)first.magazines * sizeof(lfp_magazine) + (uint64_t)first.units * UNIT_BYTES;
}

void lfp_depot_init(lfp_depot *depot, const lfp_layout *layout, lfp_heap *heap, char *buffer)
{
    depot->heap = heap;
    depot->most_capacity = most_capacity(layout);
    provision first = first_blocks(layout, buffer != NULL);
    lfp_array_init(&depot->magazines, sizeof(lfp_magazine), first.magazines, buffer);
    lfp_array_init(&depot->entries, UNIT_BYTES, first.units,
                   buffer ? buffer + first.magazines * sizeof(lfp_magazine) : NULL);
}

void lfp_depot_destroy(lfp_depot *depot)
{
    lfp_array_destroy(&depot->magazines, depot->heap);
    lfp_array_destroy(&depot->entries, depot->heap);
}

void lfp_depot_provide(lfp_depot *depot, size_t total, size_t more_caches)
{
    /* Relaxed: a stale count provides a little less, until the next call. */
    if (more_caches)
        LFPOOL_RMW(fetch_add, &depot->caches, more_caches, relaxed);
    size_t caches = lfp_depot_caches(depot);
    provision wanted = provision_for(total, caches, depot->most_capacity);
    if (caches && lfp_array_extend(&depot->magazines, depot->heap, wanted.magazines))
        lfp_array_extend(&depot->entries, depot->heap, wanted.units);
}

size_t lfp_depot_class_for(const lfp_depot *depot, size_t count)
{
    size_t units = lfp_min(count, depot->most_capacity) / LFP_MAGAZINE_UNIT;
    return units ? lfp_highest_bit(units) + 1 : 0;
}

/* Takes units in a row within one block, aligned so that a large magazine has whole pages. */
static lfpool_entry *carve_entries(lfp_depot *depot, size_t units)
{
    const lfp_table *table = &depot->entries.table;
    /* Relaxed: it only keeps rivals apart. */
    size_t carved = LFPOOL_LOAD(&depot->carved, relaxed), first;
    do {
        for (first = carved;;) {
            if (first >= lfp_table_count(table))
                return NULL;
            lfp_range block = lfp_table_range(table, first);
            first = block.first + lfp_round_up(first - block.first, units);
            if (first + units <= block.end)
                break;
            first = block.end;
        }
    } while (!LFPOOL_CAS(&depot->carved, &carved, first + units, relaxed, relaxed));
    return lfp_array_at(&depot->entries, first);
}

static lfp_magazine *open_magazine(lfp_depot *depot, size_t size_class)
{
    size_t index = LFPOOL_LOAD(&depot->opened, relaxed);
    lfpool_entry *entries = NULL;
    do {
        if (index >= lfp_table_count(&depot->magazines.table))
            return NULL;
        if (!entries && !(entries = carve_entries(depot, (size_t)1 << size_class)))
            return NULL;
        /* Release: pairs with lfp_depot_opened(). Thieves read no more than the control word until
         * it shows an object or a user. */
    } while (!LFPOOL_CAS(&depot->opened, &index, index + 1, release, relaxed));

    lfp_magazine *magazine = lfp_depot_magazine(depot, index);
    magazine->link.index = (uint32_t)index;
    magazine->entries = entries;
    magazine->size_class = (uint32_t)size_class;
    magazine->capacity =
        (uint32_t)lfp_min(((size_t)LFP_MAGAZINE_UNIT << size_class) - 1, depot->most_capacity);
    return magazine;
}

static lfp_stack *empty_stack(lfp_depot *depot, size_t size_class)
{
    return &depot->empty[LFP_MAGAZINE_CLASSES - 1 - size_class];
}

static lfp_link *link_at(void *depot, size_t index)
{
    return &lfp_depot_magazine(depot, index)->link;
}

static lfp_magazine *take_from(lfp_depot *depot, lfp_stack *stack)
{
    lfp_magazine *magazine = lfp_stack_pop(stack, link_at, depot);
    /* Relaxed: see lfp_depot_stock(). */
    if (magazine && stack == &depot->stocked)
        LFPOOL_RMW(fetch_sub, &depot->stock, 1, relaxed);
    return magazine;
}

lfp_magazine *lfp_depot_take_stocked(lfp_depot *depot)
{
    return take_from(depot, &depot->stocked);
}

lfp_magazine *lfp_depot_take_empty(lfp_depot *depot, size_t size_class)
{
    LFP_ASSERT(size_class < LFP_MAGAZINE_CLASSES);
    lfp_magazine *magazine = NULL;
    /* Downwards from that class, and then the larger ones. */
    for (size_t tried = 0; !magazine && tried < LFP_MAGAZINE_CLASSES; tried++) {
        size_t next = tried <= size_class ? size_class - tried : tried;
        magazine = take_from(depot, empty_stack(depot, next));
        if (!magazine && next <= size_class)
            magazine = open_magazine(depot, next);
    }
    if (magazine)
        magazine->is_discarded = false;
    return magazine;
}

void lfp_depot_return(lfp_depot *depot, lfp_magazine *magazine)
{
    if (!magazine)
        return;
    LFP_ASSERT(!(lfp_magazine_control(magazine) & LFP_PRIVATE));
    bool is_empty = lfp_magazine_count(magazine) == 0;
    /* Relaxed: see lfp_depot_stock(). */
    if (!is_empty)
        LFPOOL_RMW(fetch_add, &depot->stock, 1, relaxed);
    lfp_stack_push(is_empty ? empty_stack(depot, magazine->size_class) : &depot->stocked,
                   &magazine->link);
}

/* Pops every magazine off a stack, discards the entries of the empty ones, and returns them all. */
static size_t trim_stack(lfp_depot *depot, lfp_stack *stack)
{
    lfp_magazine *held = NULL, *magazine;
    /* Bounded, as other threads may keep the stack from ever running empty. */
    for (size_t left = lfp_depot_opened(depot); left && (magazine = take_from(depot, stack));
         left--) {
        magazine->aside = held;
        held = magazine;
    }
    size_t bytes = 0;
    while ((magazine = held)) {
        held = magazine->aside;
        if (!magazine->is_discarded && lfp_magazine_count(magazine) == 0) {
            uintptr_t entries = (uintptr_t)magazine->entries;
            bytes += lfp_discard(entries, entries + (UNIT_BYTES << magazine->size_class));
            magazine->is_discarded = true;
        }
        lfp_depot_return(depot, magazine);
    }
    return bytes;
}

size_t lfp_depot_trim(lfp_depot *depot)
{
    size_t bytes = trim_stack(depot, &depot->stocked);
    for (size_t size_class = 0; size_class < LFP_MAGAZINE_CLASSES; size_class++)
        bytes += trim_stack(depot, empty_stack(depot, size_class));
    return bytes;
}

size_t lfp_depot_bytes(const lfp_depot *depot, size_t total)
{
    /* Relaxed: a statistic. Trim keeps the entries in proportion to the slots. */
    size_t entries = LFPOOL_LOAD(&depot->carved, relaxed) * UNIT_BYTES;
    return lfp_depot_opened(depot) * sizeof(lfp_magazine) +
           lfp_min(entries, 2 * total * sizeof(lfpool_entry));
}
