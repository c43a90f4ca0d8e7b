#!/usr/bin/env bash
# The terminal report, the filters, the gate, baselines, diff and explain, on real recordings.
# Usage: reports_test.sh CUADVISE
set -euo pipefail
cuadvise=$1
checkout=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/expect.sh
source "$checkout/tests/expect.sh"
cp "$checkout/examples/recordings/demo.db" cuadvise.db
cp "$checkout"/tests/recordings/{copies,occupancy,overlap-waits,overlap-packed,managed_variables}.db .
escape=$'\033'

# on_terminal ROWS COLUMNS ARGUMENT...
on_terminal() {
    TERM=${terminal:-xterm} script -qec "stty rows $1 cols $2; '$cuadvise' ${*:3}" /dev/null </dev/null
}

# shows COUNT: so many findings.
shows() {
    [[ $(grep -c '^  evidence: ' "$work/output") == "$1" ]] || fail "expected $1 findings"
}

unset NO_COLOR
expect 0 "next: cuadvise suggest --patch " "$cuadvise" analyze
said "Fixing all 3 saves about"
not_said "$escape"
expect 0 "next: cuadvise explain copy.strided" "$cuadvise" analyze copies.db
not_said "--top all"
expect 0 "${escape}[0;1m" on_terminal 50 200 analyze
terminal=dumb expect 0 "needless wait" on_terminal 50 200 analyze
not_said "$escape"
for size in "40 80" "40 160" "70 100"; do
    # shellcheck disable=SC2086 # two numbers
    NO_COLOR=1 expect 0 "add --top all" on_terminal $size analyze copies.db
    not_said "$escape"
    rows=$(tr -d '\r' <"$work/output" | fold -w "${size#* }" | wc -l)
    ((rows < ${size% *} && rows > ${size% *} / 2)) || fail "expected it to fill a screen of $size, in $rows rows"
done
expect 0 "Fixing all" on_terminal 24 80 analyze copies.db --top all
not_said "more findings"
expect 0 "To see 2 more findings in full" "$cuadvise" analyze --top 1
shows 1
expect 0 "Nothing worth fixing: no finding would save" "$cuadvise" analyze occupancy.db

expect 0 "not shown: 2 filtered out" "$cuadvise" analyze --kind sync
shows 1
expect 0 "[copy.duplicate " "$cuadvise" analyze --kind 'alloc.*,copy.duplicate'
shows 2
for file in heat.cu examples/ ./examples/heat.cu '*.cu'; do
    expect 0 "Fixing all 3" "$cuadvise" analyze --file "$file"
done
expect 2 "none of the recorded source files matches 'eat.cu'" "$cuadvise" analyze --file eat.cu
expect 0 "Nothing else worth fixing" "$cuadvise" analyze copies.db --file common.h --kind copy.small
expect 0 "Nothing else worth fixing" "$cuadvise" analyze --min-saving 99%
expect 0 '"filtered": 0' "$cuadvise" analyze --min-saving 1us --format json
expect 2 "did you mean sync.unnecessary?" "$cuadvise" analyze --kind sync.unecessary
expect 2 "not '5'" "$cuadvise" analyze --min-saving 5
expect 2 "--top takes a number" "$cuadvise" analyze --top 0

expect 1 "the gate failed: needless wait at examples/heat.cu:70" "$cuadvise" analyze --fail-on sync
expect 1 '"passed": false' "$cuadvise" analyze --fail-on any --format json
expect 0 "the gate passed" "$cuadvise" analyze --fail-on setup,99%
expect 1 "and the limit is 1.0 ms" "$cuadvise" analyze --fail-on 1ms
expect 0 "the gate passed" "$cuadvise" analyze --fail-on sync --kind copy
expect 0 "the gate passed" "$cuadvise" analyze occupancy.db --fail-on any,0%
expect 2 "unknown kind 'waits'" "$cuadvise" analyze --fail-on waits
expect 1 "the gate failed: duplicate copy" "$cuadvise" analyze --fail-on 'setup, copy'
expect 1 "the gate failed" "$cuadvise" analyze --fail-on all
expect 0 "different programs, heat and copies" "$cuadvise" analyze cuadvise.db copies.db
expect 2 "two limits" "$cuadvise" analyze --fail-on 1%,2%

expect 0 "wrote 3 findings to accepted.json" "$cuadvise" analyze --write-baseline accepted.json --kind sync
expect 0 "3 in the baseline" "$cuadvise" analyze --baseline accepted.json --fail-on any
shows 0
expect 1 "this run lacks 3 of the findings" "$cuadvise" analyze copies.db --baseline accepted.json --fail-on any
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' accepted.json; } >windows.json
expect 0 "3 in the baseline" "$cuadvise" analyze --baseline windows.json
expect 0 "wrote 3 findings" "$cuadvise" analyze --baseline windows.json --write-baseline windows.json
cmp accepted.json windows.json
expect 0 "3 in the baseline" "$cuadvise" analyze --baseline "$checkout/tests/baselines/version-1.json"
expect 2 "exists and is not a baseline" "$cuadvise" analyze --write-baseline copies.db
cmp copies.db "$checkout/tests/recordings/copies.db"
expect 2 "cannot read the baseline absent.json" "$cuadvise" analyze --baseline absent.json
sed 's/"cuadvise_baseline": 1/"cuadvise_baseline": 2/' accepted.json >newer.json
expect 2 "upgrade cuadvise" "$cuadvise" analyze --baseline newer.json
sed '4i <<<<<<< HEAD' accepted.json >conflict.json
expect 2 "line 4 is not JSON" "$cuadvise" analyze --baseline conflict.json
expect 0 "wrote 3 findings" "$cuadvise" analyze --write-baseline conflict.json
"$cuadvise" analyze --format json >report.json
expect 2 "report.json is not a baseline" "$cuadvise" analyze --baseline report.json

expect 0 "% shorter" "$cuadvise" diff overlap-waits.db overlap-packed.db
said "Fixed:"
said "the commands differ"
said "cudaStreamSynchronize (count: 80 to 0)"
expect 0 '"state": "new"' "$cuadvise" diff overlap-packed.db overlap-waits.db --format json
expect 0 "Still there:" "$cuadvise" diff cuadvise.db cuadvise.db
not_said "Fixed:"
expect 2 "name two recordings" "$cuadvise" diff cuadvise.db
expect 2 "there is no recording at absent.db" "$cuadvise" diff cuadvise.db absent.db

blind=managed_variables.db
expect 0 "Not judged:" "$cuadvise" analyze $blind
said "8 calls, of cudaDeviceSynchronize at tests/gpu/managed_variables.cu:16"
not_said "worth fixing"
expect 0 '"cause": "unwatched"' "$cuadvise" analyze $blind --format json
expect 0 '"not_judged": true' "$cuadvise" analyze $blind --format sarif
expect 0 "there may be waste in what was not judged" "$cuadvise" suggest -i $blind
expect 0 "not judged, and so not patched" "$cuadvise" suggest -i $blind --patch
expect 0 "Not judged after:" "$cuadvise" diff occupancy.db $blind
expect 2 "the gate cannot decide: 8 calls" "$cuadvise" analyze $blind --fail-on sync
expect 2 '"undecided": true' "$cuadvise" analyze $blind --fail-on 1% --format json
expect 0 "the gate passed" "$cuadvise" analyze $blind --fail-on copy,99%
expect 0 "Nothing worth fixing" "$cuadvise" analyze $blind --fail-on any --kind copy
expect 0 "the gate passed" "$cuadvise" analyze $blind --fail-on any --min-saving 1s
expect 0 "wrote 0 findings" "$cuadvise" analyze $blind --write-baseline blind.json
expect 0 "the gate passed" "$cuadvise" analyze $blind --baseline blind.json --fail-on any
not_said "Nothing worth fixing"
expect 2 "the gate cannot decide" "$cuadvise" analyze $blind --baseline accepted.json --fail-on any
# As if the line had been a finding when the baseline was written.
sed '/"findings": \[\]/d; s/"not_judged"/"findings"/; s/unknown.wait/sync.unnecessary/' blind.json >seen.json
expect 0 "the gate passed" "$cuadvise" analyze $blind --baseline seen.json --fail-on any
! grep -q "lacks" "$work/errors" || fail "expected no claim that the finding is gone"

for kind in $("$cuadvise" explain | cut -d ' ' -f 1); do
    expect 0 "Before:" "$cuadvise" explain "$kind"
    said "After:"
    grep -qF "| \`$kind\` |" "$checkout/docs/findings.md" || fail "expected $kind in docs/findings.md"
done
expect 0 "add --framework" "$cuadvise" explain copy.pageable
expect 0 "non_blocking=True" "$cuadvise" explain copy.pageable --framework pytorch
not_said cudaMallocHost
not_said cupy
expect 0 "no advice for JAX" "$cuadvise" explain managed.migrating --framework jax
expect 2 "unknown framework 'keras'" "$cuadvise" explain --framework keras sync
pytorch=$checkout/tests/recordings/with_pytorch.db
expect 0 "inside item from" "$cuadvise" analyze "$pytorch"
said "before: | for batch in batches:"
said "next: cuadvise explain sync.readback --framework pytorch"
expect 0 "total += step(batch).detach()" "$cuadvise" suggest -i "$pytorch"
said "no patch:"
expect 0 '"situation": "item"' "$cuadvise" suggest -i "$pytorch" --format json
expect 0 '"situation": "item"' "$cuadvise" analyze "$pytorch" --format sarif
expect 0 "with_pytorch.py:26" "$cuadvise" profile --by-line -i "$pytorch"
not_said libcublas
expect 0 '"framework": "cupy"' "$cuadvise" analyze "$checkout/tests/recordings/with_cupy.db" --format json
said '"situation": "constant"'
expect 2 "did you mean copy.duplicate?" "$cuadvise" explain duplicate
expect 2 "did you mean \`cuadvise analyze\`?" "$cuadvise" analyse
expect 2 "unknown option --min-savings=1ms: did you mean --min-saving?" "$cuadvise" analyze --min-savings=1ms
expect 2 "--all takes no value" "$cuadvise" analyze --all=yes
expect 2 "unknown option -x" "$cuadvise" analyze --all -xi cuadvise.db
expect 2 "did you mean \`cuadvise record\`?" "$cuadvise" reocrd
expect 2 "did you mean \`cuadvise record ./accepted.json\`?" "$cuadvise" ./accepted.json
for command in $("$cuadvise" --help | sed -n 's/^  \([a-z-]*\)  .*/\1/p'); do
    expect 0 "Usage: cuadvise $command" "$cuadvise" help "$command"
    said "Examples:"
    grep -qF "cuadvise $command" "$checkout/docs/commands.md" || fail "expected $command in docs/commands.md"
done
