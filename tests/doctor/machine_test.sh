#!/usr/bin/env bash
# Runs `doctor`, and `record` with nothing to record, on machines that are broken in one way each.
# Usage: machine_test.sh CUADVISE MOCK_DRIVER HIDE_LIBRARY C_COMPILER [STANDIN_CUPTI]
set -euo pipefail
cuadvise=$1 mock=$2 hide=$3 compiler=$4 standin=${5:-}
# shellcheck source=tests/doctor/reports.sh
source "$(dirname "$0")/reports.sh"
LD_LIBRARY_PATH=$(dirname "$mock")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH CUADVISE_CUPTI=$standin ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0

check_usage() {
    expect 0 "Usage: cuadvise doctor" "$cuadvise" doctor --help
    expect 2 "unknown option --fix" "$cuadvise" doctor --fix
    expect 2 "name one program" "$cuadvise" doctor ./app input
    expect 2 "and not 'soon'" "$cuadvise" doctor --timeout soon
    expect 2 "and not '0'" "$cuadvise" doctor --timeout 0
}

check_driver() {
    MOCK_GPUS=AAB reports ok driver "for CUDA 12.4, with 2 x Model A, Model B"
    MOCK_GPUS=AAAAAAAAAAAAAAAAAA reports ok driver "16 x Model A and 2 more"
    MOCK_GPUS='' reports problem driver "lists no GPU"
    MOCK_VERSION=11080 reports problem driver "for CUDA 11.8, and recording needs 12.0"
    MOCK_START=100 reports problem driver "(error 100): it finds no GPU"
    has_line warning CUPTI "not checked"
    MOCK_START=100 CUDA_VISIBLE_DEVICES=7 reports problem driver "CUDA_VISIBLE_DEVICES is '7'"
    MOCK_START=34 reports problem driver "the toolkit's stub"
    MOCK_START=803 reports problem driver "reboot"
    MOCK_START=12345 reports problem driver "(error 12345): check nvidia-smi"
    MOCK_START=crash reports problem driver "crashed (Aborted)"
    MOCK_START='exit' reports problem driver "ended its process"
    MOCK_START=hang reports problem driver "did not answer in 1 second" --timeout 1
    has_line problem libclang "/absent.so" # it went on
    mkdir damaged
    echo "no library" >damaged/libcuda.so.1
    LD_LIBRARY_PATH=$PWD/damaged:$LD_LIBRARY_PATH reports problem driver "cannot be loaded ($PWD/damaged/"
    if ! /sbin/ldconfig -p | grep -F libcuda.so.1 >/dev/null; then
        LD_LIBRARY_PATH='' reports problem driver "this machine has no CUDA driver"
    fi
}

check_libraries() {
    local library
    LD_PRELOAD=$hide HIDDEN_LIBRARY=libunwind reports warning libunwind "install the package libunwind8"
    LD_PRELOAD=$hide HIDDEN_LIBRARY=libclang expect 1 libclang "$cuadvise" doctor
    has_line problem libclang "libclang was not found: install the package libclang-dev"
    CUADVISE_LIBCLANG=$mock expect 1 libclang "$cuadvise" doctor
    has_line problem libclang "which is no libclang"

    mkdir -p toolkit/include
    echo '#include <absent.h>' >toolkit/include/cuda_runtime.h
    CUDA_HOME=$PWD/toolkit expect 1 headers "$cuadvise" doctor
    has_line problem headers "does not parse with the toolkit in $PWD/toolkit"
    has_line ok libclang "version "

    # Debian's lies far from its headers, once the links are followed.
    library=$(sed -n 's/^ok  *libclang  *version [0-9]*, \([^,]*\),.*/\1/p' "$work/output")
    CUADVISE_LIBCLANG=$(realpath "$library") MOCK_START=100 expect 1 libclang "$cuadvise" doctor
    has_line ok libclang "$(realpath "$library")"
    has_line "\(ok\|warning\)" headers ""
}

check_incomplete_tree() {
    local cuadvise=$PWD/tree/bin/cuadvise
    mkdir -p tree/bin tree/lib/cuadvise
    cp "$1" "$cuadvise"
    expect 1 collector "$cuadvise" doctor
    has_line problem collector "build cuadvise where the CUDA Toolkit is installed"
    has_line problem headers "install cuadvise again"
    echo "no library" >tree/lib/cuadvise/libcuadvise-collector.so
    reports problem collector "build cuadvise on this system"
}

check_cupti() {
    expect 0 collector "$cuadvise" doctor
    has_line ok CUPTI "$standin, which works with this driver"
    STANDIN_IS_TOO_OLD=1 reports problem CUPTI "with this driver, which is for CUDA 12.4"
    STANDIN_ACTIVITY_ERROR=35 reports problem CUPTI "it lacks the privilege"
    STANDIN_OTHER_PROFILER=1 reports problem CUPTI "another profiler"
    CUADVISE_CUPTI=/absent.so reports problem CUPTI "CUADVISE_CUPTI is '/absent.so'"
    CUADVISE_CUPTI=$hide reports problem CUPTI "too old"
}

# Of two in reach, both commands take the one for the driver's CUDA.
check_choice_of_cupti() (
    unset CUADVISE_CUPTI
    mkdir cupti
    cp "$standin" cupti/libcupti.so.12
    cp "$standin" cupti/libcupti.so.13
    export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/cupti STANDIN_IS_TOO_OLD=1
    for major in 12 13; do
        MOCK_VERSION=${major}000 reports problem CUPTI "/libcupti.so.$major: "
        MOCK_VERSION=${major}000 expect 125 "/libcupti.so.$major)" "$cuadvise" record ./starts
    done
)

check_empty_runs() {
    expect 125 "started CUDA, and did nothing with it" "$cuadvise" record ./starts
    MOCK_START=100 CUDA_VISIBLE_DEVICES='' expect 1 "(error 100): CUDA_VISIBLE_DEVICES is ''" \
        "$cuadvise" record ./starts
    MOCK_START=100 expect 1 "it finds no GPU" "$cuadvise" record --range step ./starts
    MOCK_START=crash expect 0 "the CUDA driver crashed" "$cuadvise" record true
    expect 0 "true never used CUDA" "$cuadvise" record true
}

check_usage
check_driver
check_libraries
check_incomplete_tree "$cuadvise"
if [[ -n $standin ]]; then
    echo 'int cuInit(unsigned); int main(void) { return cuInit(0) != 0; }' >starts.c
    "$compiler" starts.c "$mock" -o starts
    check_cupti
    check_choice_of_cupti
    check_empty_runs
fi
