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

static uint64_t later_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t clock_of(const lfpool *pool)
{
    /* Relaxed: a late job may count from either side of the advance that it overlaps. */
    return LFPOOL_LOAD(&lfp_entities(pool)->clock, relaxed);
}

bool lfp_set_timer(lfpool *pool, lfp_entity entity, uint64_t ticks)
{
    if (LFPOOL_UNLIKELY(!lfp_has_timers(pool)))
        LFPOOL_STORE(&lfp_entities(pool)->has_timers, true, relaxed);
    lfpool_group *group = lfp_group_of(entity.slot);
    LFPOOL_RMW(fetch_add, &group->timer_pins, 1, relaxed);

    /* A write, though it changes nothing. Release: pairs with the acquire in lfp_retire(), so if
     * the object is retired after this, the advance that would free it sees the pin. */
    uint32_t generation = entity.generation;
    bool is_live = LFPOOL_CAS(lfp_generation_of(entity.slot), &generation, entity.generation,
                              release, relaxed);
    if (is_live) {
        uint64_t timer =
            ticks == LFPOOL_NEVER ? 0 : ~add_up_to(clock_of(pool), ticks, LAST_DEADLINE);
        LFPOOL_STORE(lfp_timer_of(entity.slot), timer, relaxed);
        /* Release: pairs with the acquire in lfp_collect_timers(). Acquire: see lfp_note_change().
         */
        LFPOOL_RMW(fetch_or, &group->timer_set, lfp_bit(entity.slot.number), acq_rel);
        lfp_note_change(entity.slot);
    }
    /* Release: pairs with the acquire in free_dead(), so the next object's timer follows this one.
     */
    LFPOOL_RMW(fetch_sub, &group->timer_pins, 1, release);
    return is_live;
}

uint64_t lfp_ticks_left(const lfpool *pool, lfp_entity entity)
{
    /* Relaxed: a racing setter's timer is as good an answer. */
    uint64_t timer = lfp_has_timers(pool) ? LFPOOL_LOAD(lfp_timer_of(entity.slot), relaxed) : 0;
    return timer ? later_of(~timer, clock_of(pool)) - clock_of(pool) : LFPOOL_NEVER;
}

/* Only advance writes a group's or a span's timer, so those are relaxed from here on. */

void lfp_collect_timers(lfp_slot first)
{
    /* Acquire: pairs with the release in lfp_set_timer(), so the timers are stored. */
    uint64_t set = LFPOOL_RMW(exchange, &lfp_group_of(first)->timer_set, 0, acquire);
    uint64_t next = LFPOOL_LOAD(lfp_group_timer_of(first), relaxed);
    for (; set; set &= set - 1)
        next = later_of(next, LFPOOL_LOAD(lfp_timer_of(first) + lfp_lowest_bit(set), relaxed));
    LFPOOL_STORE(lfp_group_timer_of(first), next, relaxed);
    lfp_span *span = lfp_span_of(first);
    span->next_timer = later_of(span->next_timer, next);
}

static bool is_timer_set(lfp_slot slot)
{
    /* Relaxed: a hook's call is on this thread, and a late job's may count for either advance. */
    return LFPOOL_LOAD(&lfp_group_of(slot)->timer_set, relaxed) & lfp_bit(slot.number);
}

/* What follows an object's expire hook, or the lack of one. */
static void retire_unless_set(lfp_entity entity)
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

static void expire_slot(lfpool *pool, size_t number, uint64_t due)
{
    if (number >= lfp_slots_count(&pool->slots))
        return;
    lfp_entity entity = lfp_entity_in(lfp_slot_at(&pool->slots, number));
    /* The timer is read again, as the one that was due may have been an earlier object's. */
    if (!entity.generation || LFPOOL_LOAD(lfp_timer_of(entity.slot), relaxed) < due)
        return;
    if (pool->config.expire && !is_timer_set(entity.slot)) {
        lfp_entities(pool)->expiring = lfp_handle_for(pool, entity);
        pool->config.expire(lfp_object_at(&pool->slots, entity.slot), pool->config.context);
        lfp_entities(pool)->expiring = 0;
    }
    retire_unless_set(entity);
}

typedef struct timer_scan {
    uint64_t due;  /* a bit for each timer that is due */
    uint64_t next; /* the greatest of the others, or 0 */
} timer_scan;

/* Has no branch that depends on a timer. Those that are at least `due` are due. */
static inline timer_scan scan_timers(const lfpool_word *timers, size_t count, uint64_t due)
{
    uint64_t waiting = 0, greatest = 0 - due;
    LFP_UNROLL
    for (size_t i = count; i--;) {
        /* The timers that are not due wrap around, to above all that are. */
        uint64_t timer = LFPOOL_LOAD(&timers[i], relaxed);
        waiting = 2 * waiting + (timer < due);
        greatest = later_of(greatest, timer - due);
    }
    return (timer_scan){~waiting & lfp_bit_range(0, count), greatest + due};
}

/* Each of these three expires the timers that are at least `due`, in slot order, and returns the
 * greatest that is left. They record that last, so a hook that never returns loses no timer. */

static uint64_t expire_in_group(lfpool *pool, lfp_slot first, uint64_t due)
{
    timer_scan scan = scan_timers(lfp_timer_of(first), LFP_GROUP, due);
    /* Relaxed: it only spares a look at free slots, whose old timers stay due. */
    scan.due &= LFPOOL_LOAD(&lfp_group_of(first)->live, relaxed);
    for (; scan.due; scan.due &= scan.due - 1)
        expire_slot(pool, first.number + lfp_lowest_bit(scan.due), due);
    LFPOOL_STORE(lfp_group_timer_of(first), scan.next, relaxed);
    return scan.next;
}

static uint64_t expire_in_span(lfpool *pool, lfp_span_view view, uint64_t due)
{
    lfp_span *span = lfp_span_of(view.first);
    if (span->next_timer < due)
        return span->next_timer;
    timer_scan scan = scan_timers(lfp_group_timer_of(view.first), view.groups, due);
    for (; scan.due; scan.due &= scan.due - 1) {
        lfp_slot first = lfp_group_in(view, lfp_lowest_bit(scan.due));
        scan.next = later_of(scan.next, expire_in_group(pool, first, due));
    }
    return span->next_timer = scan.next;
}

static uint64_t expire_in_pool(lfpool *pool, uint64_t due)
{
    uint64_t next = 0;
    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);)
        next = later_of(next, expire_in_span(pool, view, due));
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
