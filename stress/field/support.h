/* What several field tests need. Each call fails the test if it cannot do its job. */
#ifndef FIELD_SUPPORT_H
#define FIELD_SUPPORT_H

#include <pthread.h>
#include <semaphore.h>

#include "field.h"

/* For long loops: Check's own assertions make a system call even when they hold. */
#define QUIETLY_ASSERT(condition) ((condition) ? (void)0 : ck_abort_msg("not so: %s", #condition))

lfpool *create_pool(lfpool_config config);

/* Acquires `count` distinct objects, each of at least a pointer's size, and releases them. */
void cycle_objects(lfpool *pool, size_t count);

/* The pool has nothing live, and hands out each of its built slots without growing. */
void assert_no_slot_is_lost(lfpool *pool);

typedef void job(void *argument);

/* Runs the job on a new thread, and joins it. */
void run_on_thread(job *work, void *argument);

/* A job: acquires one object from the pool, and releases it. */
void use_briefly(void *pool);

/* A job for a thread's exit destructors, in one of their rounds. They run in the order in which
 * their keys were made. One thread at a time may arm it. */
typedef struct parting {
    pthread_key_t key;
    job *work;
    void *argument;
    int round, rounds_run;
} parting;

void parting_init(parting *self, int round, job *work, void *argument);
void parting_arm(void *self); /* a job */

/* A thread that stays alive between jobs. */
typedef struct resident {
    pthread_t thread;
    sem_t asked, done;
    job *work;
    void *argument;
} resident;

void resident_start(resident *self);
void resident_run(resident *self, job *work, void *argument);
void resident_exit(resident *self);

void assert_child_succeeds(pid_t child);

typedef struct outcome {
    bool succeeded;
    char output[3072]; /* the start of what it wrote to either stream */
} outcome;

/* `arguments` ends with NULL. */
outcome run_program(char *const *arguments);

typedef struct footprint {
    size_t mapped, resident; /* bytes */
} footprint;

footprint process_footprint(void);

#endif
