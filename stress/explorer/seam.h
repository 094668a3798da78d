/* Stands in for lfpool's atomics (see detail/atomics.h), and hands each one to the explorer. */
#ifndef EXPLORER_SEAM_H
#define EXPLORER_SEAM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One atomic operation in the source. The linker gathers them all in one section. */
typedef struct seam_site {
    const char *file, *function, *operation, *word;
    int line;
    memory_order order, failure_order;
} seam_site;

typedef enum seam_change {
    SEAM_exchange,
    SEAM_fetch_add,
    SEAM_fetch_sub,
    SEAM_fetch_and,
    SEAM_fetch_or
} seam_change;

uint64_t seam_load(const seam_site *site, const void *word, size_t size);
void seam_store(const seam_site *site, void *word, size_t size, uint64_t value);
uint64_t seam_rmw(const seam_site *site, void *word, size_t size, seam_change how, uint64_t value);
bool seam_cas(const seam_site *site, void *word, size_t size, void *expected, uint64_t value);
void seam_light_fence(const seam_site *site);
uintptr_t seam_thread_pointer(void);
uintptr_t seam_lookaside_offset(void);

extern uint32_t seam_near_slots; /* LFP_NEAR_SLOTS, which each scenario sets */

#define SEAM_SITE(operation, word, order, failure)                                                 \
    __extension__({                                                                                \
        static seam_site site                                                                      \
            __attribute__((section("seam_sites"), aligned(8))) = {__FILE__,                        \
                                                                  __func__,                        \
                                                                  operation,                       \
                                                                  word,                            \
                                                                  __LINE__,                        \
                                                                  memory_order_##order,            \
                                                                  memory_order_##failure};         \
        &site;                                                                                     \
    })

/* A statement expression, so that the caller may ignore the result. */
#define SEAM_RESULT(word, call) __extension__({ (__typeof__((void)0, *(word)))(call); })

#define LFPOOL_LOAD(word, order)                                                                   \
    SEAM_RESULT(word, seam_load(SEAM_SITE("load", #word, order, relaxed), word, sizeof *(word)))
#define LFPOOL_STORE(word, value, order)                                                           \
    seam_store(SEAM_SITE("store", #word, order, relaxed), word, sizeof *(word), (uint64_t)(value))
#define LFPOOL_RMW(operation, word, value, order)                                                  \
    SEAM_RESULT(word, seam_rmw(SEAM_SITE(#operation, #word, order, relaxed), word, sizeof *(word), \
                               SEAM_##operation, (uint64_t)(value)))
#define LFPOOL_CAS(word, expected, value, success, failure)                                        \
    seam_cas(SEAM_SITE("cas", #word, success, failure), word, sizeof *(word), expected,            \
             (uint64_t)(value))
#define LFPOOL_LIGHT_FENCE() seam_light_fence(SEAM_SITE("light", "fence", seq_cst, relaxed))
#define LFPOOL_SEAM_THREAD_POINTER() seam_thread_pointer()
#define LFPOOL_SEAM_LOOKASIDE_OFFSET() seam_lookaside_offset()
#define LFPOOL_SEAM_MAP_SIZE 4U

#endif
