#include "seat.h"

#include "os.h"
#include "usher.h"

enum { SEAT_TAKEN = 1, SEAT_PIN = 2 };

/* So that most programs leave nothing mapped when they unload the library. */
#define STATIC_SEATS_LOG2 12
#define STATIC_SEATS (1 << STATIC_SEATS_LOG2)

static size_t take_own_seat(void);

static _Atomic(size_t) static_words[STATIC_SEATS];
static lfp_seats own_seats = {
    .take_own = take_own_seat,
    .words.shape = {.element_size = sizeof static_words[0],
                    .first_count = STATIC_SEATS,
                    .borrowed = static_words,
                    .limit = LFP_TABLE_LIMIT},
    .words.second_log2 = STATIC_SEATS_LOG2,
    .words.count = STATIC_SEATS,
    .words.blocks = {(char *)static_words},
};

/* The OS's thread word holds the thread's seat, or this. */
#define HAS_VACATED SIZE_MAX

static _Atomic(size_t) *seat_word(const lfp_seats *seats, size_t seat)
{
    return lfp_table_at(&seats->words, seat);
}

static void vacate_seat(size_t seat)
{
    /* Release: pairs with the acquires in lfp_seat_is_vacant() and take_free_seat(), so the
     * thread's caches pass on whole. */
    LFPOOL_RMW(fetch_sub, seat_word(&own_seats, seat), SEAT_TAKEN, release);
    /* Release: pairs with lfp_seats_vacated(). */
    LFPOOL_RMW(fetch_add, &own_seats.vacancies, 1, release);
}

static void vacate_own_seat(void)
{
    size_t seat = lfp_os_thread_word();
    if (seat == 0 || seat == HAS_VACATED)
        return;
    lfp_usher_set_seat(HAS_VACATED);
    vacate_seat(seat);
}

/* In a forked child, every other thread is as good as exited. */
static void vacate_other_seats(void)
{
    size_t own = lfp_os_thread_word();
    for (size_t seat = 1; seat < lfp_table_count(&own_seats.words); seat++)
        if (seat != own && !lfp_seat_is_vacant(&own_seats, seat))
            vacate_seat(seat);
    /* A thread may have been halfway through vacate_seat(). Relaxed: the child has one thread. */
    LFPOOL_RMW(fetch_add, &own_seats.vacancies, 1, relaxed);
    lfp_usher_forget_other_threads();
}

#ifndef _WIN32
/* At load, so that the fork handler runs before the program's, which may start threads; and as a
 * forked child may find the loader's lock held. Create repeats both, in case it comes first. */
__attribute__((constructor(101))) static void prepare_for_forks(void)
{
    lfp_os_watch_forks(vacate_other_seats);
    lfp_usher_row();
}
#endif

lfp_seats *lfp_seats_prepare(void)
{
    bool is_ready = lfp_os_watch_forks(vacate_other_seats) && lfp_os_watch_prepare(vacate_own_seat);
    return is_ready ? &own_seats : NULL;
}

static size_t take_free_seat(void)
{
    for (size_t seat = 1; lfp_table_extend(&own_seats.words, seat + 1); seat++) {
        _Atomic(size_t) *word = seat_word(&own_seats, seat);
        size_t free_seat = 0;
        /* Acquire: pairs with the releases in vacate_seat() and lfp_seat_unpin(). */
        if (LFPOOL_LOAD(word, relaxed) == 0 &&
            LFPOOL_CAS(word, &free_seat, (size_t)SEAT_TAKEN, acquire, relaxed))
            return seat;
    }
    return 0;
}

static size_t take_own_seat(void)
{
    size_t own = lfp_os_thread_word();
    if (own || !lfp_os_watch_thread())
        return own == HAS_VACATED ? 0 : own;
    /* A thread that first came in its last exit destructor has left its seat taken. */
    own = lfp_usher_inherited_seat();
    if (!own)
        own = take_free_seat();
    lfp_usher_set_seat(own);
    return own;
}

void lfp_seat_pin(lfp_seats *seats, size_t seat)
{
    /* Relaxed: the caller has the seat, so nobody can take it meanwhile. */
    LFPOOL_RMW(fetch_add, seat_word(seats, seat), SEAT_PIN, relaxed);
}

void lfp_seat_unpin(lfp_seats *seats, size_t seat)
{
    /* Release: pairs with the acquire in take_free_seat(), so the flushed cache passes on whole. */
    LFPOOL_RMW(fetch_sub, seat_word(seats, seat), SEAT_PIN, release);
}

bool lfp_seat_is_vacant(const lfp_seats *seats, size_t seat)
{
    /* Acquire: pairs with the release in vacate_seat(). */
    return !(LFPOOL_LOAD(seat_word(seats, seat), acquire) & SEAT_TAKEN);
}
