/* Compares a pool at rest with what its workers have counted. */
#include "audit.h"

#include "../src/core/caches.h"

static size_t count_live_objects(const subject *tested)
{
    size_t live = 0;
    lfpool_cursor cursor = lfpool_iterate(tested->pool, 0, 1);
    for (token *object; (object = lfpool_next(&cursor)); live++) {
        REQUIRE(object->owner >= MARK_FIRST_WORKER);
        token_check(object, object->owner);
        if (tested->config.entities)
            subject_check_stamp(tested, object);
    }
    return live;
}

uint64_t audit_counts(const subject *tested, const worker *workers, size_t count)
{
    tally counted = {0};
    size_t held = 0;
    for (const worker *each = workers; each < workers + count; each++) {
        tally_add(&counted, &each->counts);
        held += each->held;
    }

    /* The sums themselves, as the clamps of lfpool_get_stats() could hide a count below zero. */
    lfp_counts sum = lfp_sum_counts(tested->pool);
    lfpool_stats stats = lfpool_get_stats(tested->pool);
    REQUIRE_EQ(sum.acquires, counted.acquires);
    REQUIRE_EQ(sum.releases, counted.releases);
    REQUIRE_EQ(sum.retired, 0);
    REQUIRE(sum.cached + held <= stats.total);
    REQUIRE_EQ(stats.failed_acquires, counted.failed_acquires);
    REQUIRE_EQ(stats.refused_releases, 0);
    REQUIRE_EQ(stats.in_use, held);
    REQUIRE(stats.peak_in_use >= held);
    REQUIRE_EQ(count_live_objects(tested), held);
    /* Not the stats' total, which stops at the cap. Rivals may build an entity pool a few more. */
    if (tested->config.construct)
        REQUIRE_EQ(lfp_total(tested->pool), tested->constructed - tested->destructed);
    return counted.acquires + counted.releases;
}

static void require_none_claimed(const lfp_slots *slots)
{
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(slots, &next, &set);)
        REQUIRE_EQ(lfp_unclaimed_in(set), set.bits);
}

/* The marks catch a slot that comes twice; a lost one makes the pool grow or fail. */
void audit_slots(worker *auditor)
{
    subject *tested = auditor->tested;
    size_t built = (size_t)lfpool_get_stats(tested->pool).total, cap = tested->config.max_objects;
    tested->flaky = false;
    /* An entity pool may grow though it has free slots, so there growth proves nothing. */
    if (tested->config.entities)
        require_none_claimed(&tested->pool->slots);
    REQUIRE(worker_take(auditor, built));
    REQUIRE(tested->config.entities || lfpool_get_stats(tested->pool).total == built);
    if (cap) {
        REQUIRE(worker_take(auditor, cap - built));
        REQUIRE(!worker_take(auditor, 1));
    }
}
