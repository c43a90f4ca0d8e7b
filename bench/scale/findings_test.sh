#!/usr/bin/env bash
# Runs each shape of the benchmark at a small size, and checks that the waste in it is found.
# Usage: findings_test.sh CUADVISE CUADVISE_SCALE
set -euo pipefail
cuadvise=$1
scale=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# analyze SHAPE CALLS
analyze() {
    shape=$1
    mkdir "$scratch/$shape"
    "$scale" generate "$shape" "$2" "$scratch/$shape" >/dev/null
    "$scale" import "$scratch/$shape" "$scratch/$shape/cuadvise.db"
    "$cuadvise" analyze --all -i "$scratch/$shape/cuadvise.db" >"$scratch/report" 2>&1
    rm -r "${scratch:?}/$shape"
}

complain() {
    echo "the report on '$shape' $1:"
    head -n 60 "$scratch/report"
    exit 1
}

expect() {
    grep -Eq -- "$1" "$scratch/report" || complain "lacks '$1'"
}

expect_no() {
    if grep -Eq -- "$1" "$scratch/report"; then
        complain "has '$1'"
    fi
}

expect_the_steps_waste() {
    expect 'solver.py:20: repeated allocation'
    expect 'solver.py:21: duplicate copy'
    expect 'solver.py:18: needless wait'
    expect 'needed in [0-9]+: the host reads'
    expect_no 'warning|Not judged'
}

analyze plain 5000
expect_the_steps_waste
expect 'in 250 of 250 calls nothing depended on the wait before the wait at .*solver.py:38'

analyze streams 60000
expect_the_steps_waste

analyze threads 10000
expect 'solver.py:21: duplicate copy'
expect 'needless in [0-9]+: nothing depends on the wait'
expect_no 'warning|would take too long'

analyze allocations 120000
expect_the_steps_waste

analyze paths 25000
expect_the_steps_waste
expect 'and likewise on [0-9]+ more call paths'
expect 'solver.py:19998: cudaStreamSynchronize'

analyze reloads 10000
expect_the_steps_waste
expect 'Each later call of .* because of .*solver.py:15'

analyze crowded 60000
expect_the_steps_waste

analyze brief_streams 150000
expect_the_steps_waste

for shape in brief_threads brief_both; do
    analyze $shape 40000
    expect 'solver.py:21: duplicate copy'
    expect 'needed in [0-9]+: the host reads'
    expect_no 'would take too long'
done

# analyze_job [RANK_THAT_READS_EARLY]: of more ranks than are read whole.
analyze_job() {
    shape="job $*"
    "$scale" job 20 1000 "$scratch" "$@"
    "$cuadvise" analyze --all "$scratch"/cuadvise.*.db >"$scratch/report" 2>&1
}

analyze_job
expect 'solver.py:18: needless wait'
expect 'ranks: in 20 ranks'
expect '\(rank 19\) on their own work'
expect 'the other 17 were analyzed one by one'
expect " -i '[^ ]*/cuadvise.\*.db'"
expect_no 'Not judged'

# Summaries give the same report, whether they are good, damaged or missing.
for rank in 0 1; do
    PMI_RANK=$rank PMI_SIZE=3 "$cuadvise" summarize "$scratch/cuadvise.*.db"
done
summaries=("$scratch"/*.summary)
((${#summaries[@]} == 14)) || complain "has ${#summaries[@]} summaries"
truncate -s 100 "${summaries[0]}"
"$cuadvise" analyze --all "$scratch"/cuadvise.*.db 2>&1 | diff - "$scratch/report"

# Now they are out of date.
analyze_job 7
expect_no 'solver.py:18: needless wait'
expect 'needed in 50: the host reads .*solver.py:12'

truncate -s 5000 "$scratch/cuadvise.12.db"
"$cuadvise" analyze "$scratch"/cuadvise.*.db >"$scratch/report" 2>&1 && complain "ends with 0"
expect 'cuadvise.12.db'
rm "$scratch/cuadvise.12.db"
"$cuadvise" analyze "$scratch"/cuadvise.*.db >"$scratch/report" 2>&1
expect 'lacks rank 12,'
