/* Gathers text into lines for a writer. A user's text is escaped so that it stays text: no byte of
 * it can end a string, break a line or command a terminal. Well-formed UTF-8 passes through. */
#ifndef LFP_TEXT_H
#define LFP_TEXT_H

#include <lfpool/report.h>

/* Set the first two fields, and zero the rest. A newline sends the line to the writer. */
typedef struct lfp_text {
    lfpool_writer *writer;
    void *context;
    size_t length;
    char line[512];
} lfp_text;

typedef enum lfp_text_style {
    LFP_TEXT_PLAIN, /* unsafe bytes become \xNN */
    LFP_TEXT_JSON,  /* the inside of a string; a malformed byte becomes U+FFFD */
} lfp_text_style;

#if defined(__MINGW32__)
#define LFP_LIKE_PRINTF __attribute__((format(__MINGW_PRINTF_FORMAT, 2, 3)))
#elif defined(__GNUC__)
#define LFP_LIKE_PRINTF __attribute__((format(printf, 2, 3)))
#else
#define LFP_LIKE_PRINTF
#endif

/* Adds the library's own text, which must be ASCII and shorter than `line`. */
LFP_LIKE_PRINTF void lfp_text_print(lfp_text *out, const char *format, ...);

/* Adds a user's text, of any length. */
void lfp_text_escape(lfp_text *out, const char *text, lfp_text_style style);

/* How many characters the plain style makes of a user's text. */
size_t lfp_text_width(const char *text);

#endif
