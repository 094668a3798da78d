/* Tells the user of a mistake: by on_misuse, or else, the first time, by a line on stderr. */
#ifndef LFP_MISUSE_H
#define LFP_MISUSE_H

#include "base.h"

/* Both return `why`. The pool is const to its callers, some of which only look things up. */
lfpool_result lfp_report_misuse(const lfpool *pool, lfpool_result why, const void *object);

/* The same for a release, which is counted too. */
lfpool_result lfp_refuse_release(lfpool *pool, lfpool_result why, const void *object);

#endif
