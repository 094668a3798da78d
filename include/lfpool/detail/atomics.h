/* Every atomic operation of lfpool goes through these macros. An `order` is the tail of a
 * memory_order name: relaxed, acquire, release or acq_rel.
 *
 * A test build may name a header in LFPOOL_SEAM that defines the operations instead, to schedule
 * or count them. */
#ifndef LFPOOL_DETAIL_ATOMICS_H
#define LFPOOL_DETAIL_ATOMICS_H

#include "system.h"

#ifdef __cplusplus
#define LFPOOL_ATOMIC(type) std::atomic<type>
#define LFPOOL_STD(name) std::name
#else
#define LFPOOL_ATOMIC(type) _Atomic(type)
#define LFPOOL_STD(name) name
#endif

#define LFPOOL_ORDER(order) LFPOOL_STD(memory_order_##order)

#ifdef LFPOOL_SEAM
#include LFPOOL_SEAM
#else
#define LFPOOL_LOAD(word, order) LFPOOL_STD(atomic_load_explicit)(word, LFPOOL_ORDER(order))
#define LFPOOL_STORE(word, value, order)                                                           \
    LFPOOL_STD(atomic_store_explicit)(word, value, LFPOOL_ORDER(order))
/* `operation` is exchange, fetch_add, fetch_sub, fetch_and or fetch_or. */
#define LFPOOL_RMW(operation, word, value, order)                                                  \
    atomic_##operation##_explicit(word, value, LFPOOL_ORDER(order))
#define LFPOOL_CAS(word, expected, value, success, failure)                                        \
    atomic_compare_exchange_strong_explicit(word, expected, value, LFPOOL_ORDER(success),          \
                                            LFPOOL_ORDER(failure))
/* Orders the compiler only. Its partner is a process-wide barrier on another thread. */
#define LFPOOL_LIGHT_FENCE() LFPOOL_STD(atomic_signal_fence)(LFPOOL_ORDER(seq_cst))
#endif

#endif
