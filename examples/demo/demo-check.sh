#!/bin/sh
# Checks the demo's promises at a small size.
# Usage: demo-check.sh PATH-OF-DEMO, with COMPILE set to the command that compiles its sources.
set -eu
demo=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
# shellcheck source=examples/demo/check.sh
. "$here/check.sh"
cd "$scratch"

# play NAME OPTION...: after 240 ticks of warm-up, 300 frames reach past the first change of level.
play() {
    name=$1
    shift
    "$demo" --bullets 3000 --frames 300 "$@" >"$name.out"
}

# figure RUN LABEL COLUMN: a figure from the run's results. Column 1 is lfpool, and 2 is malloc.
figure() { awk -F '  +' -v label="$2" -v n="$3" '$1 == label { print $(n + 1) }' "$1.out"; }
allocations() { figure "$1" 'system allocations after warm-up' "$2"; }
positions() { figure "$1" 'checksum of the last positions' 1; }
checksums() {
    echo "$(figure "$1" 'game checksum' 1) $(figure "$1" 'checksum with handles and order' 1)"
}

# refused STATUS MESSAGE OPTION...
refused() {
    expected=$1 message=$2 status=0
    shift 2
    error=$("$demo" "$@" 2>&1 >/dev/null) || status=$?
    [ "$status" = "$expected" ] && echo "$error" | grep -qF -- "$message"
}

trace_has() { [ "$(jq "$1" trace.json)" = true ]; }

# vector_loops: how many loops of flight.c the compiler says that it vectorised.
vector_loops() {
    report=-fopt-info-vec-optimized
    $COMPILE --version | grep -q clang && report=-Rpass=loop-vectorize
    $COMPILE $report -c "$here/flight.c" 2>&1 | grep -E 'loop vectorized|vectorized loop' |
        cut -d : -f 2 | sort -u | wc -l
}
check "every loop of flight.c is vectorised" [ "$(vector_loops)" -eq "$(grep -c 'for (' "$here/flight.c")" ]

# Determinism
play 1-worker --workers 1
play 2-workers --workers 2 --trace trace.json
play 8-workers --workers 8
play no-prewarm --workers 2 --no-prewarm
play rollback --workers 2 --rollback 3
play first-half --workers 2 --frames 100 --save half.save
play loaded --workers 1 --frames 200 --load half.save --save 1.save
play loaded-with-rollback --workers 8 --frames 200 --load half.save --save 8.save --rollback 2 \
    --no-prewarm
# Large enough for parallel_for. The demo itself fails if the game differs on malloc.
play growing --workers 2 --bullets 10000 --frames 1 --no-prewarm
play reseeded --workers 1 --frames 100 --seed 2

expected=$(checksums 1-worker)
echo "checksums of the game, and with handles and order: $expected"
check "both checksums are printed" [ ${#expected} -eq 33 ]
for event in splits hits 'drones destroyed'; do
    check "the game has $event" [ "$(figure 1-worker "$event" 1)" -gt 0 ]
done
check "the seed changes the checksums" [ "$(positions reseeded)" != "$(positions first-half)" ]
for run in 2-workers 8-workers no-prewarm rollback loaded loaded-with-rollback; do
    check "$run has the same checksums" [ "$(checksums $run)" = "$expected" ]
done
for run in 1-worker 2-workers 8-workers; do
    check "$run plays the same game on malloc" \
        [ "$(figure $run 'game checksum' 2)" = "${expected% *}" ]
done
# The first two frames can go back by only 1 and 2 ticks.
check "rollback plays each tick 3 more times" \
    [ "$(figure rollback 'ticks played' 1)" -eq $((540 * 4 - 3)) ]
check "a loaded game plays only the rest" [ "$(figure loaded 'ticks played' 1)" -eq 200 ]
check "runs from one saved game save the same bytes" cmp 1.save 8.save

# Memory and the trace
for run in 1-worker 2-workers 8-workers; do
    check "$run makes no system allocation after warm-up" [ "$(allocations $run 1)" -eq 0 ]
done
check "the count sees malloc" [ "$(allocations 1-worker 2)" -gt 0 ]
check "the count sees a pool grow" [ "$(figure growing 'system allocations in warm-up' 1)" -gt 0 ]
check "the trace has a slice for each frame" trace_has 'map(select(.ph == "X")) | length == 540'
check "the trace has each pool's counts for each frame" trace_has '
    map(select(.ph == "C" and .args.in_use + .args.cached <= .args.total))
    | group_by(.name) | map(length) == [range(7) | 540]'
check "the trace shows the change of level" trace_has '
    map(select(.name == "pellet").args.in_use) | .[479] > 1500 and .[480] < 100'
check "the sparks reach their limit, and stay within it" trace_has '
    map(select(.name == "spark").args.in_use) | max == 30'

# The demo of 0.3.0 saved version1.save at tick 340, and gave these figures 120 ticks later.
play old --bullets 1000 --frames 120 --load "$here/version1.save"
play new --bullets 1000 --frames 220 --seed 3
play old-half --bullets 1000 --frames 50 --load "$here/version1.save" --save old.save --rollback 2
play old-rest --bullets 1000 --frames 70 --load old.save
check "a game of 0.3.0 plays on as it did there" [ "$(
    for row in 'most bullets live' splits hits 'drones destroyed'; do figure old "$row" 1; done | xargs
)" = '1304 787 314 14' ]
check "its bullets and drones end where a new game's do" [ "$(positions old)" = "$(positions new)" ]
check "it can be rolled back and saved again" [ "$(checksums old-rest)" = "$(checksums old)" ]

# Bad saved games. The header is 32 bytes, with the version at 16 and the CRC at 20. The world
# is at 40, or at 32 in version 1, and starts with the number of bullets.

# altered FILE OFFSET: copies FILE to bad.save, with standard input written over it at OFFSET.
altered() {
    cp "$1" bad.save
    dd of=bad.save bs=1 seek="$2" conv=notrunc status=none
}

# Gives a bad.save of version 1 a correct CRC, which is the last but one word of a gzip stream.
correct_crc() {
    tail -c +33 bad.save | gzip | tail -c 8 | head -c 4 >crc
    dd if=crc of=bad.save bs=1 seek=20 conv=notrunc status=none
}

load_says() { check "a load says: $1" refused 1 "cannot load bad.save: $1" --load bad.save; }

load_says "No such file"
mkdir bad.save
load_says "it is not a regular file"
rmdir bad.save
: >bad.save
load_says "it is empty"
cp trace.json bad.save
load_says "it is not a game that this demo saved"
cp "$here/version1.save" .
for save in half.save version1.save; do
    head -c 20 $save >bad.save
    load_says "it is cut short, within its header"
    head -c -7 $save >bad.save
    load_says "it is cut short: 7 bytes are missing"
    echo tail | cat $save - >bad.save
    load_says "it is 5 bytes too long"
    for conversion in 's/$/\r/' 's/\r$//'; do
        LC_ALL=C sed "$conversion" $save >bad.save
        load_says "it is damaged, as by a transfer as text"
    done
    printf damage | altered $save 48
    load_says "it is damaged: its contents do not match their CRC"
done
printf '\003' | altered half.save 16
load_says "it has version 3 of the format"
printf damage | altered half.save 5000
load_says "the bytes are not a snapshot, or are damaged"
printf damage | altered version1.save 5000
load_says "it is damaged: its contents do not match their CRC"
printf damage | altered version1.save 32
correct_crc
load_says "it is damaged: the sizes in it are impossible"
check "a load refuses another seed" refused 2 "saved with --seed 1, not 2" --load half.save --seed 2

# Failed saves
save_is_refused() { refused 1 "cannot save $1: $2" --load half.save --frames 1 --save "$1"; }
save_is_too_large() (ulimit -f 8 && save_is_refused saves/game "File too large")
mkdir saves
cp half.save saves/game
check "a save that fails part way is reported" save_is_too_large
check "it leaves the earlier file as it was" cmp half.save saves/game
check "it leaves no other file" [ "$(ls saves)" = game ]
check "a save into a missing directory is reported" save_is_refused none/game "No such file"
check "a save over a directory is refused" save_is_refused saves "it is not a regular file"
ln -s saves/game link
chmod 640 saves/game
play through-link --frames 200 --load link --save link
check "a save through a link replaces its target" cmp 1.save saves/game
check "it keeps the file's permissions" [ "$(stat -c %a saves/game)" = 640 ]

# Options
"$demo" --help >help
check "--help lists the options" grep -q -- --rollback help
check "no workers is refused" refused 2 "--workers must be from 1 to 64" --workers 0
check "negative bullets are refused" refused 2 "--bullets must be from" --bullets=-5
check "no frames is refused" refused 2 "--frames must be from" --frames 0
check "a negative rollback is refused" refused 2 "--rollback must be from 0" --rollback=-1
check "a word for a number is refused" refused 2 "invalid numeric value" --seed many
check "a missing value is refused" refused 2 "missing argument" --trace
check "an unknown option is refused" refused 2 "--fast: unknown option" --fast
check "a stray argument is refused" refused 2 "stray: unexpected argument" stray
check "an unwritable trace is reported" refused 1 "cannot write" --trace none/trace.json
