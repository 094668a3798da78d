/* Gathers the tests into suites, and runs them. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only to end a hang: no test measures time. */
enum { TIMEOUT_SECONDS = 120 };

static SRunner *runner;

/* The tests of one file register one after another. */
static Suite *suite_of(const char *file)
{
    static const char *current_file = "";
    static Suite *current;
    if (strcmp(file, current_file) == 0)
        return current;
    current_file = file;
    current = suite_create(file);
    if (!runner)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, current);
    return current;
}

void register_test(const char *file, const TTest *test, int variants, const char *tags)
{
    TCase *one = tcase_create(test->name);
    tcase_add_loop_test(one, test, 0, variants);
    tcase_set_timeout(one, TIMEOUT_SECONDS);
    tcase_set_tags(one, tags);
    suite_add_tcase(suite_of(file), one);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (run == 0)
        fputs("no test matches the CK_RUN_ and CK_*_TAGS variables\n", stderr);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
