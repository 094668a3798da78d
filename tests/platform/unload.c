/* Loads the shared library as a plugin host would, without linking to it. LIBRARY is its path. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

static const char *path;
static void *module;
static lfpool *pool;

#define EXPORTED(function) (__extension__(__typeof__(function) *) dlsym(module, #function))

static void load(void)
{
    module = dlopen(path, RTLD_NOW);
    REQUIRE(module);
    REQUIRE_EQ(EXPORTED(lfpool_create)(&(lfpool_config){.object_size = 64}, &pool), LFPOOL_OK);
}

static void use(size_t worker, void *unused)
{
    (void)worker, (void)unused;
    void *object = EXPORTED(lfpool_acquire)(pool);
    REQUIRE(object && EXPORTED(lfpool_release)(pool, object) == LFPOOL_OK);
}

static void destroy(void)
{
    REQUIRE_EQ(EXPORTED(lfpool_destroy)(pool), 0);
}

static void unload(void)
{
    REQUIRE(dlclose(module) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

/* ---- A thread that stops at its first instruction in the library ---- */

static struct {
    void *start;
    size_t size;
} code;
static atomic_bool has_stopped;

static int find_code(struct dl_phdr_info *info, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)address - start < segment->p_memsz) {
            code.start = (void *)(start - start % (size_t)getpagesize());
            code.size = start + segment->p_memsz - (uintptr_t)code.start;
        }
    }
    return 0;
}

/* The pause gives an unload that does not wait for this thread the time to finish. */
static void stop_for_a_while(int signal)
{
    (void)signal;
    mprotect(code.start, code.size, PROT_READ | PROT_EXEC);
    atomic_store(&has_stopped, true);
    poll(NULL, 0, 200);
}

/* Returns a crew of one, which has used the library and is now inside its code for thread exit. */
static struct crew *stop_a_thread_as_it_exits(void)
{
    load();
    struct crew *worker = crew_start(1, use, NULL);
    destroy();
    dl_iterate_phdr(find_code, dlsym(module, "lfpool_create"));
    struct sigaction once = {.sa_handler = stop_for_a_while, .sa_flags = (int)SA_RESETHAND};
    atomic_store(&has_stopped, false);
    REQUIRE(sigaction(SIGSEGV, &once, NULL) == 0 &&
            mprotect(code.start, code.size, PROT_READ) == 0);
    crew_dismiss(worker);
    while (!atomic_load(&has_stopped))
        yield_core();
    return worker;
}

static void unloading_waits_for_a_thread_that_is_in_the_library(void)
{
    struct crew *worker = stop_a_thread_as_it_exits();
    unload();
    crew_finish(worker);
}

static void a_forked_child_does_not_wait_for_such_a_thread(void)
{
    struct crew *worker = stop_a_thread_as_it_exits();
    pid_t child = fork();
    REQUIRE(child >= 0);
    unload();
    if (child == 0)
        _Exit(EXIT_SUCCESS);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    crew_finish(worker);
}

/* ---- Keys ---- */

static pthread_key_t keys[PTHREAD_KEYS_MAX];

static size_t take_every_key(void)
{
    size_t count = 0;
    while (count < PTHREAD_KEYS_MAX && pthread_key_create(&keys[count], NULL) == 0)
        count++;
    return count;
}

static void delete_keys(size_t first, size_t end)
{
    while (first < end)
        pthread_key_delete(keys[first++]);
}

static size_t count_free_keys(void)
{
    size_t count = take_every_key();
    delete_keys(0, count);
    return count;
}

static void threads_may_exit_during_any_number_of_reloads(void)
{
    size_t before = count_free_keys();
    for (size_t round = 0; round < 500; round++) {
        load();
        struct crew *workers = crew_start(WORKERS, use, NULL);
        destroy();
        crew_dismiss(workers);
        unload();
        crew_finish(workers);
    }
    REQUIRE_EQ(count_free_keys(), before);
}

/* The library needs three keys in a row, and these gaps have only one or two. */
static void gaps_among_the_hosts_keys_are_passed_over_and_left_free(void)
{
    size_t count = take_every_key();
    delete_keys(1, 2);
    delete_keys(3, 5);
    delete_keys(6, 7);
    delete_keys(8, count);
    unloading_waits_for_a_thread_that_is_in_the_library();
    REQUIRE_EQ(count_free_keys(), count - 4);
    delete_keys(0, 8);
}

/* ---- No memory. ASan has a malloc of its own, so its build leaves this out. ---- */

#ifndef __SANITIZE_ADDRESS__
static _Thread_local bool is_out_of_memory;

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

void *malloc(size_t size)
{
    return is_out_of_memory ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return is_out_of_memory ? NULL : __libc_calloc(nmemb, size);
}

static void release_without_memory(size_t worker, void *object)
{
    (void)worker;
    __typeof__(lfpool_release) *release = EXPORTED(lfpool_release);
    is_out_of_memory = true;
    lfpool_result result = release(pool, object);
    is_out_of_memory = false;
    REQUIRE_EQ(result, LFPOOL_OK);
}

/* glibc allocates when a thread first sets a key beyond the first 32. The library's keys lie before
 * that line, across it, and after it. */
static void a_threads_first_release_needs_no_malloc(void)
{
    for (size_t taken = 28; taken <= 32; taken++) {
        delete_keys(taken, take_every_key());
        load();
        run_threads(1, release_without_memory, EXPORTED(lfpool_acquire)(pool));
        destroy();
        unload();
        delete_keys(0, taken);
    }
}
#endif

int main(void)
{
    path = getenv("LIBRARY");
    REQUIRE(path);
    RUN(unloading_waits_for_a_thread_that_is_in_the_library);
    RUN(a_forked_child_does_not_wait_for_such_a_thread);
    RUN(threads_may_exit_during_any_number_of_reloads);
    RUN(gaps_among_the_hosts_keys_are_passed_over_and_left_free);
#ifndef __SANITIZE_ADDRESS__
    RUN(a_threads_first_release_needs_no_malloc);
#endif
    return 0;
}
