/* Parses a scenario's scripts, and plays them phase by phase. */
#include "script.h"

#include <string.h>

#include "actions.h"
#include "cells.h"
#include "ledger.h"
#include "memory.h"
#include "trace.h"
#include "world.h"

enum { MOST_PHASES = 4, MOST_ACTIONS = 32 };

typedef struct phase {
    unsigned cast;                                  /* the set of threads that act in it */
    const action *parts[THREADS][MOST_ACTIONS + 1]; /* each ends in NULL */
} phase;

static const scenario *loaded;
static phase phases[MOST_PHASES];
static const phase *current;
static bool syncs_in_race; /* so a probe's acquires could overlap a sync point */

static void load_part(int thread, const char *text)
{
    phase *into = phases;
    for (size_t count = 0, length; *(text += strspn(text, " ")); text += length) {
        length = strcspn(text, " ");
        if (*text == '|') {
            EXPECT(++into < phases + MOST_PHASES, "the script has too many phases");
            count = 0;
            continue;
        }
        const action *named = action_named(text, length);
        EXPECT(named && count < MOST_ACTIONS, "the script cannot go on with: %s", text);
        into->parts[thread][count++] = named;
        syncs_in_race |= into > phases && action_is_sync_point(named);
        into->cast |= 1U << thread;
    }
}

void script_load(const scenario *chosen)
{
    loaded = chosen;
    syncs_in_race = false;
    memset(phases, 0, sizeof phases);
    cells_reset();
    for (int thread = 1; thread < THREADS && chosen->scripts[thread - 1]; thread++)
        load_part(thread, chosen->scripts[thread - 1]);
}

static void play_part(void)
{
    if (running == 0) {
        trace_note(running, "probe");
        actions_probe();
    }
    const action *const *part = current->parts[running];
    for (const action *const *next = part; *next; next++) {
        /* The ledger sees where calls begin and end, so that is always worth a preemption. */
        if (is_racing && next != part)
            threads_step(STEP_SHARED);
        trace_note(running, (*next)->name);
        (*next)->perform();
    }
}

void script_run(void)
{
    memory_reset();
    threads_reset();
    actions_begin(loaded);
    world.forbids_probe |= syncs_in_race;
    for (current = phases; current < phases + MOST_PHASES; current++) {
        ledger_begin_phase();
        if (current > phases && current->cast & (current->cast - 1)) {
            world.has_overlapped = loaded->is_late;
            threads_race(current->cast, play_part);
            continue;
        }
        for (int thread = 1; thread < THREADS; thread++) {
            running = thread;
            play_part();
        }
    }
    running = 0;
    trace_note(running, "audit");
    actions_audit();
}
