#!/bin/sh
# run.sh [PLATFORM,...] builds the library for other platforms, on an x86-64 Debian machine, and runs
# the tests there. docs/platforms.md says what each run shows. The Makefile sets MAKE, BUILD and
# WARNINGS.
# shellcheck disable=SC2086 # compilers, launchers and flags are lists of words
set -eu
here=tests/platform
platforms='glibc musl gvisor android x86 core2 aarch64 aarch64_clang pages_16k armv7 windows msvc
    macos_simulated macos webassembly'

# use DIRECTORY COMPILER ARCHIVER [MAKE-ARGUMENT...] chooses the toolchain, and builds the static
# library with its assertions.
use() {
    out=$BUILD/platform/$1 cc=$2 ar=$3
    shift 3
    make_library "$out/liblfpool.a" "$@"
}

make_library() {
    $MAKE SANITIZE= DEBUG=1 BUILD="$out" CC="$cc" AR="$ar" "$@" >/dev/null
}

# link PROGRAM ARGUMENT...
link() {
    program=$out/$1
    shift
    $cc -std=c11 -O2 -Iinclude $threads $WARNINGS tests/support/crew.c "$@" -o "$program"
}

# check PROGRAM ARGUMENT... links a program and runs it.
check() {
    link "$@"
    if ! timeout 120 $launcher "$program" >"$program.log" 2>&1; then
        cat "$program.log"
        echo "$launcher $program: FAILED"
        return 1
    fi
}

# check_pools SUFFIX ARGUMENT... runs the threaded tests of every kind of pool.
check_pools() {
    suffix=$1
    shift
    check "plain$suffix" $here/plain.c "$@"
    check "entities$suffix" $here/entities.c "$@"
}

check_both_libraries() {
    make_library all
    check_pools -static "$out/liblfpool.a"
    check_pools -shared -L"$out" -llfpool -Wl,-rpath,"$(realpath "$out")"
}

check_fibers() {
    check fiber -flto tests/programs/fiber.c src/*.c src/*/*.c
}

on_aarch64() {
    launcher='qemu-aarch64 -L /usr/aarch64-linux-gnu'
    use aarch64 aarch64-linux-gnu-gcc aarch64-linux-gnu-ar
    check_both_libraries
    check_fibers
}

on_aarch64_clang() {
    launcher='qemu-aarch64 -L /usr/aarch64-linux-gnu'
    use aarch64-clang 'clang --target=aarch64-linux-gnu -fuse-ld=lld -Qunused-arguments' ar
    check_both_libraries
    check_fibers
}

# Phones, consoles and Apple's ARM have such pages. Many phones also have only 39 bits of address.
on_pages_16k() {
    launcher='qemu-aarch64 -p 16384 -R 512G'
    use aarch64 aarch64-linux-gnu-gcc aarch64-linux-gnu-ar
    check_pools -16k -static -DPAGE_BYTES=16384 "$out/liblfpool.a"
}

on_armv7() {
    launcher='qemu-arm -L /usr/arm-linux-gnueabihf'
    use armv7 arm-linux-gnueabihf-gcc arm-linux-gnueabihf-ar
    check_both_libraries
    check_fibers
}

on_x86() {
    use x86 'i686-linux-gnu-gcc -Wno-psabi' i686-linux-gnu-ar
    check_both_libraries
    check_fibers
}

# It runs lzcnt and tzcnt as bsr and bsf, which the library's bit scans must allow for.
on_core2() {
    launcher='qemu-x86_64 -cpu core2duo'
    use core2 cc ar
    check_pools -static "$out/liblfpool.a"
}

on_musl() {
    use musl musl-gcc ar
    check_both_libraries
}

start_wine() {
    launcher=wine threads=
    mkdir -p "$BUILD/platform/windows"
    WINEPATH=$(realpath "$BUILD/platform/windows")
    export WINEPATH WINEPREFIX="$WINEPATH/wine" WINEDEBUG=-all
    # Wine must not offer to download Mono or Gecko, make desktop menus, or wait in a debugger.
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    unset DISPLAY WAYLAND_DISPLAY
    trap 'wineserver --kill || true' EXIT
}

cmake_for_windows() {
    cmake --no-warn-unused-cli -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER="$cc" "$@" >/dev/null
}

on_windows() {
    start_wine
    use windows x86_64-w64-mingw32-gcc x86_64-w64-mingw32-ar
    make_library all amalgamation
    for library in liblfpool.a liblfpool.dll.a; do
        check_pools "-$library.exe" "$out/$library"
        check "threads-$library.exe" $here/windows_threads.c "$out/$library"
    done
    check amalgamated.exe $here/windows_threads.c "$out/amalgamation/lfpool.c"
    check unload.exe $here/windows_unload.c

    # This gcc has no option for another C runtime, but its list of libraries can be changed.
    $cc -dumpspecs | sed 's/-lmsvcrt/-lucrt/' >"$out/ucrt.specs"
    check runtime.exe -D_UCRT -specs="$out/ucrt.specs" $here/windows_runtime.c "$out/liblfpool.dll.a"

    # A user's project finds an install, and runs beside its DLL.
    prefix=$(realpath "$out")/prefix
    make_library install PREFIX="$prefix"
    cmake_for_windows -S tests/package -B "$out/project" -DLANGUAGE=C -DBUILD_SHARED_LIBS=ON \
        -DSOURCES='../platform/windows_threads.c;../support/crew.c' \
        -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$prefix/bin"
    cmake --build "$out/project" >/dev/null
    timeout 120 wine "$prefix/bin/consumer.exe" >/dev/null
}

on_webassembly() {
    # Debian's Emscripten needs Debian's modules, and takes a Node that has fetch() for a browser.
    export NODE_PATH=/usr/share/nodejs
    launcher='node --no-experimental-fetch'
    use webassembly emcc emar
    check_pools .js "$out/liblfpool.a" -sPROXY_TO_PTHREAD -sEXIT_RUNTIME -sINITIAL_MEMORY=512MB \
        --embed-file tests/data
}

check_barrier() {
    check barrier $here/barrier.c -Wl,--wrap=syscall "$out/liblfpool.a"
}

# The unit tests cover the rest of this platform.
on_glibc() {
    use glibc gcc ar
    make_library all
    export LIBRARY="$out/liblfpool.so"
    check unload $here/unload.c -ldl
    check unload-with-leak-checker $here/unload.c -ldl -fsanitize=address
    check_barrier
}

on_gvisor() {
    launcher='runsc --network=none --rootless do'
    use glibc gcc ar
    check_barrier
}

on_android() {
    use android "gcc -D__ANDROID__ -I$here/stand_ins" ar
    for level in 28 29; do
        launcher="env API_LEVEL=$level"
        check_barrier
    done
}

# Clang imitates MSVC: its ABI, its intrinsics, and no __GNUC__. MinGW builds the rest of the program.
on_msvc() {
    start_wine
    headers=$BUILD/platform/msvc-headers
    mkdir -p "$headers"
    for header in assert inttypes malloc stdio stdlib string; do
        cp -p $here/stand_ins/msvc.h "$headers/$header.h"
    done
    imitation="-windows-msvc -ffreestanding -mno-stack-arg-probe -isystem $headers"
    sources=$(find src -name '*.c' ! -name windows.c | paste -s -d ' ' -)
    # Wine here runs only the second.
    for processor in i686 x86_64; do
        use "msvc-$processor" "clang --target=$processor-pc$imitation" x86_64-w64-mingw32-ar \
            TARGET_OS=windows LIB_SOURCES="$sources" CPPFLAGS=-Wno-language-extension-token
    done
    cc=x86_64-w64-mingw32-gcc
    check_pools .exe src/os/windows.c "$out/liblfpool.a"
}

# Emulated thread-locals are freed by a key's destructor, as those of macOS are.
on_macos_simulated() {
    use macos-simulated "clang -U__linux__ -femulated-tls -include $here/stand_ins/macos.h" ar
    check_pools '' "$out/liblfpool.a"
    check trim $here/macos_trim.c -Wl,--wrap=madvise "$out/liblfpool.a"
    check threads $here/macos_threads.c -Wl,--wrap=pthread_atfork,--wrap=pthread_setspecific \
        "$out/liblfpool.a"
}

# Zig carries the headers and link stubs of macOS, which Debian does not.
on_macos() {
    zig=$BUILD/platform/zig
    [ -x "$zig/bin/zig" ] ||
        micromamba create -q -y -p "$(realpath -m "$zig")" -c conda-forge zig=0.15
    export ZIG_GLOBAL_CACHE_DIR="$zig/cache" ZIG_LOCAL_CACHE_DIR="$zig/cache"
    use macos "$zig/bin/zig cc -target aarch64-macos" "$zig/bin/zig ar"
    make_library all
    link plain $here/plain.c "$out/liblfpool.a"
    link entities $here/entities.c "$out/liblfpool.dylib"
}

if [ "${1-}" = --one ]; then
    launcher='' threads=-pthread
    "on_$2"
    exit
fi

status=0
for platform in $(echo "${1:-$platforms}" | tr , ' '); do
    if ! command -v "on_$platform" >/dev/null; then
        echo "There is no platform '$platform'. Choose from:" $platforms >&2
        exit 2
    fi
    echo "== $platform"
    # In a shell of its own, which stops at the first failure while this one goes on.
    "$0" --one "$platform" || status=1
done
exit $status
