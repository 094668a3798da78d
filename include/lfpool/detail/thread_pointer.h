/* Names the calling thread by its thread pointer: the address of its control block, which the CPU
 * keeps in a register. Unlike a thread-local variable, that is the same in every module, and costs
 * a plugin no more than an executable.
 *
 * Compilers assume that a function stays on one thread, and would keep the value across a fiber
 * switch. So the read is volatile assembly, or a call that they cannot see into. */
#ifndef LFPOOL_DETAIL_THREAD_POINTER_H
#define LFPOOL_DETAIL_THREAD_POINTER_H

#include "atomics.h"
#include "compiler.h"

LFPOOL_BEGIN_DECLS

/* The same value by a call, for the compilers and CPUs that have no assembly here. */
LFPOOL_API uintptr_t lfpool_detail_thread_pointer(void);

#if !defined(__GNUC__) || (defined(__x86_64__) && defined(__ILP32__))
#elif defined(__x86_64__) && defined(__ELF__)
#define LFPOOL_READ_THREAD_POINTER "{movq %%fs:0, %0|mov %0, qword ptr fs:[0]}"
#elif defined(__x86_64__) && defined(__APPLE__)
#define LFPOOL_READ_THREAD_POINTER "{movq %%gs:0, %0|mov %0, qword ptr gs:[0]}"
#elif defined(__x86_64__) && defined(_WIN32)
#define LFPOOL_READ_THREAD_POINTER "{movq %%gs:0x30, %0|mov %0, qword ptr gs:[0x30]}"
#elif defined(__i386__) && defined(__ELF__)
#define LFPOOL_READ_THREAD_POINTER "{movl %%gs:0, %0|mov %0, dword ptr gs:[0]}"
#elif defined(__aarch64__) && defined(__ELF__)
#define LFPOOL_READ_THREAD_POINTER "mrs %0, tpidr_el0"
#elif defined(__aarch64__) && defined(__APPLE__)
/* Older systems keep the number of the current core in the lowest three bits. */
#define LFPOOL_READ_THREAD_POINTER "mrs %0, tpidrro_el0\n\tand %0, %0, #~7"
#elif defined(__arm__) && defined(__linux__) && __ARM_ARCH >= 7
#define LFPOOL_READ_THREAD_POINTER "mrc p15, 0, %0, c13, c0, 3"
#endif

LFPOOL_FORCE_INLINE uintptr_t lfpool_thread_pointer(void)
{
#if defined(LFPOOL_SEAM_THREAD_POINTER)
    return LFPOOL_SEAM_THREAD_POINTER();
#elif defined(LFPOOL_READ_THREAD_POINTER)
    uintptr_t pointer;
    __asm__ volatile(LFPOOL_READ_THREAD_POINTER : "=r"(pointer));
    return pointer;
#else
    return lfpool_detail_thread_pointer();
#endif
}

LFPOOL_END_DECLS

#endif
