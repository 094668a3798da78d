/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_MALLOCS = 8 };

enum filter { BY_SUITE, BY_WORKLOAD, BY_PEER, BY_SIZE, BY_LIVE, BY_THREADS, FILTERS };

extern struct options {
    const char *filters[FILTERS]; /* lists with commas; NULL lets everything through */
    const char **mallocs;         /* NULL, or an array that ends with NULL */
    const char *home;             /* where the runners and traces are */
    const char *out;
    size_t passes, samples, sample_us, far_ns, many, time_limit, percentile;
    int lists, is_brief, bars_huge_pages, has_extra_peers, has_other_build;
} options;

extern const char *const filter_names[FILTERS];

void read_options(int argc, const char **argv);

bool is_filtered(void);

/* Whether `word` is an item of a list with commas. A NULL list has no items. */
bool is_listed(const char *list, const char *word);

#endif
