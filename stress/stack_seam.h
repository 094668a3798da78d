/* The stress test compiles the library's stack with this header first, which puts a call to
 * interrupt_now() before each compare-and-swap. The operation itself stays as it is. */
#ifndef STRESS_STACK_SEAM_H
#define STRESS_STACK_SEAM_H

#include <lfpool/detail/atomics.h>

#include "interrupt.h"

#undef LFPOOL_CAS
#define LFPOOL_CAS(word, expected, value, success, failure)                                        \
    (interrupt_now(), atomic_compare_exchange_strong_explicit(                                     \
                          word, expected, value, memory_order_##success, memory_order_##failure))

#endif
