/* Watches and limits the process, through /proc, rlimits, seccomp and fork. */
#define _POSIX_C_SOURCE 200809L
#include "system.h"

#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixtures.h"

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* It avoids stdio, which would allocate. */
static size_t status_bytes(const char *field)
{
    char text[4096] = "";
    int file = open("/proc/self/status", O_RDONLY);
    REQUIRE(read(file, text, sizeof text - 1) > 0);
    close(file);
    const char *line = strstr(text, field);
    REQUIRE(line);
    return strtoul(line + strlen(field), NULL, 10) * KIB;
}

size_t resident_bytes(void)
{
    return status_bytes("RssAnon:");
}

size_t address_space_bytes(void)
{
    return status_bytes("VmSize:");
}

size_t mapping_count(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    size_t lines = 0;
    for (int byte; (byte = getc(maps)) != EOF;)
        lines += byte == '\n';
    fclose(maps);
    return lines;
}

/* Reads the start of a log as a string, and closes it. */
static void read_log(FILE *log, char *text, size_t size)
{
    ssize_t length = pread(fileno(log), text, size - 1, 0);
    REQUIRE(length >= 0);
    text[length] = '\0';
    fclose(log);
}

static FILE *stderr_log;
static int real_stderr;

void capture_stderr(void)
{
    stderr_log = tmpfile();
    real_stderr = dup(STDERR_FILENO);
    REQUIRE(stderr_log && dup2(fileno(stderr_log), STDERR_FILENO) >= 0);
}

const char *captured_stderr(void)
{
    static char text[1024];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    read_log(stderr_log, text, sizeof text);
    return text;
}

void limit_address_space(size_t headroom)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = address_space_bytes() + headroom;
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
}

/* The filter is not freed, as that could make a system call. */
static void load_filter(const char *name, uint32_t action, uint32_t action_for_others)
{
    static _Thread_local scmp_filter_ctx filter;
    seccomp_release(filter);
    filter = seccomp_init(action_for_others);
    REQUIRE(seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(name), 0) == 0);
    REQUIRE(seccomp_load(filter) == 0);
}

void refuse_system_call(const char *name, int error)
{
    load_filter(name, SCMP_ACT_ERRNO((uint32_t)error), SCMP_ACT_ALLOW);
}

int wait_for(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

int run_in_child(void (*body)(void *), void *context)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        body(context);
        _exit(EXIT_SUCCESS);
    }
    return wait_for(child);
}

struct call {
    void (*body)(void *);
    void *context;
};

static void call_without_system(void *argument)
{
    const struct call *call = argument;
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    load_filter("exit_group", SCMP_ACT_ALLOW, SCMP_ACT_KILL_PROCESS);
    call->body(call->context);
}

bool makes_system_call(void (*body)(void *), void *context)
{
    int status = run_in_child(call_without_system, &(struct call){body, context});
    body(context);
    REQUIRE(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS));
    return status != 0;
}

void mark_instructions(void)
{
    raise(SIGSTOP);
}

size_t count_instructions(void (*body)(void *), void *context, size_t most)
{
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
        body(context);
        FAIL("the body did not make two marks");
    }
    int status = wait_for(child);
    size_t count = 0;
    do {
        REQUIRE(WIFSTOPPED(status) && ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0);
        status = wait_for(child);
    } while (WSTOPSIG(status) == SIGTRAP && ++count <= most);
    REQUIRE(WIFSTOPPED(status) && (count > most || WSTOPSIG(status) == SIGSTOP));
    kill(child, SIGKILL);
    wait_for(child);
    return count;
}

struct outcome run_program(char *const *arguments)
{
    FILE *log = tmpfile();
    REQUIRE(log);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(log), STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        execvp(arguments[0], arguments);
        FAIL("cannot run %s", arguments[0]);
    }
    struct outcome result = {.succeeded = wait_for(child) == 0};
    read_log(log, result.output, sizeof result.output);
    return result;
}

static void run_exit_round(void *argument)
{
    struct exit_job *self = argument;
    if (++self->rounds_run < self->round)
        pthread_setspecific(self->key, self);
    else
        self->job(0, self->context);
}

void exit_job_init(struct exit_job *self, int round, crew_job *job, void *context)
{
    *self = (struct exit_job){.job = job, .context = context, .round = round};
    REQUIRE(pthread_key_create(&self->key, run_exit_round) == 0);
}

void exit_job_arm(size_t index, void *self)
{
    struct exit_job *armed = self;
    (void)index;
    armed->rounds_run = 0;
    pthread_setspecific(armed->key, armed);
}
