/* Finds the timers that are due, and ends their objects: see expire.h. */
#include "expire.h"

static uint64_t greater_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void lfp_collect_timers(lfp_span_view view, uint64_t groups)
{
    /* Workers on other cores have just written the timers, so all are fetched before any is read.
     */
    uint64_t set[LFP_SPAN / LFP_GROUP];
    const lfpool_word *timers = lfp_timer_of(view.first);
    for (uint64_t left = groups; left; left &= left - 1) {
        size_t group = lfp_lowest_bit(left);
        /* Acquire: pairs with the release in lfp_flag_timer(), so the timers are stored. */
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

/* ---- One timer ---- */

static bool is_timer_set(lfp_slot slot)
{
    /* Relaxed: a hook's call is on this thread, and the pins order a late job's. */
    return LFPOOL_LOAD(&lfp_extras_of(slot)->timer_set, relaxed) & lfp_bit(slot.number);
}

/* What follows an object's expire hook, or the lack of one. */
LFPOOL_FORCE_INLINE void retire_unless_set(lfp_entity entity)
{
    lfpool_word *pins = &lfp_extras_of(entity.slot)->timer_pins;
    uint64_t expiring = lfp_expiring_field(entity.slot), seen;
    do {
        /* Acquire: pairs with the release in lfp_set_timer(), so the flag of each call that has
         * ended is seen. */
        seen = LFPOOL_LOAD(pins, acquire);
        if (is_timer_set(entity.slot))
            return;
    } while (!LFPOOL_CAS(pins, &seen, seen + expiring, relaxed, relaxed));

    if (lfp_retire(entity))
        lfp_span_of(entity.slot)->to_update |= lfp_bit(entity.slot.number / LFP_GROUP);
    /* Release: pairs with the acquire in lfp_set_timer(). */
    LFPOOL_RMW(fetch_sub, pins, expiring, release);
}

void lfp_move_clock(lfpool *pool, uint64_t ticks)
{
    lfp_entity_pool *entities = lfp_entities(pool);
    /* If the last expire hook never returned, its object ends as it would have. */
    if (entities->expiring) {
        lfp_entity entity = lfp_entity_named(pool, entities->expiring);
        if (entity.generation)
            retire_unless_set(entity);
        entities->expiring = 0;
    }
    LFPOOL_STORE(&entities->clock, lfp_add_up_to(lfp_clock(pool), ticks, UINT64_MAX), relaxed);
}

/* For a slot whose timer was seen due. `slot.block` serves only for the columns. */
static inline void expire_slot(lfpool *pool, lfp_slot slot, uint64_t least)
{
    lfp_entity entity = lfp_entity_in(slot);
    if (LFPOOL_UNLIKELY(!entity.generation)) {
        /* A late job may be halfway through the birth, so the next advance must look again.
         * Relaxed: a birth that this load misses flags its own timer. */
        if (LFPOOL_LOAD(&lfp_group_of(slot)->live, relaxed) & lfp_bit(slot.number))
            lfp_flag_timer(slot);
        return;
    }
    /* The timer is read again, as the one that was due may have been an earlier object's.
     * Acquire: pairs with the release in store_timer(). */
    if (LFPOOL_LOAD(lfp_timer_of(slot), acquire) < least)
        return;
    /* A late job may have stored this timer and not yet flagged it. Its flag would then spare the
     * object, and the hook would run twice. Acquire: pairs with the release in lfp_set_timer(). */
    if (pool->config.expire &&
        lfp_pins_in(LFPOOL_LOAD(&lfp_extras_of(slot)->timer_pins, acquire))) {
        lfp_flag_timer(slot);
        return;
    }
    if (pool->config.expire && !is_timer_set(slot)) {
        lfp_entities(pool)->expiring = lfp_handle_for(pool, entity);
        pool->config.expire(lfp_object_at(&pool->slots, lfp_slot_at(&pool->slots, slot.number)),
                            pool->config.context);
        lfp_entities(pool)->expiring = 0;
    }
    retire_unless_set(entity);
}

/* ---- The timers of a span ---- */

typedef struct timer_scan {
    uint64_t due;  /* a bit for each timer that is due */
    uint64_t next; /* the greatest of the others, or 0 */
} timer_scan;

/* Has no branch that depends on a timer. Those from `least` up are due. */
LFPOOL_FORCE_INLINE timer_scan scan_timers(const lfpool_word *timers, size_t count, uint64_t least)
{
    uint64_t waiting = 0, greatest = 0 - least;
    LFP_UNROLL
    for (size_t i = count; i--;) {
        /* timer - least wraps for a timer that is not due, so the maximum is the earliest of those.
         */
        uint64_t timer = LFPOOL_LOAD(&timers[i], relaxed);
        waiting = 2 * waiting + (timer < least);
        greatest = greater_of(greatest, timer - least);
    }
    return (timer_scan){~waiting & lfp_bit_range(0, count), greatest + least};
}

/* The next two expire the timers from `least` up, in slot order. They record the greatest that is
 * left only afterwards, so a hook that never returns loses no timer. */

/* Returns the greatest that is left. */
static uint64_t expire_in_rows(lfpool *pool, lfp_slot first, size_t count, uint64_t least)
{
    lfpool_word *row_timers = lfp_row_timer_of(first);
    timer_scan rows = scan_timers(row_timers, count, least);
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
        found[row] = scan_timers(lfp_timer_of(first) + row * LFP_ROW, LFP_ROW, least);
    }
    for (; rows.due; rows.due &= rows.due - 1) {
        size_t row = lfp_lowest_bit(rows.due), start = first.number + row * LFP_ROW;
        /* Relaxed: it only spares a look at free slots, whose old timers stay due. */
        uint64_t live = LFPOOL_LOAD(&lfp_group_of((lfp_slot){first.block, start})->live, relaxed);
        for (uint64_t left = found[row].due & live >> start % LFP_GROUP; left; left &= left - 1)
            expire_slot(pool, (lfp_slot){first.block, start + lfp_lowest_bit(left)}, least);
        LFPOOL_STORE(&row_timers[row], found[row].next, relaxed);
        rows.next = greater_of(rows.next, found[row].next);
    }
    return rows.next;
}

static void expire_in_span(lfpool *pool, lfp_span_view view, uint64_t least)
{
    lfp_span *span = lfp_span_of(view.first);
    uint64_t next = 0;
    for (size_t row = 0, rows = view.groups * (LFP_GROUP / LFP_ROW); row < rows; row += 64) {
        lfp_slot first = {view.first.block, view.first.number + row * LFP_ROW};
        next = greater_of(next, expire_in_rows(pool, first, lfp_min(rows - row, 64), least));
    }
    span->next_timer = next;
}

/* ---- In order of deadline ----
 *
 * The spans that have timers due are kept in a skew heap, with the first due on top, and the lower
 * span first among equals. A link is a span's first slot plus one, or 0. */

static lfp_span *linked_span(const lfpool *pool, uint32_t link)
{
    return lfp_span_of(lfp_slot_at(&pool->slots, link - 1));
}

static uint32_t merge_heaps(const lfpool *pool, uint32_t a, uint32_t b)
{
    uint32_t top, *place = &top;
    while (a && b) {
        uint64_t timer_a = linked_span(pool, a)->next_timer,
                 timer_b = linked_span(pool, b)->next_timer;
        bool a_is_first = timer_a != timer_b ? timer_a > timer_b : a < b;
        *place = a_is_first ? a : b;
        b = a_is_first ? b : a;
        /* Its children change sides, which is what keeps the heap shallow. */
        uint32_t *children = linked_span(pool, *place)->due_children;
        a = children[1];
        children[1] = children[0];
        place = &children[0];
    }
    *place = a ? a : b;
    return top;
}

static uint32_t add_if_due(const lfpool *pool, uint32_t heap, lfp_span_view view, uint64_t least)
{
    lfp_span *span = lfp_span_of(view.first);
    if (span->next_timer < least)
        return heap;
    span->due_children[0] = span->due_children[1] = 0;
    return merge_heaps(pool, heap, (uint32_t)view.first.number + 1);
}

void lfp_expire_timers(lfpool *pool)
{
    if (!lfp_has_timers(pool))
        return;
    uint64_t least = lfp_timer_in(pool, 0);
    uint32_t heap = 0;
    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);) {
        /* Only a hook can tell the order. */
        if (pool->config.expire)
            heap = add_if_due(pool, heap, view, least);
        else if (lfp_span_of(view.first)->next_timer >= least)
            expire_in_span(pool, view, least);
    }
    while (heap) {
        lfp_span_view view = lfp_span_at(pool, heap - 1);
        lfp_span *span = lfp_span_of(view.first);
        heap = merge_heaps(pool, span->due_children[0], span->due_children[1]);
        expire_in_span(pool, view, span->next_timer);
        heap = add_if_due(pool, heap, view, least);
    }
}
