#!/usr/bin/env bash
# Tests `cuadvise run` and `verify --unedited` on the model. Usage: run_command.sh CUADVISE MODEL PROGRAM LIBRARY_PROGRAM
set -euo pipefail
cuadvise=$1
model=$2
program=$3
library_program=$4
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0
exec </dev/null
cp "$program" app
# Older than its source, however old the checkout is, so that no finding gets a patch.
touch -d 2001-01-01 app

record() {
    CUADVISE_CUPTI=$model CUADVISE_NO_PROTECTION_KEYS=1 "$cuadvise" record "$@"
}

has_no_errors() {
    [[ ! -s $work/errors ]] || fail "expected nothing on standard error"
}

count_errors() {
    [[ $(grep -cF -- "$2" "$work/errors") == "$1" ]] || fail "expected '$2' $1 times"
}

expect 125 "name the program to run" "$cuadvise" run
expect 125 "the program was not started" "$cuadvise" run ./app
not_said sum
expect 125 "and not 'wait'" "$cuadvise" run --without wait ./app
expect 125 "--keep needs a size" "$cuadvise" run --keep lots ./app
expect 127 "./missing" "$cuadvise" run --everywhere ./missing
expect 0 "unrecorded lines: reused memory for 49 allocations" "$cuadvise" run --everywhere ./app
expect 0 "variables 2 3" "$cuadvise" run --everywhere "$library_program"
said "uploads 0 1 2"
said "stopped all fixes, as a library looked up"
# A leak checker fails the program for what the library loses.
if echo 'int main(void) { return 0; }' | cc -fsanitize=leak -x c - -o checked 2>/dev/null && ./checked; then
    "$cuadvise" run --everywhere ./checked || fail "the library leaks"
fi
# The first recording calibrates, which has to find the model.
LD_PRELOAD=$model expect 0 "recorded" record -o first.db ./app
expect 0 "recorded" record ./app

# The second plan is a remembered one.
for _ in first second; do
    expect 7 "typed in" "$cuadvise" run ./app 7 <<<"typed in"
    said "driver_program.c:20: reused memory for 49 allocations"
    said "driver_program.c:22: skipped"
done
for note in "$XDG_CACHE_HOME"/cuadvise/run-*; do
    truncate -s -40 "$note"
done
expect 0 "reused memory for 49" "$cuadvise" run ./app fork
count_errors 1 "in all, changed"
expect 0 "reused memory for 49" "$cuadvise" run sh -c './app && ./app' ./app
count_errors 2 "in all, changed"

expect 0 "sum" "$cuadvise" run --quiet ./app
has_no_errors
expect 0 "sum" "$cuadvise" run --log "my log" ./app
has_no_errors
expect 0 "reused memory for 49" cat "my log"
expect 0 "skipped" "$cuadvise" run --without allocations ./app
count_errors 0 "reused"
expect 0 "skipped" "$cuadvise" run --keep 500K ./app
count_errors 0 "reused"
expect 0 "nothing that can be fixed" "$cuadvise" run --without allocations,waits ./app
"$cuadvise" run --environment >fixes.sh
expect 0 "reused memory for 49" sh -c '. ./fixes.sh && ./app'

expect 0 "\`cuadvise run\` needs no edit, and would save about" "$cuadvise" suggest
expect 0 "\`cuadvise run\` passed" "$cuadvise" verify --unedited --runs 1
said "measured saving"
expect 1 "rejected \`cuadvise run\`" "$cuadvise" verify --unedited --run './app; printenv CUADVISE_RUN_PLAN; true'
expect 2 "could not fail" "$cuadvise" verify --unedited --run 'env -u LD_PRELOAD ./app'
expect 2 "leave out --build" "$cuadvise" verify --unedited --build make

# What is left under `run` is recorded.
expect 0 "recorded" record -o left.db "$cuadvise" run ./app
expect 0 '"kind": "alloc' "$cuadvise" analyze --format json
expect 0 '"findings"' "$cuadvise" analyze --format json left.db
not_said '"kind": "alloc'

cp app other
expect 0 "is of another program" "$cuadvise" run ./other
said "sum"
touch -d '1 hour' app
expect 0 "is older than" "$cuadvise" run ./app
said "unrecorded lines: reused"
truncate -s 5000 cuadvise.db
expect 125 "the program was not started" "$cuadvise" run ./app
