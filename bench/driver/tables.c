/* Writes a table for each view of each suite. */
#include "../support.h"
#include "figures.h"
#include "markdown.h"
#include "reports.h"
#include "suites.h"

#include <math.h>

static void add_heading(struct table *table, const struct suite *suite)
{
    table_line(table, suite->name);
    table_cell(table, "cores");
    for (const struct peer *peer = peers; peer->name; peer++)
        table_cell(table, peer->name);
    table_cell(table, "lead");
}

static void add_line(struct table *table, const struct row *row, const struct view *view,
                     enum distance distance, double noise)
{
    enum metric metric = view->metric;
    table_line(table, row->label);
    table_cell(table, has_distance(row) && metric != METRIC_BYTES ? distance_names[distance] : "");
    for (const struct peer *peer = peers; peer->name; peer++)
        table_cell(table,
                   number_text(figure(row, peer->name, metric, distance) / view->unit, noise));
    const struct peer *rival = closest_rival(row, metric, distance);
    if (rival)
        table_cell(table, text("%sx", number_text(lead_over(row, rival, metric, distance), noise)));
}

static void add_mean(struct table *table, const struct suite *suite, enum distance distance)
{
    struct mean own = mean_ratio(suite, "lfpool", "lfpool", distance);
    if (own.rows < 2 || isnan(own.ratio))
        return;
    table_line(table, own.rows_seen == own.rows ? "mean, over lfpool"
                                                : text("mean of %zu, over lfpool", own.rows_seen));
    table_cell(table, distance == ANY_DISTANCE ? "" : distance_names[distance]);
    for (const struct peer *peer = peers; peer->name; peer++) {
        struct mean mean = mean_ratio(suite, peer->name, "lfpool", distance);
        table_cell(table,
                   isnan(mean.ratio) ? "" : text("%sx", number_text(mean.ratio, mean.noise)));
    }
}

static void write_table(FILE *out, const struct suite *suite, const struct view *view)
{
    struct table table = {.text_columns = 2};
    double noise = noise_of(suite, view->metric);
    bool has_distances = false;
    add_heading(&table, suite);
    for (const struct row *row = NULL; (row = next_row(suite, row)) != NULL;) {
        has_distances |= has_distance(row);
        for (enum distance distance = NEAR; distance <= ANY_DISTANCE; distance++)
            if (is_reported(row, view->metric, distance))
                add_line(&table, row, view, distance, noise);
    }
    for (enum distance distance = NEAR; distance <= ANY_DISTANCE; distance++)
        if (view->metric == METRIC_NS && has_distances == (distance != ANY_DISTANCE))
            add_mean(&table, suite, distance);
    fprintf(out, "## %s\n\n", view->title);
    if (!isnan(noise))
        fprintf(out, "Noise: %s.\n\n", percent_text(noise));
    table_print(&table, out);
}

void write_tables(FILE *out)
{
    for (const struct suite *suite = suites; suite->name; suite++)
        for (size_t i = 0; i < COUNT_OF(suite->views); i++)
            if (suite->views[i].title && next_row(suite, NULL))
                write_table(out, suite, &suite->views[i]);
}
