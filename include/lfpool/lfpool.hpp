/* lfpool for C++17: typed pools that run constructors and destructors, and allocators over pools.
 * Include this header, and none of those in cpp/.
 *
 * Each call keeps the contract, and the rules for threads, of the C call of the same name. For a
 * trivially destructible type it compiles to the same code too. That is why the hot calls are not
 * noexcept: around a C function, noexcept would cost them their tail calls. */
#ifndef LFPOOL_LFPOOL_HPP
#define LFPOOL_LFPOOL_HPP

#include "lfpool.h"

/* The including file may have changed the packing, defined a leak tracker's macros, or opened an
 * extern "C" block. */
LFPOOL_PUSH_WARNINGS
#pragma pack(push)
#pragma pack()
#pragma push_macro("new")
#pragma push_macro("delete")
#undef new
#undef delete
extern "C++" {

#include "cpp/allocator.hpp"
#include "cpp/cache.hpp"
#include "cpp/entity_pool.hpp"
#include "cpp/memory_resource.hpp"
#include "cpp/packed_pool.hpp"
#include "cpp/pool.hpp"
#include "cpp/pooled.hpp"
#include "cpp/prefabs.hpp"
}
#pragma pop_macro("delete")
#pragma pop_macro("new")
#pragma pack(pop)
LFPOOL_POP_WARNINGS

#undef LFPOOL_OUT_OF_LINE
#undef LFPOOL_HOT
#undef LFPOOL_FORCED

#endif
