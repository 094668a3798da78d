#!/bin/sh
# Runs every suite briefly, and checks what comes out against the samples. It judges no speed.
# usage: check.sh BUILD-DIRECTORY-OF-THE-BENCHMARK
set -eu
home=$(cd "$1" && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

fail() {
    echo "bench-check: $*" >&2
    exit 1
}

# On one core the workers sleep at barriers. Spinning would take minutes beside another job.
core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
brief() {
    taskset -c "$core" "$home/bench" --brief --passes 1 --samples 1 --sample-us 300 --many 20000 \
        --out "$out" "$@"
}

holds() {
    jq -e "$1" "$out/results.json" >/dev/null || fail "$2"
}

refuses() {
    message=$1
    shift
    if "$@" >/dev/null 2>"$out/stderr"; then fail "$* was accepted"; fi
    grep -qF -e "$message" "$out/stderr" || fail "$* did not say: $message"
}

brief >/dev/null 2>"$out/stderr" || fail "the run failed: $(tail -n 3 "$out/stderr")"

brief --list | awk 'NR > 1 { print $1, $2, $6 }' >"$out/planned"
jq -r '.rows[] | [.suite, .workload, (.samples | with_entries(select(any(.value[];
    .ns > 0 or .bytes != null))) | keys_unsorted | join(","))] | join(" ")' "$out/results.json" |
    diff "$out/planned" - || fail "figures are missing"

holds '[.rows[] | select(.suite == "frames") | [.samples[][0].checksum] | unique]
    | all(length == 1) and (flatten | unique | map(strings) | length == 6)' \
    "each of the six frame rows should have one checksum, and its own"
holds '.rows[] | select(.suite == "core" and .workload == "handoff")
    | any(.samples.dpdk[]; .p999_ns > 0)' "handoff lacks its latency"

project=$out/project
mkdir -p "$project/docs"
cp README.md "$project"
cp docs/benchmarks.md docs/benchmark-tables.md "$project/docs"
publish() {
    bench/report/report.py --publish "$project" "$out/results.json"
}

# With made-up times, each published figure is known.
jq '.rows[].samples |= with_entries(({lfpool: 100, control: 100, columns: 80, glibc: 300}[.key]
    // 200) as $ns | .value[] |= if .ns then .ns = $ns else . end)' "$out/results.json" >"$out/made-up"
mv "$out/made-up" "$out/results.json"
publish >/dev/null
while read -r page line; do
    tr -s ' ' <"$project/$page" | grep -qF -e "$line" || fail "$page lacks: $line"
done <<'END'
README.md | hand-written columns, with no handles | loses 1.25x | loses 1.25x |
README.md | Lua, as a whole process | glibc's malloc | wins 3.00x | wins 3.00x |
docs/benchmarks.md | frame: speed over the fastest library | ≥ 2x | yes | 2.00x |
docs/benchmarks.md | the same, with timers | ≤ 1.3x | no | 2.50x |
docs/benchmarks.md #a-whole-frame-µs) | 6 of 6 | 200 steady | columns | 1.25x |
docs/benchmark-tables.md | 20k waves | columns | 1.25x |
END
[ "$(grep -c '| not run' "$project/docs/benchmarks.md")" = 2 ] ||
    fail "every goal should have a figure, but for the two that need OTHER"
for chart in frame pair; do
    head -c 4 "$project/docs/bench-$chart.png" | grep -q PNG || fail "the $chart chart is no PNG"
done

# With two cores, the threshold decides whether a sample is near or far.
if [ "$(nproc)" -gt 1 ]; then
    for case in near:1000000000 far:1; do
        "$home/bench" --suite core --workload handoff --peer lfpool --passes 1 --out "$out" \
            --far-ns "${case#*:}" 2>/dev/null | awk '$2 == "handoff" { print $4 }' | uniq >"$out/seen"
        [ "$(cat "$out/seen")" = "${case%:*}" ] || fail "the cores were not all ${case%:*}"
    done
fi

brief --suite pools >/dev/null 2>&1
refuses "has no whole run" publish
refuses "has the peer 'glibx'" brief --peer glibc,glibx
refuses "whole number" brief --samples 0
# A library that is loaded, but replaces nothing.
refuses "malloc comes from" brief --suite core --workload temp --malloc "$home/../liblfpool.so"

# A store that plays another game: its bullets come in a steady stream, where the others' come in
# waves. The workload's name is the first field of the job.
mkdir -p "$out/home/frame/stores"
cp "$home/bench" "$out/home"
cp "$home/frame/stores/array" "$out/home/frame/stores"
cat >"$out/home/frame/stores/colony" <<END
#!/bin/sh
{ head -c 6 >/dev/null && printf steady && cat; } | '$home/frame/stores/colony'
END
chmod +x "$out/home/frame/stores/colony"
home=$out/home
refuses "array and colony give different checksums" brief --suite frames --workload waves \
    --peer array,colony
