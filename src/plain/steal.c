/* Takes objects from other threads' magazines: see steal.h. */
#include "steal.h"

#include "../os/os.h"

typedef struct survey {
    lfp_magazine *shared, *in_private; /* one of each mode that has objects, or NULL */
    uint64_t versions, pushes;
} survey;

/* Stops at a shared magazine with objects, as taking from that needs no system call. */
static survey take_survey(const lfp_depot *depot)
{
    survey found = {0};
    size_t most = 0;
    for (size_t index = lfp_depot_opened(depot); index-- && !found.shared;) {
        lfp_magazine *magazine = lfp_depot_magazine(depot, index);
        uint64_t control = lfp_magazine_control(magazine);
        found.versions += control >> LFP_VERSION_SHIFT;
        if (lfp_control_count(control))
            found.shared = magazine;
        if (!(control & LFP_PRIVATE))
            continue;

        uint64_t pushed;
        size_t count =
            lfp_private_count(lfp_magazine_user(magazine), lfp_magazine_entry(magazine, 0),
                              magazine->capacity, &pushed);
        found.pushes += pushed;
        /* Again, because `pushed` can fall when the magazine changes mode. */
        found.versions += lfp_magazine_control(magazine) >> LFP_VERSION_SHIFT;
        if (count > most) {
            most = count;
            found.in_private = magazine;
        }
    }
    return found;
}

/* False only if the system refuses the barrier. */
static bool revoke_magazine(lfp_magazine *magazine)
{
    lfp_revocation begun = lfp_magazine_begin_revoke(magazine);
    if (!begun.user)
        return true;
    /* Pairs with the light fences in lfpool_announce_pop() and lfpool_announce_push(). */
    if (!lfp_os_barrier())
        return false;
    lfp_magazine_finish_revoke(begun);
    return true;
}

lfpool_result lfp_steal(lfpool *pool, size_t *victim, void **object)
{
    const lfp_depot *depot = &lfp_plain(pool)->depot;
    survey last = {0};
    bool last_was_empty = false;
    for (;;) {
        if (*victim < lfp_depot_opened(depot) &&
            lfp_magazine_steal(lfp_depot_magazine(depot, *victim), pool, object, 1))
            return LFPOOL_OK;

        survey now = take_survey(depot);
        lfp_magazine *target = now.shared ? now.shared : now.in_private;
        if (target) {
            if (!revoke_magazine(target))
                return LFPOOL_NO_MEMORY;
            *victim = target->link.index;
        } else if (last_was_empty && now.versions == last.versions && now.pushes == last.pushes) {
            return LFPOOL_EXHAUSTED;
        }
        last = now;
        last_was_empty = !target;
    }
}

void lfp_steal_all(lfpool *pool)
{
    const lfp_depot *depot = &lfp_plain(pool)->depot;
    for (size_t left = lfp_depot_opened(depot); left;) {
        /* One barrier serves many revocations. */
        lfp_revocation begun[32];
        size_t count = 0;
        while (left && count < sizeof begun / sizeof *begun) {
            lfp_magazine *magazine = lfp_depot_magazine(depot, --left);
            lfp_spill_stolen(pool, magazine);
            begun[count] = lfp_magazine_begin_revoke(magazine);
            count += begun[count].user != NULL;
        }
        /* Without a barrier trim is a sync point, and the user has ordered the owners' calls. */
        if (count && lfp_os_barrier_prepare() && !lfp_os_barrier())
            return;
        for (size_t i = 0; i < count; i++) {
            lfp_magazine_finish_revoke(begun[i]);
            lfp_spill_stolen(pool, begun[i].magazine);
        }
    }
}
