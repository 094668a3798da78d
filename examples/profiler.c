/* Feeds a memory profiler from a pool's hooks.
 *
 * With -DTRACY_ENABLE and Tracy's client library, the events go to Tracy. Either way they also go
 * to a ledger, which checks what such a profiler relies on: an address is never allocated twice or
 * freed twice in a row, and none is left at the end. */
#define _POSIX_C_SOURCE 200809L

#include <lfpool/lfpool.h>

#include <pthread.h>

#include "../tests/support/crew.h"
#include "../tests/support/require.h"

#ifdef TRACY_ENABLE
#include <tracy/TracyC.h>
#else
#define TracyCAllocN(address, size, name) ((void)(name))
#define TracyCFreeN(address, name) ((void)(name))
#endif

enum { THREADS = 4, ROUNDS = 2000, CAPACITY = 64, LIFETIME = 3 };

struct spark {
    float position[3], heat;
};

/* Tracy tells pools apart by the address of the name, so that address must not change. */
struct track {
    const char *name;
    size_t object_size;
};

static struct {
    pthread_mutex_t lock;
    const void *live[CAPACITY];
    size_t count, allocations;
} ledger = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void ledger_record(const void *address, bool allocated)
{
    pthread_mutex_lock(&ledger.lock);
    size_t at = 0;
    while (at < ledger.count && ledger.live[at] != address)
        at++;
    if (allocated) {
        REQUIRE(at == ledger.count && at < CAPACITY);
        ledger.live[ledger.count++] = address;
        ledger.allocations++;
    } else {
        REQUIRE(at < ledger.count);
        ledger.live[at] = ledger.live[--ledger.count];
    }
    pthread_mutex_unlock(&ledger.lock);
}

static void report_acquire(void *object, void *context)
{
    const struct track *track = context;
    TracyCAllocN(object, track->object_size, track->name);
    ledger_record(object, true);
}

static void report_release(void *object, void *context)
{
    const struct track *track = context;
    TracyCFreeN(object, track->name);
    ledger_record(object, false);
}

static lfpool *create_profiled_pool(bool entities)
{
    static struct track track = {"spark", sizeof(struct spark)};
    lfpool_config config = {
        .name = track.name,
        .object_size = track.object_size,
        .entities = entities,
        .max_objects = CAPACITY,
        .activate = report_acquire,
        .reset = report_release,
        .context = &track,
    };
    lfpool *pool;
    REQUIRE(lfpool_create(&config, &pool) == LFPOOL_OK);
    return pool;
}

static struct spark *ignite(lfpool *pool)
{
    struct spark *spark = lfpool_acquire(pool);
    REQUIRE(spark != NULL);
    return spark;
}

static void churn(size_t thread, void *pool)
{
    (void)thread;
    for (int round = 0; round < ROUNDS; round++)
        lfpool_release(pool, ignite(pool));
}

/* In a plain pool, each release is reported at once, and destroy reports what is left. */
static void profile_plain_pool(void)
{
    lfpool *pool = create_profiled_pool(false);
    run_threads(THREADS, churn, pool);
    REQUIRE_EQ(ledger.count, 0);
    ignite(pool);
    REQUIRE_EQ(ledger.allocations, lfpool_get_stats(pool).acquires);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
    REQUIRE_EQ(ledger.count, 0);
}

/* An entity is reported once, when its slot is freed, however its life ended. */
static void profile_entity_pool(void)
{
    lfpool *pool = create_profiled_pool(true);
    lfpool_handle retired_twice = lfpool_handle_of(pool, ignite(pool));
    REQUIRE_EQ(lfpool_retire(pool, retired_twice), LFPOOL_OK);
    REQUIRE_EQ(lfpool_retire(pool, retired_twice), LFPOOL_NOT_LIVE);
    lfpool_release_after(pool, lfpool_handle_of(pool, ignite(pool)), LIFETIME);
    ignite(pool);
    REQUIRE_EQ(ledger.count, 3);

    lfpool_advance(pool, 1); /* frees the retired one */
    REQUIRE_EQ(ledger.count, 2);
    lfpool_advance(pool, LIFETIME); /* frees the one with a timer */
    REQUIRE_EQ(ledger.count, 1);
    lfpool_clear(pool);
    REQUIRE_EQ(ledger.count, 0);
    lfpool_destroy(pool);
}

int main(void)
{
    profile_plain_pool();
    profile_entity_pool();
    printf("profiler: %zu allocations, each freed once\n", ledger.allocations);
    return EXIT_SUCCESS;
}
