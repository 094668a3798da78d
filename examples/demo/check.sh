# shellcheck shell=sh
# What demo-check.sh and viewer-check.sh share: a scratch directory, and how a check is reported.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check PROMISE COMMAND...
check() {
    promise=$1
    shift
    "$@" || { echo "FAILED: $promise" >&2; exit 1; }
    echo "ok: $promise"
}
