#!/usr/bin/env bash
# Tests patches and `cuadvise run` for a job of two ranks, whose GPU work runs as late as it may. It uses MPICH,
# since Open MPI does not start on the model's clock.
# Usage: mpi_job.sh CUADVISE MODEL CUDA_HEADERS OTHER_PROGRAM
set -euo pipefail
cuadvise=$1
model=$2
headers=$3
source_file=$(realpath "$(dirname "$0")/mpi_program.c")
command -v mpicc.mpich >/dev/null || exit 77
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0
export CUADVISE_CUPTI=$model CUADVISE_NO_PROTECTION_KEYS=1
exec </dev/null

# MPI's headers lie where a cluster has them: outside the system's folders.
mkdir "$work/mpi"
cp -rL /usr/include/*/mpich "$work/mpi/include"

build() {
    mpicc.mpich -g -I"$work/mpi/include" -I"$headers" job.c "$model" -Wl,-rpath,"$(dirname "$model")" -o "$1"
}

# record SED_SCRIPT
record() {
    sed "$1" "$source_file" >job.c
    touch -d '1 hour ago' job.c
    build app
    expect 0 "sum" mpirun.mpich -n 2 "$cuadvise" record ./app
}

# The model's own report is left out.
late() {
    CUDA_MODEL_SCHEDULE=late mpirun.mpich -n 2 "$@" 2>&1 | grep -E '^(sum|cuadvise)'
}

# changes TEXT: the patch takes out or replaces the line that has it.
changes() {
    grep -q -- "^-.*$1" "$work/output"
}

# The first recording calibrates, which has to find the model.
LD_PRELOAD=$model expect 0 "recorded" "$cuadvise" record "$4"
record ''
plain_sum=$(late ./app)
other_sum=$(late ./app more)

expect 0 "$other_sum" late "$cuadvise" run --everywhere ./app more
said "skipped"

expect 0 "needed in 40: MPI sends or receives \`edge\`" "$cuadvise" analyze --all cuadvise.?.db
expect 0 "job.c" "$cuadvise" suggest -i 'cuadvise.?.db' --likely --patch
not_said from_pool
! changes "stays" || fail "the likely patch changes a line that has to stay"
expect 0 "(safe)" "$cuadvise" suggest -i 'cuadvise.?.db' --patch
changes "goes" || fail "the safe patch keeps the needless wait"
! changes "stays" || fail "the safe patch changes a line that has to stay"
patch --quiet -p1 <"$work/output"
build patched
expect 0 "$plain_sum" late ./patched
expect 0 "$other_sum" late ./patched more

# The check can fail: without its waits, the job sends old bytes.
sed '/stays/d' "$source_file" >job.c
build wrong
[[ $(late ./wrong) != "$plain_sum" ]] || fail "a missing wait does not show"

rm cuadvise_fixes.h
record 's/^ *MPI_Allreduce/if (count > 2) MPI_Barrier(MPI_COMM_WORLD); &/; s/count > 1/0/; s/sum += exchange(scratch, rank)//'
expect 0 "for done after the barrier" "$cuadvise" suggest -i 'cuadvise.?.db'
said "fix (safe): allocate"
