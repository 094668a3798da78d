/* Keeps a record of every entity of a run, and checks the pool against them: see entities.h. */
#include "entities.h"

#include "../../src/entity/entity_pool.h"
#include "ledger.h"
#include "memory.h"
#include "trace.h"
#include "world.h"

enum { MOST_RECORDS = 2 * MOST_OBJECTS, HIGHEST_ID = 1024 };

/* Racing calls leave any one of their timers, so a record holds a set of these. */
enum { NO_TIMER = 1, TIMER_SOON = 2, TIMER_LATER = 4 };

typedef struct record {
    void *object;
    lfpool_handle handle;
    unsigned timers, timers_race;
    bool is_visible;  /* it was live at the last advance */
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
    bool is_restored;
} model;

void entities_reset(void)
{
    model = (__typeof__(model)){0};
}

/* The record of the object that is at an address now, or NULL. */
static record *record_of(const void *object)
{
    for (record *it = records; it < records + model.count; it++)
        if (it->object == object && !it->is_freed)
            return it;
    return NULL;
}

/* Each object holds its handle, and so does its column, which shows that they move together. */
static lfpool_handle *column_of(void *object)
{
    return world.setting->is_packed ? lfpool_field(world.pool, object, 0) : object;
}

void entities_note_birth(void *object)
{
    EXPECT(model.count < MOST_RECORDS, "the explorer has no room for more entities");
    lfpool_handle handle = lfpool_handle_of(world.pool, object), *column = column_of(object);
    EXPECT(handle && lfpool_resolve(world.pool, handle) == object, "a new object has no handle");
    for (const record *older = records; older < records + model.count; older++)
        EXPECT(older->handle != handle, "two objects get the same handle");
    EXPECT(!world.setting->is_packed || !(*column | *(lfpool_handle *)object),
           "a new object holds stale bytes");
    memory_plain_access(column, true);
    *column = *(lfpool_handle *)object = handle;

    bool is_timed = world.setting->has_lifetime;
    records[model.count++] = (record){.object = object,
                                      .handle = handle,
                                      .timers = is_timed ? TIMER_SOON : NO_TIMER,
                                      .may_expire = is_timed};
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
    EXPECT(object, "expire is given no object");
    if (world.has_overlapped)
        return;
    memory_plain_access(object, false);
    record *it = records;
    while (it < records + model.count && it->handle != *(lfpool_handle *)object)
        it++;
    EXPECT(it < records + model.count && it->may_expire && !it->has_expired, "expire is miscalled");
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
    if (result != LFPOOL_OK || world.has_overlapped)
        return;
    EXPECT(!model.shared->is_retired, "two calls both retire an object");
    model.shared->is_retired = true;
}

void entities_retire(void)
{
    model.shared->may_retire = true;
    note_retirement(lfpool_retire(world.pool, model.shared->handle));
}

/* The first object is left to this call, and the second is the shared one. */
void entities_sweep(void)
{
    static const uint8_t flags[] = {1, 1};
    EXPECT(model.shared == records + 1, "the script shares the wrong object");
    records[0].may_retire = records[0].is_retired = model.shared->may_retire = true;
    ledger_forget(records[0].object);
    ledger_add(SHARED, records[0].object);
    size_t ended = lfpool_retire_where(world.pool, records[0].object, flags, 2);
    note_retirement(ended == 2 ? LFPOOL_OK : LFPOOL_NOT_LIVE);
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
        EXPECT(it->may_retire || world.has_overlapped, "a live object is refused a timer");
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
    lfpool_time_left(world.pool, handle + 1);
    lfpool_time_left(world.pool, handle);
    /* The first id of the next leaf, which another thread may be adding. */
    EXPECT(!lfpool_resolve(world.pool, (handle ^ (uint32_t)handle) + 2 * LFP_GROUP + 2),
           "a handle resolves that no object has");
}

/* ---- Sync points ---- */

static bool resolves(const record *it)
{
    void *object = lfpool_resolve(world.pool, it->handle);
    EXPECT(!object || world.setting->is_packed || model.is_restored || object == it->object,
           "an object moves, though its pool is not packed");
    EXPECT(!object || (*(lfpool_handle *)object == it->handle && *column_of(object) == it->handle),
           "an object has another's contents");
    return object;
}

static unsigned kind_of_timer(uint64_t ticks_left)
{
    return ticks_left == LFPOOL_NEVER ? NO_TIMER : ticks_left <= SOON ? TIMER_SOON : TIMER_LATER;
}

/* With every thread at rest: the ticks that the object has to live, which are 0 if it has ended. */
static uint64_t check_life(const record *it)
{
    if (!resolves(it)) {
        EXPECT(it->is_retired, "loss: an object ends that nobody ended");
        return 0;
    }
    EXPECT(!it->is_retired && !it->is_freed, "a stale handle resolves");
    uint64_t left = lfpool_time_left(world.pool, it->handle);
    EXPECT(it->timers & kind_of_timer(left), "an object has the wrong timer");
    return left;
}

static void *new_place_of(const void *object)
{
    return lfpool_resolve(world.pool, record_of(object)->handle);
}

static void advance(uint64_t ticks)
{
    bool survives[MOST_RECORDS], expires[MOST_RECORDS];
    size_t count = model.count, ended = 0;
    for (size_t i = 0; i < count; i++) {
        record *it = &records[i];
        survives[i] = (!it->is_freed || resolves(it)) && check_life(it) > ticks;
        expires[i] = !survives[i] && resolves(it);
        it->may_expire |= expires[i];
    }
    size_t freed = lfpool_advance(world.pool, ticks);
    ledger_lower_demand(freed);
    for (size_t i = 0; i < count; i++) {
        record *it = &records[i];
        EXPECT(resolves(it) == survives[i], "advance %s",
               survives[i] ? "ends a live object" : "misses a timer");
        EXPECT(!expires[i] || it->has_expired == world.setting->has_hooks, "expire is not called");
        it->is_visible = survives[i];
        if (!survives[i] && !it->is_freed) {
            ledger_forget(it->object);
            it->is_freed = true;
            ended++;
        }
    }
    EXPECT(freed == ended, "advance frees %zu objects of %zu", freed, ended);
    ledger_move(new_place_of);
    for (record *it = records; it < records + count; it++)
        it->object = it->is_freed ? NULL : lfpool_resolve(world.pool, it->handle);
}

void entities_advance(void)
{
    if (world.has_overlapped)
        lfpool_advance(world.pool, 1);
    else
        advance(1);
}

void entities_save(void)
{
    EXPECT(lfpool_snapshot(world.pool, snapshot, sizeof snapshot) == LFPOOL_OK ||
               world.has_overlapped,
           "snapshot fails");
    for (record *it = records; !world.has_overlapped && it < records + model.count; it++)
        it->is_saved = resolves(it);
}

void entities_restore(void)
{
    lfpool_result result = lfpool_restore(world.pool, snapshot, sizeof snapshot);
    EXPECT(result == LFPOOL_OK || world.has_overlapped, "restore fails");
    world.has_ended_all = model.is_restored = result == LFPOOL_OK;
}

static void audit_restored_pool(void)
{
    size_t live = 0;
    for (const record *it = records; it < records + model.count; it++) {
        EXPECT(resolves(it) == it->is_saved, "restore does not bring back the objects it saved");
        EXPECT(!it->is_saved || lfpool_owns(world.pool, lfpool_resolve(world.pool, it->handle)),
               "a live slot is not built");
        live += it->is_saved;
    }
    entities_check_claims(live);
    world_destroy(live);
}

void entities_check_iteration(void *const *given, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const record *it = record_of(given[i]);
        EXPECT(it && it->is_visible, "iteration gives an object that is new or free");
        EXPECT(is_racing || !it->is_retired, "iteration gives a retired object");
    }
    for (const record *it = records; it < records + model.count; it++)
        if (it->is_visible && !it->is_freed && !it->may_retire)
            ledger_expect_once(it->object, given, count);
}

void entities_check_survivors(void)
{
    for (const record *it = records; it < records + model.count; it++) {
        bool is_there = resolves(it);
        EXPECT(
            it->may_retire || it->may_expire ||
                (is_there && it->timers & kind_of_timer(lfpool_time_left(world.pool, it->handle))),
            "an overlap harms another object, and is not reported");
    }
}

void entities_check_claims(size_t count)
{
    size_t slots = 0, ids = 0;
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(&world.pool->slots, &next, &set);)
        slots += lfp_count_bits(set.bits & ~lfp_unclaimed_in(set));
    EXPECT(world.setting->is_packed || slots == count,
           "loss: a slot is claimed, and has no object");
    for (uint32_t id = 0; id < HIGHEST_ID; id += LFP_GROUP) {
        lfp_id found = lfp_find_id(&lfp_entities(world.pool)->ids, id);
        ids += found.leaf ? lfp_count_bits(LFPOOL_LOAD(lfp_used_mask(found), relaxed)) : 0;
    }
    EXPECT(ids == count, "loss: an id is in use, and has no object");
}

/* Or the table would take new memory each time that it grew back. */
static void check_blocks(void)
{
    const lfp_rows *rows = &lfp_entities(world.pool)->rows;
    for (lfp_row_block *it = LFPOOL_LOAD(&rows->newest, relaxed); it; it = it->older)
        EXPECT((lfp_block_of(rows, it->rows.first) == it) != LFPOOL_LOAD(&it->is_aside, relaxed),
               "loss: a block is not either in use or set aside");
}

bool entities_audit(void)
{
    if (model.is_restored) {
        audit_restored_pool();
        return false;
    }
    advance(1);
    advance(LATER);
    entities_check_claims(ledger_total());
    check_blocks();
    return true;
}
