#!/bin/bash
# Usage, from the top directory: run.sh DIRECTORY
# Plants the faults of faults.sh in a copy of the source, one at a time, and then weakens each memory
# ordering in turn. The explorer must catch every one.
set -euo pipefail

here=$(dirname "$0")
original=$1/original
mutant=$1/mutant
explorer=build/explorer/explore

declare -A passes hints
caught=0 errors=0

report() {
    printf '%-68s %s\n' "$1" "$2"
}

report_error() {
    report "$1" "ERROR: $2"
    errors=$((errors + 1))
}

# The caller's variables, such as BUILD, are not for the copy.
build() {
    MAKEFLAGS='' make -s -j2 -C "$1" BUILD=build WARNINGS=-w explorer
}

# TREE OPTION...: sets `failure` to "scenario: why", or fails if the explorer finds nothing.
finds_fault() {
    local tree=$1
    shift
    failure=$("$tree/$explorer" --no-freezes "$@" | sed -n 's/^FAILED //p') || true
    [[ $failure ]]
}

# NAME OPTION...: a scenario that fails anyway has caught nothing.
credit() {
    local name=$1 scenario=${failure%%:*}
    shift
    if [[ ${passes[$scenario $*]-} ]] ||
        "$original/$explorer" --no-freezes --scenario "$scenario" "$@" >/dev/null; then
        passes[$scenario $*]=yes
        report "$name" "$failure"
        caught=$((caught + 1))
    else
        report_error "$name" "$scenario fails without it too"
    fi
}

# NAME TREE HINT [OPTION...]: tries the hint, which is a scenario and any options, or empty. Then it
# tries every scenario.
hunt() {
    local name=$1 tree=$2 hint
    read -ra hint <<<"$3"
    shift 3
    if ((${#hint[@]})) && finds_fault "$tree" --scenario "${hint[@]}" "$@"; then
        credit "$name" "${hint[@]:1}"
    elif finds_fault "$tree" --at-most 1 "$@"; then
        credit "$name" --at-most 1
    elif finds_fault "$tree" "$@"; then
        credit "$name"
    else
        report_error "$name" "it survives"
    fi
}

# NAME SCENARIO FILE OLD NEW: for faults.sh.
plant() {
    local name=$1 scenario=$2 file=$3 old=$4 new=$5 text
    text=$(<"$original/$file")
    if [[ $text != *"$old"* || $text == *"$old"*"$old"* ]]; then
        report_error "$name" "$file must hold this just once: $old"
        return
    fi
    rm -rf "$mutant"
    cp -a "$original" "$mutant"
    printf '%s\n' "${text%%"$old"*}$new${text#*"$old"}" >"$mutant/$file"
    if build "$mutant"; then
        hunt "$name" "$mutant" "$scenario"
    else
        report_error "$name" "it does not build"
    fi
}

# HINT ORDERING...: for orderings.sh.
caught_by() {
    for ordering in "${@:2}"; do hints[$ordering]=$1; done
}

weaken_each_ordering() {
    local orderings ordering
    orderings=$("$original/$explorer" --orderings | LC_ALL=C sort -u)
    while read -r ordering; do
        hunt "$ordering" "$original" "${hints[$ordering]-}" --weaken "$ordering"
    done <<<"$orderings"

    for ordering in "${!hints[@]}"; do
        grep -qxF "$ordering" <<<"$orderings" ||
            report_error "$ordering" "orderings.sh names it, but the library has it no more"
    done
}

rm -rf "$original"
mkdir -p "$original/stress"
cp -R Makefile include src "$original"
cp -R stress/explorer "$original/stress"
build "$original"

report "Planted fault" "Caught by"
# shellcheck source=stress/mutants/faults.sh
. "$here/faults.sh"

echo
report "Ordering made relaxed" "Caught by"
# shellcheck source=stress/mutants/orderings.sh
. "$here/orderings.sh"
weaken_each_ordering

echo
echo "$caught caught, $errors errors."
((errors == 0))
