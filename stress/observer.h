/* A thread beside every scenario. It reads the stats, sync points or not, and between readings it
 * stalls a worker with a signal, at whatever instruction that worker has reached. */
#ifndef STRESS_OBSERVER_H
#define STRESS_OBSERVER_H

#include <pthread.h>

#include "../tests/support/crew.h"
#include "subject.h"

typedef struct observer {
    const subject *tested;
    const pthread_t *targets; /* not to be joined before observer_stop() */
    size_t target_count;
    dice die;
    atomic_bool stopping;
    struct crew *crew;
} observer;

void observer_start(observer *self);
void observer_stop(observer *self);

#endif
