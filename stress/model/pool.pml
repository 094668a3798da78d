/* A capped plain pool of two objects. An owner makes a few calls of any kind on any of its caches,
 * while thieves each want one object. Every interleaving is checked, with no bound on preemptions.
 *
 * Stamps, the depot's stacks, growth and trim are left to stress/explorer. */

#define OBJECTS 2
#define MOST_MAGAZINES 2
#define THREADS 3
#define OWNER 0

/* The scenario, and then the planted faults. They come from the environment, so that one verifier
 * serves every line of check.sh. */
#define SETTINGS(X) \
    X(magazines) X(thieves) X(owner_calls) X(juggles) X(never_private) X(never_backs_off) \
    X(meets_window_edges) \
    X(no_barrier) X(barrier_before_closing) X(bound_read_too_soon) X(ceiling_left_open) \
    X(opened_too_late) X(nothing_handed_back) X(no_version_step) \
    X(one_survey) X(versions_ignored) X(pushes_ignored)
#define DECLARE(name) hidden byte name;
#define READ(name) name = getenv(#name) ? atoi(getenv(#name)) : 0;

SETTINGS(DECLARE)

#define WORDS (4 + OBJECTS + 1)
#define POPPED(m) ((m) * WORDS)
#define PUSHED(m) ((m) * WORDS + 1)
#define FLOOR(m) ((m) * WORDS + 2)
#define CEILING(m) ((m) * WORDS + 3)
#define ENTRY(m, position) ((m) * WORDS + 4 + (position))
#define ADDRESSES (MOST_MAGAZINES * WORDS)
#define DEMAND ADDRESSES

byte finished;

#include "ledger.pml"
#include "buffers.pml"
#include "magazine.pml"
#include "steal.pml"

/* lfp_cache_resume(), which leaves the magazine shared while the cache backs off */
inline resume(m)
{
    if
    :: !never_private -> make_private(m)
    :: !never_backs_off
    fi
}

/* lfpool_cache_acquire(), and lfp_plain_acquire() as far as the cache's own magazine */
inline acquire(m)
{
    store(DEMAND, held + 1);
    fast_pop(m);
    if
    :: object == 0 ->
        popped[m]--;
        store(POPPED(m), popped[m]);
        if
        :: is_private[m] -> pause(m)
        :: else
        fi;
        magazine_pop(m);
        if
        :: object != 0 -> resume(m)
        :: else -> store(DEMAND, held)
        fi
    :: else
    fi;
    atomic { hand[held] = object; held = held + (object != 0); object = 0 }
}

/* lfpool_cache_release(), and free_object() */
inline release(m)
{
    d_step { held--; is_live[hand[held]] = false }
    if
    :: is_private[m] ->
        fast_push(m, hand[held]);
        if
        :: is_open -> is_open = false
        :: else -> pause(m); resume(m)
        fi
    :: else -> magazine_push(m, hand[held]); resume(m)
    fi;
    hand[held] = 0;
    store(DEMAND, held)
}

/* With all at rest, a further thief could reach every free object. */
inline audit()
{
    barrier();
    d_step {
        for (cache : 0 .. magazines - 1) {
            size = (control[cache].is_private ->
                    pushed[cache] - popped[cache] : control[cache].count);
            for (position : 0 .. size - 1) {
                object = memory[ENTRY(cache, position)];
                promise(no_duplicate, object != 0 && !is_live[object]);
                is_live[object] = true
            }
        }
        promise(no_loss, is_live[1] && is_live[2])
    }
}

init
{
    byte me = OWNER;
    Control seen;
    bool won, is_open, is_private[MOST_MAGAZINES];
    byte popped[MOST_MAGAZINES], pushed[MOST_MAGAZINES]; /* what its own loads of them would give */
    byte hand[OBJECTS + 1], held, calls, cache, object, size, position;

    c_code { SETTINGS(READ) };

    /* It begins with one object in hand, and the other in its first cache. */
    atomic {
        hand[0] = 1; held = 1; is_live[1] = true; demand[OWNER] = 1;
        magazine_push(0, 2);
        for (cache : 0 .. magazines - 1) {
            resume(cache)
        }
        cache = 0;
        run hardware(OWNER);
        for (position : 1 .. thieves) {
            run hardware(position);
            run thief(position)
        }
        position = 0
    }

    for (calls : 1 .. owner_calls) {
        /* A juggler releases into one cache and acquires from the other, to and fro. That takes
         * more calls to fool a survey than a free choice of them could be checked for. */
        if
        :: juggles -> cache = 1 - calls / 2 % 2
        :: !juggles -> cache = 0
        :: !juggles && magazines > 1 -> cache = 1
        fi;
        if
        :: held < (juggles -> 1 : OBJECTS) -> acquire(cache)
        :: held > 0 -> release(cache)
        :: break
        fi;
        cache = 0
    }
    calls = 0;
    cache = 0;
    finished == thieves;
    audit()
}
