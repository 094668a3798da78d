/* Creating and destroying pools, alone or as the members of a prefab set. */
#ifndef LFP_LIFECYCLE_H
#define LFP_LIFECYCLE_H

#include "core/kind.h"

lfpool_result lfp_create(const lfpool_config *config, lfp_membership membership, lfpool **out);

/* Destroys the pools together, so that a hook may release into any of them. Returns how many
 * objects were live. */
size_t lfp_destroy_together(lfpool *const *pools, size_t count);

#endif
