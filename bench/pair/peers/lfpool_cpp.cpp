/* lfpool through lfpool.hpp, which has no bulk calls of its own. It is compiled twice: with
 * WITH_DESTRUCTOR, the objects have a destructor that does nothing but cannot be left out. */
#include "../peer.h"

#include <lfpool/lfpool.hpp>
#include <optional>

struct bullet {
    uint64_t words[8];
#ifdef WITH_DESTRUCTOR
    ~bullet()
    {
        __asm__ volatile("");
    }
#endif
};

using peer_local = lfp::pool<bullet> *;

static std::optional<lfp::pool<bullet>> bullets;

void peer_load(const struct scene *scene)
{
    if (scene->job.size != sizeof(bullet))
        die("the C++ pool's objects have %zu bytes", sizeof(bullet));
}

void peer_open(const struct scene * /* scene */)
{
    bullets.emplace();
}

void peer_close()
{
    if (bullets->stats().in_use != 0)
        die("released objects were still live");
}

INLINE peer_local peer_attach(const struct scene * /* scene */)
{
    return &*bullets;
}

/* As in C, the object is left for the workload to write. */
INLINE void *peer_acquire(peer_local pool)
{
    return pool->acquire_for_overwrite();
}

INLINE void peer_release(peer_local pool, void *object)
{
    pool->release(static_cast<bullet *>(object));
}

/* The C calls would run no constructor, so they serve only the trivial type. */
#ifndef WITH_DESTRUCTOR
#define PEER_HAS_BULK

INLINE bool peer_acquire_n(peer_local pool, void **objects, size_t count)
{
    return lfpool_acquire_n(pool->untyped(), objects, count) == LFPOOL_OK;
}

INLINE void peer_release_n(peer_local pool, void **objects, size_t count)
{
    lfpool_release_n(pool->untyped(), objects, count);
}
#endif

#include "../workloads.h"
