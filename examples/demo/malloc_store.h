/* The store on malloc, for comparison. */
#ifndef DEMO_MALLOC_STORE_H
#define DEMO_MALLOC_STORE_H

#include "store.h"

struct store *malloc_store_create(const struct world *world);

#endif
