#!/bin/sh
# Checks the public headers as a user's compiler and linker see them.
# Usage: headers.sh SHARED_LIBRARY STATIC_LIBRARY, with CC and CXX set. `make header-check` runs it.
set -eu

shared=$1
static=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "headers: $*" >&2
    exit 1
}

strict='-Iinclude -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wcast-qual
    -Wdouble-promotion -Wundef -Werror'
strict_cxx='-Wold-style-cast -Wzero-as-null-pointer-constant -Wnon-virtual-dtor'
if $CXX -Wuseless-cast -Werror -fsyntax-only -x c++ /dev/null 2>/dev/null; then
    strict_cxx="$strict_cxx -Wuseless-cast"
fi

# Each compiles its standard input, and takes more options.
compile_c() { $CC -std=c11 $strict -Wstrict-prototypes "$@" -x c -; }
compile_cxx() { $CXX -std=c++17 $strict $strict_cxx "$@" -x c++ -; }

each_header_compiles_alone() {
    for header in include/lfpool/*.h; do
        for compile in compile_c compile_cxx; do
            printf '#include <%s>\n' "${header#include/}" | $compile -fsyntax-only ||
                fail "$compile rejects $header"
        done
    done
}

# Uses the inline C calls, and records the layout of every struct in the headers, of two that the
# system's headers declare, and of one that follows them.
c_user() {
    cat <<'PROGRAM'
#define LAYOUT(type) sizeof(type), LFPOOL_ALIGNOF(type)
size_t use_c(lfpool *pool_, lfpool_cache *cache_, lfpool_prefabs *set_, bullet_pool *typed_)
{
    size_t count_ = 0;
    bullet_cursor cursor_ = bullet_pool_iterate(typed_, 0, 1);
    bullet_pool_release(typed_, bullet_pool_next(&cursor_));
    bullet_pool_next_run(&cursor_, &count_);
    lfpool_cache_release(cache_, lfpool_acquire(pool_));
    lfpool_despawn(set_, lfpool_cache_acquire(cache_));
    return count_ + lfpool_write_leaks(stderr, pool_);
}
extern const size_t layouts[];
const size_t layouts[] = {LAYOUT(FILE), LAYOUT(max_align_t), LAYOUT(bullet_cursor),
PROGRAM
    sed -nE 's/^\} (lfpool_[a-z_]+);.*/LAYOUT(\1),/p' include/lfpool/*.h include/lfpool/*/*.h |
        grep . || fail 'cannot find the structs'
    echo '};'
}

# Instantiates each template, as their warnings appear only then.
cxx_user() {
    c_user
    cat <<'PROGRAM'
struct job : lfp::pooled { virtual ~job(); };
struct thing { job task_; float x_; };
size_t use_cxx(lfp::pool<thing> &plain_, lfp::entity_pool<bullet> &entities_, lfp::config config_)
{
    plain_ = lfp::pool<thing>(config_);
    lfp::cache<thing> cache_(plain_);
    lfp::owner<const thing> owner_ = cache_.make(job(), 0);
    plain_.release(plain_.acquire_for_overwrite());
    lfp::range<bullet> part_ = entities_.part(0, 2);
    entities_.retire(entities_.handle_of(entities_.acquire_in(part_, 0, 0.5)));
    for (lfp::run<bullet> run_ : part_.runs())
        entities_.restore(run_.data(), run_.size());
    lfp::prefabs<lfp::packed_pool<bullet, float, char>, lfp::pool<thing>> set_;
    auto &packed_ = set_.get<bullet>();
    auto rows_ = packed_.part(0, 1);
    packed_.field<char>(packed_.acquire_run(rows_, 1).data()) = 1;
    for (auto run_ : rows_.runs())
        packed_.retire_if(run_, [&run_](size_t i_) { return run_.column<0>()[i_] < 0; });
    set_.visit(0, [&packed_](bullet &each_) { packed_.fields(&each_); });
    lfp::allocator<thing> allocator_;
    allocator_.deallocate(allocator_.allocate(1), 1);
    return plain_.size() + lfp::memory_resource().classes().trim();
}
extern const size_t classes[];
const size_t classes[] = {LAYOUT(lfp::config), LAYOUT(lfp::error), LAYOUT(lfp::cache<thing>),
    LAYOUT(lfp::iterator<thing>), LAYOUT(lfp::memory_resource), LAYOUT(std::atomic<uint64_t>)};
PROGRAM
}

# Compiles a user of one header to assembly, with the text $2 before the header and $3 after it.
# $1 is c, c-as-cxx or cxx.
assemble() {
    case $1 in
    c) set -- lfpool.h "$2" "$3" c_user compile_c ;;
    c-as-cxx) set -- lfpool.h "$2" "$3" c_user compile_cxx ;;
    cxx) set -- lfpool.hpp "$2" "$3" cxx_user compile_cxx ;;
    esac
    {
        printf '%s\n' 'struct bullet { float x_, y_; };' "$2" "#include <lfpool/$1>" \
            'LFPOOL_TYPED(bullet, struct bullet);' "$3"
        $4
    } | $5 -S -o "$work/raw.s"
    # Local labels are numbered by how many declarations came before, and linkage changes names.
    sed -E 's/(\.L[A-Za-z_]*)[0-9_]+/\1/g' "$work/raw.s" | c++filt -p
}

# The surroundings $2 and $3 must draw no warning, and change no code, in the languages $1.
makes_no_difference() {
    for language in $1; do
        [ -f "$work/$language.s" ] || assemble "$language" '' '' >"$work/$language.s"
        rm -f "$work/raw.s"
        assemble "$language" "$2" "$3" | cmp -s - "$work/$language.s" ||
            fail "as $language, the headers are upset by: $2"
    done
}

# The text after each header also checks that the includer's own setting came back.
the_headers_work_wherever_they_are_included() {
    all='c c-as-cxx cxx'
    for packing in 1 4; do
        makes_no_difference "$all" "#pragma pack(push, $packing)" "
            struct mine { char a_; uint64_t b_; };
            typedef char is_packed[sizeof(struct mine) == 8 + $packing ? 1 : -1];
            #pragma pack(pop)"
    done
    makes_no_difference 'c-as-cxx cxx' 'extern "C" {' '}'
    makes_no_difference 'c-as-cxx cxx' '
        #pragma GCC diagnostic ignored "-Wpragmas"
        #pragma GCC diagnostic ignored "-Wkeyword-macro"
        #define new new (__FILE__, __LINE__)
        #define delete note_delete(__FILE__, __LINE__), delete' '
        #if !defined new || !defined delete
        #error the macros were lost
        #endif'
    makes_no_difference "$all" 'extern int pool, config, cache, object, count, handle, size, out;' ''
    # Qt's keywords, and words that <windows.h> takes.
    makes_no_difference "$all" "$(printf '#define %s\n' slots signals emit near far small)" ''
}

the_includers_own_warnings_stay_on() {
    printf '%s\n' '#include <lfpool/lfpool.hpp>' 'int twice;' 'int f(int twice) { return twice; }' |
        compile_cxx -fsyntax-only 2>&1 | grep -q shadow || fail 'the headers turn -Wshadow off'
}

# $1 is a statement, which must be refused with a message that matches $2.
cxx_refuses() {
    printf '%s\n' '#include <lfpool/lfpool.hpp>' 'struct heavy { ~heavy(); };' \
        "void f(lfp::pool<int> &plain, lfp::entity_pool<heavy> &entities) { $1; }" |
        LC_ALL=C $CXX -std=c++17 -Iinclude -fsyntax-only -x c++ - >"$work/errors" 2>&1 &&
        fail "$1 compiles"
    grep -q "error.*$2" "$work/errors" || fail "$1 is refused for the wrong reason"
}

each_kind_of_pool_lacks_the_calls_that_do_not_suit_it() {
    cxx_refuses 'plain.handle_of(nullptr)' "no member named 'handle_of'"
    cxx_refuses 'plain.advance(1)' "no member named 'advance'"
    cxx_refuses 'entities.make()' "no member named 'make'"
    cxx_refuses 'entities.snapshot(nullptr, 0)' 'must be trivially copyable'
    cxx_refuses 'entities.restore(nullptr, 0)' 'must be trivially copyable'
}

typed_columns_and_sets_refuse_what_they_cannot_serve() {
    cxx_refuses 'lfp::packed_pool<heavy> packed' 'use entity_pool for other types'
    cxx_refuses 'lfp::packed_pool<int, std::atomic<int>> packed' 'use entity_pool for other types'
    cxx_refuses 'lfp::packed_pool<char, int, int>().field<int>(nullptr)' 'give a position instead'
    cxx_refuses 'lfp::prefabs<int, heavy>().snapshot_size()' 'must be trivially copyable'
}

# Defines each function in $@, after any attributes, as a user of every inline call.
callers() {
    cat <<'PROGRAM'
#include <lfpool/lfpool.h>
LFPOOL_TYPED(number, float);
void use(const void *object);
#ifdef __cplusplus
#include <lfpool/lfpool.hpp>
struct job : lfp::pooled { int x; };
struct point { int x, y; };
extern lfp::pool<point> points;
extern lfp::cache<point> point_cache;
extern lfp::packed_pool<point, float> rows;
#endif
PROGRAM
    for function; do
        cat <<PROGRAM
$function(lfpool *pool, lfpool_cache *cache, lfpool_prefabs *set, number_pool *numbers, int times)
{
    while (times--) {
        use(__func__);
        lfpool_release(pool, lfpool_cache_acquire(cache));
        lfpool_cache_release(cache, lfpool_spawn(set, 1));
        lfpool_despawn(set, lfpool_acquire(pool));
        number_pool_release(numbers, number_pool_acquire(numbers));
        lfpool_cursor cursor = lfpool_iterate(pool, 0, 1);
        for (void *each; (each = lfpool_next(&cursor));)
            use(lfpool_field(pool, each, 0)), use(lfpool_acquire_in(&cursor));
        number_cursor typed = number_pool_iterate(numbers, 0, 1);
        for (float *each; (each = number_pool_next(&typed));)
            use(number_pool_acquire_in(&typed));
#ifdef __cplusplus
        use(points.make(1, 2).get());
        points.release(point_cache.acquire());
        point_cache.release(points.acquire(1, times));
        use(std::unique_ptr<job>(new job).get());
        lfp::allocator<point> allocator;
        allocator.deallocate(allocator.allocate(1), 1);
        auto part = rows.part(0, 1);
        for (point &each : part)
            rows.field<0>(rows.acquire_in(part, each)) = 1;
        for (auto run : part.runs())
            use(run.column<0>().data());
#endif
    }
}
PROGRAM
    done
}

# Only the library's functions and the slow paths may be left as calls.
the_inline_calls_are_inlined_in_many_callers() {
    for compile in compile_c compile_cxx; do
        callers 'void a' 'void b' 'void c' 'void d' 'void e' | $compile -O2 -c -o "$work/callers.o"
        nm -C --defined-only --format=just-symbols "$work/callers.o" >"$work/names"
        ! grep -E '^([^(]* )?(lfp::|lfpool_|number_)' "$work/names" |
            grep -vE 'slowly|_large|_array|create_pool|throw_if_null|run_reset|global\(\)::classes' ||
            fail "$compile leaves these out of line"
    done
}

the_inline_calls_compile_under_another_target_and_through_pointers() {
    [ "$(uname -m)" != x86_64 ] || set -- '__attribute__((target("arch=haswell"))) void wide'
    for compile in compile_c compile_cxx; do
        for level in -O0 -Og -O1 -Os -O3; do
            {
                callers 'void plain' "$@"
                echo 'static inline void *with(void *(*get)(lfpool *), lfpool *p) { return get(p); }'
                echo 'void *through_pointer(lfpool *p) { return with(lfpool_acquire, p); }'
            } | $compile $level -S -o /dev/null || fail "$compile $level rejects an inline call"
        done
    done
}

# gcc 15 refuses a module whose exports reach a static function. Any gcc shows whether they do.
a_module_reaches_no_static_function() {
    (
        cd "$work"
        $CXX -std=c++20 -fmodules-ts -I"$OLDPWD/include" -c -x c++ - -o module.o <<'PROGRAM'
module;
#include <lfpool/lfpool.hpp>
export module game;
export struct bullet { float x; };
LFPOOL_TYPED(bullet, bullet);
export inline bullet *fire(lfp::pool<bullet> &from) { return from.acquire(1.f); }
export inline bullet *fire(bullet_pool *from) { return bullet_pool_acquire(from); }
bool fire(lfp::pool<bullet> &one, bullet_pool *other) { return fire(one) && fire(other); }
PROGRAM
    ) || fail 'the headers do not compile in a module'
    nm -C "$work/module.o" >"$work/names"
    grep -q ' W lfpool_acquire' "$work/names" && ! grep -E ' t (lfpool|bullet)_' "$work/names" ||
        fail 'a module calls a static function'
}

# The profile tells gcc which hook runs, and it then inlines that.
a_hook_that_releases_compiles_with_a_profile() {
    cat >"$work/chain.c" <<'PROGRAM'
#include <lfpool/lfpool.h>
static lfpool *pool;
static inline void reset(void *object, void *context) { lfpool_release(pool, *(void **)object); }
int main(void)
{
    lfpool_create(&(lfpool_config){.object_size = sizeof(void *), .reset = reset}, &pool);
    void *head = NULL;
    for (int i = 1; i <= 100000; i++) {
        void **link = lfpool_acquire(pool);
        *link = head;
        head = link;
        if (i % 20 == 0)
            lfpool_release(pool, head), head = NULL;
    }
}
PROGRAM
    set -- -O2 -Werror -Iinclude -pthread "$work/chain.c" "$static" -o "$work/chain"
    $CC -fprofile-generate "$@" && "$work/chain" && $CC -fprofile-use "$@" ||
        fail 'a recursive hook does not compile with a profile'
}

# Some compilers choose the frame's delete by the promise's alignment, and not its new. This is no
# part of the suite, as UBSan would report that they do not align the frame either.
an_over_aligned_promise_frees_its_frame_rightly() {
    $CXX -std=c++20 -Iinclude -pthread -o "$work/promise" -x c++ - -x none "$static" <<'PROGRAM'
#include <coroutine>
#include <lfpool/lfpool.hpp>
struct task {
    struct alignas(64) promise_type : lfp::pooled {
        task get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};
task work() { co_return; }
int main() { return work(), lfp::size_classes::global().stats().releases != 1; }
PROGRAM
    "$work/promise" || fail 'an over-aligned promise does not return its frame to the pool'
}

# The instructions' names, sorted, as a compiler is free to pick other registers or another order.
instructions() {
    compile_cxx -O2 -S -o - "$@" <tests/cpp/same_code.cpp | awk '/^\t[a-z]/ { print $1 }' | sort
}

a_trivial_type_costs_what_it_does_in_c() {
    in_c=$(instructions)
    [ -n "$in_c" ] && [ "$in_c" = "$(instructions -DWITH_CLASSES)" ] ||
        fail 'the C++ calls compile to other instructions than the C calls'
}

typed_program() {
    cat <<PROGRAM
#include <lfpool/lfpool.h>
struct bullet { float x, y; };
struct vector { float x, y; };
LFPOOL_TYPED(bullet, struct bullet);
LFPOOL_TYPED(vector, struct vector);
int use(bullet_pool *bullets, bullet_cache *cache, struct $1 *object)
{
    (void)bullets, (void)cache, (void)object;
    return $2;
}
PROGRAM
}

# $1 is a call that is right for a bullet. With no warning turned on, a vector must still draw one.
only_a_bullet_fits() {
    typed_program bullet "$1" | compile_c -fsyntax-only ||
        fail "$1 does not compile with a bullet"
    typed_program vector "$1" | LC_ALL=C $CC -std=c11 -Iinclude -fsyntax-only -x c - 2>&1 |
        grep -q 'incompatible pointer type' || fail "$1 draws no diagnostic with a vector"
}

mixing_typed_pools_draws_a_diagnostic() {
    only_a_bullet_fits 'bullet_pool_release(bullets, object) == LFPOOL_OK'
    only_a_bullet_fits 'bullet_cache_release(cache, object) == LFPOOL_OK'
    only_a_bullet_fits 'bullet_pool_release_n(bullets, &object, 1) == LFPOOL_OK'
    only_a_bullet_fits 'bullet_pool_handle_of(bullets, object) != 0'
    only_a_bullet_fits '(object = bullet_pool_acquire(bullets)) != NULL'
    only_a_bullet_fits '(object = bullet_pool_next_run(NULL, NULL)) != NULL'
    only_a_bullet_fits '(object = bullet_pool_acquire_in(NULL)) != NULL'
}

each_function_is_a_symbol_even_if_inline() {
    functions=$(sed -nE 's/^LFPOOL_(API|INLINE) [^(]*[ *](lfpool_[a-z_]+)\(.*/\2/p' \
        include/lfpool/*.h include/lfpool/detail/*.h)
    echo "$functions" | grep -qx lfpool_acquire || fail 'cannot find the declarations'
    for symbols in "$(nm -D "$shared")" "$(nm "$static")"; do
        for function in $functions; do
            echo "$symbols" | grep -q " T $function\$" || fail "$function is not exported"
        done
    done
}

each_header_compiles_alone
the_headers_work_wherever_they_are_included
the_includers_own_warnings_stay_on
each_kind_of_pool_lacks_the_calls_that_do_not_suit_it
typed_columns_and_sets_refuse_what_they_cannot_serve
the_inline_calls_are_inlined_in_many_callers
the_inline_calls_compile_under_another_target_and_through_pointers
if ! $CC --version | grep -q clang; then
    a_module_reaches_no_static_function
    a_hook_that_releases_compiles_with_a_profile
fi
an_over_aligned_promise_frees_its_frame_rightly
a_trivial_type_costs_what_it_does_in_c
mixing_typed_pools_draws_a_diagnostic
each_function_is_a_symbol_even_if_inline
echo 'headers: ok'
