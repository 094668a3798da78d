/* glibc's malloc, or that of any library that replaces it. */
#include <stdlib.h>

#define HEAP_ENTRY malloc
#define heap_allocate(size) malloc(size)
#define heap_free(object) free(object)
#define heap_free_sized(object, size) ((void)(size), free(object))

#include "heap.h"
