/* Finds the calling thread's lane in a pool, with one load and one add.
 *
 * Each thread has a seat, which is the offset of its cache in every pool. A thread without one has
 * offset 0, where each pool keeps a lane that is always closed.
 *
 * Compilers assume that a function stays on one thread, and keep a thread-local address across a
 * fiber switch. So the load is volatile assembly, or an opaque call. In a shared object, direct
 * access to TLS can make dlopen fail, so there the seat is looked up by the thread pointer instead,
 * unless LFPOOL_STATIC_TLS accepts that risk. src/usher.h has the library's side. */
#ifndef LFPOOL_DETAIL_SEAT_H
#define LFPOOL_DETAIL_SEAT_H

#include "lane.h"

#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define LFPOOL_HAS_THREAD_POINTER
#endif

/* The directory is a hash table whose entries are a thread's key plus its seat's offset. A thread
 * whose place is taken is left out. */
#define LFPOOL_DIRECTORY_BITS 12
#define LFPOOL_OFFSET_BITS 17

/* Lies just before each pool, and belongs to the copy of the library that made it. */
typedef struct lfpool_usher {
    lfpool_word *directory;
    size_t (*own_offset)(void);
} lfpool_usher;

LFPOOL_DETAIL lfpool_usher *lfpool_usher_of(void *pool)
{
    return LFPOOL_CAST(lfpool_usher *, pool) - 1;
}

#ifdef LFPOOL_HAS_THREAD_POINTER

/* The thread pointer, moved clear of the offset's bits. Its own lowest bit is zero, and is one of
 * them. */
LFPOOL_DETAIL uint64_t lfpool_thread_key(void)
{
    uint64_t pointer;
#if defined(LFPOOL_SEAM_THREAD_POINTER)
    pointer = LFPOOL_SEAM_THREAD_POINTER();
#elif defined(__x86_64__)
    __asm__ volatile("{movq %%fs:0, %0|mov %0, qword ptr fs:[0]}" : "=r"(pointer));
#else
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer << (LFPOOL_OFFSET_BITS - 1);
}

LFPOOL_DETAIL lfpool_word *lfpool_directory_place(lfpool_word *directory, uint64_t key)
{
    /* The golden ratio, scaled to the bits that tell one thread's page from another's. */
    return &directory[key * UINT64_C(0x9e3779b97) >> (64 - LFPOOL_DIRECTORY_BITS)];
}

/* False if the calling thread has no entry. */
LFPOOL_DETAIL bool lfpool_directory_find(lfpool_word *directory, size_t *offset)
{
    uint64_t key = lfpool_thread_key();
    /* Relaxed: an entry that matches was written by this thread, or by one whose stack it got. */
    *offset = LFPOOL_LOAD(lfpool_directory_place(directory, key), relaxed) - key;
    return LFPOOL_LIKELY(*offset >> LFPOOL_OFFSET_BITS == 0);
}

#endif

LFPOOL_DETAIL lfpool_lane *lfpool_thread_lane(void *pool)
{
    size_t offset;
#if !defined(LFPOOL_HAS_THREAD_POINTER)
    offset = lfpool_usher_of(pool)->own_offset();
#elif defined(__ANDROID__) || (defined(__PIC__) && !defined(__PIE__) && !defined(LFPOOL_STATIC_TLS))
    if (!lfpool_directory_find(lfpool_usher_of(pool)->directory, &offset))
        offset = lfpool_usher_of(pool)->own_offset();
#elif defined(__x86_64__)
    size_t place;
    __asm__("{movq lfpool_detail_seat_offset@gottpoff(%%rip), %0"
            "|mov %0, qword ptr lfpool_detail_seat_offset@gottpoff[rip]}"
            : "=r"(place));
    __asm__ volatile("{movq %%fs:(%1), %0|mov %0, qword ptr fs:[%1]}" : "=r"(offset) : "r"(place));
#else
    size_t place;
    __asm__("adrp %0, :gottprel:lfpool_detail_seat_offset\n\t"
            "ldr %0, [%0, #:gottprel_lo12:lfpool_detail_seat_offset]"
            : "=r"(place));
    __asm__ volatile("mrs %0, tpidr_el0\n\tldr %0, [%0, %1]" : "=&r"(offset) : "r"(place));
#endif
    void *lane = LFPOOL_CAST(char *, pool) + offset;
    return LFPOOL_CAST(lfpool_lane *, lane);
}

#endif
