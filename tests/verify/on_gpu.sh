#!/usr/bin/env bash
# Tests `verify` and its delays on a real GPU. It needs nvcc and patch.
# Usage: on_gpu.sh PREFIX/bin/cuadvise
set -euo pipefail
if [[ $# != 1 || ! -f $1 || ! -x $1 ]]; then
    echo "Give the path of an installed cuadvise: $0 PREFIX/bin/cuadvise" >&2
    exit 2
fi
cuadvise=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/common.sh
source "$here/../../scripts/common.sh"
need_gpu
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export GPU_LOCK=$logs/lock
compile="nvcc -O2 -g -arch=native"

# verify_without WAIT SCENES [NVCC_FLAG...]
# The tests build side by side, but take turns on the GPU: a busy one would spoil the program's luck.
verify_without() {
    cp "$here/lucky.cu" .
    edit lucky.cu "/wait: $1\$/d"
    "$cuadvise" verify --diff "$change" --build "$compile ${*:3} lucky.cu -o lucky" \
        --run "flock \"\$GPU_LOCK\" ./lucky $2" --runs 1 --timeout 120
}

was_fully_delayed() {
    ! grep -E 'NO delays|not delayed|race of its own' "$work/errors" || fail "expected delays that change nothing"
}

# only_delays_reveal SCENE [NVCC_FLAG...]
only_delays_reveal() {
    expect 1 "with delays in the GPU's streams" verify_without "$1" "$@"
    said "line 1 is \`$1 0\`"
    printed /dev/null
}

needless_wait_may_go() {
    expect 0 "the diff passed" verify_without needless "two_streams graph upload after_reset"
    was_fully_delayed
    printed "$change"
}

recorded_example_passes() {
    cp "$here/../../examples/heat.cu" .
    $compile heat.cu -o heat
    expect 0 "mean temperature" "$cuadvise" record ./heat
    "$cuadvise" suggest --patch >"$work/expected"
    expect 0 "edits passed" "$cuadvise" verify --build "$compile heat.cu -o heat" --runs 3
    was_fully_delayed
    printed "$work/expected"
    said "predicted saving"
    said "measured saving"
    cmp heat.cu "$here/../../examples/heat.cu"
    tail -n 3 "$work/errors"
}

# rewrites_pass SOURCE TEXT...: the patch holds each text, and verify drops none of its edits.
rewrites_pass() {
    local build="$compile $1 -lcuda -o app" text
    cp "$here/$1" "$here/../gpu/common.h" .
    $build
    expect 0 checksum flock "$GPU_LOCK" "$cuadvise" record ./app
    expect 0 "passed" "$cuadvise" verify --likely --build "$build" --runs 1
    for text in "${@:2}"; do
        said "$text"
    done
}

names=()
processes=()
failed=0

# start TEST [ARGUMENT...]: in the background, and in a folder of its own.
start() {
    (
        # shellcheck source=tests/expect.sh
        source "$here/../expect.sh"
        "$@"
    ) >"$logs/$*" 2>&1 &
    names+=("$*")
    processes+=($!)
}

finish() {
    local index
    for index in "${!names[@]}"; do
        if wait "${processes[index]}"; then
            echo "ok    ${names[index]}"
        else
            echo "FAIL  ${names[index]}"
            failed=$((failed + 1))
        fi
        sed 's/^/      /' "$logs/${names[index]}"
    done
    names=()
    processes=()
}

for scene in host_read after_reset two_streams upload graph; do
    start only_delays_reveal "$scene"
done
start only_delays_reveal host_read --default-stream per-thread
start needless_wait_may_go
finish
start recorded_example_passes
finish
start rewrites_pass rewrites.cu host_alloc_kept pool_allocator copy_once pinned_range \
    field_on_device "rows > 0" "move the wait out of"
start rewrites_pass rewrites.c mem_alloc_from_pool malloc_from_pool host_alloc_kept calloc_kept
finish
((failed == 0))
