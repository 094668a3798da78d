#!/bin/sh
# Copies one whole run's results into the README and docs/. In a page, NAME.md replaces whatever lies
# between the lines <!-- bench: NAME --> and <!-- end -->.
# usage: publish.sh RESULTS-DIRECTORY PROJECT-DIRECTORY
set -eu
results=$1 project=$2
pages='README.md docs/benchmarks.md docs/benchmark-tables.md'

[ -f "$results/summary.md" ] || {
    echo "publish.sh: $results has no whole run: make bench first, with no filter" >&2
    exit 1
}

fill() {
    results=$results awk '
        /^<!-- end -->$/ { is_old = 0 }
        !is_old { print }
        /^<!-- bench: [a-z]+ -->$/ {
            is_old = has_block = 1
            file = ENVIRON["results"] "/" $3 ".md"
            while ((status = (getline line <file)) > 0)
                print line
            if (status < 0)
                exit
        }
        END {
            if (is_old) {
                print "publish.sh: cannot read " file ", or its block has no end" >"/dev/stderr"
                exit 1
            }
            if (!has_block) {
                print "publish.sh: " FILENAME " has no <!-- bench: NAME --> line" >"/dev/stderr"
                exit 1
            }
        }' "$1"
}

# No page changes unless all can be filled.
for page in $pages; do
    fill "$project/$page" >"$results/${page##*/}.new"
done
for page in $pages; do
    cp "$results/${page##*/}.new" "$project/$page"
done
cp "$results/bench-frame.png" "$results/bench-pair.png" "$project/docs/"
