/* Runs each atomic and plain access under the memory model of memory.h. */
#include "memory.h"

#include <string.h>

#include "cells.h"
#include "schedule.h"
#include "system.h"
#include "trace.h"

/* Far more than any scenario needs, unless a thread waits for one that is not running. */
enum { MOST_ACCESSES = 100000 };

typedef struct store {
    struct store *older;
    uint64_t value;
    bool is_rmw;           /* so nothing can come between it and the older one */
    vector_clock released; /* what an acquire of it learns */
    vector_clock seen;     /* when each thread first wrote or read it */
} store;

typedef struct undo {
    void *word;
    size_t size;
    uint64_t value;
} undo;

static struct {
    size_t accesses, stores, undos;
    unsigned stale_loads[THREADS];
    unsigned fenced_race;
    vector_clock light_fences, barriers; /* all that came before any of them */
} run;

bool memory_is_weak, memory_checks_races;

static store stores[2 * MOST_ACCESSES];
static undo undos[MOST_ACCESSES];

static uint64_t peek(const void *word, size_t size)
{
    switch (size) {
    case sizeof(uint8_t):
        return *(const uint8_t *)word;
    case sizeof(uint16_t):
        return *(const uint16_t *)word;
    case sizeof(uint32_t):
        return *(const uint32_t *)word;
    default:
        return *(const uint64_t *)word;
    }
}

static void poke(void *word, size_t size, uint64_t value)
{
    if (size == sizeof(uint64_t))
        *(uint64_t *)word = value;
    else if (size == sizeof(uint32_t))
        *(uint32_t *)word = (uint32_t)value;
    else if (size == sizeof(uint16_t))
        *(uint16_t *)word = (uint16_t)value;
    else
        *(uint8_t *)word = (uint8_t)value;
}

void memory_reset(void)
{
    while (run.undos--)
        poke(undos[run.undos].word, undos[run.undos].size, undos[run.undos].value);
    memset(&run, 0, sizeof run);
}

unsigned memory_stale_loads(void)
{
    return run.stale_loads[running];
}

/* False for a static variable, or one on a stack. */
static bool count_access(const void *address)
{
    EXPECT(++run.accesses < MOST_ACCESSES, "thread %d makes no progress", running);
    return system_check_access(address);
}

static void expect_ordered(const vector_clock *accesses, const char *what)
{
    int rival = clock_first_unordered(own_clock(), accesses);
    EXPECT(rival < 0 || !memory_checks_races, "data race: thread %d %s that thread %d used",
           running, what, rival);
}

static void note_access(vector_clock *accesses)
{
    accesses->of[running] = own_clock()->of[running];
}

static void race_plainly(const void *address, bool writes)
{
    cell *it = cell_at(address);
    expect_ordered(&it->writes, writes ? "writes plain data" : "reads plain data");
    expect_ordered(&it->discards, "uses a discarded page");
    if (writes) {
        expect_ordered(&it->reads, "writes plain data");
        expect_ordered(&it->atomic_uses, "overwrites an atomic");
        it->newest = NULL;
    }
    note_access(writes ? &it->writes : &it->reads);
}

void memory_plain_access(const void *address, bool writes)
{
    if (count_access(address) && is_racing)
        race_plainly(address, writes);
}

static void access_words(const char *start, size_t size, bool writes)
{
    for (const char *word = start; word < start + size; word += sizeof(uint64_t)) {
        system_check_access(word);
        if (is_racing)
            race_plainly(word, writes);
    }
}

void *memory_set(void *start, int byte, size_t size)
{
    access_words(start, size, true);
    return memset(start, byte, size);
}

void *memory_copy(void *to, const void *from, size_t size)
{
    access_words(from, size, false);
    access_words(to, size, true);
    return memmove(to, from, size);
}

void memory_discard(void *start, size_t size)
{
    if (is_racing) {
        threads_step(STEP_SHARED);
        trace_note(running, "  pages are discarded");
        for (char *word = start; word < (char *)start + size; word += sizeof(uint64_t)) {
            expect_ordered(&cell_at(word)->writes, "discards plain data");
            expect_ordered(&cell_at(word)->reads, "discards plain data");
            note_access(&cell_at(word)->discards);
        }
    }
    memset(start, 0, size);
}

static store *add_store(store **place, uint64_t value)
{
    stores[run.stores] = (store){.older = *place, .value = value};
    return *place = &stores[run.stores++];
}

/* Lets other threads run first. Returns the word's cell, or NULL outside a race. */
static cell *begin_step(const void *word, size_t size, bool writes)
{
    cell *it = is_racing ? cell_at(word) : NULL;
    if (it)
        threads_step(cell_use(it, writes));
    if (!count_access(word) && writes)
        undos[run.undos++] = (undo){(void *)word, size, peek(word, size)};
    if (!it)
        return NULL;
    expect_ordered(&it->writes, "uses as an atomic the plain data");
    note_access(&it->atomic_uses);
    /* Its history begins with the race, or when its page is discarded. */
    if (!it->newest || it->newest->value != peek(word, size)) {
        it->newest = NULL;
        add_store(&it->newest, peek(word, size));
    }
    return it;
}

static void end_step(const seam_site *site, uint64_t value, bool is_stale)
{
    trace_step(running, site, value, is_stale);
    own_clock()->of[running]++;
}

static void observe(store *source, memory_order order)
{
    if (!source->seen.of[running])
        source->seen.of[running] = own_clock()->of[running];
    if (order != memory_order_relaxed && order != memory_order_release)
        clock_join(own_clock(), &source->released);
}

static store *publish(store **place, uint64_t value, memory_order order)
{
    store *made = add_store(place, value);
    made->seen.of[running] = own_clock()->of[running];
    if (order != memory_order_relaxed && order != memory_order_acquire)
        made->released = *own_clock();
    return made;
}

static bool may_be_missed(const store *it)
{
    return memory_is_weak && it->older && !clock_follows_any(own_clock(), &it->seen);
}

/* A CAS that reads the value that it `expects` must read the newest. A load expects NULL. */
static store *choose_store(store *newest, const uint64_t *expects)
{
    if (!may_be_missed(newest))
        return newest;
    const turn *taken = schedule_next_moment();
    store *source = newest;
    if (taken) {
        for (unsigned missed = 0; missed < taken->value && may_be_missed(source); missed++)
            source = source->older;
        run.stale_loads[running]++;
        return source;
    }
    if (schedule_wants(TURN_STALE))
        for (unsigned missed = 1; may_be_missed(source); missed++, source = source->older)
            if (!expects || source->older->value != *expects)
                schedule_offer(TURN_STALE, missed, false);
    return newest;
}

uint64_t seam_load(const seam_site *site, const void *word, size_t size)
{
    cell *it = begin_step(word, size, false);
    if (!it)
        return peek(word, size);
    store *source = choose_store(it->newest, NULL);
    observe(source, site->order);
    end_step(site, source->value, source != it->newest);
    return source->value;
}

/* Whether this thread's store takes effect before the newest one, which is then what stays. */
static bool is_overtaken_by(const store *newest)
{
    if (newest->is_rmw || !may_be_missed(newest))
        return false;
    if (schedule_next_moment()) {
        run.stale_loads[running]++;
        return true;
    }
    if (schedule_wants(TURN_STALE))
        schedule_offer(TURN_STALE, 1, false);
    return false;
}

void seam_store(const seam_site *site, void *word, size_t size, uint64_t value)
{
    cell *it = begin_step(word, size, true);
    poke(word, size, value);
    if (!it)
        return;
    bool is_overtaken = is_overtaken_by(it->newest);
    publish(is_overtaken ? &it->newest->older : &it->newest, peek(word, size), site->order);
    poke(word, size, it->newest->value);
    end_step(site, value, is_overtaken);
}

static void modify(const seam_site *site, cell *it, void *word, size_t size, uint64_t value)
{
    poke(word, size, value);
    if (!it)
        return;
    store *source = it->newest;
    observe(source, site->order);
    /* It continues the release sequence. */
    clock_join(&publish(&it->newest, peek(word, size), site->order)->released, &source->released);
    it->newest->is_rmw = true;
    end_step(site, value, false);
}

uint64_t seam_rmw(const seam_site *site, void *word, size_t size, seam_change how, uint64_t value)
{
    cell *it = begin_step(word, size, true);
    uint64_t old = peek(word, size);
    const uint64_t results[] = {
        [SEAM_exchange] = value,        [SEAM_fetch_add] = old + value,
        [SEAM_fetch_sub] = old - value, [SEAM_fetch_and] = old & value,
        [SEAM_fetch_or] = old | value,
    };
    modify(site, it, word, size, results[how]);
    return old;
}

bool seam_cas(const seam_site *site, void *word, size_t size, void *expected, uint64_t value)
{
    cell *it = begin_step(word, size, true);
    uint64_t wanted = peek(expected, size);
    store *source = it ? choose_store(it->newest, &wanted) : NULL;
    uint64_t old = it ? source->value : peek(word, size);
    if (old == wanted) {
        modify(site, it, word, size, value);
        return true;
    }
    poke(expected, size, old);
    if (it) {
        observe(source, site->failure_order);
        end_step(site, old, source != it->newest);
        trace_note(running, "    (that CAS failed)");
    }
    return false;
}

/* A barrier conflicts with every fence, as a write does with reads. */
static void begin_fence(bool is_barrier)
{
    threads_step(cell_use(cell_at(&run.barriers), is_barrier));
    if (run.fenced_race != race_number)
        run.light_fences = run.barriers = (vector_clock){0};
    run.fenced_race = race_number;
    clock_join(own_clock(), &run.barriers);
}

void seam_light_fence(const seam_site *site)
{
    if (!is_racing || site->order == memory_order_relaxed)
        return;
    begin_fence(false);
    clock_join(&run.light_fences, own_clock());
    end_step(site, 0, false);
}

void memory_barrier(void)
{
    if (!is_racing)
        return;
    begin_fence(true);
    clock_join(own_clock(), &run.light_fences);
    run.barriers = *own_clock();
    trace_note(running, "  process-wide barrier");
    own_clock()->of[running]++;
}
