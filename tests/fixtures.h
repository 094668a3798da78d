/* Pools to test, and the steps that many tests share. A step that goes wrong fails the test. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include <lfpool/lfpool.h>
#include <stdatomic.h>
#include <string.h>

#include "harness.h"
#include "support/crew.h"
#include "support/random.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define CONFIG(...) ((lfpool_config){__VA_ARGS__})

/* Zeroed memory that lasts until the test ends. */
void *scratch(size_t count, size_t size);

bool is_filled_with(const void *object, size_t size, unsigned char byte);

/* Making pools */

lfpool *make_pool(lfpool_config config);
lfpool_prefabs *make_prefabs(const lfpool_config *configs, size_t count);

/* Gives a capped config a misaligned buffer full of junk, with no byte to spare. */
lfpool_config in_buffer(lfpool_config config);

/* Most promises hold for each kind of pool. */
enum kind { GROWING, CAPPED, BUFFERED, KINDS };
enum { ROOMY_CAP = 20000 };

/* The cap, for the kinds that have one, is the config's, or else ROOMY_CAP. */
lfpool_config of_kind(int kind, lfpool_config config);

struct hook_counts {
    atomic_size_t constructs, activates, resets, destructs, misuses;
    _Atomic(lfpool_result) last_why;
    _Atomic(const void *) last_refused;
};

/* Sets on_misuse alone, which leaves the pool its fast path. */
lfpool_config counting_misuse(lfpool_config config, struct hook_counts *counts);

/* Sets every hook, but no construct beside a prototype. */
lfpool_config counting_hooks(lfpool_config config, struct hook_counts *counts);

/* Routes: a way into a pool, through an explicit cache or, without one, the thread's own. */

struct route {
    lfpool *pool;
    lfpool_cache *cache;
};

/* Both ways into each kind of pool. Those from FIRST_CAPPED_ROUTE on have a cap. */
enum { ROUTES = 2 * KINDS, FIRST_CAPPED_ROUTE = 2 * CAPPED, CAPPED_ROUTES = 2 * (KINDS - CAPPED) };

struct route route_to(lfpool *pool, bool is_explicit);
struct route open_route(int variant, lfpool_config config);

void *route_acquire(struct route route);
lfpool_result route_release(struct route route, void *object);
lfpool_result route_acquire_n(struct route route, void **out, size_t count);
lfpool_result route_release_n(struct route route, void *const *objects, size_t count);

/* Steps. Arrays are scratch memory, and objects move one to a call. */

void *take_one(lfpool *pool);
void **take(lfpool *pool, size_t count);
void give(lfpool *pool, void *const *objects, size_t count);
void **route_take(struct route route, size_t count);
void route_give(struct route route, void *const *objects, size_t count);

/* Acquires an object, and returns its handle. */
lfpool_handle take_handle(lfpool *pool);
lfpool_handle *handles_of(lfpool *pool, void *const *objects, size_t count);

/* Releases all but each `period`th object, moves those to the front, and returns their number. */
size_t thin_out(lfpool *pool, void **objects, size_t count, size_t period);

/* Acquires `count` objects, each of at least a pointer's size, and releases them. It allocates
 * nothing itself. */
void cycle(lfpool *pool, size_t count);

/* A job: acquires an object from the pool, and releases it into the thread's cache. */
void touch_pool(size_t index, void *pool);

/* Checks */

/* The stats, checked for what must hold among them when no call is in flight. */
lfpool_stats stats_of(const lfpool *pool);

/* The pool has nothing in use, and hands out each of its built slots without growing. */
void require_no_slot_lost(lfpool *pool);

void require_distinct(void *const *objects, size_t count);

/* Iteration in `parts` parts gives each of these objects once, and no other. */
void require_live(lfpool *pool, size_t parts, void *const *objects, size_t count);

#endif
