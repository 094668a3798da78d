/* Keeps a record of every entity of a run, and checks the pool against them: see entities.h. */
#include "entities.h"

#include "../../src/core/base.h"
#include "ledger.h"
#include "memory.h"
#include "trace.h"
#include "world.h"

enum { MOST_RECORDS = 2 * MOST_OBJECTS };

/* Racing calls leave any one of their timers, so a record holds a set of these. */
enum { NO_TIMER = 1, TIMER_SOON = 2, TIMER_LATER = 4 };

typedef struct record {
    void *object;
    lfpool_handle handle; /* 0 if it had expired before its acquire returned */
    unsigned timers, timers_race;
    bool is_visible;  /* it was live at the last advance that ran alone */
    bool may_retire;  /* a call that would end it has begun */
    bool may_expire;  /* a call that would give it a short timer has begun */
    bool is_retired;  /* a call has ended it */
    bool has_expired; /* its expire hook has run */
    bool is_freed;
    bool is_saved; /* in the snapshot */
} record;

static record records[MOST_RECORDS];
static char snapshot[1024];

static struct {
    size_t count;
    record *shared;
    size_t freed;        /* as advance and clear have reported */
    bool was_overlapped; /* a sync point has raced since the last one that ran alone */
    bool is_restored;
} model;

void entities_reset(void)
{
    model = (__typeof__(model)){0};
}

/* The record of the slot's current object, or NULL. */
static record *record_of(const void *object)
{
    for (record *it = records + model.count; it-- > records;)
        if (it->object == object)
            return it->is_freed ? NULL : it;
    return NULL;
}

static void note_freed(record *it)
{
    it->is_freed = true;
    ledger_forget(it->object);
}

void entities_note_birth(void *object)
{
    record *last = record_of(object);
    if (last && model.was_overlapped && (last->may_retire || last->may_expire))
        note_freed(last);
    EXPECT(model.count < MOST_RECORDS, "the explorer has no room for more entities");
    record *it = &records[model.count++];
    bool is_timed = world.setting->has_lifetime;
    *it = (record){
        .object = object, .timers = is_timed ? TIMER_SOON : NO_TIMER, .may_expire = is_timed};

    it->handle = lfpool_handle_of(world.pool, object);
    EXPECT(it->handle || (is_timed && model.was_overlapped), "a new object has no handle");
    for (const record *older = records; it->handle && older < it; older++)
        EXPECT(older->handle != it->handle, "two objects get the same handle");
}

void entities_note_release(void *object)
{
    record *it = record_of(object);
    it->may_retire = it->is_retired = true;
    ledger_add(SHARED, object);
}

void entities_on_expire(void *object, void *context)
{
    (void)context;
    memory_plain_access(object, false);
    record *it = record_of(object);
    EXPECT(it && it->may_expire && !it->has_expired, "expire is miscalled");
    it->has_expired = true;
}

/* ---- Calls on the shared object ---- */

void entities_share(void)
{
    void *object = ledger_remove(running);
    ledger_add(SHARED, object);
    model.shared = record_of(object);
}

static void note_retirement(lfpool_result result)
{
    if (result != LFPOOL_OK)
        return;
    EXPECT(!model.shared->is_retired, "two calls both retire an object");
    model.shared->is_retired = true;
}

void entities_retire(void)
{
    model.shared->may_retire = true;
    note_retirement(lfpool_retire(world.pool, model.shared->handle));
}

void entities_hit(void)
{
    void *object = lfpool_resolve(world.pool, model.shared->handle);
    if (!object)
        return;
    memory_plain_access(object, false);
    model.shared->may_retire = true;
    note_retirement(world_call_release(&object, 1));
}

static void set_timer(uint64_t ticks, unsigned kind)
{
    record *it = model.shared;
    it->may_expire |= kind == TIMER_SOON;
    if (lfpool_release_after(world.pool, it->handle, ticks) != LFPOOL_OK) {
        EXPECT(it->may_retire || it->may_expire, "a live object is refused a timer");
        /* Its object may have gone because this very timer was due. */
        it->timers |= kind;
        return;
    }
    it->timers = kind | (is_racing && it->timers_race == race_number ? it->timers : 0);
    it->timers_race = is_racing ? race_number : 0;
}

void entities_time_soon(void)
{
    set_timer(SOON, TIMER_SOON);
}

void entities_time_later(void)
{
    set_timer(LATER, TIMER_LATER);
}

void entities_cancel_timer(void)
{
    set_timer(LFPOOL_NEVER, NO_TIMER);
}

void entities_read_timer(void)
{
    uint64_t left = lfpool_time_left(world.pool, model.shared->handle);
    EXPECT(left <= LATER || left == LFPOOL_NEVER, "time_left gives a time that nobody set");
}

void entities_guess(void)
{
    lfpool_handle handle = records[model.count - 1].handle + 1;
    uint64_t left = lfpool_time_left(world.pool, handle);
    EXPECT(left == 0 || left == LFPOOL_NEVER, "a new object shows its slot's old timer");
}

/* ---- Sync points ---- */

static bool resolves(const record *it)
{
    return lfpool_resolve(world.pool, it->handle) == it->object;
}

static unsigned kind_of_timer(uint64_t ticks_left)
{
    return ticks_left == LFPOOL_NEVER ? NO_TIMER : ticks_left <= SOON ? TIMER_SOON : TIMER_LATER;
}

/* With every thread at rest: the ticks that the object has to live, which are 0 if it has ended. */
static uint64_t check_life(const record *it)
{
    if (!resolves(it)) {
        EXPECT(it->is_retired ||
                   (model.was_overlapped && (it->timers & TIMER_SOON || it->may_retire)),
               "loss: an object ends that nobody ended");
        return 0;
    }
    EXPECT(!it->is_retired && !it->is_freed, "a stale handle resolves");
    uint64_t left = lfpool_time_left(world.pool, it->handle);
    EXPECT(it->timers & kind_of_timer(left), "an object has the wrong timer");
    return left;
}

static void count_freed(size_t count)
{
    model.freed += count;
    ledger_lower_demand(count);
}

static void check_freed(void)
{
    size_t freed = 0;
    for (const record *it = records; it < records + model.count; it++)
        freed += it->is_freed;
    EXPECT(model.freed == freed, "sync points free %zu objects of %zu", model.freed, freed);
    model.was_overlapped = false;
}

static void advance_alone(uint64_t ticks)
{
    bool survives[MOST_RECORDS], expires[MOST_RECORDS];
    size_t count = model.count;
    for (size_t i = 0; i < count; i++) {
        record *it = &records[i];
        survives[i] = (!it->is_freed || resolves(it)) && check_life(it) > ticks;
        expires[i] = !survives[i] && resolves(it);
        it->may_expire |= expires[i];
    }
    count_freed(lfpool_advance(world.pool, ticks));
    for (size_t i = 0; i < count; i++) {
        record *it = &records[i];
        EXPECT(resolves(it) == survives[i], "advance %s",
               survives[i] ? "ends a live object" : "misses a timer");
        EXPECT(!expires[i] || it->has_expired == world.setting->has_hooks, "expire is not called");
        it->is_visible = survives[i];
        if (!survives[i] && !it->is_freed)
            note_freed(it);
    }
    check_freed();
}

void entities_advance(void)
{
    if (!is_racing) {
        advance_alone(1);
        return;
    }
    model.was_overlapped = true;
    count_freed(lfpool_advance(world.pool, 1));
}

/* A clear that races may free an object that it does not count, so the stats give the number. */
void entities_clear(void)
{
    world.forbids_probe = model.was_overlapped = true;
    for (record *it = records; it < records + model.count; it++)
        it->may_retire = true;
    lfpool_clear(world.pool);
    count_freed((size_t)LFPOOL_LOAD(&world.pool->releases, relaxed) - model.freed);
}

void entities_save(void)
{
    world.forbids_probe = true;
    EXPECT(lfpool_snapshot(world.pool, snapshot, sizeof snapshot) == LFPOOL_OK, "snapshot fails");
    for (record *it = records; it < records + model.count; it++)
        it->is_saved = resolves(it);
}

void entities_restore(void)
{
    lfpool_result result = lfpool_restore(world.pool, snapshot, sizeof snapshot);
    EXPECT(result == LFPOOL_OK || result == LFPOOL_BUSY, "restore fails");
    model.is_restored = result == LFPOOL_OK;
}

static void audit_restored_pool(void)
{
    size_t live = 0;
    for (const record *it = records; it < records + model.count; it++) {
        EXPECT(resolves(it) == it->is_saved, "restore does not bring back the objects it saved");
        EXPECT(!it->is_saved || lfpool_owns(world.pool, it->object), "a live slot is not built");
        live += it->is_saved;
    }
    world_destroy(live);
}

void entities_check_iteration(void *const *given, size_t count)
{
    bool is_late = is_racing && world.setting->is_late;
    for (size_t i = 0; i < count && world.setting->owners_never_write; i++)
        memory_plain_access(given[i], false);
    for (size_t i = 0; i < count && !is_late; i++) {
        const record *it = record_of(given[i]);
        EXPECT(it && it->is_visible, "iteration gives an object that is new or free");
        EXPECT(is_racing || !it->is_retired, "iteration gives a retired object");
    }
    for (const record *it = records; it < records + model.count; it++)
        if (it->is_visible && !it->is_freed && !it->may_retire && !(is_late && it->may_expire))
            ledger_expect_once(it->object, given, count);
}

bool entities_audit(void)
{
    if (model.is_restored) {
        audit_restored_pool();
        return false;
    }
    advance_alone(1);
    advance_alone(LATER);
    size_t claimed = 0;
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(&world.pool->slots, &next, &set);)
        claimed += lfp_count_bits(set.bits & ~lfp_unclaimed_in(set));
    EXPECT(claimed == ledger_total(), "loss: a slot is claimed, and has no object");
    return true;
}
