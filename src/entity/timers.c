/* Sets and reads timers: see timers.h. */
#include "timers.h"

static inline void note_timers(lfpool *pool)
{
    if (LFPOOL_UNLIKELY(!lfp_has_timers(pool)))
        LFPOOL_STORE(&lfp_entities(pool)->has_timers, true, relaxed);
}

LFPOOL_FORCE_INLINE void store_timer(const lfpool *pool, lfp_slot slot, uint64_t ticks)
{
    /* Release: pairs with the acquire in expire_slot(), which then sees the setter's pin. */
    LFPOOL_STORE(lfp_timer_of(slot), ticks == LFPOOL_NEVER ? 0 : lfp_timer_in(pool, ticks),
                 release);
    lfp_flag_timer(slot);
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
    /* Relaxed: the next release publishes it. */
    LFPOOL_RMW(fetch_add, pins, 1, relaxed);

    /* A write, though it changes nothing. Release: pairs with the acquire in lfp_retire(), so if
     * the object is retired after this, the advance that would free it sees the pin. */
    uint32_t seen = generation;
    bool is_live = LFPOOL_CAS(lfp_generation_of(slot), &seen, generation, release, relaxed);
    if (is_live)
        store_timer(pool, slot, ticks);
    /* Release: pairs with the acquires in let_go(), so the next object's timer follows this one,
     * and in retire_unless_set(), which then sees the flag. Acquire: pairs with the release there,
     * so an expiry that is over is seen. */
    uint64_t before = LFPOOL_RMW(fetch_add, pins, LFP_PIN_ENDED - 1, acq_rel);
    /* If advance has already chosen to retire this object, this does so for it. The new timer came
     * too late, and the caller must not be told that it was set. */
    if (LFPOOL_UNLIKELY(before % LFP_PIN_ENDED - lfp_pins_in(before) == lfp_expiring_field(slot)))
        lfp_retire((lfp_entity){slot, generation});
    return is_live && LFPOOL_LOAD(lfp_generation_of(slot), relaxed) == generation;
}

uint64_t lfp_ticks_left(const lfpool *pool, lfp_entity entity)
{
    /* Relaxed: a racing setter's timer is as good an answer. */
    uint64_t timer = lfp_has_timers(pool) ? LFPOOL_LOAD(lfp_timer_of(entity.slot), relaxed) : 0;
    uint64_t now = lfp_clock(pool);
    if (!timer)
        return LFPOOL_NEVER;
    return ~timer > now ? ~timer - now : 0;
}
