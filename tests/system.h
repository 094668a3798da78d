/* Watches and limits what the test's process gets from Linux. No limit outlasts the test. */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "support/crew.h"

size_t page_size(void);
size_t resident_bytes(void);
size_t address_space_bytes(void);
size_t mapping_count(void);

/* What the process writes to stderr between these two calls. The text lasts until the next. */
void capture_stderr(void);
const char *captured_stderr(void);

/* As `ulimit -v`: the process may map only `headroom` more bytes. */
void limit_address_space(size_t headroom);

/* From now on the call fails with `error`, for this thread and those that it starts. */
void refuse_system_call(const char *name, int error);

/* The wait status of a child: 0 if it succeeded. */
int wait_for(pid_t child);

/* Runs `body` in a forked child, and returns its wait status: 0 if it ran to the end. */
int run_in_child(void (*body)(void *), void *context);

/* Runs `body` in a child that the kernel kills at its first system call. Then runs it here, from
 * the same state, where a failed requirement can be reported. */
bool makes_system_call(void (*body)(void *), void *context);

/* Runs `body` in a child, and counts the instructions between its two calls of mark_instructions().
 * It gives up beyond `most`. */
size_t count_instructions(void (*body)(void *), void *context, size_t most);
void mark_instructions(void);

struct outcome {
    bool succeeded;
    char output[3072]; /* the start of what it wrote to either stream */
};

/* `arguments` ends with NULL. */
struct outcome run_program(char *const *arguments);

/* A job for one round of a thread's exit destructors. Within a round, they run in the order in
 * which their keys were made. */
struct exit_job {
    pthread_key_t key;
    crew_job *job;
    void *context;
    int round, rounds_run;
};

void exit_job_init(struct exit_job *self, int round, crew_job *job, void *context);

/* A job: has the exit job run when this thread exits. One thread at a time may arm it. */
void exit_job_arm(size_t index, void *self);

#endif
