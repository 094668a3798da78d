/* The runner for Lua. A sample is a new process, which starts an interpreter on the peer's heap,
 * runs one function of workloads.lua, and closes the interpreter. */
#define _GNU_SOURCE
#include "../pools.h"
#include "../protocol.h"
#include "../weak_mimalloc.h"

#include <gperftools/tcmalloc.h>
#include <jemalloc/jemalloc.h>
#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma weak sdallocx
#pragma weak tc_free_sized

enum { SIZE_STEP = 8, LARGEST_POOLED = 256 }; /* Lua needs no more alignment than the step */

static lfpool *pools[LARGEST_POOLED / SIZE_STEP];

INLINE lfpool *pool_for(size_t size)
{
    return pools[(size - 1) / SIZE_STEP];
}

INLINE void *pooled_allocate(size_t size)
{
    return size <= LARGEST_POOLED ? lfpool_acquire(pool_for(size)) : malloc(size);
}

INLINE void pooled_free(void *block, size_t size)
{
    if (size <= LARGEST_POOLED)
        lfpool_release(pool_for(size), block);
    else
        free(block);
}

static void *pooled_resize(void *block, size_t old_size, size_t size)
{
    if (old_size > LARGEST_POOLED && size > LARGEST_POOLED)
        return realloc(block, size);
    if ((old_size - 1) / SIZE_STEP == (size - 1) / SIZE_STEP)
        return block;
    void *moved = pooled_allocate(size);
    if (moved) {
        memcpy(moved, block, old_size < size ? old_size : size);
        pooled_free(block, old_size);
    }
    return moved;
}

/* Defines a lua_Alloc from three expressions of `block`, `old_size` and `size`. */
#define DEFINE_HEAP(name, allocate, resize, release)                                               \
    static void *name(void *context, void *block, size_t old_size, size_t size)                    \
    {                                                                                              \
        (void)context, (void)old_size;                                                             \
        if (size > 0)                                                                              \
            return block ? (resize) : (allocate);                                                  \
        if (block)                                                                                 \
            (release);                                                                             \
        return NULL;                                                                               \
    }

DEFINE_HEAP(on_pools, pooled_allocate(size), pooled_resize(block, old_size, size),
            pooled_free(block, old_size))
DEFINE_HEAP(on_malloc, malloc(size), realloc(block, size), free(block))
DEFINE_HEAP(on_jemalloc, malloc(size), realloc(block, size), sdallocx(block, old_size, 0))
DEFINE_HEAP(on_tcmalloc, malloc(size), realloc(block, size), tc_free_sized(block, old_size))
DEFINE_HEAP(on_mimalloc, mi_malloc(size), mi_realloc(block, size), mi_free(block))

static lua_Alloc open_heap(const struct job *job)
{
    if (is_same(job->adapter, "lfpool")) {
        for (size_t i = 0; i < COUNT_OF(pools); i++)
            pools[i] = create_pool(
                (lfpool_config){.object_size = (i + 1) * SIZE_STEP, .alignment = SIZE_STEP});
        return on_pools;
    }
    bool is_mimalloc = is_same(job->adapter, "mimalloc");
    require_from_library(is_mimalloc ? (any_function)mi_malloc : (any_function)malloc,
                         job->library);
    if (is_same(job->adapter, "jemalloc"))
        return on_jemalloc;
    if (is_same(job->adapter, "tcmalloc"))
        return on_tcmalloc;
    return is_mimalloc ? on_mimalloc : on_malloc;
}

static uint64_t run_script(const struct job *job)
{
    lua_State *lua = lua_newstate(open_heap(job), NULL);
    REQUIRE(lua);
    luaL_openlibs(lua);
    if (luaL_dofile(lua, job->path))
        die("%s", lua_tostring(lua, -1));
    lua_getfield(lua, -1, job->workload);
    lua_pushinteger(lua, (lua_Integer)job->live);
    if (lua_pcall(lua, 1, 1, 0) != LUA_OK)
        die("%s", lua_tostring(lua, -1));
    uint64_t checksum = (uint64_t)lua_tointeger(lua, -1);
    lua_close(lua);
    return checksum;
}

int main(void)
{
    struct job job = receive_job();
    struct sample *sample =
        mmap(NULL, sizeof *sample, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(sample != MAP_FAILED);
    *sample = blank_sample();
    send_sample(*sample);
    for (enum request request; receive_request(&request);) {
        uint64_t began = now_ns();
        pid_t child = fork();
        if (child == 0) {
            sample->checksum = run_script(&job);
            _exit(EXIT_SUCCESS);
        }
        int status;
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
        sample->values[METRIC_NS] = (double)(now_ns() - began);
        send_sample(*sample);
    }
    return 0;
}
