/* Pools to test, and the steps that many tests share. A step that goes wrong fails the test. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include <lfpool/lfpool.h>
#include <stdatomic.h>
#include <string.h>

#include "audit.h"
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

/* Most promises hold for every kind of pool, and wherever a pool's memory comes from. The objects
 * of the stable kinds never move, so they may have construct and destruct. */
enum kind { PLAIN, ENTITY, PACKED, KINDS };
enum { STABLE_KINDS = PACKED, ENTITY_KINDS = KINDS - ENTITY };
enum storage { GROWING, CAPPED, BUFFERED, STORAGES };
enum { ROOMY_CAP = 20000 };

/* Within a config's initializer. */
#define KIND(kind) .entities = (kind) != PLAIN, .packed = (kind) == PACKED
#define WITH_COLUMNS(...)                                                                          \
    .packed = true, .columns = (const lfpool_column[]){__VA_ARGS__},                               \
    .column_count = sizeof((lfpool_column[]){__VA_ARGS__}) / sizeof(lfpool_column)

/* A packed pool loses the config's construct and destruct. */
lfpool_config of_kind(int kind, lfpool_config config);

/* The cap, for the storages that have one, is the config's, or else ROOMY_CAP. */
lfpool_config with_storage(int storage, lfpool_config config);

/* A variant is a kind and a storage. Those before UNBUFFERED_VARIANTS own their memory. */
enum { VARIANTS = KINDS * STORAGES, UNBUFFERED_VARIANTS = KINDS * BUFFERED };

/* A packed variant has columns. */
lfpool_config of_variant(int variant, lfpool_config config);

/* Numbers the variants of the stable kinds. */
enum { STABLE_VARIANTS = STABLE_KINDS * STORAGES };
int stable_variant(int index);

/* Each storage, and then each again for a packed pool, which has no columns. */
enum { ENTITY_VARIANTS = ENTITY_KINDS * STORAGES };
lfpool_config of_entities(int variant, lfpool_config config);
lfpool *make_entities(int variant, lfpool_config config);

/* A parallel_for. Each counts its calls. */
extern size_t parallel_fors;
void run_jobs_backwards(void (*job)(void *, size_t), void *work, size_t count, void *context);
void run_jobs_on_threads(void (*job)(void *, size_t), void *work, size_t count, void *context);

struct hook_counts {
    atomic_size_t constructs, activates, resets, destructs, misuses;
    _Atomic(lfpool_result) last_why;
    _Atomic(const void *) last_refused;
};

/* Sets on_misuse alone, which leaves the pool its fast path. */
lfpool_config counting_misuse(lfpool_config config, struct hook_counts *counts);

/* Sets every hook, that the config allows. */
lfpool_config counting_hooks(lfpool_config config, struct hook_counts *counts);

/* Routes: a way into a pool, through an explicit cache or, without one, the thread's own. */

struct route {
    lfpool *pool;
    lfpool_cache *cache;
};

/* Both ways into each variant. Those from FIRST_CAPPED_ROUTE on have a cap. */
enum {
    ROUTES = 2 * VARIANTS,
    FIRST_CAPPED_ROUTE = 2 * KINDS * CAPPED,
    CAPPED_ROUTES = ROUTES - FIRST_CAPPED_ROUTE,
    ROUTES_OF_A_KIND = 2 * STORAGES,
    ENTITY_ROUTES = 2 * ENTITY_VARIANTS,
    STABLE_ROUTES = 2 * STABLE_VARIANTS
};

struct route route_to(lfpool *pool, bool is_explicit);
struct route open_route(int route, lfpool_config config);
enum kind kind_of_route(int route);

/* For a promise of one kind: `route` is below ROUTES_OF_A_KIND. */
struct route open_route_of(enum kind kind, int route, lfpool_config config);
struct route open_entity_route(int route, lfpool_config config);
int stable_route(int index);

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

/* These release and then advance by no ticks, so that the slots are free in any kind of pool. */
void recycle(lfpool *pool, void *const *objects, size_t count);
void route_recycle(struct route route, void *const *objects, size_t count);

/* Acquires an object, and returns its handle. */
lfpool_handle take_handle(lfpool *pool);
lfpool_handle *handles_of(lfpool *pool, void *const *objects, size_t count);

/* Acquires through lfpool_acquire_in, and returns the handles. */
lfpool_handle *spawn_in(lfpool *pool, size_t part, size_t parts, size_t count);

size_t count_iterated(lfpool *pool, size_t part, size_t parts);

struct snapshot {
    unsigned char *bytes;
    size_t size;
};

struct snapshot snapshot_of(lfpool *pool);
void restore(lfpool *pool, struct snapshot snapshot);
struct snapshot snapshot_of_set(lfpool_prefabs *set);
lfpool_result try_restore_set(lfpool_prefabs *set, struct snapshot snapshot);
bool are_equal(struct snapshot one, struct snapshot other);

/* Recycles all but each `period`th object, moves those to the front, and returns their number. */
size_t thin_out(lfpool *pool, void **objects, size_t count, size_t period);

/* Acquires `count` objects, each of at least a pointer's size, and releases them. It allocates
 * nothing itself. */
void cycle(lfpool *pool, size_t count);

/* A job: acquires an object from the pool, and releases it into the thread's cache. */
void touch_pool(size_t index, void *pool);

/* Within a job: the crew meets, and its first thread advances the pool by no ticks. */
void end_frame(size_t index, lfpool *pool);

/* Checks */

/* After an advance the pool has nothing in use, and hands out its built slots without growing. */
void require_no_slot_lost(lfpool *pool);

/* After an advance of no ticks, iteration gives just these objects, as advance_keeping()
 * leaves them. */
void require_live(lfpool *pool, size_t parts, void **objects, size_t count);

#endif
