/* The audit of late.h. */
#include "late.h"

#include "../../src/core/caches.h"
#include "entities.h"
#include "ledger.h"
#include "trace.h"
#include "world.h"

static void check_soundness(void *const *given, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ledger_expect_once(given[i], given, count);
        EXPECT(lfpool_resolve(world.pool, lfpool_handle_of(world.pool, given[i])) == given[i],
               "an overlap parts an object from its handle, and is not reported");
    }
    lfp_counts sum = lfp_sum_counts(world.pool);
    EXPECT(sum.acquires - sum.releases == count && !sum.retired,
           "an overlap puts the counts out, and is not reported");
    entities_check_claims(count);
    lfpool_cursor whole = lfpool_iterate(world.pool, 0, 1);
    EXPECT(!world.setting->cap || lfpool_room(&whole) + count == world.setting->cap,
           "an overlap breaks the cap, and is not reported");
    if (!world.has_ended_all)
        entities_check_survivors();
}

void late_audit(void)
{
    for (int frame = 0; frame < 2; frame++) {
        void *given[MOST_OBJECTS];
        lfpool_advance(world.pool, 1);
        size_t count = world_iterate(given);
        if (!world.has_reported)
            check_soundness(given, count);
        world_acquire(1);
    }
    lfpool_destroy(world.pool);
    world.pool = NULL;
}
