#!/bin/sh
# Takes lfpool in each way that docs/install.md offers, and runs a program on it.
# The Makefile sets MAKE, CC, CXX, WARNINGS, SANITIZER and VERSION.
# shellcheck disable=SC2046,SC2086 # the tools and flags are lists of words
. tests/package/harness.sh
here=$checkout/tests/package
abi=${VERSION%.*}
export CFLAGS="$SANITIZER" CXXFLAGS="$SANITIZER"

make_here() {
    $MAKE -C "$checkout" "$@"
}

install_here() {
    make_here install PREFIX="$PWD/prefix" "$@"
}

works() {
    said=$("$@")
    [ "$said" = "lfpool $VERSION" ]
}

needed_by() {
    readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

is_static() {
    needed_by "$1" | finds_nothing lfpool
}

is_shared() {
    needed_by "$1" | grep -Fx "liblfpool.so.$abi"
}

# configure C|CXX CMAKE-ARGUMENT...
configure() {
    language=$1
    shift
    case $language in C) source=consumer.c ;; CXX) source=consumer.cpp ;; esac
    cp -R "$here" project
    cmake -S project -B built -DLANGUAGE="$language" -DSOURCES=$source "$@"
}

cmake_project_works() {
    configure "$@"
    cmake --build built
    works built/consumer
}

pkg_config_works() {
    export PKG_CONFIG_PATH="$1/pkgconfig"
    [ "$(pkg-config --modversion lfpool)" = "$VERSION" ]
    eval "set -- '$1' $(pkg-config --cflags --libs lfpool)"
    directory=$1
    shift
    $CC -std=c11 -O2 $WARNINGS -Werror $SANITIZER "$here/consumer.c" "$@" -o consumer
    LD_LIBRARY_PATH=$directory works ./consumer
    is_shared consumer
}

uninstall_removes_what_install_added_and_no_more() {
    mkdir -p stage/opt/lib
    touch stage/opt/lib/libother.a
    make_here install DESTDIR="$PWD/stage" PREFIX=/opt
    diff -r "$checkout/include" stage/opt/include
    [ "$(readlink "stage/opt/lib/liblfpool.so.$abi")" = "liblfpool.so.$VERSION" ]
    make_here uninstall DESTDIR="$PWD/stage" PREFIX=/opt
    [ "$(find stage ! -type d -o -name '*lfpool*')" = stage/opt/lib/libother.a ]
}

destdir_appears_in_no_installed_file() {
    make_here install DESTDIR="$PWD/stage" PREFIX=/usr LIBDIR=/usr/lib64
    [ -f stage/usr/lib64/pkgconfig/lfpool.pc ]
    finds_nothing -rlF "$PWD" stage
}

a_bad_destination_is_refused() {
    fails_saying 'PREFIX must be an absolute path' make_here install DESTDIR="$PWD/stage" PREFIX=usr
    fails_saying 'LIBDIR must be' make_here install DESTDIR="$PWD/stage" PREFIX=/opt LIBDIR=/lib
    [ ! -e stage ]
}

the_shared_library_exports_the_api_and_nothing_else() {
    install_here
    {
        sed -En 's/^LFPOOL_(API|INLINE) [^(]*(lfpool_[a-z_]+)\(.*/\2/p' \
            prefix/include/lfpool/*.h prefix/include/lfpool/detail/*.h
        # The headers name this one only in assembly.
        if [ "$(uname -m)" = x86_64 ]; then echo lfpool_detail_lookaside; fi
    } | sort -u >declared
    nm -D --defined-only --format=just-symbols prefix/lib/liblfpool.so | sort | diff declared -
}

the_archive_takes_no_name_outside_its_prefixes() {
    install_here
    nm -g --defined-only --format=just-symbols prefix/lib/liblfpool.a >names
    grep -x lfpool_create names
    finds_nothing -Ev '^(__odr_asan\.)?(lfpool|lfp)_' names
}

the_shared_library_needs_only_libc() {
    install_here
    needed_by prefix/lib/liblfpool.so >needed
    grep '^libc\.so' needed
    finds_nothing -Ev '^(libc\.so|ld-linux|lib(a|t|ub)san\.so)' needed
}

pkg_config_works_under_an_awkward_prefix() {
    make_here install PREFIX="$PWD/R&D tools"
    pkg_config_works "$PWD/R&D tools/lib"
}

find_package_gives_the_archive_even_after_a_move() {
    install_here LIBDIR="lib/$($CC -print-multiarch)"
    mv prefix moved
    cmake_project_works C -DCMAKE_PREFIX_PATH="$PWD/moved" -DWANTED="$abi"
    is_static built/consumer
}

find_package_gives_the_shared_library_on_request() {
    install_here
    cmake_project_works CXX -DCMAKE_PREFIX_PATH="$PWD/prefix" -DBUILD_SHARED_LIBS=ON
    is_shared built/consumer
}

find_package_checks_the_version() {
    install_here
    configure C -DCMAKE_PREFIX_PATH="$PWD/prefix" -DWANTED="$VERSION;EXACT"
    cmake built -DWANTED="0.0...$VERSION"
    for wanted in 0.0 "$VERSION.1" 99 "0.0...<$VERSION"; do
        fails_saying 'considered but not accepted' cmake built -DWANTED="$wanted"
    done
}

find_package_refuses_an_install_for_another_pointer_size() {
    install_here
    export CC=i686-linux-gnu-gcc CFLAGS=
    fails_saying 'for pointers of 8 bytes' configure C -DCMAKE_PREFIX_PATH="$PWD/prefix"
}

# Engines define _GNU_SOURCE for every file, and join their sources to build faster.
a_strict_unity_build_by_cmake_serves_find_package_and_pkg_config() {
    cmake -S "$checkout" -B library -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
        -DCMAKE_C_FLAGS="$SANITIZER $WARNINGS -Werror -D_GNU_SOURCE"
    cmake --build library
    cmake --install library --prefix "$PWD/prefix"
    cmake_project_works C -DCMAKE_PREFIX_PATH="$PWD/prefix" -DWANTED="$abi"
    is_shared built/consumer
    pkg_config_works "$PWD/prefix/lib"
}

fetch_content_builds_it_from_a_git_url_in_a_unity_build() {
    git init -q -b main origin
    (cd "$checkout" && cp -R CMakeLists.txt include packaging src "$OLDPWD/origin")
    git -C origin add .
    git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Snapshot
    cmake_project_works CXX -DREPOSITORY="file://$PWD/origin" -DCMAKE_UNITY_BUILD=ON
    is_static built/consumer
}

the_amalgamation_builds_alone_without_warnings() {
    make_here amalgamation AMALGAMATION="$PWD/lfpool"
    $CC -std=c11 -O2 $WARNINGS -Werror $SANITIZER -c lfpool/lfpool.c
    clang -std=c11 $WARNINGS -Werror -D_GNU_SOURCE -fsyntax-only lfpool/lfpool.c
    $CC -std=c11 -O2 $WARNINGS -Werror $SANITIZER -pthread -I. "$here/consumer.c" lfpool.o -o c
    $CXX -std=c++17 $WARNINGS -Werror $SANITIZER -pthread -I. "$here/consumer.cpp" lfpool.o -o cxx
    works ./c
    works ./cxx
}

a_plugin_made_from_the_amalgamation_exports_no_internals() {
    make_here amalgamation AMALGAMATION="$PWD/lfpool"
    $CC -std=c11 -fPIC -shared -pthread lfpool/lfpool.c -o plugin.so
    nm -D --defined-only --format=just-symbols plugin.so >names
    grep -x lfpool_create names
    finds_nothing -v '^lfpool_' names
}

# A sanitizer's runtime cannot be loaded late, so this one is always a plain build.
python_calls_the_shared_library_through_ctypes() {
    install_here ${SANITIZER:+SANITIZE= BUILD="$PWD/plain"}
    python3 "$here/consumer.py" "$PWD/prefix/lib/liblfpool.so.$abi"
}

run_tests \
    uninstall_removes_what_install_added_and_no_more \
    destdir_appears_in_no_installed_file \
    a_bad_destination_is_refused \
    the_shared_library_exports_the_api_and_nothing_else \
    the_archive_takes_no_name_outside_its_prefixes \
    the_shared_library_needs_only_libc \
    pkg_config_works_under_an_awkward_prefix \
    find_package_gives_the_archive_even_after_a_move \
    find_package_gives_the_shared_library_on_request \
    find_package_checks_the_version \
    find_package_refuses_an_install_for_another_pointer_size \
    a_strict_unity_build_by_cmake_serves_find_package_and_pkg_config \
    fetch_content_builds_it_from_a_git_url_in_a_unity_build \
    the_amalgamation_builds_alone_without_warnings \
    a_plugin_made_from_the_amalgamation_exports_no_internals \
    python_calls_the_shared_library_through_ctypes
