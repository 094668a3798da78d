/* The forms in which the results come out. The first four are Markdown. */
#ifndef BENCH_REPORTS_H
#define BENCH_REPORTS_H

#include <stdio.h>

/* Each suite's figures. */
void write_tables(FILE *out);

/* Every row in which a rival beats lfpool. */
void write_losses(FILE *out);

/* By how much lfpool wins or loses against each rival, on average. The headline is a shorter form.
 */
void write_summary(FILE *out);
void write_headline(FILE *out);

/* Every sample of every row. */
void write_json(FILE *out);

/* Has gnuplot draw bench-frame.png and bench-pair.png, in the current directory. */
void draw_charts(void);

#endif
