/* The coroutines of threads.h, and the points at which they change over. */
#define _GNU_SOURCE
/* The checked longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE

#include "threads.h"

#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include "schedule.h"
#include "trace.h"

enum { STACK_BYTES = 1 << 20, NOBODY = -1 };

thread_state threads[THREADS];
int running;
bool is_racing;
unsigned race_number;

/* ucontext only makes the stacks, as its every switch is a system call. */
static jmp_buf beginning[THREADS], paused[THREADS], joined;
static void (*race_body)(void);
static unsigned runnable;
static int frozen;
static bool has_probed;

static _Noreturn void resume(unsigned thread)
{
    EXPECT(thread < THREADS && runnable >> thread & 1, "the schedule names an idle thread");
    running = (int)thread;
    _longjmp(paused[thread], 1);
}

static void offer_threads(turn_kind kind, unsigned set, bool is_new)
{
    if (schedule_wants(kind))
        for (; set; set &= set - 1)
            schedule_offer(kind, (unsigned)__builtin_ctz(set), is_new);
}

/* For when the running thread cannot go on. */
static _Noreturn void resume_next(void)
{
    if (!runnable && frozen != NOBODY && !has_probed) {
        has_probed = true;
        runnable = 1;
    } else if (!runnable && frozen != NOBODY) {
        trace_note(frozen, "thaws");
        runnable = 1U << frozen;
        frozen = NOBODY;
    }
    if (!runnable)
        _longjmp(joined, 1);

    const turn *taken = schedule_next_moment();
    offer_threads(TURN_NEXT, runnable & (runnable - 1), false);
    resume(taken ? taken->value : (unsigned)__builtin_ctz(runnable));
}

void threads_step(step_interest interest)
{
    const turn *taken = schedule_next_moment();
    if (!taken) {
        if (interest != STEP_PRIVATE)
            offer_threads(TURN_PREEMPT, runnable & ~(1U << running), interest == STEP_NEWLY_SHARED);
        if (schedule_wants(TURN_FREEZE))
            schedule_offer(TURN_FREEZE, 0, false);
        return;
    }
    if (_setjmp(paused[running]))
        return;
    if (taken->kind != TURN_FREEZE)
        resume(taken->value);
    trace_note(running, "freezes");
    frozen = running;
    runnable &= ~(1U << running);
    resume_next();
}

void threads_yield(void)
{
    if (!_setjmp(paused[running]))
        resume_next();
}

static void coroutine(void)
{
    if (!_setjmp(beginning[running]))
        _longjmp(joined, 1);
    race_body();
    runnable &= ~(1U << running);
    resume_next();
}

static void start_coroutine(char *stack)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&context, coroutine, 0);
    if (!_setjmp(joined))
        setcontext(&context);
}

void threads_prepare(void)
{
    static char stacks[THREADS][STACK_BYTES];
    for (running = 0; running < THREADS; running++)
        start_coroutine(stacks[running]);
    running = 0;
}

void threads_reset(void)
{
    running = 0;
    memset(threads, 0, sizeof threads);
}

void threads_race(unsigned set, void (*body)(void))
{
    for (int thread = 0; thread < THREADS; thread++) {
        threads[thread].clock = (vector_clock){0};
        threads[thread].clock.of[thread] = 1;
    }
    memcpy(paused, beginning, sizeof paused);
    race_body = body;
    runnable = set;
    frozen = NOBODY;
    has_probed = false;
    race_number++;
    is_racing = true;
    if (!_setjmp(joined))
        resume_next();
    is_racing = false;
}
