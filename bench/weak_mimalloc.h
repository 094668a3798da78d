/* mimalloc, by its own names, as not every build of it replaces malloc. The names are left for the
 * preloaded library to define, so that one runner serves every version. */
#ifndef BENCH_WEAK_MIMALLOC_H
#define BENCH_WEAK_MIMALLOC_H

#include <mimalloc.h>

#pragma weak mi_malloc
#pragma weak mi_malloc_small
#pragma weak mi_realloc
#pragma weak mi_free

#endif
