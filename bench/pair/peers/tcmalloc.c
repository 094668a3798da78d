/* gperftools' tcmalloc, with its sized free. */
#include <gperftools/tcmalloc.h>

#pragma weak tc_malloc
#pragma weak tc_free
#pragma weak tc_free_sized

#define HEAP_ENTRY tc_malloc
#define heap_allocate(size) tc_malloc(size)
#define heap_free(object) tc_free(object)
#define heap_free_sized(object, size) tc_free_sized(object, size)

#include "heap.h"
