/* Declares tests. Each runs in a process of its own, as a Check case named after it, in a suite
 * named after its file: CK_RUN_SUITE=tests/test_timer.c or CK_RUN_CASE=the_name picks some. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>

#include "support/require.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define UNDER_ASAN
#endif
#if defined(UNDER_ASAN) || defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif

/* For sizes and repeats that no promise fixes, as a sanitizer makes each step far slower. */
#ifdef SANITIZED
#define SCALED(count) ((count) / 5)
#else
#define SCALED(count) (count)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void register_test(const char *file, const TTest *test, int variants, const char *tags);

/* `make unit` leaves out the tags "slow", "large" and "programs"; see tests.mk. */
#define TEST_WITH(name, variants, tags)                                                            \
    static const TTest *name;                                                                      \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_test(__FILE__, name, (int)(variants), tags);                                      \
    }                                                                                              \
    START_TEST(name)

#define TEST(name) TEST_WITH(name, 1, NULL)

/* Runs once for each `_i` from 0 to variants - 1. */
#define TEST_EACH(name, variants) TEST_WITH(name, variants, NULL)

#endif
