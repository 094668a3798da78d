/* jemalloc, whose fast paths are malloc and the sized sdallocx. */
#include <jemalloc/jemalloc.h>

#pragma weak sdallocx

#define HEAP_ENTRY malloc
#define heap_allocate(size) malloc(size)
#define heap_free(object) free(object)
#define heap_free_sized(object, size) sdallocx(object, size, 0)

#include "heap.h"
