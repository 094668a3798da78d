/* Runs the programs of tests/programs/: memory_errors.c under each memory tool, which a pool must
 * neither blind nor set off, and fiber.c as each compiler has built it. */
#include "fixtures.h"
#include "system.h"

typedef struct tool {
    char *command[7];
    const char *finding; /* what it says of a bad write */
} tool;

enum { MEMORY_CHECKERS = 3, TOOLS = 4, FAULTS = 3 };

static const tool tools[TOOLS] = {
    {{"./with_library-address"}, "AddressSanitizer: use-after-poison"},
    {{"./memory_errors-address"},
     "AddressSanitizer: use-after-poison"}, /* with the plain library */
    {{"valgrind", "--quiet", "--error-exitcode=1", "./with_library-valgrind"},
     "Invalid write of size 1"},
    {{"./memory_errors-thread"}, NULL}, /* with the plain library */
};

static struct outcome examine(tool examiner, char *act, int kind)
{
    char **end = examiner.command;
    while (*end)
        end++;
    end[0] = act;
    end[1] = (char *[KINDS]){"plain", "entities", "packed"}[kind];
    return run_program(examiner.command);
}

/* Each fault is a function of the same name, which the report must point to. */
static void require_finding(tool examiner, char *fault, int kind)
{
    struct outcome run = examine(examiner, fault, kind);
    ck_assert_msg(!run.succeeded && strstr(run.output, examiner.finding) &&
                      strstr(run.output, fault),
                  "%s missed %s: %s", examiner.command[0], fault, run.output);
}

TEST_WITH(tool_reports_a_use_after_release_and_an_overrun_into_the_next_slot,
          (MEMORY_CHECKERS * KINDS), "programs")
{
    require_finding(tools[_i / KINDS], "use_after_release", _i % KINDS);
    require_finding(tools[_i / KINDS], "use_after_expiry", _i % KINDS);
    /* Packed objects lie side by side, so there is no red zone between them. */
    if (_i % KINDS != PACKED)
        require_finding(tools[_i / KINDS], "overrun", _i % KINDS);
}

TEST_WITH(asan_reports_a_pointer_into_a_packed_pool_from_before_a_sync_point, (2 * FAULTS),
          "programs")
{
    char *const faults[FAULTS] = {"use_after_advance", "use_element_after_advance",
                                  "use_after_restore"};
    require_finding(tools[_i / FAULTS], faults[_i % FAULTS], PACKED);
}

TEST_WITH(tool_is_silent_on_correct_use, (TOOLS * KINDS), "programs")
{
    struct outcome run = examine(tools[_i / KINDS], "behave", _i % KINDS);
    ck_assert_msg(run.succeeded && !*run.output, "%s: %s", tools[_i / KINDS].command[0],
                  run.output);
}

TEST_WITH(leak_checker_takes_a_buffer_and_context_to_be_in_use_until_their_pool_is_destroyed,
          (2 * KINDS), "programs")
{
    struct outcome kept = examine(tools[_i / KINDS], "keep_pool", _i % KINDS);
    ck_assert_msg(kept.succeeded && !*kept.output, "%s", kept.output);
    struct outcome leaked = examine(tools[_i / KINDS], "leak_context", _i % KINDS);
    ck_assert_msg(!leaked.succeeded && strstr(leaked.output, "leaked in 2 allocation"), "%s",
                  leaked.output);
}

TEST_WITH(fiber_that_moves_inside_an_inlined_loop_uses_its_new_threads_cache, 2, "programs")
{
    char *const programs[] = {"./fiber-gcc", "./fiber-clang"};
    struct outcome run = run_program((char *[]){programs[_i], NULL});
    ck_assert_msg(run.succeeded, "%s: %s", programs[_i], run.output);
}
