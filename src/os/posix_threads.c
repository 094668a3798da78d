/* The thread events of os.h on POSIX: a pthread key sees exits, and a fork handler sees forks.
 *
 * Deleting the key does not make it safe to unload the library. An exiting thread may have fetched
 * our destructor's address and not yet called it, or may not yet have returned from it, and no code
 * of ours can tell. So libc's own code guards both ends. Destructors run in the order of their
 * keys, and ours has a key on either side: the destructor of the first takes a read lock, and that
 * of the last releases it. Unloading deletes the keys under the write lock, so each thread has by
 * then left our code, or will find our key gone. */
#ifndef _WIN32

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os.h"

#include <lfpool/detail/thread_pointer.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "sanitizers.h"

/* Out of line, as a caller may be in a fiber that moves. */
__attribute__((noinline)) uintptr_t lfpool_detail_thread_pointer(void)
{
#ifdef LFPOOL_READ_THREAD_POINTER
    return lfpool_thread_pointer();
#else
    __asm__ volatile("");
    return (uintptr_t)pthread_self();
#endif
}

typedef void key_destructor(void *value);
static key_destructor report_exit;

/* These systems run destructors in that order. Of the others, musl never unloads a library, and
 * WebAssembly cannot call a function by another type. */
#if defined(__GLIBC__) || defined(__BIONIC__) || defined(__APPLE__) || defined(__FreeBSD__)
#define AS_DESTRUCTOR(function) ((key_destructor *)(void (*)(void))(function))
enum { OWN_KEY = 1, KEY_COUNT = 3 };
static key_destructor *const destructors[KEY_COUNT] = {
    AS_DESTRUCTOR(pthread_rwlock_rdlock), report_exit, AS_DESTRUCTOR(pthread_rwlock_unlock)};
#else
enum { OWN_KEY = 0, KEY_COUNT = 1 };
static key_destructor *const destructors[KEY_COUNT] = {report_exit};
#endif

/* Whether a key may be set again in every round of destructors. Linux's C libraries stop after a
 * few rounds, but FreeBSD then prints a warning, and illumos never stops. */
#ifdef __linux__
static const bool may_renew_keys = true;
#else
static const bool may_renew_keys = false;
#endif

static _Atomic(const lfp_os_events *) subscriber;

/* It comes from malloc and is never freed, as a thread may take it after the library has gone. */
static _Atomic(pthread_rwlock_t *) exit_lock;

/* The process in which that lock was last set up. Relaxed: the lock publishes it. */
static _Atomic(pid_t) lock_process;

/* The first key plus one, or 0. Threads race to set it, as pthread_once could make them wait. */
static _Atomic(uintptr_t) exit_keys;

/* The value of our own key is the thread's number, or this. */
#define HAS_EXITED ((void *)&exit_keys)

static const lfp_os_events *load_subscriber(void)
{
    /* Relaxed: the events are constants. */
    return LFPOOL_LOAD(&subscriber, relaxed);
}

static pthread_rwlock_t *load_exit_lock(void)
{
    /* Acquire: pairs with the release in prepare_process(), so the lock is set up. */
    return LFPOOL_LOAD(&exit_lock, acquire);
}

static uintptr_t load_exit_keys(void)
{
    /* Acquire: pairs with the release in lfp_os_subscribe(), so the keys and subscriber are set. */
    return LFPOOL_LOAD(&exit_keys, acquire);
}

static pthread_key_t key_at(uintptr_t keys, size_t index)
{
    return (pthread_key_t)(keys - 1 + index);
}

/* The last first, so that a thread which finds the locking key gone finds the others gone too. */
static void delete_keys(uintptr_t keys, size_t count)
{
    for (size_t i = count; i--;)
        pthread_key_delete(key_at(keys, i));
}

/* The keys must be adjacent, so that no other destructor runs under the lock. Returns the first
 * plus one, or 0 if the process has too few left. */
static uintptr_t create_keys(void) /* NOLINT(misc-no-recursion): each level holds a key */
{
    uintptr_t keys = 0;
    for (size_t i = 0; i < KEY_COUNT; i++) {
        pthread_key_t key;
        if (pthread_key_create(&key, destructors[i]) != 0) {
            delete_keys(keys, i);
            return 0;
        }
        if (i == 0) {
            keys = (uintptr_t)key + 1;
        } else if (key != key_at(keys, i)) {
            /* This gap among the process's keys is too small. Keep it filled, and try the next. */
            pthread_key_delete(key);
            uintptr_t later = create_keys();
            delete_keys(keys, i);
            return later;
        }
    }
    return keys;
}

/* Has every destructor run for the calling thread, or none. */
static bool set_keys(uintptr_t keys, void *own_value)
{
    for (size_t i = 0; i < KEY_COUNT; i++) {
        if (pthread_setspecific(key_at(keys, i), i == OWN_KEY ? own_value : load_exit_lock())) {
            while (i--)
                pthread_setspecific(key_at(keys, i), NULL);
            return false;
        }
    }
    return true;
}

static void report_exit(void *value)
{
    if (value != HAS_EXITED)
        load_subscriber()->thread_exits();
    /* Later destructors may still use a pool, and no exit would be reported after the last of them.
     * So the mark is renewed in every round, but not for TSan, which forgets the thread in the last
     * round and cannot run this again. Without the mark, such a use has the thread watched anew. */
    uintptr_t keys = load_exit_keys();
    if (keys && may_renew_keys && !lfp_annotate_has_tsan())
        set_keys(keys, HAS_EXITED);
}

static bool set_up_lock(pthread_rwlock_t *lock)
{
    LFPOOL_STORE(&lock_process, getpid(), relaxed);
    return pthread_rwlock_init(lock, NULL) == 0;
}

static void report_fork(void)
{
    /* A thread that held the lock does not exist in the child, and would never release it. */
    if (load_exit_lock())
        set_up_lock(load_exit_lock());
    if (load_subscriber())
        load_subscriber()->forked();
}

/* The handler must not outlive the library. glibc is told whose it is, whichever pthread_atfork the
 * program links. FreeBSD and Linux's other C libraries remove it themselves, or never unload a
 * library. Other systems, such as macOS, would go on calling it, so their forks are not reported.
 */
static bool watch_forks(void)
{
#if defined(__linux__) && defined(__GLIBC__)
    /* NOLINTBEGIN(bugprone-reserved-identifier): they are in the ABI, but in no header */
    extern int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *owner);
    extern void *__dso_handle __attribute__((visibility("hidden")));
    /* NOLINTEND(bugprone-reserved-identifier) */
    return __register_atfork(NULL, NULL, report_fork, __dso_handle) == 0;
#elif defined(__linux__) || defined(__FreeBSD__)
    return pthread_atfork(NULL, NULL, report_fork) == 0;
#else
    (void)report_fork;
    return true;
#endif
}

/* Makes the lock, and registers the fork handler. If first calls race, the handler is registered
 * twice, which is harmless. */
static bool prepare_process(void)
{
    if (load_exit_lock())
        return true;
    pthread_rwlock_t *lock = calloc(1, sizeof *lock), *none = NULL;
    bool is_ready = lock && set_up_lock(lock) && watch_forks();
    /* Release: pairs with the acquire in load_exit_lock(). */
    if (!is_ready || !LFPOOL_CAS(&exit_lock, &none, lock, release, relaxed))
        free(lock);
    return is_ready;
}

/* At load, so that the fork handler runs before the program's, which may start threads. */
__attribute__((constructor(101))) static void prepare_at_load(void)
{
    prepare_process();
}

bool lfp_os_subscribe(const lfp_os_events *events)
{
    if (load_exit_keys())
        return true;
    uintptr_t keys = prepare_process() ? create_keys() : 0, none = 0;
    if (!keys)
        return false;
    /* Relaxed: the keys publish it. */
    LFPOOL_STORE(&subscriber, events, relaxed);
    /* Release: pairs with the acquire in load_exit_keys(). */
    if (!LFPOOL_CAS(&exit_keys, &none, keys, release, relaxed))
        delete_keys(keys, KEY_COUNT);
    return true;
}

uint32_t lfp_os_watch_thread(void)
{
    uintptr_t keys = load_exit_keys();
    if (!keys)
        return 0;
    void *value = pthread_getspecific(key_at(keys, OWN_KEY));
    if (value)
        return value == HAS_EXITED ? 0 : (uint32_t)(uintptr_t)value;
    /* Relaxed: it only has to be unique. */
    static _Atomic(uint32_t) watched;
    uint32_t number = LFPOOL_RMW(fetch_add, &watched, 1, relaxed) + 1;
    return set_keys(keys, (void *)(uintptr_t)number) ? number : 0;
}

/* The lock outlives every pointer that the library has to it, and a host's leak checker would take
 * it for lost. glibc keeps one for us: it stores the lock as the owner of a call to free(NULL),
 * which only quick_exit() would make. */
static void leave_to_process(pthread_rwlock_t *lock)
{
#ifdef __GLIBC__
    /* NOLINTNEXTLINE(bugprone-reserved-identifier): it is glibc's, but no header declares it */
    extern int __cxa_at_quick_exit(void (*function)(void *), void *owner);
    __cxa_at_quick_exit(free, lock);
#else
    (void)lock;
#endif
}

/* This also runs when the process exits. */
__attribute__((destructor(101))) static void report_unload(void)
{
    pthread_rwlock_t *lock = load_exit_lock();
    if (!lock)
        return;
    /* After a fork that was not reported, a thread that no longer exists may hold the lock. */
    bool is_locked =
        (LFPOOL_LOAD(&lock_process, relaxed) == getpid() ? pthread_rwlock_wrlock(lock)
                                                         : pthread_rwlock_trywrlock(lock)) == 0;
    /* Acquire: as in load_exit_keys(). */
    uintptr_t keys = LFPOOL_RMW(exchange, &exit_keys, 0, acquire);
    if (keys)
        delete_keys(keys, KEY_COUNT);
    if (is_locked)
        pthread_rwlock_unlock(lock);
    if (keys)
        load_subscriber()->unloads();
    leave_to_process(lock);
}

#else
typedef int lfp_no_posix_threads; /* C forbids an empty file */
#endif
