/* Reports, for a log or a file. A pool's name is escaped in each, so that it stays text. */
#ifndef LFPOOL_REPORT_H
#define LFPOOL_REPORT_H

#include "pool.h"

LFPOOL_BEGIN_DECLS

/* Takes one line of a report, with its newline. A line of more than 500 bytes may come in several
 * pieces, which split no character. The string is valid until the call returns. */
typedef void lfpool_writer(const char *text, void *context);

/* Report the stats of `count` pools and of their caches: a table for people, or a JSON array for
 * tools. They return false if there was no memory to list the caches, which are then left out.
 * Threads: as lfpool_get_stats. They call malloc, which may take a lock. */
LFPOOL_API bool lfpool_report_table(lfpool_writer *writer, void *context, lfpool *const *pools,
                                    size_t count);
LFPOOL_API bool lfpool_report_json(lfpool_writer *writer, void *context, lfpool *const *pools,
                                   size_t count);

/* Names the pool and each live object, with its first bytes, and returns how many there are. One
 * more line counts the retired objects, if any. With neither, it reports nothing. Call it just
 * before lfpool_destroy. Threads: it reads the objects, so no other thread may write to them. */
LFPOOL_API size_t lfpool_report_leaks(lfpool_writer *writer, void *context, lfpool *pool);

/* The same three reports, written to a stream. The first two also return false if writing fails.
 * They are inline so that the stream stays with the caller's C runtime: on Windows, the DLL may
 * have been built with another. */

LFPOOL_FORCE_INLINE void lfpool_detail_put(const char *text, void *stream)
{
    fputs(text, LFPOOL_CAST(FILE *, stream));
}

LFPOOL_INLINE bool lfpool_write_table(FILE *out, lfpool *const *pools, size_t count)
{
    bool is_whole = lfpool_report_table(lfpool_detail_put, out, pools, count);
    return fflush(out) == 0 && !ferror(out) && is_whole;
}

LFPOOL_INLINE bool lfpool_write_json(FILE *out, lfpool *const *pools, size_t count)
{
    bool is_whole = lfpool_report_json(lfpool_detail_put, out, pools, count);
    return fflush(out) == 0 && !ferror(out) && is_whole;
}

LFPOOL_INLINE size_t lfpool_write_leaks(FILE *out, lfpool *pool)
{
    return lfpool_report_leaks(lfpool_detail_put, out, pool);
}

LFPOOL_END_DECLS

#endif
