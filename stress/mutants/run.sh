#!/bin/bash
# Usage, from the top directory: run.sh DIRECTORY [PATTERN]
# Plants the faults of faults.sh in a copy of the source, one at a time, and then weakens each memory
# ordering in turn. The explorer must catch every one, and the stress test those that name it.
# With a pattern, it tries only those whose names match that regular expression.
set -euo pipefail

here=$(dirname "$0")
original=$1/original
mutant=$1/mutant
chosen=${2:-.}
explorer=build/explorer/explore
stress=build/stress/stress

declare -A passes hints
caught=0 errors=0

report() {
    printf '%-68s %s\n' "$1" "$2"
}

report_error() {
    report "$1" "ERROR: $2"
    errors=$((errors + 1))
}

# TREE TARGET. The caller's variables, such as BUILD, are not for the copy.
build() {
    MAKEFLAGS='' make -j2 -C "$1" BUILD=build SANITIZE= CFLAGS=-O1 WARNINGS=-w "$2" >/dev/null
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
    elif finds_fault "$tree" --at-most 0 "$@"; then
        credit "$name" --at-most 0
    elif finds_fault "$tree" --at-most 1 "$@"; then
        credit "$name" --at-most 1
    elif finds_fault "$tree" "$@"; then
        credit "$name"
    else
        report_error "$name" "it survives"
    fi
}

# NAME TARGET FILE OLD NEW: builds the target in a copy of the source that has this one change.
mutate() {
    local name=$1 target=$2 file=$3 old=$4 new=$5 text
    [[ $name =~ $chosen ]] || return 1
    text=$(<"$original/$file")
    if [[ $text != *"$old"* || $text == *"$old"*"$old"* ]]; then
        report_error "$name" "$file must hold this just once: $old"
        return 1
    fi
    rm -rf "$mutant"
    cp -a "$original" "$mutant"
    printf '%s\n' "${text%%"$old"*}$new${text#*"$old"}" >"$mutant/$file"
    build "$mutant" "$target" || { report_error "$name" "it does not build" && return 1; }
}

# NAME SCENARIO FILE OLD NEW: for faults.sh, as is the next.
plant() {
    if mutate "$1" $explorer "${@:3}"; then
        hunt "$1" "$mutant" "$2"
    fi
}

plant_for_stress() {
    local name=$1 scenario=$2 options=(--scenario "$2" --threads 2-4)
    mutate "$name" $stress "${@:3}" || return 0
    if ! "$original/$stress" "${options[@]}" --seconds 0.5 >/dev/null; then
        report_error "$name" "$scenario fails without it too"
    elif failure=$("$mutant/$stress" "${options[@]}" --seconds 10 2>&1 >/dev/null); then
        report_error "$name" "it survives the stress test"
    else
        report "$name" "stress, $scenario: $(grep -m1 . <<<"$failure")"
        caught=$((caught + 1))
    fi
}

# SCENARIO PATTERN...: for orderings.sh.
caught_by() {
    for pattern in "${@:2}"; do hints[$pattern]=$1; done
}

hint_for() {
    for pattern in "${!hints[@]}"; do
        # shellcheck disable=SC2053 # it is meant as a pattern
        if [[ $1 == $pattern ]]; then echo "${hints[$pattern]}" && return; fi
    done
}

weaken_each_ordering() {
    local orderings ordering
    orderings=$("$original/$explorer" --orderings | LC_ALL=C sort -u)
    while read -r ordering; do
        [[ $ordering =~ $chosen ]] || continue
        hunt "$ordering" "$original" "$(hint_for "$ordering")" --weaken "$ordering"
    done <<<"$orderings"
}

rm -rf "$original"
mkdir -p "$original"
cp -R Makefile include src stress tests bench examples "$original"
build "$original" $explorer
build "$original" $stress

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
