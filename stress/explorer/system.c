/* Implements src/os/ for simulated threads, in a simulated address space. */
#include "system.h"

#include <lfpool/pool.h>
#include <string.h>

#include "../../src/core/heap.h"
#include "../../src/os/os.h"
#include "memory.h"
#include "threads.h"
#include "trace.h"

/* A page is one word, so that trim has pages to discard in the smallest of pools. */
enum { PAGE = 8, REGIONS = 64, CONTESTED_PLACE = 2 };

typedef struct region {
    bool is_mapped;
    unsigned race;       /* the one in which it was mapped, or 0 */
    vector_clock mapped; /* by which thread, and when */
    size_t touched;      /* the bytes from its start that a reset must zero */
} region;

system_settings simulated_system;
uint32_t seam_near_slots;

/* No address is used twice in a run, so any use of an unmapped one is found. */
static _Alignas(LFPOOL_MAP_SIZE *LFP_REGION_SIZE) char space[REGIONS][LFP_REGION_SIZE];
static region regions[REGIONS];
static size_t regions_used, mappings;
static const lfp_os_events *subscriber;
static lfpool_cache_head *lookasides[THREADS][1 << LFPOOL_LOOKASIDE_BITS];

static size_t offset_of(const void *address)
{
    return (uintptr_t)address - (uintptr_t)space;
}

void system_reset(system_settings settings)
{
    simulated_system = settings;
    for (size_t i = 0; i < regions_used; i++) {
        memset(space[i], 0, regions[i].touched);
        regions[i] = (region){0};
    }
    regions_used = mappings = 0;
}

size_t system_mapping_count(void)
{
    return mappings;
}

bool system_check_access(const void *address)
{
    size_t offset = offset_of(address);
    if (offset >= sizeof space)
        return false;
    region *it = &regions[offset / LFP_REGION_SIZE];
    EXPECT(it->is_mapped, "use of memory that is not mapped");
    EXPECT(!is_racing || !memory_checks_races || it->race != race_number ||
               clock_follows_any(own_clock(), &it->mapped),
           "use of memory races its mapping");
    it->touched = lfp_max(it->touched, lfp_round_up(offset % LFP_REGION_SIZE + 1, LFP_LINE));
    return true;
}

/* ---- Memory ---- */

size_t lfp_os_page_size(void)
{
    return PAGE;
}

void *lfp_os_map(size_t size, size_t alignment)
{
    (void)alignment;
    /* Later regions all compete for one place in the address map. */
    while (regions_used > CONTESTED_PLACE && regions_used % LFPOOL_MAP_SIZE != CONTESTED_PLACE)
        regions_used++;
    size_t end = regions_used + size / LFP_REGION_SIZE;
    EXPECT(end <= REGIONS, "the pool grows without end");
    char *start = space[regions_used];
    for (; regions_used < end; regions_used++) {
        regions[regions_used] = (region){.is_mapped = true, .race = is_racing ? race_number : 0};
        regions[regions_used].mapped.of[running] = own_clock()->of[running];
    }
    mappings++;
    return start;
}

void lfp_os_unmap(void *start, size_t size)
{
    for (size_t done = 0; done < size; done += LFP_REGION_SIZE)
        regions[(offset_of(start) + done) / LFP_REGION_SIZE].is_mapped = false;
    mappings--;
}

size_t lfp_os_discard(void *start, size_t size)
{
    memory_discard(start, size);
    return size;
}

void lfp_os_reuse(void *start, size_t size)
{
    (void)start, (void)size;
}

void lfp_os_advise_huge(void *start, size_t size, bool is_dense)
{
    (void)start, (void)size, (void)is_dense;
}

/* ---- The process-wide barrier ---- */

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

/* ---- Threads ---- */

bool lfp_os_subscribe(const lfp_os_events *events)
{
    subscriber = events;
    return true;
}

uint32_t lfp_os_watch_thread(void)
{
    if (threads[running].has_exited)
        return 0;
    threads[running].is_watched = true;
    return (uint32_t)running + 1;
}

void system_exit_thread(void)
{
    if (threads[running].is_watched)
        subscriber->thread_exits();
    threads[running].is_watched = false;
    threads[running].has_exited = true;
}

void system_restart_thread(void)
{
    threads[running].has_exited = false;
}

void system_unload(void)
{
    subscriber->unloads();
}

/* The hash is of the low 32 bits. */
uintptr_t seam_thread_pointer(void)
{
    return (uintptr_t)(running + 1) << (simulated_system.has_one_bucket ? 32 : 12);
}

uintptr_t seam_lookaside_offset(void)
{
    return simulated_system.is_executable ? (uintptr_t)lookasides[running] - seam_thread_pointer()
                                          : 0;
}

/* ---- The rest ---- */

uint64_t lfp_os_entropy(void)
{
    return 1;
}

/* The linker puts these in the place of the library's own functions, and of libc's. */
bool is_watched(void) __asm__("__wrap_lfp_annotate_is_watched");
void *allocate(lfp_heap *heap, lfp_use use, size_t size) __asm__("__wrap_lfp_heap_allocate");
void *really_allocate(lfp_heap *heap, lfp_use use, size_t size) __asm__("__real_lfp_heap_allocate");
_Noreturn void on_failed_assertion(const char *condition, const char *file, unsigned line,
                                   const char *function) __asm__("__assert_fail");

bool is_watched(void)
{
    return simulated_system.has_sanitizer;
}

/* The heap zeroes the small allocations that it reuses. A run is too short to reuse many, so all
 * are treated as if it had just written them. */
void *allocate(lfp_heap *heap, lfp_use use, size_t size)
{
    void *start = really_allocate(heap, use, size);
    return start && is_racing && size <= LFP_REGION_SIZE / 4 ? memory_set(start, 0, size) : start;
}

void on_failed_assertion(const char *condition, const char *file, unsigned line,
                         const char *function)
{
    (void)file, (void)line;
    fail("%s fails to assert %s", function, condition);
}
