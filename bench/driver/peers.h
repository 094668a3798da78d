/* Who is measured. A peer is a column of the tables: a rival, or one way of using lfpool. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "options.h"

enum { MOST_PEERS = 48 + MOST_MALLOCS };

struct peer {
    const char *name;
    const char *family;  /* a name for several peers at once */
    const char *adapter; /* picks the runner, or the code within a suite's only runner */
    const char *variant; /* may be NULL */
    const char *library; /* the malloc to preload; may be NULL */
    bool needs_balance;  /* each thread must release as many objects as it acquires */
};

/* Ends with a NULL name. */
extern struct peer peers[MOST_PEERS + 1];

void add_peers_from_options(void);

/* Whether a list with commas has the peer's name or its family. */
bool lists_peer(const char *list, const struct peer *peer);

#endif
