/* A crew of threads. Each has a lock of its own, as a shared one would order the threads' jobs and
 * so hide their races from TSan. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "crew.h"

#include <stdatomic.h>

#include "require.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <sched.h>
#endif

/* Small enough for hundreds of threads in a 32-bit process. */
#define STACK_SIZE (sizeof(void *) * 64 * 1024)

enum { SPINS_BEFORE_YIELD = 2000 };

enum state { IDLE, WORKING, DISMISSED };

struct member {
    struct crew *crew;
    enum state state;
#ifdef _WIN32
    HANDLE thread;
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
#else
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
#endif
};

struct crew {
    size_t size;
    crew_job *job;
    void *context;
    atomic_size_t arrivals; /* at rendezvous(), over all its rounds */
    struct member members[];
};

static _Thread_local struct crew *own_crew;

static void serve(struct member *member);

#ifdef _WIN32

static DWORD WINAPI thread_main(void *member)
{
    serve(member);
    return 0;
}

static void start_thread(struct member *member)
{
    InitializeSRWLock(&member->lock);
    InitializeConditionVariable(&member->changed);
    member->thread = CreateThread(NULL, STACK_SIZE, thread_main, member,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    REQUIRE(member->thread);
}

static void join_thread(struct member *member)
{
    REQUIRE(WaitForSingleObject(member->thread, INFINITE) == WAIT_OBJECT_0);
    CloseHandle(member->thread);
}

static void set_state(struct member *member, enum state state)
{
    AcquireSRWLockExclusive(&member->lock);
    member->state = state;
    ReleaseSRWLockExclusive(&member->lock);
    WakeAllConditionVariable(&member->changed);
}

static enum state wait_while(struct member *member, enum state state)
{
    AcquireSRWLockExclusive(&member->lock);
    while (member->state == state)
        SleepConditionVariableSRW(&member->changed, &member->lock, INFINITE, 0);
    state = member->state;
    ReleaseSRWLockExclusive(&member->lock);
    return state;
}

void yield_core(void)
{
    SwitchToThread();
}

#else

static void *thread_main(void *member)
{
    serve(member);
    return NULL;
}

static void start_thread(struct member *member)
{
    pthread_attr_t attributes;
    REQUIRE(pthread_mutex_init(&member->lock, NULL) == 0);
    REQUIRE(pthread_cond_init(&member->changed, NULL) == 0);
    REQUIRE(pthread_attr_init(&attributes) == 0);
    REQUIRE(pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0);
    REQUIRE(pthread_create(&member->thread, &attributes, thread_main, member) == 0);
    pthread_attr_destroy(&attributes);
}

static void join_thread(struct member *member)
{
    REQUIRE(pthread_join(member->thread, NULL) == 0);
    pthread_cond_destroy(&member->changed);
    pthread_mutex_destroy(&member->lock);
}

static void set_state(struct member *member, enum state state)
{
    pthread_mutex_lock(&member->lock);
    member->state = state;
    pthread_mutex_unlock(&member->lock);
    pthread_cond_broadcast(&member->changed);
}

static enum state wait_while(struct member *member, enum state state)
{
    pthread_mutex_lock(&member->lock);
    while (member->state == state)
        pthread_cond_wait(&member->changed, &member->lock);
    state = member->state;
    pthread_mutex_unlock(&member->lock);
    return state;
}

void yield_core(void)
{
    sched_yield();
}

#endif

static void serve(struct member *member)
{
    struct crew *crew = own_crew = member->crew;
    while (wait_while(member, IDLE) == WORKING) {
        crew->job((size_t)(member - crew->members), crew->context);
        set_state(member, IDLE);
    }
}

static void set_every_state(struct crew *crew, enum state state)
{
    for (size_t i = 0; i < crew->size; i++)
        set_state(&crew->members[i], state);
}

struct crew *crew_create(size_t size)
{
    struct crew *crew = malloc(sizeof *crew + size * sizeof(struct member));
    REQUIRE(crew);
    crew->size = size;
    atomic_init(&crew->arrivals, 0);
    for (size_t i = 0; i < size; i++) {
        crew->members[i] = (struct member){.crew = crew, .state = IDLE};
        start_thread(&crew->members[i]);
    }
    return crew;
}

void crew_begin(struct crew *crew, crew_job *job, void *context)
{
    crew_wait(crew);
    crew->job = job;
    crew->context = context;
    set_every_state(crew, WORKING);
}

void crew_wait(struct crew *crew)
{
    for (size_t i = 0; i < crew->size; i++)
        wait_while(&crew->members[i], WORKING);
}

void crew_run(struct crew *crew, crew_job *job, void *context)
{
    crew_begin(crew, job, context);
    crew_wait(crew);
}

struct crew *crew_start(size_t size, crew_job *job, void *context)
{
    struct crew *crew = crew_create(size);
    crew_run(crew, job, context);
    return crew;
}

void crew_dismiss(struct crew *crew)
{
    crew_wait(crew);
    set_every_state(crew, DISMISSED);
}

void crew_finish(struct crew *crew)
{
    crew_dismiss(crew);
    for (size_t i = 0; i < crew->size; i++)
        join_thread(&crew->members[i]);
    free(crew);
}

void run_threads(size_t size, crew_job *job, void *context)
{
    crew_finish(crew_start(size, job, context));
}

void rendezvous(void)
{
    size_t round = atomic_fetch_add(&own_crew->arrivals, 1) / own_crew->size;
    for (size_t spins = 0; own_crew->arrivals < (round + 1) * own_crew->size; spins++)
        if (spins > SPINS_BEFORE_YIELD)
            yield_core();
}
