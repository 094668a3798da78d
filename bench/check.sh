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

# Whatever the noise, a rival that is twice as fast must be among the losses.
jq -r '.rows[] | .suite as $suite | .label as $row | .samples | map_values([.[].ns | numbers][0])
    | .lfpool as $ours | to_entries[] | select(.key | IN("array", "memcpy", "colony"))
    | select(.value and $ours > 2 * .value) | "^| \($suite) | \(.key) |.* \($row): "' \
    "$out/results.json" >"$out/lost"
while read -r line; do
    grep -q "$line" "$out/losses.md" || fail "the losses lack $line"
done <"$out/lost"

# The summary's verdict must be on the side that the samples show, unless noise hides it.
side=$(jq -r '[.rows[] | select(.suite == "core") | .samples | map_values([.[].ns | numbers][0])
    | .glibc / .lfpool | log] | if add > 0 then "wins" else "loses" end' "$out/results.json")
grep -Eq "glibc's malloc +\| ($side [0-9.]+x|within noise) " "$out/summary.md" ||
    fail "the summary does not follow from the samples"

project=$out/project
mkdir -p "$project/docs"
printf '<!-- bench: headline -->\n<!-- end -->\n' >"$project/README.md"
cp docs/benchmarks.md docs/benchmark-tables.md "$project/docs"
for _ in first again; do
    bench/publish.sh "$out" "$project"
    for block in README.md:headline docs/benchmarks.md:summary docs/benchmarks.md:losses \
        docs/benchmark-tables.md:tables; do
        sed -n "/^<!-- bench: ${block#*:} -->/,/^<!-- end -->/p" "$project/${block%:*}" | sed '1d;$d' |
            cmp -s - "$out/${block#*:}.md" || fail "$block was not published"
    done
done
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
refuses "has no whole run" bench/publish.sh "$out" "$project"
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
