/* Draws the charts of the frame and of the pair, with gnuplot. */
#define _GNU_SOURCE
#include "../support.h"
#include "figures.h"
#include "reports.h"
#include "suites.h"

#include <err.h>
#include <math.h>

static const struct chart {
    const char *file, *suite, *title;
    const char *ours, *theirs; /* the peers that have bars */
    const char *baseline;      /* the peer whose speed is 1; NULL for millions a second */
} charts[] = {
    {"bench-frame.png", "frames", "A whole frame: speed, where a packed array's is 1",
     "lfpool,timers", "colony,entt,mimalloc,mimalloc3", "array"},
    {"bench-pair.png", "core", "Acquire and release: million pairs a second on each core",
     "lfpool,lfpool-cache", "mallocs,dpdk", NULL},
};

static const char style[] =
    "set terminal pngcairo noenhanced size 1200,340 font 'sans,11'\n"
    "set datafile separator tab\n"
    "set style data histogram\n"
    "set style histogram clustered gap 2\n"
    "set style fill solid noborder\n"
    "set boxwidth 0.9\n"
    "set border 1 linecolor '#888888'\n"
    "set grid ytics linetype 1 linecolor '#e4e4e4'\n"
    "set tics scale 0 nomirror textcolor 'black' font ',10'\n"
    "set key at screen 0.5,0.01 center bottom maxrows 1 reverse Left samplen 1\n";

static const char *const blues[] = {"#0b4f9e", "#4a9be8"};
static const char *const other_colours[] = {"#8c6d4f", "#e8a33d", "#b565a7", "#d1603d",
                                            "#4f9d69", "#4d4d4d", "#9a9a9a", "#c9c245"};

static double height(const struct chart *chart, const struct row *row, const struct peer *peer,
                     enum distance distance)
{
    double scale = chart->baseline ? figure(row, chart->baseline, METRIC_NS, distance) : 1000;
    bool is_drawn = lists_peer(chart->ours, peer) || lists_peer(chart->theirs, peer);
    if (!is_drawn || !is_complete(row, METRIC_NS, distance))
        return 0;
    return fmax(scale / figure(row, peer->name, METRIC_NS, distance), 0);
}

/* Writes a column for every peer. Returns the tallest bar. */
static double write_data(FILE *out, const struct chart *chart, enum distance distance)
{
    double tallest = 0;
    fprintf(out, "$%s << END\nrow", distance_names[distance]);
    for (const struct peer *peer = peers; peer->name; peer++)
        fprintf(out, "\t\"%s\"", peer->name);
    for (const struct row *row = NULL; (row = next_row(find_suite(chart->suite), row)) != NULL;) {
        fprintf(out, "\n%s", row->label);
        for (const struct peer *peer = peers; peer->name; peer++) {
            fprintf(out, "\t%f", height(chart, row, peer, distance));
            tallest = fmax(tallest, height(chart, row, peer, distance));
        }
    }
    fputs("\nEND\n", out);
    return tallest;
}

/* Its ratio is NaN if too few rows were seen at the distance for a panel. */
static struct mean rows_seen(const struct chart *chart, enum distance distance)
{
    return mean_ratio(find_suite(chart->suite), "lfpool", "lfpool", distance);
}

static void write_panel(FILE *out, const struct chart *chart, enum distance distance)
{
    const char *name = distance_names[distance];
    struct mean seen = rows_seen(chart, distance);
    fprintf(out, "set title '%s cores%s' offset 0,-0.8\nset xrange [-0.6:%zu - 0.4]\nplot", name,
            seen.rows_seen < seen.rows ? " (an empty place was not seen at this distance)" : "",
            seen.rows);
    size_t ours = 0, theirs = 0;
    for (const struct peer *peer = peers; peer->name; peer++) {
        const char *colour = lists_peer(chart->ours, peer) ? blues[ours++ % COUNT_OF(blues)]
                             : lists_peer(chart->theirs, peer)
                                 ? other_colours[theirs++ % COUNT_OF(other_colours)]
                                 : NULL;
        if (colour)
            fprintf(out, " $%s using %td:xtic(1) title columnheader linecolor '%s',", name,
                    peer - peers + 2, colour);
    }
    fputs("\nunset key\n", out);
}

static void draw(const struct chart *chart)
{
    FILE *out = popen("gnuplot", "w"); /* NOLINT(cert-env33-c): a constant command */
    if (!out)
        err(EXIT_FAILURE, "gnuplot");
    fprintf(out, "%sset output '%s'\n", style, chart->file);
    double tallest = fmax(write_data(out, chart, NEAR), 1);
    tallest = fmax(write_data(out, chart, FAR), tallest);
    fprintf(out, "set yrange [0:%f]\n", 1.05 * tallest);
    bool has_far = !isnan(rows_seen(chart, FAR).ratio);
    bool has_near = !isnan(rows_seen(chart, NEAR).ratio) || !has_far;
    fprintf(out,
            "set multiplot layout 1,%d margins 0.04,0.99,0.18,0.82 spacing 0.05 "
            "title \"%s (higher is better)\" font ',13'\n",
            has_near + has_far, chart->title);
    if (has_near)
        write_panel(out, chart, NEAR);
    if (has_far)
        write_panel(out, chart, FAR);
    if (pclose(out) != 0)
        die("gnuplot failed");
}

void draw_charts(void)
{
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        draw(&charts[i]);
}
