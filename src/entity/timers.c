/* Sets timers, and finds those that are due: see timers.h.
 *
 * Setting a timer stores it, and marks its slot in the group's `timer_set`, which advance collects
 * before it runs any hook. So a bit that is set later marks a timer for a later advance.
 *
 * A late job must not write a timer for the slot's next object. So it holds a count in the group's
 * `timer_pins` meanwhile, and advance frees no slot of a pinned group. */
#include "timers.h"

/* The last tick at which a timer can be due. The one after it means none. */
#define LAST_DEADLINE (UINT64_MAX - 1)

static uint64_t add_up_to(uint64_t a, uint64_t b, uint64_t most)
{
    return a < most && b < most - a ? a + b : most;
}

static uint64_t greater_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t clock_of(const lfpool *pool)
{
    /* Relaxed: a late job may count from either side of the advance that it overlaps. */
    return LFPOOL_LOAD(&lfp_entities(pool)->clock, relaxed);
}

static inline void note_timers(lfpool *pool)
{
    if (LFPOOL_UNLIKELY(!lfp_has_timers(pool)))
        LFPOOL_STORE(&lfp_entities(pool)->has_timers, true, relaxed);
}

static inline void mark_timer(lfp_slot slot)
{
    /* Release: pairs with the acquire in lfp_collect_timers(). Acquire: see lfp_note_change(). */
    LFPOOL_RMW(fetch_or, &lfp_extras_of(slot)->timer_set, lfp_bit(slot.number), acq_rel);
    lfp_note_change(slot);
}

LFPOOL_DETAIL void store_timer(const lfpool *pool, lfp_slot slot, uint64_t ticks)
{
    uint64_t timer = ticks == LFPOOL_NEVER ? 0 : ~add_up_to(clock_of(pool), ticks, LAST_DEADLINE);
    /* Relaxed: the mark publishes it. */
    LFPOOL_STORE(lfp_timer_of(slot), timer, relaxed);
    mark_timer(slot);
}

void lfp_set_first_timer(lfpool *pool, lfp_slot slot, uint64_t ticks)
{
    note_timers(pool);
    store_timer(pool, slot, ticks);
}

bool lfp_set_timer(lfpool *pool, lfp_slot slot, uint32_t generation, uint64_t ticks)
{
    note_timers(pool);
    lfpool_word *pins = &lfp_extras_of(slot)->timer_pins;
    LFPOOL_RMW(fetch_add, pins, 1, relaxed);

    /* A write, though it changes nothing. Release: pairs with the acquire in lfp_retire(), so if
     * the object is retired after this, the advance that would free it sees the pin. */
    uint32_t seen = generation;
    bool is_live = LFPOOL_CAS(lfp_generation_of(slot), &seen, generation, release, relaxed);
    if (is_live)
        store_timer(pool, slot, ticks);
    /* Release: pairs with the acquire in let_go(), so the next object's timer follows this one.
     */
    LFPOOL_RMW(fetch_sub, pins, 1, release);
    return is_live;
}

uint64_t lfp_ticks_left(const lfpool *pool, lfp_entity entity)
{
    /* Relaxed: a racing setter's timer is as good an answer. */
    uint64_t timer = lfp_has_timers(pool) ? LFPOOL_LOAD(lfp_timer_of(entity.slot), relaxed) : 0;
    return timer ? greater_of(~timer, clock_of(pool)) - clock_of(pool) : LFPOOL_NEVER;
}

/* Only advance writes a row's or a span's timer, so those are relaxed from here on. */

void lfp_collect_timers(lfp_span_view view, uint64_t groups)
{
    /* Workers on other cores have just written the timers, so all are fetched before any is read.
     */
    uint64_t set[LFP_SPAN / LFP_GROUP];
    const lfpool_word *timers = lfp_timer_of(view.first);
    for (uint64_t left = groups; left; left &= left - 1) {
        size_t group = lfp_lowest_bit(left);
        /* Acquire: pairs with the release in mark_timer(), so the timers are stored. */
        set[group] = LFPOOL_RMW(exchange, &lfp_extras_of(view.first)[group].timer_set, 0, acquire);
        lfp_prefetch_to_read(&timers[group * LFP_GROUP + lfp_lowest_bit(set[group] | lfp_bit(63))]);
        lfp_prefetch_to_read(&timers[group * LFP_GROUP + lfp_highest_bit(set[group] | 1)]);
    }

    lfp_span *span = lfp_span_of(view.first);
    for (; groups; groups &= groups - 1) {
        size_t group = lfp_lowest_bit(groups);
        for (uint64_t left = set[group]; left; left &= left - 1) {
            size_t index = group * LFP_GROUP + lfp_lowest_bit(left);
            uint64_t timer = LFPOOL_LOAD(&timers[index], relaxed);
            lfpool_word *row = lfp_row_timer_of(view.first) + index / LFP_ROW;
            LFPOOL_STORE(row, greater_of(LFPOOL_LOAD(row, relaxed), timer), relaxed);
            span->next_timer = greater_of(span->next_timer, timer);
        }
    }
}

static bool is_timer_set(lfp_slot slot)
{
    /* Relaxed: a hook's call is on this thread, and a late job's may count for either advance. */
    return LFPOOL_LOAD(&lfp_extras_of(slot)->timer_set, relaxed) & lfp_bit(slot.number);
}

/* What follows an object's expire hook, or the lack of one. */
LFPOOL_DETAIL void retire_unless_set(lfp_entity entity)
{
    if (entity.generation && !is_timer_set(entity.slot) && lfp_retire(entity))
        lfp_span_of(entity.slot)->changed |= lfp_bit(entity.slot.number / LFP_GROUP);
}

void lfp_move_clock(lfpool *pool, uint64_t ticks)
{
    lfp_entity_pool *entities = lfp_entities(pool);
    /* If the last expire hook never returned, its object ends as it would have. */
    if (entities->expiring)
        retire_unless_set(lfp_entity_named(pool, entities->expiring));
    entities->expiring = 0;
    LFPOOL_STORE(&entities->clock, add_up_to(clock_of(pool), ticks, UINT64_MAX), relaxed);
}

/* For a slot whose timer was seen due. `slot.block` serves only for the columns. */
static inline void expire_slot(lfpool *pool, lfp_slot slot, uint64_t due)
{
    lfp_entity entity = lfp_entity_in(slot);
    if (LFPOOL_UNLIKELY(!entity.generation)) {
        /* A late job may be halfway through the birth. Relaxed: if so, it is marked already. */
        if (LFPOOL_LOAD(&lfp_group_of(slot)->live, relaxed) & lfp_bit(slot.number))
            mark_timer(slot);
        return;
    }
    /* The timer is read again, as the one that was due may have been an earlier object's. */
    if (LFPOOL_LOAD(lfp_timer_of(slot), relaxed) < due)
        return;
    if (pool->config.expire && !is_timer_set(slot)) {
        lfp_entities(pool)->expiring = lfp_handle_for(pool, entity);
        pool->config.expire(lfp_object_at(&pool->slots, lfp_slot_at(&pool->slots, slot.number)),
                            pool->config.context);
        lfp_entities(pool)->expiring = 0;
    }
    retire_unless_set(entity);
}

typedef struct timer_scan {
    uint64_t due;  /* a bit for each timer that is due */
    uint64_t next; /* the greatest of the others, or 0 */
} timer_scan;

/* Has no branch that depends on a timer. Those that are at least `due` are due. */
LFPOOL_DETAIL timer_scan scan_timers(const lfpool_word *timers, size_t count, uint64_t due)
{
    uint64_t waiting = 0, greatest = 0 - due;
    LFP_UNROLL
    for (size_t i = count; i--;) {
        /* The timers that are not due wrap around, to above all that are. */
        uint64_t timer = LFPOOL_LOAD(&timers[i], relaxed);
        waiting = 2 * waiting + (timer < due);
        greatest = greater_of(greatest, timer - due);
    }
    return (timer_scan){~waiting & lfp_bit_range(0, count), greatest + due};
}

/* Each of these three expires the timers that are at least `due`, in slot order, and returns the
 * greatest that is left. They record that last, so a hook that never returns loses no timer. */

static uint64_t expire_in_rows(lfpool *pool, lfp_slot first, size_t count, uint64_t due)
{
    lfpool_word *row_timers = lfp_row_timer_of(first);
    timer_scan rows = scan_timers(row_timers, count, due);
    /* In steps, so that the cache misses of all the rows overlap. */
    for (uint64_t left = rows.due; left; left &= left - 1) {
        lfp_slot slot = {first.block, first.number + lfp_lowest_bit(left) * LFP_ROW};
        lfp_prefetch_to_read(lfp_timer_of(slot));
        lfp_prefetch_to_read(lfp_timer_of(slot) + LFP_ROW / 2);
        lfp_prefetch(lfp_generation_of(slot));
    }
    timer_scan found[64];
    for (uint64_t left = rows.due; left; left &= left - 1) {
        size_t row = lfp_lowest_bit(left);
        found[row] = scan_timers(lfp_timer_of(first) + row * LFP_ROW, LFP_ROW, due);
    }
    for (; rows.due; rows.due &= rows.due - 1) {
        size_t row = lfp_lowest_bit(rows.due), start = first.number + row * LFP_ROW;
        /* Relaxed: it only spares a look at free slots, whose old timers stay due. */
        uint64_t live = LFPOOL_LOAD(&lfp_group_of((lfp_slot){first.block, start})->live, relaxed);
        for (uint64_t left = found[row].due & live >> start % LFP_GROUP; left; left &= left - 1)
            expire_slot(pool, (lfp_slot){first.block, start + lfp_lowest_bit(left)}, due);
        LFPOOL_STORE(&row_timers[row], found[row].next, relaxed);
        rows.next = greater_of(rows.next, found[row].next);
    }
    return rows.next;
}

static uint64_t expire_in_span(lfpool *pool, lfp_span_view view, uint64_t due)
{
    lfp_span *span = lfp_span_of(view.first);
    if (span->next_timer < due)
        return span->next_timer;
    uint64_t next = 0;
    for (size_t row = 0, rows = view.groups * (LFP_GROUP / LFP_ROW); row < rows; row += 64) {
        lfp_slot first = {view.first.block, view.first.number + row * LFP_ROW};
        next = greater_of(next, expire_in_rows(pool, first, lfp_min(rows - row, 64), due));
    }
    return span->next_timer = next;
}

static uint64_t expire_in_pool(lfpool *pool, uint64_t due)
{
    uint64_t next = 0;
    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);)
        next = greater_of(next, expire_in_span(pool, view, due));
    return next;
}

void lfp_expire_timers(lfpool *pool)
{
    if (!lfp_has_timers(pool))
        return;
    uint64_t now = ~add_up_to(clock_of(pool), 0, LAST_DEADLINE);
    /* Only a hook can tell the order, which then takes a pass for each deadline. */
    for (uint64_t due = pool->config.expire ? LFP_TIMER_OVERDUE : now; due >= now;)
        due = expire_in_pool(pool, due);
}
