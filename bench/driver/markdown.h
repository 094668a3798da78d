/* Markdown tables, padded so that they read well on a terminal too. */
#ifndef BENCH_MARKDOWN_H
#define BENCH_MARKDOWN_H

#include "plan.h"

#include <stdio.h>

enum { MOST_COLUMNS = MOST_PEERS + 4 };

/* Its first line is the heading. Begin with zeros. */
struct table {
    const char *(*lines)[MOST_COLUMNS];
    size_t line_count, column;
    size_t text_columns; /* how many are aligned to the left; the first always is */
    bool is_unpadded;    /* for cells too long to line up */
};

/* Starts a line with its first cell. Cells are plain text, which must outlive the table. */
void table_line(struct table *table, const char *cell);
void table_cell(struct table *table, const char *cell);

/* Leaves out empty columns. Frees the table. */
void table_print(struct table *table, FILE *out);

/* Rounds to the decimal place that is nearest in size to the value's noise, which is a fraction of
 * it. That leaves one to three digits, and three if the noise is NaN. A NaN value gives "". */
const char *number_text(double value, double noise);

/* A fraction as a whole percentage, rounded up. */
const char *percent_text(double fraction);

#endif
