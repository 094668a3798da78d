#include "system.h"

#include <string.h>

#include "../../src/os.h"
#include "memory.h"
#include "seam.h"
#include "threads.h"
#include "trace.h"

enum { PAGE = 1024, PAGES = 1024, SPACE_ALIGNMENT = 64 << 10 };

typedef struct event {
    unsigned race;   /* that in which it first happened, or 0 */
    vector_clock by; /* when each thread first did it */
} event;

typedef struct page {
    bool is_usable;
    event mapped, committed;
} page;

system_settings simulated_system;

/* No address is used twice in a run, so any use of an unmapped one is found. */
static _Alignas(SPACE_ALIGNMENT) char space[PAGES * PAGE];
static page pages[PAGES];
static size_t pages_used, mappings;
static void (*exit_function)(void);

static page *page_at(const void *address)
{
    return &pages[((const char *)address - space) / PAGE];
}

static size_t pages_in(size_t size)
{
    return (size + PAGE - 1) / PAGE;
}

static void record(event *it)
{
    if (!it->by.of[running])
        it->by.of[running] = own_clock()->of[running];
}

static event new_event(void)
{
    event it = {.race = is_racing ? race_number : 0};
    record(&it);
    return it;
}

static bool follows(const event *it)
{
    return !is_racing || it->race != race_number || clock_follows_any(own_clock(), &it->by);
}

void system_reset(system_settings settings)
{
    simulated_system = settings;
    memset(space, 0, pages_used * PAGE);
    memset(pages, 0, pages_used * sizeof *pages);
    pages_used = mappings = 0;
}

size_t system_mapping_count(void)
{
    return mappings;
}

bool system_check_access(const void *address)
{
    if ((uintptr_t)address - (uintptr_t)space >= sizeof space)
        return false;
    const page *it = page_at(address);
    EXPECT(it->is_usable, "use of memory that is not mapped");
    EXPECT(follows(&it->committed), "use of memory races its commit");
    return true;
}

size_t lfp_os_page_size(void)
{
    return PAGE;
}

size_t lfp_os_spare_address_space(void)
{
    return simulated_system.spare_address_space;
}

void *lfp_os_map(size_t size, bool commit)
{
    if (simulated_system.refuses_memory)
        return NULL;
    EXPECT(pages_in(size) <= PAGES - pages_used, "the pool grows without end");
    char *start = space + pages_used * PAGE;
    for (size_t end = pages_used + pages_in(size); pages_used < end; pages_used++)
        pages[pages_used].mapped = new_event();
    mappings++;
    if (commit)
        lfp_os_commit(start, size);
    return start;
}

void lfp_os_unmap(void *start, size_t size)
{
    memset(page_at(start), 0, pages_in(size) * sizeof(page));
    mappings--;
}

bool lfp_os_commit(void *start, size_t size)
{
    if (simulated_system.refuses_memory)
        return false;
    for (page *it = page_at(start), *end = it + pages_in(size); it < end; it++) {
        EXPECT(follows(&it->mapped), "a commit of memory races its mapping");
        if (!it->is_usable)
            it->committed = new_event();
        it->is_usable = true;
        record(&it->committed);
    }
    return true;
}

void lfp_os_decommit(void *start, size_t size)
{
    lfp_os_discard(start, size);
    memset(page_at(start), 0, pages_in(size) * sizeof(page));
}

void lfp_os_discard(void *start, size_t size)
{
    memset(start, 0, size);
}

void lfp_os_advise_huge(void *start, size_t size, bool dense)
{
    (void)start, (void)size, (void)dense;
}

bool lfp_os_barrier_prepare(void)
{
    return !simulated_system.lacks_barrier;
}

bool lfp_os_barrier(void)
{
    if (simulated_system.lacks_barrier)
        return false;
    memory_barrier();
    return true;
}

bool lfp_os_watch_forks(void (*in_child)(void))
{
    (void)in_child;
    return true;
}

bool lfp_os_watch_prepare(void (*on_exit)(void))
{
    exit_function = on_exit;
    return true;
}

bool lfp_os_watch_thread(void)
{
    threads[running].is_watched = true;
    return true;
}

void system_exit_thread(void)
{
    if (threads[running].is_watched)
        exit_function();
    threads[running].is_watched = false;
}

bool lfp_os_is_first_copy(void)
{
    return true;
}

uint64_t seam_thread_pointer(void)
{
    return (uint64_t)(running + 1) << 23;
}

size_t lfp_os_thread_word(void)
{
    return threads[running].word;
}

void lfp_os_set_thread_word(size_t value)
{
    threads[running].word = value;
}

/* The linker puts these in the place of the library's own, and of libc's. */
bool is_watched(void) __asm__("__wrap_lfp_annotate_is_watched");
void *allocate(size_t count, size_t size) __asm__("__wrap_calloc");
void deallocate(void *start) __asm__("__wrap_free");

void *allocate(size_t count, size_t size)
{
    return lfp_os_map(count * size, true);
}

void deallocate(void *start)
{
    if (start)
        lfp_os_unmap(start, 1);
}

bool is_watched(void)
{
    return simulated_system.has_sanitizer;
}
