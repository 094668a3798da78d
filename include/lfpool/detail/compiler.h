/* What differs between compilers, and between C and C++. Nothing in detail/ is API. */
#ifndef LFPOOL_DETAIL_COMPILER_H
#define LFPOOL_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every declaration lies between BEGIN_DECLS and END_DECLS, so that a struct has the library's
 * layout whatever packing the including file has chosen. */
#ifdef __cplusplus
#define LFPOOL_BEGIN_DECLS                                                                         \
    _Pragma("pack(push, 8)") extern "C"                                                            \
    {
#define LFPOOL_END_DECLS                                                                           \
    }                                                                                              \
    _Pragma("pack(pop)")
#define LFPOOL_CAST(type, value) static_cast<type>(value)
#define LFPOOL_REINTERPRET(type, value) reinterpret_cast<type>(value)
#define LFPOOL_NULL nullptr
#define LFPOOL_ALIGNOF alignof
#else
#define LFPOOL_BEGIN_DECLS _Pragma("pack(push, 8)")
#define LFPOOL_END_DECLS _Pragma("pack(pop)")
#define LFPOOL_CAST(type, value) ((type)(value))
#define LFPOOL_REINTERPRET(type, value) ((type)(value))
#define LFPOOL_NULL NULL
#define LFPOOL_ALIGNOF _Alignof
#endif

#if defined(_WIN32) && defined(LFPOOL_BUILD_DLL)
#define LFPOOL_API __declspec(dllexport)
#elif defined(_WIN32)
#define LFPOOL_API
#else
#define LFPOOL_API __attribute__((visibility("default")))
#endif

#ifdef __GNUC__
#define LFPOOL_DETAIL static inline __attribute__((always_inline, unused))
#define LFPOOL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LFPOOL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LFPOOL_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#else
#include <intrin.h>
#define LFPOOL_DETAIL static __forceinline
#define LFPOOL_LIKELY(condition) (condition)
#define LFPOOL_UNLIKELY(condition) (condition)
#define LFPOOL_ASSUME(condition) __assume(condition)
#endif

/* The position of the lowest set bit. `bits` is not 0. */
LFPOOL_DETAIL size_t lfpool_lowest_bit(uint64_t bits)
{
#ifdef __GNUC__
    return LFPOOL_CAST(unsigned, __builtin_ctzll(bits));
#else
    unsigned long index;
    if (_BitScanForward(&index, LFPOOL_CAST(unsigned long, bits)))
        return index;
    _BitScanForward(&index, LFPOOL_CAST(unsigned long, bits >> 32));
    return index + 32;
#endif
}

/* One file of the library defines LFPOOL_EXPORT_INLINES, so each inline call is a symbol too. */
#ifdef LFPOOL_EXPORT_INLINES
#define LFPOOL_INLINE LFPOOL_API
#else
#define LFPOOL_INLINE LFPOOL_DETAIL
#endif

#endif
