/* Queues and barriers from ConcurrencyKit, whose synchronisation TSan is told of here alone. */
#ifndef STRESS_SYNC_H
#define STRESS_SYNC_H

#include <stdbool.h>
#include <stddef.h>

enum { QUEUE_CAPACITY = 1023 };

typedef struct queue queue;
typedef struct barrier barrier;

/* One thread pushes, and any may pop. Neither waits. Free it with free(). */
queue *queue_create(void);
bool queue_push(queue *line, void *item);
void *queue_pop(queue *line);

/* Waiters spin briefly and then sleep, so threads may far outnumber cores. Free it with free(). */
barrier *barrier_create(size_t parties);
void barrier_wait(barrier *gate);

/* Sleeps for a moment. Safe in a signal handler. */
void nap(void);

#endif
