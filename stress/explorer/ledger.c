/* The lists of owners, and the counts of demand, of ledger.h. */
#include "ledger.h"

#include <string.h>

#include "threads.h"
#include "trace.h"

static void *objects[OWNERS][MOST_OBJECTS];

static struct {
    size_t counts[OWNERS];
    ptrdiff_t demand, peak[THREADS];
    ptrdiff_t own_demand[THREADS], own_peak[THREADS];
} ledger;

void ledger_reset(void)
{
    memset(&ledger, 0, sizeof ledger);
}

static size_t count_in(const void *object, void *const *list, size_t length)
{
    size_t times = 0;
    for (size_t i = 0; i < length; i++)
        times += list[i] == object;
    return times;
}

bool ledger_has(int owner, const void *object)
{
    return count_in(object, objects[owner], ledger.counts[owner]);
}

void ledger_expect_once(const void *object, void *const *given, size_t count)
{
    size_t times = count_in(object, given, count);
    EXPECT(times == 1, "iteration gives a live object %zu times", times);
}

void ledger_forget(const void *object)
{
    for (int owner = 0; owner < OWNERS; owner++)
        for (size_t i = 0; i < ledger.counts[owner]; i++)
            if (objects[owner][i] == object)
                objects[owner][i] = objects[owner][--ledger.counts[owner]];
}

void ledger_move(void *(*moved)(const void *object))
{
    for (int owner = 0; owner < OWNERS; owner++)
        for (size_t i = 0; i < ledger.counts[owner]; i++)
            objects[owner][i] = moved(objects[owner][i]);
}

void ledger_add(int owner, void *object)
{
    for (int other = 0; other < OWNERS; other++)
        EXPECT(!ledger_has(other, object), "duplicate: an object has two owners");
    EXPECT(ledger_total() < MOST_OBJECTS, "the explorer has no room for more objects");
    objects[owner][ledger.counts[owner]++] = object;
}

void *ledger_remove(int owner)
{
    EXPECT(ledger.counts[owner], "the script uses an object that it does not have");
    return objects[owner][--ledger.counts[owner]];
}

size_t ledger_count(int owner)
{
    return ledger.counts[owner];
}

void *ledger_object(int owner, size_t index)
{
    return objects[owner][index];
}

size_t ledger_total(void)
{
    size_t total = 0;
    for (int owner = 0; owner < OWNERS; owner++)
        total += ledger.counts[owner];
    return total;
}

static void raise_to(ptrdiff_t *peak, ptrdiff_t value)
{
    if (*peak < value)
        *peak = value;
}

void ledger_begin_phase(void)
{
    memcpy(ledger.own_peak, ledger.own_demand, sizeof ledger.own_peak);
}

void ledger_raise_demand(size_t count)
{
    ledger.demand += (ptrdiff_t)count;
    ledger.peak[running] = 0;
    for (int thread = 0; thread < THREADS; thread++)
        raise_to(&ledger.peak[thread], ledger.demand);
    ledger.own_demand[running] += (ptrdiff_t)count;
    raise_to(&ledger.own_peak[running], ledger.own_demand[running]);
}

void ledger_lower_demand(size_t count)
{
    ledger.demand -= (ptrdiff_t)count;
    ledger.own_demand[running] -= (ptrdiff_t)count;
}

size_t ledger_peak_demand(void)
{
    return (size_t)ledger.peak[running];
}

size_t ledger_worst_demand(void)
{
    ptrdiff_t sum = 0;
    for (int thread = 0; thread < THREADS; thread++)
        sum += ledger.own_peak[thread];
    return (size_t)sum;
}
