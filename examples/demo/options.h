/* The options that the demo and the viewer share. Bad ones end the program with status 2. */
#ifndef DEMO_OPTIONS_H
#define DEMO_OPTIONS_H

#include <popt.h>

#include "game.h"

struct options {
    size_t workers;
    struct world world; /* of a new game */
    bool prewarm, has_bullets, has_seed;
    char *load, *save; /* paths, or NULL */
};

/* `own` lists the program's other options. */
struct options options_parse(int argc, const char **argv, struct poptOption *own);
void options_free(struct options *options);

size_t options_in_range(const char *name, long long value, long long least, long long most);

/* Starts or loads the game that the options describe, on lfpool. */
struct game *options_start_on_pools(const struct options *options);

#endif
