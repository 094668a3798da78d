/* The plain kind of pool. core/kind.h says what each call does. */
#ifndef LFP_PLAIN_H
#define LFP_PLAIN_H

#include "../core/kind.h"
#include "magazine_cache.h"

extern const lfp_kind lfp_plain_kind;

/* The slow path of an acquire, whose pop is still announced if the caller has a cache. */
void *lfp_plain_acquire(lfp_caller caller);
lfpool_result lfp_plain_acquire_n(lfp_caller caller, void **out, size_t count);

lfpool_result lfp_plain_release(lfp_caller caller, void *object);

/* Releases leading objects for as long as the fast path accepts them, and returns how many. The
 * cache has a `release_map`. */
size_t lfp_plain_release_leading(lfpool_cache *cache, void *const *objects, size_t count);

size_t lfp_plain_end_all(lfpool *pool);
void lfp_plain_reset_all(lfpool *pool);
void lfp_plain_free_all(lfpool *pool);

bool lfp_plain_find_stretch(const lfpool *pool, size_t part, size_t parts, size_t from,
                            lfpool_stretch *found);
void lfp_plain_visit_live(const lfpool *pool, lfp_visitor *visit, void *context);

lfp_counts lfp_plain_cache_counts(const lfpool_cache *base);

#endif
