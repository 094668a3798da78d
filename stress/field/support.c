#define _POSIX_C_SOURCE 200809L
#include "support.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

lfpool *create_pool(lfpool_config config)
{
    lfpool *pool;
    QUIETLY_ASSERT(lfpool_create(&config, &pool) == LFPOOL_OK);
    return pool;
}

/* The objects form a list, so one that comes twice is released twice, and refused. */
void cycle_objects(lfpool *pool, size_t count)
{
    void **newest = NULL;
    for (size_t i = 0; i < count; i++) {
        void **object = lfpool_acquire(pool);
        QUIETLY_ASSERT(object);
        *object = newest;
        newest = object;
    }
    while (newest) {
        void **older = *newest;
        QUIETLY_ASSERT(lfpool_release(pool, newest) == LFPOOL_OK);
        newest = older;
    }
}

void assert_no_slot_is_lost(lfpool *pool)
{
    lfpool_stats before = lfpool_get_stats(pool);
    ck_assert_uint_eq(before.in_use, 0);
    ck_assert_uint_eq(before.acquires, before.releases);
    cycle_objects(pool, (size_t)before.total);
    ck_assert_uint_eq(lfpool_get_stats(pool).total, before.total);
}

void run_on_thread(job *work, void *argument)
{
    resident thread;
    resident_start(&thread);
    resident_run(&thread, work, argument);
    resident_exit(&thread);
}

void use_briefly(void *pool)
{
    cycle_objects(pool, 1);
}

static void run_parting_round(void *argument)
{
    parting *self = argument;
    if (++self->rounds_run < self->round)
        pthread_setspecific(self->key, self);
    else
        self->work(self->argument);
}

void parting_init(parting *self, int round, job *work, void *argument)
{
    *self = (parting){.work = work, .argument = argument, .round = round};
    ck_assert_int_eq(pthread_key_create(&self->key, run_parting_round), 0);
}

void parting_arm(void *self)
{
    parting *armed = self;
    armed->rounds_run = 0;
    pthread_setspecific(armed->key, armed);
}

static void *serve(void *argument)
{
    resident *self = argument;
    while (sem_wait(&self->asked) == 0 && self->work) {
        self->work(self->argument);
        sem_post(&self->done);
    }
    return NULL;
}

void resident_start(resident *self)
{
    sem_init(&self->asked, 0, 0);
    sem_init(&self->done, 0, 0);
    QUIETLY_ASSERT(pthread_create(&self->thread, NULL, serve, self) == 0);
}

void resident_run(resident *self, job *work, void *argument)
{
    self->work = work;
    self->argument = argument;
    sem_post(&self->asked);
    QUIETLY_ASSERT(sem_wait(&self->done) == 0);
}

void resident_exit(resident *self)
{
    self->work = NULL;
    sem_post(&self->asked);
    QUIETLY_ASSERT(pthread_join(self->thread, NULL) == 0);
}

static bool child_succeeds(pid_t child)
{
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status == 0;
}

void assert_child_succeeds(pid_t child)
{
    QUIETLY_ASSERT(child_succeeds(child));
}

outcome run_program(char *const *arguments)
{
    FILE *log = tmpfile();
    QUIETLY_ASSERT(log);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(log), STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        execvp(arguments[0], arguments);
        perror(arguments[0]);
        _Exit(EXIT_FAILURE);
    }
    outcome result = {.succeeded = child_succeeds(child)};
    QUIETLY_ASSERT(pread(fileno(log), result.output, sizeof result.output - 1, 0) >= 0);
    fclose(log);
    return result;
}

/* Without stdio, which would allocate. */
footprint process_footprint(void)
{
    char text[128] = "", *rest;
    int file = open("/proc/self/statm", O_RDONLY);
    QUIETLY_ASSERT(read(file, text, sizeof text - 1) > 0);
    close(file);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), mapped = strtoul(text, &rest, 10);
    return (footprint){mapped * page, strtoul(rest, NULL, 10) * page};
}
