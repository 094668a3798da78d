/* Lists the rows that lfpool loses, with a line for each suite and rival. */
#include "../support.h"
#include "figures.h"
#include "markdown.h"
#include "reports.h"
#include "suites.h"

/* Such as "1.2x near, 1.5x far". It is empty unless the rounded ratio shows a loss. */
static const char *losses_in_row(const struct row *row, const char *ours, const char *theirs,
                                 enum metric metric)
{
    const char *losses = "";
    for (enum distance distance = NEAR; distance <= ANY_DISTANCE; distance++) {
        const char *ratio =
            number_text(figure(row, ours, metric, distance) / figure(row, theirs, metric, distance),
                        noise_of(row->suite, metric));
        if (!is_reported(row, metric, distance) || strtod(ratio, NULL) <= 1)
            continue;
        losses = text("%s%s%sx", losses, *losses ? ", " : "", ratio);
        if (has_distance(row) && metric != METRIC_BYTES)
            losses = text("%s %s", losses, distance_names[distance]);
    }
    return losses;
}

/* The mallocs share one line, which gives the best of them in each row. */
static void add_losses(struct table *table, const struct suite *suite, enum metric metric)
{
    static const char *const suffixes[METRICS] = {"", ", p99.9", ", worst", ", bytes"};
    bool has_mallocs = false;
    for (const struct peer *rival = peers; rival->name; rival++) {
        bool is_malloc = lists_peer("mallocs", rival);
        if (!lists_peer(suite->rivals, rival) || (is_malloc && has_mallocs))
            continue;
        has_mallocs |= is_malloc;
        const char *lost = "", *theirs = is_malloc ? "mallocs" : rival->name;
        for (const struct row *row = NULL; (row = next_row(suite, row)) != NULL;) {
            const char *losses = losses_in_row(row, counterpart(rival), theirs, metric);
            if (*losses)
                lost = text("%s%s%s: %s", lost, *lost ? "; " : "", row->label, losses);
        }
        if (*lost) {
            table_line(table, text("%s%s", suite->name, suffixes[metric]));
            table_cell(table, is_malloc ? "the best malloc" : rival->name);
            table_cell(table, lost);
        }
    }
}

void write_losses(FILE *out)
{
    struct table table = {.text_columns = 3, .is_unpadded = true};
    table_line(&table, "suite");
    table_cell(&table, "lost to");
    table_cell(&table, "rows, with lfpool's time or bytes over the rival's");
    for (const struct suite *suite = suites; suite->name; suite++)
        for (size_t i = 0; i < COUNT_OF(suite->views) && suite->views[i].title; i++)
            add_losses(&table, suite, suite->views[i].metric);
    table_print(&table, out);
}
