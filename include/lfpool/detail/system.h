/* The system's headers that the C API needs.
 *
 * This may be their first inclusion, and they expect the compiler's own packing, C++ linkage, and
 * no macro named after a keyword. The including file may have changed any of those. */
#ifndef LFPOOL_DETAIL_SYSTEM_H
#define LFPOOL_DETAIL_SYSTEM_H

#pragma pack(push)
#pragma pack()

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef __GNUC__
#include <intrin.h>
#endif

#ifdef __cplusplus
#pragma push_macro("new")
#pragma push_macro("delete")
#undef new
#undef delete
extern "C++" {
#include <atomic>
}
#pragma pop_macro("delete")
#pragma pop_macro("new")
#else
#include <stdatomic.h>
#endif

#pragma pack(pop)

#endif
