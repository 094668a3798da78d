#include "usher.h"

#include "bits.h"
#include "os.h"

#define ROW_SIZE ((size_t)LFP_INLINE_SEATS * LFP_SEAT_SIZE)

static size_t offset_of_seat(size_t seat)
{
    return seat && seat < LFP_INLINE_SEATS ? lfp_usher_row() * ROW_SIZE + seat * LFP_SEAT_SIZE : 0;
}

static size_t own_offset(void)
{
    return offset_of_seat(lfp_os_thread_word());
}

#ifdef LFPOOL_HAS_THREAD_POINTER

_Static_assert(LFP_SEAT_ROWS <= (1 << LFPOOL_OFFSET_BITS) / ROW_SIZE, "offsets must fit");

/* Assembly in detail/seat.h names it, which link-time optimisation cannot see. It is exported, but
 * never merged with another copy's. */
__attribute__((visibility("protected"))) LFP_KEEP _Thread_local size_t lfpool_detail_seat_offset;

static lfpool_word directory[1 << LFPOOL_DIRECTORY_BITS];

const lfpool_usher lfp_own_usher = {directory, own_offset};

size_t lfp_usher_row(void)
{
    /* The first answer stands, though an earlier copy be unloaded. Relaxed: it publishes nothing.
     */
    static _Atomic(size_t) row_plus_one;
    size_t unknown = 0;
    if (!LFPOOL_LOAD(&row_plus_one, relaxed))
        LFPOOL_CAS(&row_plus_one, &unknown, lfp_os_is_first_copy() ? 1U : 2U, relaxed, relaxed);
    return LFPOOL_LOAD(&row_plus_one, relaxed) - 1;
}

/* An offset of 0 takes the thread out. */
static void list_own_offset(size_t offset)
{
    uint64_t key = lfpool_thread_key();
    lfpool_word *place = lfpool_directory_place(directory, key);
    /* Relaxed: it publishes nothing, as other threads only compare it with their own key. */
    uint64_t seen = LFPOOL_LOAD(place, relaxed);
    if (seen == 0 || (seen - key) >> LFPOOL_OFFSET_BITS == 0)
        LFPOOL_CAS(place, &seen, offset ? key + offset : 0, relaxed, relaxed);
}

/* Out of line, as a caller may be in a fiber that moves: see detail/seat.h. */
LFP_NOINLINE void lfp_usher_set_seat(size_t seat)
{
    lfp_os_set_thread_word(seat);
    size_t offset = offset_of_seat(seat);
    if (lfp_usher_row() == 0)
        lfpool_detail_seat_offset = offset;
    list_own_offset(offset);
}

size_t lfp_usher_inherited_seat(void)
{
    size_t offset;
    return lfpool_directory_find(directory, &offset) ? offset % ROW_SIZE / LFP_SEAT_SIZE : 0;
}

void lfp_usher_forget_other_threads(void)
{
    /* Relaxed: the child has one thread. Reading first copies no page in vain. */
    for (size_t place = 0; place < 1 << LFPOOL_DIRECTORY_BITS; place++)
        if (LFPOOL_LOAD(&directory[place], relaxed))
            LFPOOL_STORE(&directory[place], 0, relaxed);
    list_own_offset(own_offset());
}

#else

const lfpool_usher lfp_own_usher = {NULL, own_offset};

size_t lfp_usher_row(void)
{
    return 0;
}

void lfp_usher_set_seat(size_t seat)
{
    lfp_os_set_thread_word(seat);
}

size_t lfp_usher_inherited_seat(void)
{
    return 0;
}

void lfp_usher_forget_other_threads(void)
{
}

#endif
