/* What differs between compilers, and between C and C++. Nothing in detail/ is API. */
#ifndef LFPOOL_DETAIL_COMPILER_H
#define LFPOOL_DETAIL_COMPILER_H

#include "system.h"

/* Gives structs the library's layout, whatever packing the including file has chosen. */
#define LFPOOL_PUSH_PACKING _Pragma("pack(push, 8)")
#define LFPOOL_POP_PACKING _Pragma("pack(pop)")

/* Turns off the warnings that depend on where a header is included: any parameter may hide one of
 * the includer's globals, and a cast that one platform needs is useless on another. */
#if defined(__GNUC__) && defined(__cplusplus) && !defined(__clang__)
#define LFPOOL_ALLOW_USELESS_CASTS _Pragma("GCC diagnostic ignored \"-Wuseless-cast\"")
#else
#define LFPOOL_ALLOW_USELESS_CASTS
#endif
#if defined(__GNUC__) || defined(__clang__)
#define LFPOOL_PUSH_WARNINGS                                                                       \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")                  \
        LFPOOL_ALLOW_USELESS_CASTS
#define LFPOOL_POP_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define LFPOOL_PUSH_WARNINGS _Pragma("warning(push)") _Pragma("warning(disable : 4459)")
#define LFPOOL_POP_WARNINGS _Pragma("warning(pop)")
#endif

/* Every struct and function lies between BEGIN_DECLS and END_DECLS. */
#ifdef __cplusplus
#define LFPOOL_BEGIN_DECLS                                                                         \
    LFPOOL_PUSH_PACKING LFPOOL_PUSH_WARNINGS extern "C"                                            \
    {
#define LFPOOL_END_DECLS                                                                           \
    }                                                                                              \
    LFPOOL_POP_WARNINGS                                                                            \
    LFPOOL_POP_PACKING
#define LFPOOL_CAST(type, value) static_cast<type>(value)
#define LFPOOL_REINTERPRET(type, value) reinterpret_cast<type>(value)
#define LFPOOL_NULL nullptr
#define LFPOOL_ALIGNOF alignof
#define LFPOOL_AUTO auto
#else
#define LFPOOL_BEGIN_DECLS LFPOOL_PUSH_PACKING LFPOOL_PUSH_WARNINGS
#define LFPOOL_END_DECLS                                                                           \
    LFPOOL_POP_WARNINGS                                                                            \
    LFPOOL_POP_PACKING
#define LFPOOL_CAST(type, value) ((type)(value))
#define LFPOOL_REINTERPRET(type, value) ((type)(value))
#define LFPOOL_NULL NULL
#define LFPOOL_ALIGNOF _Alignof
#define LFPOOL_AUTO __auto_type
#endif

#if defined(_WIN32) && defined(LFPOOL_BUILD_DLL)
#define LFPOOL_API __declspec(dllexport)
#elif defined(_WIN32)
#define LFPOOL_API
#else
#define LFPOOL_API __attribute__((visibility("default")))
#endif

/* Keeps a definition to the executable or plugin that is being built, as Windows always does. */
#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define LFPOOL_HIDDEN __attribute__((visibility("hidden")))
#else
#define LFPOOL_HIDDEN
#endif

/* What a C++ module exports may not call a static function. */
#ifdef __cpp_modules
#define LFPOOL_LINKAGE extern "C++" LFPOOL_HIDDEN
#else
#define LFPOOL_LINKAGE static
#endif

#ifdef __GNUC__
#define LFPOOL_FORCE_INLINE LFPOOL_LINKAGE inline __attribute__((always_inline, unused))
#define LFPOOL_COLD __attribute__((cold))
#define LFPOOL_CONST __attribute__((const))
/* Has the compiler forget what it knows of a variable's value. It costs no instruction. */
#define LFPOOL_OPAQUE(variable) __asm__("" : "+r"(variable))
#define LFPOOL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LFPOOL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LFPOOL_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#else
#define LFPOOL_FORCE_INLINE LFPOOL_LINKAGE __forceinline
#define LFPOOL_COLD
#define LFPOOL_CONST
#define LFPOOL_OPAQUE(variable) (void)0
#define LFPOOL_LIKELY(condition) (condition)
#define LFPOOL_UNLIKELY(condition) (condition)
#define LFPOOL_ASSUME(condition) __assume(condition)
#endif

/* For a branch whose other side is hot too, and must not be left without registers. */
#ifdef __has_builtin
#if __has_builtin(__builtin_expect_with_probability)
#define LFPOOL_MORE_OFTEN(condition) __builtin_expect_with_probability(!!(condition), 1, 0.6)
#endif
#endif
#ifndef LFPOOL_MORE_OFTEN
#define LFPOOL_MORE_OFTEN(condition) LFPOOL_LIKELY(condition)
#endif

LFPOOL_BEGIN_DECLS

/* Fetches a cache line that is about to be written. Any address is safe. */
LFPOOL_FORCE_INLINE void lfpool_prefetch(const void *address)
{
#if defined(__GNUC__) && defined(__x86_64__)
    /* Without -mprfchw the builtin only shares the line, and the write must ask for it again. */
    __asm__ volatile("prefetchw {(%0)|[%0]}" : : "r"(address));
#elif defined(__GNUC__)
    __builtin_prefetch(address, 1);
#else
    (void)address;
#endif
}

/* The position of the lowest set bit. `bits` is not 0. */
LFPOOL_FORCE_INLINE size_t lfpool_lowest_bit(uint64_t bits)
{
#if defined(__GNUC__) && defined(__x86_64__)
    /* tzcnt, where the CPU has it. For the builtin, clang emits bsf, which is microcoded on AMD,
     * and gcc adds two instructions. */
    __asm__("rep bsf %0, %0" : "+r"(bits) : : "cc");
    return bits;
#elif defined(__GNUC__)
    return LFPOOL_CAST(unsigned, __builtin_ctzll(bits));
#else
    unsigned long index;
    if (_BitScanForward(&index, LFPOOL_CAST(unsigned long, bits)))
        return index;
    _BitScanForward(&index, LFPOOL_CAST(unsigned long, bits >> 32));
    return index + 32;
#endif
}

LFPOOL_END_DECLS

/* A function that users call is an LFPOOL_WRAPPER. Where gcc cannot force a function inline, it
 * stops with an error: in a caller that has another `target`, or through a pointer at -Og. So gcc's
 * wrappers are not forced, and must be short. A long one keeps its code in a body that is
 * forced, and is itself only `return LFPOOL_CALL(body)(arguments);`.
 *
 * LFPOOL_CALL hides the callee until gcc has put the wrapper into each caller that can take it. The
 * body then follows it there. The square of an even number has bit 1 clear, which gcc works out at
 * every level but -Og, where the call must stay indirect.
 *
 * Recursion cannot be forced either, so none of the user's code may be inlined into a body.
 * tests/headers.sh checks all of this. */
#if defined(__GNUC__) && !defined(__clang__)
#define LFPOOL_WRAPPER LFPOOL_LINKAGE inline __attribute__((unused))
#ifdef __cplusplus
#define LFPOOL_OUTSIDE_BODY LFPOOL_WRAPPER __attribute__((noinline))
#else
#define LFPOOL_OUTSIDE_BODY static __attribute__((unused, noinline))
#endif
#else
#define LFPOOL_WRAPPER LFPOOL_FORCE_INLINE
#define LFPOOL_OUTSIDE_BODY LFPOOL_FORCE_INLINE
#endif

#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define LFPOOL_CALL(function)                                                                      \
    __extension__({                                                                                \
        LFPOOL_AUTO callee_ = function;                                                            \
        unsigned even_;                                                                            \
        __asm__("" : "=r"(even_));                                                                 \
        even_ *= 2;                                                                                \
        if (even_ * even_ & 2)                                                                     \
            LFPOOL_OPAQUE(callee_);                                                                \
        callee_;                                                                                   \
    })
#else
#define LFPOOL_CALL(function) function
#endif

/* One file of the library defines LFPOOL_EXPORT_INLINES, so each inline call is a symbol too. */
#ifdef LFPOOL_EXPORT_INLINES
#define LFPOOL_INLINE LFPOOL_API
#else
#define LFPOOL_INLINE LFPOOL_WRAPPER
#endif

#endif
