/* What happens to an object at each end of its life, in either kind of pool. */
#ifndef LFP_HOOKS_H
#define LFP_HOOKS_H

#include <string.h>

#include "../os/sanitizers.h"
#include "base.h"

/* Whether lfp_prepare() or lfp_activate() has anything to do. */
static inline bool lfp_needs_preparing(const lfpool *pool)
{
    return pool->must_reveal || pool->config.prototype || pool->config.activate;
}

/* Readies an object's bytes for its new owner. */
static inline void lfp_prepare(const lfpool *pool, void *object)
{
    if (pool->must_reveal)
        lfp_annotate_reveal(object, pool->config.object_size);
    if (pool->config.prototype)
        memcpy(object, pool->config.prototype, pool->config.object_size);
}

/* Comes last in an acquire, when the cache is done with, because the hook may move its fiber. */
static inline void lfp_activate(const lfpool *pool, void *const *objects, size_t count)
{
    if (pool->config.activate)
        for (size_t i = 0; i < count; i++)
            pool->config.activate(objects[i], pool->config.context);
}

static inline void lfp_reset(const lfpool *pool, void *object)
{
    if (pool->config.reset)
        pool->config.reset(object, pool->config.context);
}

/* Has a sanitizer report any use of an object that is about to be free. */
static inline void lfp_hide(const lfpool *pool, void *object)
{
    if (pool->is_watched)
        lfp_annotate_hide(object, pool->config.object_size);
}

#endif
