/* What every C++ header here stands on: the C API, and macros that force or forbid inlining. */
#ifndef LFPOOL_CPP_BASE_HPP
#define LFPOOL_CPP_BASE_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../lfpool.h"

#ifdef __GNUC__
#define LFPOOL_HOT __attribute__((always_inline)) inline
#define LFPOOL_OUT_OF_LINE __attribute__((noinline))
#else
#define LFPOOL_HOT __forceinline
#define LFPOOL_OUT_OF_LINE __declspec(noinline)
#endif

#endif
