/* Advance, and clear: the sync points at which an entity pool's births and deaths take effect.
 *
 * Advance works in steps, on the spans that workers have made busy:
 *   1. it moves the clock on, admits the objects born so far, and collects the timers;
 *   2. it expires the timers that are due;
 *   3. it runs reset for the admitted objects that are not live, until hooks retire no more;
 *   4. it moves the epoch on, frees those objects, and makes the live ones visible.
 * What a hook acquires is not admitted until step 4, so a cascade always ends. All progress is kept
 * in the masks, so after a hook that never returns, the next advance carries on.
 *
 * Only advance writes `admitted`, `visible` and `was_reset`, so it reads and writes them relaxed.
 */
#include "../core/clearing.h"
#include "../core/hooks.h"
#include "entity.h"
#include "expire.h"

/* Relaxed: see lfp_note_change(). */
static void set_activity(lfp_span_view view, uint8_t activity)
{
    LFPOOL_STORE(&lfp_span_of(view.first)->activity, activity, relaxed);
}

/* The bit of a span's masks that stands for its first group. */
static size_t first_bit(lfp_span_view view)
{
    return view.first.number / LFP_GROUP % 64;
}

/* These two give groups of a span, counted from its first. Their loads are relaxed, as they only
 * choose the groups, which are then read again. */

/* The groups with births or deaths. */
static uint64_t changed_groups(lfp_span_view view)
{
    const lfpool_group *groups = lfp_group_of(view.first);
    uint64_t changed = 0;
    LFP_UNROLL
    for (size_t i = view.groups; i--;) {
        uint64_t visible = LFPOOL_LOAD(&groups[i].visible, relaxed);
        uint64_t change = (LFPOOL_LOAD(&groups[i].live, relaxed) ^ visible) |
                          (LFPOOL_LOAD(&groups[i].admitted, relaxed) ^ visible);
        changed = 2 * changed + (change != 0);
    }
    return changed;
}

/* The groups with new timers, or with objects that died before they were admitted. */
static uint64_t groups_with_extras(lfp_span_view view)
{
    const lfp_group_extras *extras = lfp_extras_of(view.first);
    uint64_t found = 0;
    LFP_UNROLL
    for (size_t i = view.groups; i--;) {
        uint64_t flagged = LFPOOL_LOAD(&extras[i].short_lived, relaxed) |
                           LFPOOL_LOAD(&extras[i].timer_set, relaxed);
        found = 2 * found + (flagged != 0);
    }
    return found;
}

/* Stops looking at a span in which nothing has changed, unless a late job changes it meanwhile. */
static void fall_quiet(lfp_span_view view)
{
    set_activity(view, LFP_QUIET);
    lfpool_group *groups = lfp_group_of(view.first);
    /* Adding 0 makes these read-modify-writes, which orders them against each worker's. Release:
     * pairs with the acquire of each worker's change, so either that is seen below, or the worker
     * sees the span quiet. Acquire: pairs with the release in lfp_retire(), so `short_lived` is
     * seen too. */
    for (size_t i = 0; i < view.groups; i++) {
        LFPOOL_RMW(fetch_add, &groups[i].live, 0, acq_rel);
        LFPOOL_RMW(fetch_add, &lfp_extras_of(view.first)[i].timer_set, 0, release);
    }
    if (changed_groups(view) | groups_with_extras(view))
        set_activity(view, LFP_BUSY); /* after all */
}

/* ---- Step 1 ---- */

static void admit(lfp_slot first)
{
    lfpool_group *group = lfp_group_of(first);
    /* Acquire: pairs with the release in lfp_retire(). It comes first, so that an object whose
     * birth is not seen in `live` is not taken for dead. */
    uint64_t born = LFPOOL_LOAD(&lfp_extras_of(first)->short_lived, acquire);
    /* Relaxed: step 4 acquires it before any of these objects is visible. */
    born |= LFPOOL_LOAD(&group->live, relaxed);
    LFPOOL_STORE(&group->admitted, LFPOOL_LOAD(&group->admitted, relaxed) | born, relaxed);
}

/* Asks for what advance will write of the busy span after `view`. Workers have those lines. */
static void prefetch_next_busy(const lfpool *pool, lfp_span_view view)
{
    if (!lfp_next_span(pool, &view) || !lfp_is_busy(lfp_span_of(view.first)))
        return;
    lfp_prefetch(lfp_span_of(view.first));
    lfp_prefetch(lfp_count_of(view.first));
    lfp_prefetch_bytes(lfp_group_of(view.first), view.groups * sizeof(lfpool_group));
    if (lfp_has_timers(pool))
        lfp_prefetch_bytes(lfp_extras_of(view.first), view.groups * sizeof(lfp_group_extras));
}

/* Without hooks, an object that is still live can wait for step 4 to admit it. */
static void admit_all(lfpool *pool, bool has_hooks)
{
    lfp_span_view view = {0};
    prefetch_next_busy(pool, view);
    while (lfp_next_span(pool, &view)) {
        prefetch_next_busy(pool, view);
        if (!lfp_is_busy(lfp_span_of(view.first)))
            continue;
        /* A reset hook may not have returned the last time. */
        if (pool->config.reset)
            set_activity(view, LFP_BUSY);
        uint64_t with_extras = groups_with_extras(view),
                 changed = changed_groups(view) | with_extras;
        lfp_span_of(view.first)->to_update |= changed << first_bit(view);
        if (!changed)
            fall_quiet(view);
        for (uint64_t left = has_hooks ? changed : with_extras; left; left &= left - 1)
            admit(lfp_group_in(view, lfp_lowest_bit(left)));
        if (with_extras && lfp_has_timers(pool))
            lfp_collect_timers(view, with_extras);
    }
}

/* ---- Step 3 ---- */

static uint64_t dead_in(const lfpool_group *group)
{
    /* Acquire: pairs with the release in lfp_retire(), so the object's last use is over. */
    return LFPOOL_LOAD(&group->admitted, relaxed) & ~LFPOOL_LOAD(&group->live, acquire);
}

static bool reset_group(lfpool *pool, lfp_slot first)
{
    lfpool_group *group = lfp_group_of(first);
    lfp_group_extras *extras = lfp_extras_of(first);
    for (bool ran_any = false;; ran_any = true) {
        uint64_t was_reset = LFPOOL_LOAD(&extras->was_reset, relaxed);
        uint64_t waiting = dead_in(group) & ~was_reset;
        if (!waiting)
            return ran_any;
        size_t number = first.number + lfp_lowest_bit(waiting);
        LFPOOL_STORE(&extras->was_reset, was_reset | lfp_bit(number), relaxed);
        lfp_slot slot = lfp_slot_at(&pool->slots, number);
        lfp_note_clearing_hook(pool);
        if (!lfp_entities(pool)->uses_marks || lfp_entity_take_mark(slot))
            lfp_reset(pool, lfp_object_at(&pool->slots, slot));
    }
}

bool lfp_entity_reset_retired(lfpool *pool)
{
    bool ran_any = false;
    for (lfp_span_view view = {0}; pool->config.reset && lfp_next_span(pool, &view);) {
        /* So that each round of a long cascade looks only where the last one retired something. */
        if (LFPOOL_LOAD(&lfp_span_of(view.first)->activity, relaxed) != LFP_BUSY)
            continue;
        set_activity(view, LFP_BUSY_AND_RESET);
        for (size_t i = 0; i < view.groups; i++)
            ran_any |= reset_group(pool, lfp_group_in(view, i));
    }
    return ran_any;
}

/* ---- Step 4 ---- */

/* The part of freeing that most groups do not need. Returns the dead slots that may be freed. */
static LFP_NOINLINE uint64_t let_go(const lfpool *pool, lfp_slot first, uint64_t dead)
{
    lfp_group_extras *extras = lfp_extras_of(first);
    uint64_t was_reset = LFPOOL_LOAD(&extras->was_reset, relaxed);
    if (pool->config.reset)
        dead &= was_reset;
    /* Acquire: pairs with the release at the end of lfp_set_timer(). */
    if (lfp_pins_in(LFPOOL_LOAD(&extras->timer_pins, acquire)))
        return 0;

    /* Relaxed: the unclaim that follows publishes them. */
    LFPOOL_STORE(&extras->was_reset, was_reset & ~dead, relaxed);
    if (LFPOOL_LOAD(&extras->short_lived, relaxed) & dead)
        LFPOOL_RMW(fetch_and, &extras->short_lived, ~dead, relaxed);
    if (LFPOOL_LOAD(&extras->timer_set, relaxed) & dead)
        LFPOOL_RMW(fetch_and, &extras->timer_set, ~dead, relaxed);
    for (uint64_t left = pool->is_watched ? dead : 0; left; left &= left - 1) {
        lfp_slot slot = lfp_slot_at(&pool->slots, first.number + lfp_lowest_bit(left));
        lfp_hide(pool, lfp_object_at(&pool->slots, slot));
    }
    return dead;
}

static bool has_extras(lfp_slot first)
{
    const lfp_group_extras *extras = lfp_extras_of(first);
    /* Acquire: see let_go(). It comes first, as a setter flags its slot before it drops its pin. */
    uint64_t pins = lfp_pins_in(LFPOOL_LOAD(&extras->timer_pins, acquire));
    return pins | LFPOOL_LOAD(&extras->short_lived, relaxed) |
           LFPOOL_LOAD(&extras->timer_set, relaxed);
}

/* Frees the dead objects of a span's `changed` groups, and makes the live ones visible. Returns how
 * many it freed. */
static size_t free_dead(lfpool *pool, lfp_span_view view, uint64_t changed)
{
    /* The unclaims are gathered for a loop of their own. Whether a group needs one cannot be
     * predicted, and a locked instruction would keep the groups' work from overlapping. */
    struct {
        size_t number;
        uint64_t dead;
    } freed[LFP_SPAN / LFP_GROUP + 1];
    size_t groups = 0, count = 0;
    bool has_chores = pool->config.reset || pool->is_watched;

    lfp_summary summary = {0};
    for (; changed; changed &= changed - 1) {
        lfp_slot first = lfp_group_in(view, lfp_lowest_bit(changed));
        lfpool_group *group = lfp_group_of(first);
        /* Acquire: pairs with the releases in give_birth() and lfp_retire(). */
        uint64_t live = LFPOOL_LOAD(&group->live, acquire);
        uint64_t admitted = LFPOOL_LOAD(&group->admitted, relaxed), dead = admitted & ~live;
        if (LFPOOL_UNLIKELY(has_chores || has_extras(first)))
            dead = let_go(pool, first, dead);
        admitted = (admitted | live) & ~dead;
        LFPOOL_STORE(&group->admitted, admitted, relaxed);
        LFPOOL_STORE(&group->visible, live, relaxed);
        lfp_summarise(&summary, first, live, admitted);
        freed[groups].number = first.number;
        freed[groups].dead = dead;
        groups += dead != 0;
    }
    lfp_record_summary(lfp_span_of(view.first), summary);

    for (size_t i = 0; i < groups; i++) {
        lfp_unclaim(&pool->slots,
                    (lfp_slot_set){{view.first.block, freed[i].number}, freed[i].dead});
        count += lfp_count_bits(freed[i].dead);
    }
    return count;
}

static void move_epoch(lfp_entity_pool *entities)
{
    /* Relaxed: each unclaim publishes it to the slot's next object. */
    uint32_t epoch = LFPOOL_LOAD(&entities->epoch, relaxed) - 1;
    if (epoch == 0)
        LFPOOL_STORE(&entities->has_wrapped, true, relaxed);
    LFPOOL_STORE(&entities->epoch, epoch ? epoch : LFP_FIRST_EPOCH, relaxed);
}

/* `ran_hooks` says that there may be changes which step 1 did not see. */
static size_t end_frame(lfpool *pool, bool ran_hooks)
{
    lfp_entity_pool *entities = lfp_entities(pool);
    /* Nothing else lowers the count, so this is the peak since the last sync point. */
    size_t in_use = (size_t)lfp_entity_in_use(pool), freed = 0, visible_end = 0, visible = 0;
    lfp_raise(&pool->peak, in_use);
    move_epoch(entities);

    for (lfp_span_view view = {0}; lfp_next_span(pool, &view);) {
        lfp_span *span = lfp_span_of(view.first);
        uint64_t changed = span->to_update >> first_bit(view);
        if (ran_hooks && lfp_is_busy(lfp_span_of(view.first)))
            changed |= changed_groups(view);
        if (changed) {
            span->to_update = 0;
            freed += free_dead(pool, view, changed);
        }
        visible += LFPOOL_LOAD(&span->count, relaxed);
        if (LFPOOL_LOAD(&span->occupied, relaxed))
            visible_end = lfp_group_in(view, view.groups).number;
    }
    LFPOOL_STORE(&entities->visible_end, visible_end, relaxed);
    LFPOOL_STORE(&entities->visible_count, visible, relaxed);
    if (!visible)
        LFPOOL_STORE(&entities->wants_stripes, false, relaxed);
    LFPOOL_STORE(&entities->is_striped, LFPOOL_LOAD(&entities->wants_stripes, relaxed), relaxed);
    lfp_add_shared(&pool->releases, freed);
    lfp_entity_restart_search(pool, in_use - lfp_min(in_use, freed));
    return freed;
}

size_t lfp_entity_advance(lfpool *const *pools, size_t count, uint64_t ticks)
{
    bool has_hooks = false;
    for (size_t i = 0; i < count; i++)
        has_hooks |= pools[i]->config.reset || pools[i]->config.expire;
    for (size_t i = 0; i < count; i++) {
        lfp_forget_clear(pools[i]);
        lfp_move_clock(pools[i], ticks);
        admit_all(pools[i], has_hooks);
    }
    /* A hook's acquire then gets the same slot, whichever thread made the frame's other acquires.
     */
    for (size_t i = 0; has_hooks && i < count; i++)
        lfp_slots_rewind(&pools[i]->slots, 0);

    for (size_t i = 0; i < count; i++)
        lfp_expire_timers(pools[i]);
    for (bool ran_any = has_hooks; ran_any;) {
        ran_any = false;
        for (size_t i = 0; i < count; i++)
            ran_any |= lfp_entity_reset_retired(pools[i]);
    }

    size_t freed = 0;
    for (size_t i = 0; i < count; i++)
        freed += end_frame(pools[i], has_hooks);
    return freed;
}

size_t lfp_entity_begin_clear(lfpool *pool)
{
    /* Drops every hint, so that a hook's acquire reaches the path that refuses it. */
    lfp_slots_rewind(&pool->slots, 0);
    admit_all(pool, true);
    size_t count = 0;
    lfp_slot_set set;
    for (size_t next = 0; lfp_slots_next_set(&pool->slots, &next, &set);) {
        /* Relaxed: each generation is acquired next. */
        set.bits &= LFPOOL_LOAD(&lfp_group_of(set.start)->live, relaxed);
        for (; set.bits; set.bits &= set.bits - 1) {
            lfp_entity entity = lfp_entity_in(lfp_lowest_slot(set));
            count += entity.generation && lfp_retire(entity);
        }
    }
    return count;
}

void lfp_entity_finish_clear(lfpool *pool)
{
    admit_all(pool, true);
    lfp_entity_reset_retired(pool);
    end_frame(pool, true);
}
