/* lfpool: a lock-free object pool. This header gives the whole C API, in C11 and C++17.
 *
 * A pointer has one owner, who may pass it to another thread. When several parties may end an
 * object's life, they hold a handle. */
#ifndef LFPOOL_LFPOOL_H
#define LFPOOL_LFPOOL_H

#define LFPOOL_VERSION "0.2.0"

#include "budget.h"
#include "cache.h"
#include "handle.h"
#include "iterate.h"
#include "pool.h"
#include "prefabs.h"
#include "report.h"
#include "result.h"
#include "stats.h"
#include "typed.h"

#endif
