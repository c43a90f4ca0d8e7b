#!/usr/bin/env bash
# What all commands' options have in common.
# Usage: options_test.sh CUADVISE
set -euo pipefail
cuadvise=$1
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/expect.sh"

# The released options, with a slash after the shortest abbreviation. A new option must leave each unambiguous.
reading="i/nput f/ormat"
declare -A released=(
    [record]="o/utput l/ight t/ime-all de/lay du/ration r/ange p/rofiler-api c/ount"
    [analyze]="i/nput fo/rmat t/op a/ll k/ind fi/le m/in-saving fa/il-on b/aseline w/rite-baseline c/ompile-commands"
    [suggest]="$reading c/ompile-commands l/ikely p/atch a/pply"
    [verify]="in/put f/ormat co/mpile-commands l/ikely b/uild run/ ro/ot s/tdin o/utput to/lerance ig/nore ch/eck runs/
              ti/meout k/eep u/nedited d/iff"
    [run]="i/nput ev/erywhere w/ithout k/eep l/og q/uiet en/vironment"
    [diff]="f/ormat"
    [explain]="f/ramework"
    [replay]="$reading w/hat-if"
    [profile]="$reading b/y-line"
    [first-call]=$reading
    [overlap]=$reading
    [occupancy]=$reading
    [tensor-cores]="$reading m/easure"
    [import]="o/utput"
    [export]="i/nput o/utput"
    [doctor]="t/imeout"
)

# An empty value is refused by the option's full name.
for command in "${!released[@]}"; do
    [[ $command == record || $command == run ]] && misused=125 || misused=2
    for option in ${released[$command]} h/elp; do
        expect "$misused" "cuadvise: --${option/\//} " "$cuadvise" "$command" "--${option%/*}="
        grep -qE "takes no value|an empty one" "$work/errors" || fail "expected the value to be refused"
    done
    expect 0 "Usage: cuadvise $command" "$cuadvise" "$command" -h
    ! sed '/^Examples:/,$d' "$work/output" | grep -q '.\{81\}' || fail "expected lines that fit a terminal"
done
for letters in "record -ox" "analyze -ix -px" "suggest -ix -px" "verify -ix -px" "run -qix" "export -ix -ox" \
    "import -ox" {replay,profile,first-call,overlap,occupancy,tensor-cores}" -ix"; do
    # shellcheck disable=SC2086 # several words
    expect 0 "Usage:" "$cuadvise" $letters --help
done
expect 2 "--f is short for several options: write --format, --file or --fail-on" "$cuadvise" analyze --f json
expect 2 "--format needs a value" "$cuadvise" overlap --format
expect 2 "unknown option -x" "$cuadvise" analyze --top=1 -xh

# No option makes a file named -.
cp "$(dirname "$0")/../examples/recordings/demo.db" cuadvise.db
expect 0 '"traceEvents"' "$cuadvise" export -o -
expect 0 '"cuadvise_baseline"' "$cuadvise" analyze --write-baseline -
expect 125 "a recording is a database" "$cuadvise" record -o - touch started
expect 2 "a recording is a database" "$cuadvise" import -o - .
expect 125 "leave the option out for standard error" "$cuadvise" run --log - touch started
expect 2 "that is always compared" "$cuadvise" verify --build make --output -
[[ $(ls) == cuadvise.db ]] || fail "expected no new file"
expect 0 "wrote 3 findings to ./-" "$cuadvise" analyze --write-baseline ./-
