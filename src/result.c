/* The sentence for each result code. */
#include <lfpool/result.h>

const char *lfpool_result_string(lfpool_result result)
{
#define RESULT_TEXT(code, text) [code] = (text),
    static const char *const texts[] = {LFPOOL_RESULTS(RESULT_TEXT)};
#undef RESULT_TEXT
    return (size_t)result < sizeof texts / sizeof *texts ? texts[result] : "unknown result";
}
