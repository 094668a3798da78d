/* Shows the inline code of detail/seat.h to the calling thread's cache.
 *
 * A process may hold several copies of the library, in plugins, and each numbers threads in its own
 * way. Code that asks a pool's usher gets the numbers of the copy that made the pool. Code that
 * reads TLS directly cannot spare that load. So only the first copy in the process fills its TLS,
 * and the others put their caches in a second row, which leaves the first row closed. */
#ifndef LFP_USHER_H
#define LFP_USHER_H

#include <lfpool/detail/seat.h>

/* The seats of a row; later ones have no inline fast path. Seat 0 means none. */
#define LFP_INLINE_SEATS 256

/* The bytes of a cache, and so from one seat's offset to the next. */
#define LFP_SEAT_SIZE 256

#ifdef LFPOOL_HAS_THREAD_POINTER
#define LFP_SEAT_ROWS 2
#else
#define LFP_SEAT_ROWS 1
#endif

/* This copy's usher, and its row. */
extern const lfpool_usher lfp_own_usher;
size_t lfp_usher_row(void);

/* Sets the OS's thread word to the calling thread's seat, and tells the inline code. */
void lfp_usher_set_seat(size_t seat);

/* The seat of an earlier thread at this one's address, whose exit went unseen; or 0. */
size_t lfp_usher_inherited_seat(void);

/* For the child of a fork. */
void lfp_usher_forget_other_threads(void);

#endif
