/* What every C++ header here stands on: the C API, and macros that force or forbid inlining. */
#ifndef LFPOOL_CPP_BASE_HPP
#define LFPOOL_CPP_BASE_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../lfpool.h"

/* LFPOOL_HOT and LFPOOL_FORCED are LFPOOL_WRAPPER and LFPOOL_FORCE_INLINE for C++ functions. */
#if defined(__GNUC__) && !defined(__clang__)
#define LFPOOL_HOT inline
#else
#define LFPOOL_HOT LFPOOL_FORCED
#endif

#ifdef __GNUC__
#define LFPOOL_FORCED __attribute__((always_inline)) inline
#define LFPOOL_OUT_OF_LINE __attribute__((noinline))
#else
#define LFPOOL_FORCED __forceinline
#define LFPOOL_OUT_OF_LINE __declspec(noinline)
#endif

#endif
