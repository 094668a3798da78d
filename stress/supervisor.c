/* Forks a scenario's process, watches it, and explains its failure. */
#define _GNU_SOURCE
#include "supervisor.h"

#include <errno.h>
#include <sanitizer/tsan_interface.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "footprint.h"

#pragma weak __tsan_acquire

enum { HANG_SECONDS = 120, POLLS_PER_SECOND = 50, SECONDS_PER_LOG_LINE = 30 };

/* In memory that both processes share. */
typedef struct progress {
    atomic_uint_fast64_t trials, operations;
} progress;

/* The first report must end the process, or the seed that is printed would be a later trial's. */
const char *__tsan_default_options(void) /* NOLINT(bugprone-reserved-identifier): TSan's name */
{
    return "halt_on_error=1";
}

/* As a container's sandbox may. */
static void refuse_membarrier(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    REQUIRE(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(membarrier), 0) == 0);
    REQUIRE(seccomp_load(filter) == 0);
    seccomp_release(filter);
}

static _Noreturn void run_trials(const scenario *script, const plan *run, progress *done)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (script->refuses_membarrier)
        refuse_membarrier();
    footprint memory = footprint_begin(run->seconds);
    do {
        alarm(HANG_SECONDS + (unsigned)run->pool_seconds);
        done->operations +=
            trial_run(script, run->threads, run->pool_seconds, run->seed + done->trials);
        done->trials++;
        if (run->watches_memory)
            footprint_sample(&memory);
    } while (now() < memory.start + run->seconds);
    footprint_require_steady(&memory);
    exit(EXIT_SUCCESS);
}

static void show(const scenario *script, const progress *done, double seconds, const char *ending)
{
    printf("%-14s %6.1f s %8" PRIuFAST64 " pools %14" PRIuFAST64 " operations%s", script->name,
           seconds, done->trials, done->operations, ending);
    fflush(stdout);
}

/* Returns the child's wait status. */
static int watch(pid_t child, const scenario *script, const progress *done)
{
    bool terminal = isatty(STDOUT_FILENO);
    unsigned polls_per_line = terminal ? 5 : POLLS_PER_SECOND * SECONDS_PER_LOG_LINE;
    double start = now();
    int status = -1;
    for (unsigned polls = 1; waitpid(child, &status, WNOHANG) == 0; polls++) {
        if (polls % polls_per_line == 0)
            show(script, done, now() - start, terminal ? "\r" : "\n");
        usleep(1000000 / POLLS_PER_SECOND);
    }
    show(script, done, now() - start, status == 0 ? "  ok\n" : "  FAILED\n");
    return status;
}

static void explain(int status, const scenario *script, const plan *run, uint64_t seed)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        fprintf(stderr, "One trial made no end in %d s.\n", HANG_SECONDS);
    else if (WIFSIGNALED(status))
        fprintf(stderr, "%s.\n", strsignal(WTERMSIG(status)));
    fprintf(stderr,
            "To repeat it from the trial that failed (a race may need several tries):\n"
            "    %s --scenario %s --threads %zu-%zu --seconds %g --pool-seconds %g%s"
            " --seed %" PRIu64 "\n",
            run->program, script->name, run->threads.least, run->threads.most, run->seconds,
            run->pool_seconds, run->watches_memory ? " --watch-memory" : "", seed);
}

bool supervise(const scenario *script, const plan *run, uint64_t *operations)
{
    if (script->has_data_races && __tsan_acquire) {
        printf("%-14s not run: its calls race on purpose, which TSan would report\n", script->name);
        return true;
    }
    progress *done =
        mmap(NULL, sizeof *done, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(done != MAP_FAILED);
    fflush(stdout);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0)
        run_trials(script, run, done);

    int status = watch(child, script, done);
    if (status != 0)
        explain(status, script, run, run->seed + done->trials);
    *operations += done->operations;
    munmap(done, sizeof *done);
    return status == 0;
}
