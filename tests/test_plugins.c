/* Plugins that are loaded and unloaded. A thread's exit destructor may outlive the library's code,
 * and a process has few keys and little static TLS to spare. Each test runs on a plugin that holds
 * the archive, and on one that needs liblfpool.so. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "fixtures.h"
#include "programs/plugin.h"
#include "system.h"

static const char *const paths[] = {"./archive_plugin.so", "./shared_plugin.so"};

static bool is_loaded(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) != 0;
}

static void *load(const char *path)
{
    void *module = dlopen(path, RTLD_NOW);
    if (!module)
        ck_abort_msg("%s", dlerror());
    return module;
}

static const plugin_calls *calls_of(void *module)
{
    const plugin_calls *calls = dlsym(module, "plugin");
    REQUIRE(calls);
    return calls;
}

/* The worker outlives the plugin. */
static void load_use_and_unload(const char *path, struct crew *worker)
{
    void *module = load(path);
    const plugin_calls *plugin = calls_of(module);
    void *library_code = dlsym(module, "lfpool_create");
    REQUIRE(is_loaded(library_code) && plugin->start());
    lfpool *pool = plugin->own_pool();
    plugin->use(0, pool);
    REQUIRE(plugin->is_inline(pool));
    crew_run(worker, plugin->use, pool);
    REQUIRE(plugin->stop() == 2);
    REQUIRE(dlclose(module) == 0 && !is_loaded(library_code));
}

TEST_WITH(thread_exits_after_the_plugin_that_it_used_is_unloaded, 2, "programs")
{
    struct crew *worker = crew_create(1);
    load_use_and_unload(paths[_i], worker);
    crew_finish(worker);
}

TEST_WITH(child_is_forked_after_a_plugin_is_unloaded, 4, "programs")
{
    bool makes_pool = _i / 2;
    if (makes_pool) {
        struct crew *worker = crew_create(1);
        load_use_and_unload(paths[_i % 2], worker);
        crew_finish(worker);
    } else {
        REQUIRE(dlclose(load(paths[_i % 2])) == 0);
    }
    pid_t child = fork();
    if (child == 0)
        _exit(EXIT_SUCCESS);
    REQUIRE(wait_for(child) == 0);
}

TEST_WITH(reloading_uses_up_neither_keys_nor_memory, 2, "programs")
{
    struct crew *worker = crew_create(1);
    load_use_and_unload(paths[_i], worker);
    size_t before = address_space_bytes();
    for (int i = 0; i < PTHREAD_KEYS_MAX; i++)
        load_use_and_unload(paths[_i], worker);

    /* The loader's own heap may grow, but by far less than a page for each load. */
    ck_assert_uint_lt(address_space_bytes(), before + (size_t)PTHREAD_KEYS_MAX * 1024);
    pthread_key_t key;
    REQUIRE(pthread_key_create(&key, NULL) == 0);
    crew_finish(worker);
}

enum { MODULES = 1 + sizeof paths / sizeof *paths };

static void require_caches_released(const lfpool *pool, size_t count, uint64_t each)
{
    lfpool_cache_stats caches[MODULES];
    REQUIRE_EQ(lfpool_get_cache_stats(pool, caches, MODULES), count);
    for (size_t i = 0; i < count; i++)
        REQUIRE_EQ(caches[i].releases, each);
}

/* This program and each plugin hold a copy of the library, and make a pool. Each has a thread that
 * is first in its own pool, so all may have the same number. The program makes its pool before the
 * plugins do, or after. */
TEST_WITH(threads_never_share_a_cache_in_the_pool_of_another_copy, 2, "programs")
{
    lfpool *pools[MODULES] = {0};
    crew_job *uses[MODULES] = {touch_pool};
    if (_i == 0)
        pools[0] = make_pool(CONFIG(.object_size = 64));
    for (size_t i = 1; i < MODULES; i++) {
        const plugin_calls *plugin = calls_of(load(paths[i - 1]));
        REQUIRE(plugin->start());
        pools[i] = plugin->own_pool();
        uses[i] = plugin->use;
    }
    if (_i == 1)
        pools[0] = make_pool(CONFIG(.object_size = 64));

    struct crew *workers[MODULES];
    for (size_t i = 0; i < MODULES; i++)
        workers[i] = crew_create(1);
    for (size_t turn = 0; turn < (size_t)2 * MODULES; turn++)
        for (size_t i = 0; i < MODULES; i++)
            crew_run(workers[i], uses[i], pools[(i + turn) % MODULES]);

    for (size_t i = 0; i < MODULES; i++)
        require_caches_released(pools[i], MODULES, 2);
    for (size_t i = 0; i < MODULES; i++)
        crew_finish(workers[i]);
    for (size_t i = 0; i < MODULES; i++) {
        require_no_slot_lost(pools[i]);
        REQUIRE_EQ(lfpool_destroy(pools[i]), 0);
    }
}

TEST_WITH(hosts_pool_outlives_a_plugin_that_used_it, 2, "programs")
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64));
    cycle(pool, 1);
    void *module = load(paths[_i]);
    const plugin_calls *plugin = calls_of(module);
    struct crew *worker = crew_create(1);
    crew_run(worker, plugin->use, pool);
    require_caches_released(pool, 2, 1);
    REQUIRE(plugin->is_inline(pool));

    REQUIRE(dlclose(module) == 0);
    crew_finish(worker);
    require_no_slot_lost(pool);
    lfpool_destroy(pool);
}

/* The next copy, and its pool, are likely to get the addresses of the last. */
TEST_WITH(host_uses_the_pool_of_a_plugin_that_is_reloaded, 2, "programs")
{
    for (int i = 0; i < 3; i++) {
        void *module = load(paths[_i]);
        const plugin_calls *plugin = calls_of(module);
        REQUIRE(plugin->start());
        lfpool *pool = plugin->own_pool();
        touch_pool(0, pool);
        touch_pool(0, pool);
        uint64_t key;
        REQUIRE(lfpool_look_up(pool, &key) == lfpool_own_cache(pool));
        REQUIRE(plugin->stop() == 2 && dlclose(module) == 0);
    }
}

TEST_WITH(threads_whose_exits_go_unseen_pass_on_their_cache_in_a_plugins_pool, 2, "programs")
{
    const plugin_calls *plugin = calls_of(load(paths[_i]));
    REQUIRE(plugin->start());
    lfpool *pool = plugin->own_pool();
    struct exit_job farewell;
    exit_job_init(&farewell, PTHREAD_DESTRUCTOR_ITERATIONS, touch_pool, pool);
    plugin->use(0, pool);
    for (int i = 0; i < 10; i++)
        run_threads(1, exit_job_arm, &farewell);

    lfpool_cache_stats caches[2];
    REQUIRE_EQ(lfpool_get_cache_stats(pool, caches, 2), 2);
    REQUIRE(caches[1].id == 2 && caches[1].releases == 10);
    plugin->stop();
}

/* The loader knows a file by its name and inode, so each copy is a new file that stays open. */
static bool load_copy_of(const char *path)
{
    int original = open(path, O_RDONLY), copy = memfd_create("copy", 0);
    REQUIRE(sendfile(copy, original, NULL, INT_MAX) > 0);
    close(original);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return dlopen(name, RTLD_NOW) != NULL;
}

/* If the plugin had one initial-exec variable, all of its TLS would have to be static. */
TEST_WITH(archive_adds_no_tls_to_a_plugin, 1, "programs")
{
    size_t tls_module;
    REQUIRE(dlinfo(load(paths[0]), RTLD_DI_TLS_MODID, &tls_module) == 0);
    REQUIRE_EQ(tls_module, 0);
}

TEST_WITH(plugin_loads_when_static_tls_is_used_up, 2, "programs")
{
    struct crew *worker = crew_create(1);
    while (load_copy_of("./tls_filler.so"))
        continue;
    const char *why = dlerror();
    ck_assert_msg(strstr(why, "static TLS"), "%s", why);

    load_use_and_unload(paths[_i], worker);
    crew_finish(worker);
}
