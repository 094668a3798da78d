/* Gathers text into lines, and escapes what a user wrote. */
#include "text.h"

#include <stdarg.h>
#include <string.h>

static void send_line(lfp_text *out)
{
    out->line[out->length] = '\0';
    out->writer(out->line, out->context);
    out->length = 0;
}

static void add_character(lfp_text *out, const void *bytes, size_t length)
{
    if (out->length + length >= sizeof out->line)
        send_line(out);
    memcpy(out->line + out->length, bytes, length);
    out->length += length;
    if (out->line[out->length - 1] == '\n')
        send_line(out);
}

void lfp_text_print(lfp_text *out, const char *format, ...)
{
    char text[sizeof out->line];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *next = text; *next; next++)
        add_character(out, next, 1);
}

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static size_t decode_character(const unsigned char *text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    *character = length == 1 ? *text : *text & 0xffU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < least[length] || *character > 0x10ffff || is_surrogate ? 0 : length;
}

/* Whether it is a control character, a line separator, or one that reorders the text after it. */
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void lfp_text_escape(lfp_text *out, const char *text, lfp_text_style style)
{
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        uint32_t character;
        size_t length = decode_character(next, &character);
        if (length && !is_control(character)) {
            if (character == '\\' || (character == '"' && style == LFP_TEXT_JSON))
                add_character(out, "\\", 1);
            add_character(out, next, length);
            next += length;
        } else if (style == LFP_TEXT_JSON) {
            lfp_text_print(out, "\\u%04x", length ? (unsigned)character : 0xfffdU);
            next += length ? length : 1;
        } else {
            lfp_text_print(out, "\\x%02x", (unsigned)*next++);
        }
    }
}

size_t lfp_text_width(const char *text)
{
    size_t width = 0;
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        uint32_t character;
        size_t length = decode_character(next, &character);
        bool is_shown = length && !is_control(character);
        width += !is_shown ? 4 : character == '\\' ? 2 : 1;
        next += is_shown ? length : 1;
    }
    return width;
}
