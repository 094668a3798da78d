/* How every workload acquires and releases. It writes a mark, which is a serial number, to each
 * object that it acquires, and reads the mark before the release. Included after an adapter, as C
 * or C++. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "peer.h"

/* A worker's hot state, as a local variable that the compiler keeps in registers. */
struct caller {
    peer_local local;
    uint64_t mark, marks_read;
    struct latency *latency; /* a constant NULL in the loops that measure speed */
};

#ifndef PEER_HAS_BULK
INLINE bool peer_acquire_n(peer_local local, void **objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        objects[i] = peer_acquire(local);
        if (!objects[i])
            return false;
    }
    return true;
}

INLINE void peer_release_n(peer_local local, void **objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        peer_release(local, objects[i]);
}
#endif

INLINE uint64_t call_begins(const struct caller *caller)
{
    return caller->latency ? now_ns() : 0;
}

INLINE void call_ends(struct caller *caller, uint64_t began)
{
    if (caller->latency)
        latency_record(caller->latency, began);
}

/* Stands for the user's code: the compiler must assume that it changed any memory and the pointer,
 * so it can neither drop a call nor carry a peer's state from one call to the next. */
INLINE void *opaque(void *object)
{
    __asm__ volatile("" : "+r"(object) : : "memory");
    return object;
}

INLINE void require(bool acquired)
{
    if (__builtin_expect(!acquired, 0))
        die("the peer ran out of objects");
}

INLINE void *write_mark(struct caller *caller, void *object)
{
    *(uint64_t *)object = ++caller->mark;
    return opaque(object);
}

INLINE void *read_mark(struct caller *caller, void *object)
{
    object = opaque(object);
    caller->marks_read += *(uint64_t *)object;
    /* Without this, the compiler may put the addition off, and keep the mark on the stack. */
    __asm__("" : "+r"(caller->marks_read));
    return object;
}

INLINE void *take(struct caller *caller)
{
    uint64_t began = call_begins(caller);
    void *object = peer_acquire(caller->local);
    call_ends(caller, began);
    require(object != NULL);
    return write_mark(caller, object);
}

INLINE void give(struct caller *caller, void *object)
{
    object = read_mark(caller, object);
    uint64_t began = call_begins(caller);
    peer_release(caller->local, object);
    call_ends(caller, began);
}

INLINE void take_each(struct caller *caller, void **objects, size_t count)
{
    for (void **end = objects + count; objects != end; objects++)
        *objects = take(caller);
}

INLINE void give_each(struct caller *caller, void **objects, size_t count)
{
    for (void **end = objects + count; objects != end; objects++)
        give(caller, *objects);
}

INLINE void give_scattered(struct caller *caller, void **objects, const uint32_t *order,
                           size_t count)
{
    for (const uint32_t *end = order + count; order != end; order++)
        give(caller, objects[*order]);
}

INLINE void take_bulk(struct caller *caller, void **objects, size_t count)
{
    uint64_t began = call_begins(caller);
    require(peer_acquire_n(caller->local, objects, count));
    call_ends(caller, began);
    for (size_t i = 0; i < count; i++)
        write_mark(caller, objects[i]);
}

INLINE void give_bulk(struct caller *caller, void **objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        read_mark(caller, objects[i]);
    uint64_t began = call_begins(caller);
    peer_release_n(caller->local, objects, count);
    call_ends(caller, began);
}

#endif
