/* How a check fails, in tests, stress tests and benchmarks, on every platform.
 *
 * A requirement that holds takes no lock and makes no call, so it is cheap in a loop and hides no
 * race from TSan. One that fails says where, and ends the process from whichever thread it is on.
 */
#ifndef SUPPORT_REQUIRE_H
#define SUPPORT_REQUIRE_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Takes a format and its arguments, as printf() does. */
#define FAIL(...)                                                                                  \
    (fprintf(stderr, "\n%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__),               \
     fputc('\n', stderr), fflush(stderr), _Exit(EXIT_FAILURE))

#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("expected %s", #condition))

/* For unsigned numbers and results. The message gives both values. */
#define REQUIRE_EQ(actual, expected)                                                               \
    do {                                                                                           \
        uint64_t actual_value = (actual), expected_value = (expected);                             \
        if (actual_value != expected_value)                                                        \
            FAIL("%s is %" PRIu64 ", but %s is %" PRIu64, #actual, actual_value, #expected,        \
                 expected_value);                                                                  \
    } while (0)

#endif
