/* Collects the rows and peers that pass the filters. */
#define _GNU_SOURCE
#include "plan.h"

#include "../support.h"

#include <sched.h>
#include <string.h>

struct row rows[MOST_ROWS];
size_t row_count;

static const struct suite *current_suite;

size_t count_cores(void)
{
    cpu_set_t allowed;
    REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    return (size_t)CPU_COUNT(&allowed);
}

static bool passes(enum filter filter, const char *word)
{
    return !options.filters[filter] || is_listed(options.filters[filter], word);
}

static bool row_passes(const struct job *job)
{
    return passes(BY_SUITE, current_suite->name) && passes(BY_WORKLOAD, job->workload) &&
           passes(BY_SIZE, text("%zu", job->size)) &&
           passes(BY_LIVE, text("%zu", job->live * job->threads)) &&
           passes(BY_THREADS, text("%zu", job->threads));
}

static bool takes_part(const struct peer *peer, const struct job *job)
{
    const char *filter = options.filters[BY_PEER];
    bool is_balanced = job->threads == 1 || !is_listed("handoff,replay", job->workload);
    return (!filter || lists_peer(filter, peer)) && (is_balanced || !peer->needs_balance);
}

static bool is_slow_variation(const struct job *job)
{
    const struct row *last = row_count ? &rows[row_count - 1] : NULL;
    return last && last->suite == current_suite && is_same(last->job.workload, job->workload) &&
           (job->path[0] || is_listed(PAIR_RUNNERS "," CONTAINERS, current_suite->runner));
}

void add_row_for(const char *only_peers, struct job job, const char *label)
{
    if (!row_passes(&job) || (options.is_brief && is_slow_variation(&job)))
        return;
    if (row_count == MOST_ROWS)
        die("more than %d rows", MOST_ROWS);
    struct row *row = &rows[row_count];
    *row = (struct row){current_suite, label, .job = job};
    for (const struct peer *peer = peers; peer->name; peer++)
        if (lists_peer(only_peers, peer) && takes_part(peer, &job))
            row->series[row->series_count++].peer = peer;
    row_count += row->series_count > 0;
}

void add_row(struct job job, const char *label)
{
    add_row_for(current_suite->peers, job, label);
}

void add_slow_row(struct job job, const char *label)
{
    size_t place = row_count;
    add_row(job, label);
    if (row_count > place)
        rows[place].is_slow = true;
}

static void add_all_rows(const struct suite *all)
{
    row_count = 0;
    for (current_suite = all; current_suite->name; current_suite++)
        current_suite->add_rows();
}

/* A misspelt item would otherwise leave rows out in silence. */
static void check_each_item(const struct suite *all, enum filter filter)
{
    const char *whole = options.filters[filter];
    for (char *rest = text("%s", whole), *item; (item = strsep(&rest, ",")) != NULL;) {
        options.filters[filter] = item;
        add_all_rows(all);
        if (row_count == 0)
            die("nothing that passes the filters has the %s '%s'; --list alone shows all rows",
                filter_names[filter], item);
    }
    options.filters[filter] = whole;
}

void make_plan(const struct suite *all)
{
    const char *given[FILTERS];
    memcpy(given, options.filters, sizeof given);
    memset(options.filters, 0, sizeof given);
    for (enum filter filter = 0; filter < FILTERS; filter++) {
        options.filters[filter] = given[filter];
        if (given[filter])
            check_each_item(all, filter);
    }
    add_all_rows(all);
}
