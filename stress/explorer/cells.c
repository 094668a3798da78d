/* A hash table of the cells of cells.h. */
#include "cells.h"

#include <string.h>

#include "trace.h"

enum { INDEX_BITS = 14, MOST_CELLS = 1 << (INDEX_BITS - 1) };

static cell cells[MOST_CELLS];
static size_t cell_count;
static cell *by_address[1 << INDEX_BITS];

void cells_reset(void)
{
    memset(by_address, 0, sizeof by_address);
    cell_count = 0;
}

cell *cell_at(const void *address)
{
    size_t place = (size_t)((uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - INDEX_BITS));
    while (by_address[place] && by_address[place]->address != address)
        place = (place + 1) % (1 << INDEX_BITS);
    if (!by_address[place]) {
        EXPECT(cell_count < MOST_CELLS, "the explorer has no room for more addresses");
        cells[cell_count] = (cell){.address = address};
        by_address[place] = &cells[cell_count++];
    }

    cell *it = by_address[place];
    if (it->race != race_number) {
        it->race = race_number;
        it->newest = NULL;
        it->reads = it->writes = it->atomic_uses = it->discards = (vector_clock){0};
    }
    return it;
}

static bool conflicts(sharing known, bool writes)
{
    return (writes ? known.users : known.writers) & ~(1U << running);
}

step_interest cell_use(cell *it, bool writes)
{
    /* Thread 0 runs only when no other can. */
    if (running) {
        it->seen.users |= (unsigned char)(1U << running);
        it->seen.writers |= (unsigned char)((unsigned)writes << running);
    }
    if (!conflicts(it->this_pass, writes))
        return STEP_PRIVATE;
    return conflicts(it->last_pass, writes) ? STEP_SHARED : STEP_NEWLY_SHARED;
}

bool cells_learn(void)
{
    bool has_learnt = false;
    for (cell *it = cells; it < cells + cell_count; it++) {
        has_learnt |= memcmp(&it->seen, &it->this_pass, sizeof it->seen) != 0;
        it->last_pass = it->this_pass;
        it->this_pass = it->seen;
    }
    return has_learnt;
}
