/* mimalloc, through its call for small objects where that applies. */
#include "../../weak_mimalloc.h"

#define HEAP_ENTRY mi_malloc_small
#define heap_allocate(size)                                                                        \
    (__builtin_expect((size) <= MI_SMALL_SIZE_MAX, 1) ? mi_malloc_small(size) : mi_malloc(size))
#define heap_free(object) mi_free(object)
#define heap_free_sized(object, size) ((void)(size), mi_free(object))

#include "heap.h"
