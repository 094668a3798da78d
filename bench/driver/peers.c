/* The table of peers, and those that the options add to it. */
#define _GNU_SOURCE
#include "peers.h"

#include "../support.h"

#include <err.h>
#include <string.h>

#define MIMALLOC "libmimalloc.so"

struct peer peers[MOST_PEERS + 1] = {
    {"lfpool", "ours", .adapter = "lfpool"},
    /* The same again, in another process. How far the two differ is the noise of the run. */
    {"control", "ours", .adapter = "lfpool"},
    {"lfpool-cache", "ours", .adapter = "lfpool_cache"},
    {"lfpool-pmr", "ours", .adapter = "lfpool_pmr"},
    {"timers", "ours", "lfpool", .variant = "timers"},
    {"serial", "ours", "lfpool", .variant = "serial"},
    {"acquire", "ours", "lfpool", .variant = "acquire"},
    {"runs", "ours", "lfpool", .variant = "runs"},
    {"next", "ours", "lfpool", .variant = "next"},
    {"unpacked", "ours", .adapter = "unpacked"},
    {"100-pools", "ours", .adapter = "many_pools"},

    {"plain", "kinds", .adapter = "lfpool"},
    {"entity", "kinds", "lfpool", .variant = "entities"},
    {"entity+timers", "kinds", "lfpool", .variant = "timers"},
    {"packed", "kinds", "lfpool", .variant = "packed"},
    {"packed+timers", "kinds", "lfpool", .variant = "packed,timers"},

    {"shared", "variants", .adapter = "lfpool_shared"},
    {"pic", "variants", .adapter = "lfpool_pic"},
    {"typed", "variants", .adapter = "lfpool_typed"},
    {"capped", "variants", "lfpool", .variant = "capped"},
    {"reset-hook", "variants", "lfpool", .variant = "reset"},
    {"c++", "variants", .adapter = "lfpool_cpp"},
    {"destructor", "variants", .adapter = "lfpool_destructor"},

    {"columns", "by-hand", .adapter = "columns", .library = MIMALLOC},
    {"array", "by-hand", .adapter = "array", .library = MIMALLOC},
    {"colony", "stores", .adapter = "colony", .library = MIMALLOC},

    {"glibc", "mallocs", "malloc", .library = "libc.so.6"},
    {"jemalloc", "mallocs", "jemalloc", .library = "libjemalloc.so"},
    {"tcmalloc", "mallocs", "tcmalloc", .library = "libtcmalloc_minimal.so"},
    {"mimalloc", "mallocs", "mimalloc", .library = MIMALLOC},

    {"dpdk", "pools", .adapter = "dpdk"},
    {"ck_stack", "pools", .adapter = "ck_stack"},
    {"mutex", "pools", .adapter = "mutex"},

    {"std-pmr", "c++-pools", .adapter = "pmr"},
    {"boost", "c++-pools", .adapter = "boost"},

    {"floor", "baselines", "floor", .needs_balance = true},
    {"memcpy", "baselines", .adapter = "memcpy"},
};

/* Keeps each family together. */
static void add_peer(struct peer added)
{
    size_t count = 0, place = 0;
    for (; peers[count].name; count++) {
        if (is_same(peers[count].name, added.name))
            die("two peers would be called %s", added.name);
        if (is_same(peers[count].family, added.family))
            place = count + 1;
    }
    if (count == MOST_PEERS)
        die("there is room for only %d peers", MOST_PEERS);
    memmove(&peers[place + 1], &peers[place], (count - place) * sizeof *peers);
    peers[place] = added;
}

/* The dynamic linker splits LD_PRELOAD at spaces and colons. */
static char *preloadable(const char *given)
{
    char *path = realpath(given, NULL);
    if (!path)
        err(EXIT_FAILURE, "%s", given);
    if (strpbrk(path, " \t\n:\"") || strchr(basename(path), ','))
        die("%s: a library's path may hold no space, colon or quote, and its name no comma", path);
    return path;
}

void add_peers_from_options(void)
{
    if (options.has_extra_peers) {
        const char *library = preloadable(text("%s/extra/lib/" MIMALLOC, options.home));
        add_peer((struct peer){"mimalloc3", "mallocs", "mimalloc", .library = library});
        add_peer((struct peer){"entt", "stores", "entt", .library = MIMALLOC});
        add_peer((struct peer){"entt-columns", "stores", "entt", "columns", .library = MIMALLOC});
    }
    if (options.has_other_build) {
        add_peer((struct peer){"other", "ours", .adapter = "other/lfpool"});
        add_peer((struct peer){"other-cache", "ours", .adapter = "other/lfpool_cache"});
    }
    /* Each is named after the library's real file, which shows its version. */
    for (const char **given = options.mallocs; given && *given; given++) {
        char *library = preloadable(*given);
        add_peer((struct peer){basename(library), "mallocs", "malloc", .library = library});
    }
}

bool lists_peer(const char *list, const struct peer *peer)
{
    return is_listed(list, peer->name) || is_listed(list, peer->family);
}
