/* lfpool through LFPOOL_TYPED. The workloads use an object's first word only. */
#include "lfpool_setup.h"

LFPOOL_TYPED(word, uint64_t);

typedef word_pool *peer_local;

INLINE peer_local peer_attach(const struct scene *scene)
{
    (void)scene;
    return (word_pool *)the_pool;
}

#define CALL(name) word_pool_##name
#include "lfpool_calls.h"
