/* Lays out tables, and rounds numbers. */
#define _GNU_SOURCE
#include "markdown.h"

#include "../support.h"

#include <math.h>
#include <string.h>

void table_line(struct table *table, const char *cell)
{
    table->lines = reallocarray(table->lines, table->line_count + 1, sizeof *table->lines);
    REQUIRE(table->lines);
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        table->lines[table->line_count][i] = "";
    table->line_count++;
    table->column = 0;
    table_cell(table, cell);
}

static const char *escaped(const char *cell)
{
    const char *done = "";
    for (const char *mark; (mark = strpbrk(cell, "\\|*`<[&~")) != NULL; cell = mark + 1)
        done = text("%s%.*s\\%c", done, (int)(mark - cell), cell, *mark);
    return text("%s%s", done, cell);
}

void table_cell(struct table *table, const char *cell)
{
    table->lines[table->line_count - 1][table->column++] = escaped(cell);
}

/* In characters of UTF-8. */
static size_t width_of(const char *cell)
{
    size_t width = 0;
    for (; *cell; cell++)
        width += (*cell & 0xc0) != 0x80;
    return width;
}

/* 0 if there is nothing under the heading. */
static size_t column_width(const struct table *table, size_t column)
{
    size_t width = 0;
    for (size_t line = table->line_count; line-- > 0;) {
        size_t own = width_of(table->lines[line][column]);
        if (own > width && (line > 0 || width > 0))
            width = own;
    }
    return width;
}

static bool is_text(const struct table *table, size_t column)
{
    return column == 0 || column < table->text_columns;
}

static void print_line(const struct table *table, size_t line, const size_t *widths, FILE *out)
{
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        if (widths[i] == 0)
            continue;
        const char *cell = table->lines[line][i];
        int padding = table->is_unpadded ? 0 : (int)(widths[i] - width_of(cell));
        int before = is_text(table, i) ? 0 : padding;
        fprintf(out, "| %*s%s%*s ", before, "", cell, padding - before, "");
    }
    fputs("|\n", out);
}

static void print_rule(const struct table *table, const size_t *widths, FILE *out)
{
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        if (widths[i] == 0)
            continue;
        fputc('|', out);
        for (size_t k = 0; k <= (table->is_unpadded ? 1 : widths[i]); k++)
            fputc('-', out);
        fputc(is_text(table, i) ? '-' : ':', out);
    }
    fputs("|\n", out);
}

void table_print(struct table *table, FILE *out)
{
    size_t widths[MOST_COLUMNS];
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        widths[i] = column_width(table, i);
    print_line(table, 0, widths, out);
    print_rule(table, widths, out);
    for (size_t line = 1; line < table->line_count; line++)
        print_line(table, line, widths, out);
    fputc('\n', out);
    free(table->lines);
}

const char *number_text(double value, double noise)
{
    if (isnan(value) || value == 0)
        return value == 0 ? "0" : "";
    double first_place = floor(log10(fabs(value)));
    double last_place = fmin(fmax(round(log10(fabs(value) * noise)), first_place - 2), first_place);
    double unit = pow(10, last_place);
    return text("%.*f", (int)fmax(-last_place, 0), round(value / unit) * unit);
}

const char *percent_text(double fraction)
{
    return text("%.0f%%", ceil(100 * fraction));
}
