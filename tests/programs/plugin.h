/* A game module that holds lfpool, and has one pool. */
#ifndef PROGRAMS_PLUGIN_H
#define PROGRAMS_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The module exports one of these, as `plugin`. */
typedef struct plugin_calls {
    bool (*start)(void);
    void *(*own_pool)(void);
    void (*use)(size_t index, void *pool); /* a job for a crew */
    bool (*is_inline)(void *pool);         /* for the calling thread */
    uint64_t (*stop)(void); /* destroys the pool, and returns its count of releases */
} plugin_calls;

#endif
