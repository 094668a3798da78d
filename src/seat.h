/* Seats: small numbers for threads, the same in every pool.
 *
 * A thread's exit only vacates its seat, and touches no pool, so it cannot race with a destroy or a
 * sync point. Each pool in which the seat has a cache pins it, until that pool has taken the cached
 * objects back. Only then may another thread have the seat. */
#ifndef LFP_SEAT_H
#define LFP_SEAT_H

#include "table.h"

/* The seats of one copy of the library. A process may hold several, in plugins, so each pool names
 * those of the copy that made it, and other copies' code goes through that. */
typedef struct lfp_seats {
    size_t (*take_own)(void); /* see lfp_seat_take() */
    _Atomic(size_t) pools;    /* that use these seats */
    _Atomic(size_t) vacancies;
    lfp_table words;
} lfp_seats;

/* This copy's seats, or NULL if the system cannot report the exit of threads. */
lfp_seats *lfp_seats_prepare(void);

/* The calling thread's seat, which it takes if need be. 0 if it has vacated one already, as nothing
 * would vacate another; or if memory runs out. */
static inline size_t lfp_seat_take(const lfp_seats *seats)
{
    return seats->take_own();
}

void lfp_seat_pin(lfp_seats *seats, size_t seat);
void lfp_seat_unpin(lfp_seats *seats, size_t seat);
bool lfp_seat_is_vacant(const lfp_seats *seats, size_t seat);

/* How many seats have ever been vacated. */
static inline size_t lfp_seats_vacated(const lfp_seats *seats)
{
    /* Acquire: pairs with the release in vacate_seat(), so those seats are seen vacant. */
    return LFPOOL_LOAD(&seats->vacancies, acquire);
}

#endif
