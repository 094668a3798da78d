/* lfpool: a lock-free object pool. This header gives the whole C API, in C11 and C++17.
 *
 * There are two kinds of pool. In a plain pool, an object has one owner, who holds its pointer and
 * may pass it to another thread. In an entity pool, an object has a handle that anyone may hold,
 * and births and deaths take effect at lfpool_advance. An entity pool may be packed: its objects
 * and their columns are then arrays with no holes. */
#ifndef LFPOOL_LFPOOL_H
#define LFPOOL_LFPOOL_H

#define LFPOOL_VERSION "0.4.0"

#include "budget.h"
#include "cache.h"
#include "detail/marks.h"
#include "detail/stats_fields.h"
#include "handle.h"
#include "iterate.h"
#include "pool.h"
#include "prefabs.h"
#include "report.h"
#include "result.h"
#include "snapshot.h"
#include "stats.h"
#include "typed.h"

#endif
