/* Keeps the steps of the current run, and prints them if it fails. */
#define _GNU_SOURCE

#include "trace.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_EVENTS = 1000 };

typedef struct event {
    const seam_site *site; /* NULL for a note */
    const char *text;
    uint64_t value;
    int thread;
} event;

static event events[MOST_EVENTS];
static size_t event_count;
static void (*describe_failure)(const char *why);

static void record(event next)
{
    if (event_count < MOST_EVENTS)
        events[event_count++] = next;
}

void trace_reset(void)
{
    event_count = 0;
}

void trace_step(int thread, const seam_site *site, uint64_t value, bool is_stale)
{
    record((event){site, is_stale ? " (stale)" : "", value, thread});
}

void trace_note(int thread, const char *text)
{
    record((event){.text = text, .thread = thread});
}

static void print_event(const event *it)
{
    const seam_site *site = it->site;
    if (site)
        printf("%d    %s:%d %s: %s %s = %#" PRIx64 "%s\n", it->thread, site->file, site->line,
               site->function, site->operation, site->word, it->value, it->text);
    else
        printf("%d  %s\n", it->thread, it->text);
}

void fail(const char *format, ...)
{
    char why[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);

    for (size_t i = 0; i < event_count; i++)
        print_event(&events[i]);
    describe_failure(why);
    exit(EXIT_FAILURE);
}

/* The fault is synchronous, and never inside stdio. */
static void on_crash(int number)
{
    fail("crash with signal %d", number);
}

void trace_prepare(void (*describe)(const char *why))
{
    describe_failure = describe;
    const struct sigaction action = {.sa_handler = on_crash};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
}
