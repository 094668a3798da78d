#!/bin/sh
# Usage: check.sh VERIFIER [MORE_CALLS]
# Proves the model in pool.pml in several scenarios, and then that each planted fault breaks it.
set -eu

cd "$(dirname "$1")"
verifier=./$(basename "$1")
more_calls=${2:-0}

case $more_calls in
[0-9]) ;;
*) echo "check.sh: not a number from 0 to 9: $more_calls" >&2 && exit 2 ;;
esac

# Takes settings, as NAME=VALUE.
verify() {
    settings=$*
    env "$@" "$verifier" -n -w22 >output
}

give_up() {
    cat output
    echo "FAILED: $1. To repeat it, in $PWD: $settings $verifier; with -r, that prints the trail."
    exit 1
}

# CALLS SETTING...
holds() {
    calls=$(($1 + more_calls))
    shift
    verify owner_calls=$calls "$@"
    grep -q 'errors: 0' output || give_up "the model is broken"
    ! grep -Eq 'not completed|too small' output || give_up "the search was cut short"
    printf 'holds in %8s states: %s\n' "$(awk '/states, stored/ { print $1 }' output)" "$settings"
}

# FAULT CALLS SETTING...
breaks() {
    fault=$1 calls=$2
    shift 2
    verify "$fault=1" "owner_calls=$calls" "$@"
    broken=$(sed -n 's/.*assertion violated \(no_[a-z_]*\).*/\1/p' output)
    [ -n "$broken" ] || give_up "$fault breaks no promise"
    printf 'planted %-24s breaks %s\n' "$fault" "$broken"
}

holds 4 magazines=1 thieves=1
holds 3 magazines=1 thieves=1 meets_window_edges=1
holds 1 magazines=1 thieves=2
holds 2 magazines=2 thieves=1
holds 10 magazines=2 thieves=1 juggles=1 never_private=1
holds 6 magazines=2 thieves=1 juggles=1 never_backs_off=1

for fault in no_barrier barrier_before_closing bound_read_too_soon ceiling_left_open \
    opened_too_late nothing_handed_back no_version_step; do
    breaks $fault 3 magazines=1 thieves=1
done
breaks one_survey 2 magazines=2 thieves=1
breaks versions_ignored 10 magazines=2 thieves=1 juggles=1 never_private=1
breaks pushes_ignored 6 magazines=2 thieves=1 juggles=1 never_backs_off=1
