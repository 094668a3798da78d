/* What a run measures: suites of rows, each row with a series of samples for each of its peers. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "../protocol.h"
#include "peers.h"

/* One table of a suite's results. */
struct view {
    const char *title;
    enum metric metric;
    double unit; /* the ns or bytes that make 1 in the table */
};

struct suite {
    const char *name;
    void (*add_rows)(void);
    const char *runner;   /* a program, or with a final slash a directory of one for each adapter */
    const char *peers;    /* a list with commas */
    const char *rivals;   /* those of them that lfpool wins or loses against; may be NULL */
    struct view views[2]; /* the second may have no title */
    bool is_thorough;     /* it gets more samples than the others */
};

struct series {
    const struct peer *peer;
    struct sample *samples;
    size_t count;
};

struct row {
    const struct suite *suite;
    const char *label;
    struct job job;
    struct series series[MOST_PEERS];
    size_t series_count;
    bool is_slow; /* one sample from each process, and if the row is large, only one process */
};

#define FRAME_RUNNERS "frame/stores/"
#define PAIR_RUNNERS "pair/peers/"
#define CONTAINERS "containers/containers"
#define LAB "lab/lab"

enum { MOST_ROWS = 512, FEW = 1000 };

extern struct row rows[MOST_ROWS];
extern size_t row_count;

/* Fills `rows` with those of the suites that pass the filters. The suites end with a NULL name. */
void make_plan(const struct suite *all);

/* For a suite's add_rows(). The last leaves out the peers that are not in its list. */
void add_row(struct job job, const char *label);
void add_slow_row(struct job job, const char *label);
void add_row_for(const char *only_peers, struct job job, const char *label);

/* The cores that this process may use. */
size_t count_cores(void);

#endif
