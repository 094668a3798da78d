/* Calls into whichever of ASan, TSan and Valgrind is in the process. */
#include "sanitizers.h"

#ifdef LFPOOL_VALGRIND
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_MAKE_MEM_NOACCESS(start, size) 0
#define VALGRIND_MAKE_MEM_DEFINED(start, size) 0
#endif

#ifdef __has_feature
#define LFP_HAS_FEATURE(name) __has_feature(name)
#else
#define LFP_HAS_FEATURE(name) 0
#endif

typedef void range_hook(const volatile void *start, size_t size);
typedef void key_hook(void *key);

/* Each hook is NULL unless its runtime is in the process. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators. */
#ifdef __ELF__
#define LFP_RUNTIME_HOOK(type, name, symbol)                                                       \
    extern type name##_symbol __asm__(symbol) __attribute__((weak));                               \
    static type *const name = name##_symbol
#else
#define LFP_RUNTIME_HOOK(type, name, symbol) static type *const name = NULL
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#if !defined(__ELF__) && (defined(__SANITIZE_ADDRESS__) || LFP_HAS_FEATURE(address_sanitizer))
#include <sanitizer/asan_interface.h>
static range_hook *const poison = __asan_poison_memory_region;
static range_hook *const unpoison = __asan_unpoison_memory_region;
#else
LFP_RUNTIME_HOOK(range_hook, poison, "__asan_poison_memory_region");
LFP_RUNTIME_HOOK(range_hook, unpoison, "__asan_unpoison_memory_region");
#endif
LFP_RUNTIME_HOOK(range_hook, add_roots, "__lsan_register_root_region");
LFP_RUNTIME_HOOK(range_hook, remove_roots, "__lsan_unregister_root_region");

/* When TSan can see the library's atomics, it is told nothing, so that it checks them. */
#if defined(__SANITIZE_THREAD__) || LFP_HAS_FEATURE(thread_sanitizer)
static const bool built_for_tsan = true;
static key_hook *const tsan_give = NULL;
static key_hook *const tsan_take = NULL;
#else
static const bool built_for_tsan = false;
LFP_RUNTIME_HOOK(key_hook, tsan_give, "__tsan_release");
LFP_RUNTIME_HOOK(key_hook, tsan_take, "__tsan_acquire");
#endif

size_t lfp_annotate_red_zone(void)
{
    return poison || RUNNING_ON_VALGRIND ? 16 : 0;
}

bool lfp_annotate_needs_reveal(void)
{
    return lfp_annotate_red_zone() || tsan_take;
}

bool lfp_annotate_has_tsan(void)
{
    return built_for_tsan || tsan_take;
}

bool lfp_annotate_is_watched(void)
{
    return lfp_annotate_has_tsan() || lfp_annotate_red_zone();
}

void lfp_annotate_give(void *key)
{
    if (tsan_give)
        tsan_give(key);
}

void lfp_annotate_take(void *key)
{
    if (tsan_take)
        tsan_take(key);
}

void lfp_annotate_hide(void *start, size_t size)
{
    if (poison)
        poison(start, size);
    (void)VALGRIND_MAKE_MEM_NOACCESS(start, size);
    lfp_annotate_give(start);
}

void lfp_annotate_reveal(void *start, size_t size)
{
    lfp_annotate_take(start);
    if (unpoison)
        unpoison(start, size);
    (void)VALGRIND_MAKE_MEM_DEFINED(start, size);
}

bool lfp_annotate_has_leak_checker(void)
{
    return add_roots != NULL;
}

void lfp_annotate_roots(void *start, size_t size, bool present)
{
    range_hook *hook = present ? add_roots : remove_roots;
    if (hook)
        hook(start, size);
}
