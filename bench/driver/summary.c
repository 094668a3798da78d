/* Writes the summary of a whole run: the mean against each rival, the noise, and the machine. */
#define _GNU_SOURCE
#include "../support.h"
#include "figures.h"
#include "markdown.h"
#include "reports.h"
#include "suites.h"

#include <math.h>
#include <string.h>

enum page { SUMMARY = 1, HEADLINE = 2, BOTH = SUMMARY | HEADLINE };

static const struct comparison {
    enum page pages;
    const char *suite, *ours;
    const char *theirs; /* given several, whichever is the fastest in each row */
    const char *their_name;
} comparisons[] = {
    {BOTH, "frames", "lfpool", "array", "a packed array, whose objects move"},
    {BOTH, "frames", "lfpool", "mimalloc,mimalloc3", "mimalloc and a vector of pointers"},
    {BOTH, "frames", "lfpool", "colony", "plf::colony"},
    {BOTH, "frames", "lfpool", "entt", "EnTT"},
    {BOTH, "core", "lfpool", "glibc", "glibc's malloc"},
    {SUMMARY, "core", "lfpool", "jemalloc", "jemalloc"},
    {SUMMARY, "core", "lfpool", "tcmalloc", "tcmalloc"},
    {SUMMARY, "core", "lfpool", "mimalloc", "mimalloc 2"},
    {SUMMARY, "core", "lfpool", "mimalloc3", "mimalloc 3"},
    {HEADLINE, "core", "lfpool", "mallocs", "the fastest malloc in each workload"},
    {BOTH, "core", "lfpool-cache", "dpdk", "DPDK's pool, which checks nothing"},
    {SUMMARY, "core", "lfpool-cache", "mallocs,pools", "the fastest peer in each workload"},
    {SUMMARY, "containers", "lfpool", "c++-pools", "the faster of std::pmr's pool and Boost.Pool"},
    {SUMMARY, "containers", "lfpool", "mimalloc,mimalloc3", "mimalloc"},
};

static const char *our_name(const struct comparison *comparison)
{
    if (is_same(comparison->suite, "frames"))
        return "a whole frame, on an entity pool";
    if (is_same(comparison->suite, "containers"))
        return "C++ nodes, on lfp::allocator";
    return is_same(comparison->ours, "lfpool") ? "a pair, on a plain pool"
                                               : "a pair, on an explicit cache";
}

static const char *verdict(struct mean mean)
{
    if (isnan(mean.ratio))
        return "not seen";
    double factor = fmax(mean.ratio, 1 / mean.ratio);
    const char *rounded = number_text(factor, mean.noise);
    bool is_tie = factor < 1 + 2 * mean.noise || strtod(rounded, NULL) <= 1;
    const char *words =
        is_tie ? "within noise" : text("%s %sx", mean.ratio > 1 ? "wins" : "loses", rounded);
    if (mean.rows_seen < mean.rows)
        return text("%s (%zu of %zu rows)", words, mean.rows_seen, mean.rows);
    return words;
}

/* What follows the key and its separator, on the first line of a file that begins with the key. */
static const char *field_of(const char *path, const char *key)
{
    const char *value = "unknown";
    char line[256];
    FILE *file = fopen(path, "r");
    if (!file)
        return value;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            const char *rest = line + strlen(key);
            rest += strspn(rest, " \t:=\"");
            value = text("%.*s", (int)strcspn(rest, "\"\n"), rest);
            break;
        }
    fclose(file);
    return value;
}

static void write_comparisons(FILE *out, enum page page)
{
    struct table table = {.text_columns = 4};
    table_line(&table, "lfpool");
    table_cell(&table, "against");
    table_cell(&table, "near cores");
    table_cell(&table, "far cores");
    const char *above = "";
    for (const struct comparison *each = comparisons; each < comparisons + COUNT_OF(comparisons);
         each++) {
        const struct suite *suite = find_suite(each->suite);
        if (!(each->pages & page) || !mean_ratio(suite, each->theirs, each->ours, NEAR).rows)
            continue;
        table_line(&table, is_same(above, our_name(each)) ? "" : our_name(each));
        above = our_name(each);
        table_cell(&table, each->their_name);
        for (enum distance distance = NEAR; distance <= FAR; distance++)
            table_cell(&table, verdict(mean_ratio(suite, each->theirs, each->ours, distance)));
    }
    table_print(&table, out);
    fprintf(
        out,
        "These are geometric means of time ratios. Timed twice in the same run, lfpool differed "
        "from itself by\nabout %s in a row of the frame, and %s in a row of the pair.\n",
        percent_text(noise_of(find_suite("frames"), METRIC_NS)),
        percent_text(noise_of(find_suite("core"), METRIC_NS)));
}

void write_headline(FILE *out)
{
    write_comparisons(out, HEADLINE);
}

void write_summary(FILE *out)
{
#ifdef __clang__
    const char *compiler = "clang " __clang_version__;
#else
    const char *compiler = "gcc " __VERSION__;
#endif
    write_comparisons(out, SUMMARY);
    fprintf(out, "Machine: %zu-core %s (family %s, model %s), %s, %s.\n", count_cores(),
            field_of("/proc/cpuinfo", "model name"), field_of("/proc/cpuinfo", "cpu family"),
            field_of("/proc/cpuinfo", "model\t"), field_of("/etc/os-release", "PRETTY_NAME"),
            compiler);
}
