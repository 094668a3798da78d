/* Hot reloading: a library's exit destructor may outlive its code, and its keys and static TLS are
 * scarce. Each test runs on a plugin that holds the archive, and on one that needs liblfpool.so. A
 * third, built with LFPOOL_STATIC_TLS, joins them where copies share pools. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "fixtures/plugin.h"
#include "support.h"

static const char *const paths[] = {"./archive_plugin.so", "./shared_plugin.so",
                                    "./static_tls_plugin.so"};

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
    QUIETLY_ASSERT(calls);
    return calls;
}

/* The worker outlives the plugin. */
static void load_use_and_unload(const char *path, resident *worker)
{
    void *module = load(path);
    const plugin_calls *plugin = calls_of(module);
    void *library_code = dlsym(module, "lfpool_create");
    QUIETLY_ASSERT(is_loaded(library_code) && plugin->start());
    lfpool *pool = plugin->own_pool();
    plugin->use(pool);
    QUIETLY_ASSERT(plugin->is_inline(pool));
    resident_run(worker, plugin->use, pool);
    QUIETLY_ASSERT(plugin->stop() == 2);
    QUIETLY_ASSERT(dlclose(module) == 0 && !is_loaded(library_code));
}

START_TEST(thread_exits_after_the_plugin_that_it_used_is_unloaded)
{
    resident worker;
    resident_start(&worker);
    load_use_and_unload(paths[_i], &worker);
    resident_exit(&worker);
}
END_TEST

START_TEST(reloading_uses_up_neither_keys_nor_memory)
{
    resident worker;
    resident_start(&worker);
    load_use_and_unload(paths[_i], &worker);
    footprint before = process_footprint();
    for (int i = 0; i < PTHREAD_KEYS_MAX; i++)
        load_use_and_unload(paths[_i], &worker);

    /* The loader's own heap may grow, but by far less than a page for each load. */
    ck_assert_uint_lt(process_footprint().mapped, before.mapped + (size_t)PTHREAD_KEYS_MAX * 1024);
    pthread_key_t key;
    ck_assert_int_eq(pthread_key_create(&key, NULL), 0);
    resident_exit(&worker);
}
END_TEST

enum { MODULES = 1 + sizeof paths / sizeof *paths };

static void assert_caches_released(const lfpool *pool, size_t count, uint64_t each)
{
    lfpool_cache_stats caches[MODULES];
    ck_assert_uint_eq(lfpool_get_cache_stats(pool, caches, MODULES), count);
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(caches[i].releases, each);
}

/* This program and each plugin hold a copy of the library, and make a pool. Each has a thread that
 * is first in its own pool, so all have the same seat. The program makes its pool before the
 * plugins do, or after. */
START_TEST(threads_never_share_a_cache_in_the_pool_of_another_copy)
{
    lfpool *pools[MODULES] = {0};
    job *uses[MODULES] = {use_briefly};
    if (_i == 0)
        pools[0] = create_pool((lfpool_config){.object_size = 64});
    for (size_t i = 1; i < MODULES; i++) {
        const plugin_calls *plugin = calls_of(load(paths[i - 1]));
        QUIETLY_ASSERT(plugin->start());
        pools[i] = plugin->own_pool();
        uses[i] = plugin->use;
    }
    if (_i == 1)
        pools[0] = create_pool((lfpool_config){.object_size = 64});

    resident workers[MODULES];
    for (size_t i = 0; i < MODULES; i++)
        resident_start(&workers[i]);
    for (size_t turn = 0; turn < (size_t)2 * MODULES; turn++)
        for (size_t i = 0; i < MODULES; i++)
            resident_run(&workers[i], uses[i], pools[(i + turn) % MODULES]);

    for (size_t i = 0; i < MODULES; i++)
        assert_caches_released(pools[i], MODULES, 2);
    for (size_t i = 0; i < MODULES; i++)
        resident_exit(&workers[i]);
    for (size_t i = 0; i < MODULES; i++) {
        assert_no_slot_is_lost(pools[i]);
        ck_assert_uint_eq(lfpool_destroy(pools[i]), 0);
    }
}
END_TEST

START_TEST(hosts_pool_outlives_a_plugin_that_used_it)
{
    lfpool *pool = create_pool((lfpool_config){.object_size = 64});
    cycle_objects(pool, 1);
    void *module = load(paths[_i]);
    const plugin_calls *plugin = calls_of(module);
    resident worker;
    resident_start(&worker);
    resident_run(&worker, plugin->use, pool);
    assert_caches_released(pool, 2, 1);
    QUIETLY_ASSERT(plugin->is_inline(pool));

    QUIETLY_ASSERT(dlclose(module) == 0);
    resident_exit(&worker);
    assert_no_slot_is_lost(pool);
    lfpool_destroy(pool);
}
END_TEST

START_TEST(threads_whose_exits_go_unseen_pass_on_their_cache_in_a_plugins_pool)
{
    const plugin_calls *plugin = calls_of(load(paths[_i]));
    QUIETLY_ASSERT(plugin->start());
    lfpool *pool = plugin->own_pool();
    parting farewell;
    parting_init(&farewell, PTHREAD_DESTRUCTOR_ITERATIONS, use_briefly, pool);
    plugin->use(pool);
    for (int i = 0; i < 10; i++)
        run_on_thread(parting_arm, &farewell);

    lfpool_cache_stats caches[2];
    ck_assert_uint_eq(lfpool_get_cache_stats(pool, caches, 2), 2);
    ck_assert(caches[1].id == 2 && caches[1].releases == 10);
    plugin->stop();
}
END_TEST

/* The loader knows a file by its name and inode, so each copy is a new file that stays open. */
static bool load_copy_of(const char *path)
{
    int original = open(path, O_RDONLY), copy = memfd_create("copy", 0);
    QUIETLY_ASSERT(sendfile(copy, original, NULL, INT_MAX) > 0);
    close(original);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return dlopen(name, RTLD_NOW) != NULL;
}

START_TEST(plugin_loads_when_static_tls_is_used_up)
{
    resident worker;
    resident_start(&worker);
    while (load_copy_of("tls_filler.so"))
        continue;
    const char *why = dlerror();
    ck_assert_msg(strstr(why, "static TLS"), "%s", why);

    load_use_and_unload(paths[_i], &worker);
    resident_exit(&worker);
}
END_TEST

TCase *plugins_case(void)
{
    TCase *tests = tcase_create("plugins");
    tcase_set_tags(tests, TAG_PROGRAMS);
    tcase_add_loop_test(tests, thread_exits_after_the_plugin_that_it_used_is_unloaded, 0, 2);
    tcase_add_loop_test(tests, reloading_uses_up_neither_keys_nor_memory, 0, 2);
    tcase_add_loop_test(tests, plugin_loads_when_static_tls_is_used_up, 0, 2);
    tcase_add_loop_test(tests, hosts_pool_outlives_a_plugin_that_used_it, 0, 2);
    tcase_add_loop_test(tests, threads_never_share_a_cache_in_the_pool_of_another_copy, 0, 2);
    tcase_add_loop_test(tests, threads_whose_exits_go_unseen_pass_on_their_cache_in_a_plugins_pool,
                        0, 2);
    return tests;
}
