/* Loads lfpool.dll as a plugin host would, without linking to it. */
#include <windows.h>

#include "fixture.h"

typedef struct plugin {
    HMODULE module;
    lfpool *pool;
} plugin;

typedef void any_function(void);

static any_function *find(const plugin *p, const char *name)
{
    FARPROC address = GetProcAddress(p->module, name);
    REQUIRE(address);
    return (any_function *)address;
}

#define EXPORTED(p, function) ((__typeof__(function) *)find(p, #function))

static void load(plugin *p)
{
    p->module = LoadLibraryA("lfpool.dll");
    REQUIRE(p->module);
    REQUIRE(EXPORTED(p, lfpool_create)(&(lfpool_config){.object_size = 64}, &p->pool) == LFPOOL_OK);
}

static void use(size_t worker, void *shared)
{
    (void)worker;
    plugin *p = shared;
    void *object = EXPORTED(p, lfpool_acquire)(p->pool);
    REQUIRE(object && EXPORTED(p, lfpool_release)(p->pool, object) == LFPOOL_OK);
}

static void unload(plugin *p)
{
    REQUIRE(EXPORTED(p, lfpool_destroy)(p->pool) == 0);
    REQUIRE(FreeLibrary(p->module));
    REQUIRE(GetModuleHandleA("lfpool.dll") == NULL);
}

static void threads_may_exit_after_the_dll_is_unloaded(void)
{
    plugin p = {0};
    load(&p);
    struct crew *workers = crew_start(WORKERS, use, &p);
    unload(&p);
    crew_finish(workers);
}

static void threads_may_exit_while_the_dll_is_unloaded(void)
{
    for (size_t round = 0; round < 100; round++) {
        plugin p = {0};
        load(&p);
        struct crew *workers = crew_start(WORKERS, use, &p);
        crew_dismiss(workers);
        unload(&p);
        crew_finish(workers);
    }
}

static DWORD lowest_free_tls_index(void)
{
    DWORD index = TlsAlloc();
    REQUIRE(TlsFree(index));
    return index;
}

static void reloading_the_dll_uses_up_no_tls_index(void)
{
    DWORD before = lowest_free_tls_index();
    for (size_t round = 0; round < 20; round++) {
        plugin p = {0};
        load(&p);
        use(0, &p);
        unload(&p);
    }
    REQUIRE(lowest_free_tls_index() == before);
}

int main(void)
{
    RUN(threads_may_exit_after_the_dll_is_unloaded);
    RUN(threads_may_exit_while_the_dll_is_unloaded);
    RUN(reloading_the_dll_uses_up_no_tls_index);
    return 0;
}
