/* Schedules, and the search through them.
 *
 * Left alone, a thread runs to its end, the lowest goes next, and each load reads the newest store.
 * A schedule lists the turns at which a run departs from that. Each run offers the turns that it
 * could have taken after its last one, and the search tries every one that the bound allows. */
#ifndef EXPLORER_SCHEDULE_H
#define EXPLORER_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Each is its letter in a printed schedule. */
typedef enum turn_kind {
    TURN_NEXT = 'n',    /* thread `value` goes next; free, as the last one ended or yielded */
    TURN_PREEMPT = 'p', /* thread `value` takes over */
    TURN_STALE = 's',   /* a load misses the newest `value` stores, or a store slips under one */
    TURN_FREEZE = 'f',  /* the thread stops until all others have finished */
} turn_kind;

typedef struct turn {
    unsigned moment, value;
    turn_kind kind;
    bool is_new; /* no earlier pass of the search offered it */
} turn;

typedef struct search {
    void (*run)(void);
    /* Called between passes. True if the runs have found more places that are worth a turn. */
    bool (*learn)(void);
    unsigned bound; /* on preemptions and stale loads together */
    bool freezes;   /* one freeze as well, and no stale loads */
    bool never_preempts;
} search;

/* Returns how many different schedules it ran; if it freezes, how many with a freeze. */
size_t schedule_search(const search *wanted);

/* False if `text` is not what schedule_print() writes. */
bool schedule_replay(const char *text, void (*run)(void));
void schedule_print(FILE *stream);

/* For a run: begins a moment of choice, and returns the schedule's turn for it, or NULL. */
const turn *schedule_next_moment(void);

/* Whether the search wants to hear of such turns at this moment. */
bool schedule_wants(turn_kind kind);
void schedule_offer(turn_kind kind, unsigned value, bool is_new);

#endif
