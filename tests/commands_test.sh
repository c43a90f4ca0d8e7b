#!/usr/bin/env bash
# Uses the command as a user would, on the demo's real recording, from a copy of the checkout's examples.
# Usage: commands_test.sh CUADVISE
set -euo pipefail
cuadvise=$1
checkout=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/expect.sh
source "$checkout/tests/expect.sh"
mkdir build
cp -r "$checkout/examples" .
recording=examples/recordings/demo.db

for kind in sync.unnecessary copy.duplicate alloc.repeated; do
    expect 0 "[$kind " "$cuadvise" analyze -i $recording
    expect 0 "\"kind\": \"$kind\"" "$cuadvise" analyze -i $recording --format json
done
expect 0 "needed in 1: the host reads \`plate\` at examples/heat.cu:" "$cuadvise" analyze -i $recording --all
expect 0 '"reason": "host_read"' "$cuadvise" analyze -i $recording --all --format json
expect 0 '"in_patch": true' "$cuadvise" suggest -i $recording --format json

"$cuadvise" suggest -i $recording --patch >fix.diff 2>/dev/null
expect 0 3 grep -c '(safe)' fix.diff
expect 0 examples/heat.cu git apply --check --verbose fix.diff

id=$("$cuadvise" analyze -i $recording | sed -n 's/.*\[copy.duplicate \(.*\)\]/\1/p')
"$cuadvise" suggest -i $recording --patch "$id" >one.diff
expect 0 1 grep -c '^+ ' one.diff

expect 0 "100  cudaDeviceSynchronize at examples/heat.cu:70" "$cuadvise" profile -i $recording --by-line
expect 0 '"count": 1600' "$cuadvise" profile -i $recording --format json
expect 0 "cuMemFree," "$cuadvise" profile -i $recording --format csv
expect 2 "use text, json or csv" "$cuadvise" profile -i $recording --format xml
expect 0 "for example: " "$cuadvise" suggest -i $recording -- -Dmain=

expect 0 "examples/heat.cu:65: cudaMemcpy itself" "$cuadvise" replay -i $recording
expect 0 "it overlaps with the others" "$cuadvise" replay -i $recording "$id" --what-if pinned
expect 0 '"calls": 1600' "$cuadvise" replay -i $recording --what-if kernel:diffuse=2 --format json
expect 2 "no kernel that ran is named 'absent'" "$cuadvise" replay -i $recording --what-if kernel:absent=2
expect 2 "no pageable copy was made at 'heat.cu:1'" "$cuadvise" replay -i $recording --what-if pinned:heat.cu:1
expect 2 "unknown what-if 'faster'" "$cuadvise" replay --what-if faster

# The sources are not where they were recorded.
for path in . ./ .. "$PWD" "$PWD/examples/" build/../examples "build/../ex*/*.cu"; do
    expect 0 "Fixing all 3" "$cuadvise" analyze $recording --file "$path"
done
(cd examples && expect 0 "Fixing all 3" "$cuadvise" analyze ../$recording --file .)
(cd build && expect 0 "Fixing all 3" "$cuadvise" analyze ../$recording --file ../examples/heat.cu)
(cd build && expect 2 "matches '.': one is examples/heat.cu" "$cuadvise" analyze ../$recording --file .)
(cd "$work/scratch" && expect 0 "Fixing all 3" "$cuadvise" analyze "$checkout/$recording" --file .)
expect 2 "matches '../absent'" "$cuadvise" analyze $recording --file ../absent

expect 0 "wrote 3 findings" "$cuadvise" analyze $recording --write-baseline accepted.json
expect 1 "the gate failed" "$cuadvise" analyze $recording --write-baseline - --fail-on any
printed accepted.json
expect 2 "cannot both go to standard output" "$cuadvise" analyze $recording --write-baseline - --format json
[[ ! -e - ]] || fail "expected no file named -"

(cd build && expect 0 "apply it there" "$cuadvise" suggest -i ../$recording --patch)
CUADVISE_LIBCLANG=/absent.so expect 0 "no libclang" "$cuadvise" suggest -i $recording
expect 0 "does not parse" "$cuadvise" suggest -i $recording -- -Dheating=

expect 0 "does without these flags: -gencode" "$cuadvise" suggest -i $recording -- -gencode arch=compute_80,code=sm_80

(cd build && expect 2 "run this in $(cd ../examples && pwd -P)" "$cuadvise" suggest -i ../$recording --apply)
chmod a-w examples/heat.cu
expect 2 "heat.cu is read-only" "$cuadvise" suggest -i $recording --apply
chmod u+w examples/heat.cu
cp examples/heat.cu original.cu
"$cuadvise" suggest -i $recording --apply --patch >applied.diff 2>notes.txt
expect 0 "changed examples/heat.cu" cat notes.txt
cmp applied.diff fix.diff
mv examples/heat.cu applied.cu
mv original.cu examples/heat.cu

expect 0 "patching file examples/heat.cu" patch -p1 --fuzz=0 -i fix.diff
cmp applied.cu examples/heat.cu
expect 0 "heat.cu has changed since the recording" "$cuadvise" suggest -i $recording --patch
rm examples/heat.cu
expect 0 "heat.cu was not found" "$cuadvise" suggest -i $recording
expect 0 "CHECK(cudaDeviceSynchronize());" "$cuadvise" analyze -i $recording

expect 2 "there is no recording at cuadvise.db" "$cuadvise" analyze
expect 2 "no finding has the ID 'abc'" "$cuadvise" suggest -i $recording abc
expect 2 "unknown format 'xml'" "$cuadvise" analyze --format xml
expect 2 "unknown option --fast" "$cuadvise" suggest --fast
expect 2 "-i needs a value" "$cuadvise" analyze -i
expect 2 "unknown command 'analyse'" "$cuadvise" analyse
expect 125 "name the program" "$cuadvise" record
