#!/bin/sh
# `make install` and `make uninstall`. CMake is the installer: this runs it once for each kind of
# library. The Makefile passes its variables in the environment.
set -eu
action=$1
unset MAKEFLAGS # or they would reach the make that CMake runs

fail() {
    printf '%s: %s\n' "$action" "$1" >&2
    exit 1
}

command -v cmake >/dev/null || fail "CMake is not installed"
case $PREFIX in
/*) ;;
*) fail "PREFIX must be an absolute path, not '$PREFIX'" ;;
esac
LIBDIR=${LIBDIR#"${PREFIX%/}"/}
case /$LIBDIR/ in
//* | */../* | */./*) fail "LIBDIR must be a plain path inside PREFIX, not '$LIBDIR'" ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Under sudo, leave no file in the checkout that its owner could not remove.
[ -n "$(find . -prune -user "$(id -u)")" ] || BUILD=$scratch

install_under() {
    for shared in OFF ON; do
        directory=$BUILD/install/shared-$shared
        cmake -S . -B "$directory" -DBUILD_SHARED_LIBS=$shared -DCMAKE_BUILD_TYPE=None \
            -DCMAKE_C_FLAGS="$CFLAGS" -DCMAKE_SHARED_LINKER_FLAGS="$LDFLAGS" \
            -DCMAKE_INSTALL_LIBDIR:PATH="$LIBDIR" ${SYSTEM:+"-DCMAKE_SYSTEM_NAME=$SYSTEM"} >/dev/null
        cmake --build "$directory" >/dev/null
        DESTDIR=$1 cmake --install "$directory" --prefix "$PREFIX" >/dev/null
    done
}

if [ "$action" = install ]; then
    umask 022
    install_under "$DESTDIR"
else
    # A trial install tells which files are ours. A directory stays if it holds someone else's.
    install_under "$scratch/trial"
    cd -- "$scratch/trial$PREFIX"
    find . ! -type d | while read -r file; do rm -f -- "$DESTDIR$PREFIX/$file"; done
    find . -depth -type d -path '*/lfpool*' | while read -r directory; do
        rmdir -- "$DESTDIR$PREFIX/$directory" 2>/dev/null || true
    done
fi
echo "== ${action}ed: $DESTDIR$PREFIX"
