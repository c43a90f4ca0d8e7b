#!/usr/bin/env bash
# Lays out conda and Python environments and a cluster's modules, and sees that cuadvise finds what is in them.
# CMakeLists.txt sets the environment.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
cuadvise=$BUILD/bin/cuadvise
# shellcheck source=tests/doctor/reports.sh
source "$checkout/tests/doctor/reports.sh"
unset CUDA_HOME CUDA_PATH CONDA_PREFIX VIRTUAL_ENV CXX
export LD_LIBRARY_PATH=${MOCK_DRIVER%/*}
environment="$work/env [1]"
packages=$environment/lib/python3.12/site-packages

# place FILE DESTINATION: copies it into an empty environment.
place() {
    rm -rf "$environment"
    install -D "$1" "$2"
}

# The command and its libraries, as if they were installed in the environment.
install_cuadvise() {
    install -D "$BUILD/bin/cuadvise" "$environment/bin/cuadvise"
    mkdir -p "$environment/lib" "$environment/share"
    cp -r "$BUILD/lib/cuadvise" "$environment/lib"
    ln -s "$BUILD/share/cuadvise" "$environment/share"
    cuadvise=$environment/bin/cuadvise
}

# place_libclang PATH: a libclang that is loaded by that name, with the headers beside lib/.
place_libclang() {
    rm -rf "$environment"
    mkdir -p "${1%/*}" "$environment/lib/clang"
    ln -s "$library" "$1"
    ln -s "$resources" "$environment/lib/clang/$version"
}

finds_libclang() (
    local version library resources path
    MOCK_START=100 expect 1 libclang "$cuadvise" doctor
    IFS=, read -r version library resources < <(
        sed -n 's/^ok  *libclang  *version \([0-9]*\), \(.*\), with its headers in /\1,\2,/p' "$work/output")
    # It does without the headers' trial, which is the slow part.
    install -D "$cuadvise" bare/bin/cuadvise
    export MOCK_START=100 LD_PRELOAD=${HIDE_LIBRARY:?} HIDDEN_LIBRARY=libclang SHOWN_FOLDER=$environment
    for path in "$environment/lib/libclang.so.13" "$packages/clang/native/libclang.so"; do
        place_libclang "$path"
        expect 1 "libclang was not found" bare/bin/cuadvise doctor
        CONDA_PREFIX=$environment expect 1 "version $version, $path," bare/bin/cuadvise doctor
        VIRTUAL_ENV=$environment expect 1 "version $version, $path," bare/bin/cuadvise doctor
    done
    unset LD_PRELOAD
    for path in "$environment"/lib/{libclang.so.13,cuadvise/bundled/lib/libclang-cuadvise.so}; do
        place_libclang "$path"
        install -D "$cuadvise" "$environment/bin/cuadvise"
        expect 1 "version $version, $path," "$environment/bin/cuadvise" doctor
    done
)

# The folder in which the compiler finds this header.
folder_of() {
    "$CC" -x c++ -M -include cstdio /dev/null | grep -oP "\S+(?=/\Q$1\E( |\$))"
}

# place_compilers CPP_FOLDER TOOLKIT: with this machine's headers, but for <cstdio>, which `doctor` will miss.
place_compilers() {
    rm -rf "$environment"
    mkdir -p "$1" "$2/bin"
    ln -s "$(folder_of cstdio)"/* "$1"
    ln -s "$(folder_of bits/c++config.h)" "$1/machine"
    rm "$1/cstdio"
    ln -s "$CUDA_HEADERS" "$2/include"
    install -D /bin/true "$environment/bin/g++"
    install -D /bin/true "$environment/bin/nvcc"
}

finds_headers() {
    local cpp_folder=$environment/lib/gcc/x86_64-conda-linux-gnu/14.1.0/include/c++
    local toolkit=$environment/targets/x86_64-linux
    place_compilers "$cpp_folder" "$toolkit"
    MOCK_START=100 PATH=$environment/bin:$PATH expect 1 headers "$cuadvise" doctor
    has_line problem headers "with the toolkit in $toolkit ('cstdio' file not found)"

    cpp_folder=$environment/include/c++/12.2.0 toolkit=$packages/nvidia/cu13
    place_compilers "$cpp_folder" "$toolkit"
    touch "$cpp_folder/cstdio"
    MOCK_START=100 CXX=$environment/bin/g++ CUDA_HOME=$environment expect 1 headers "$cuadvise" doctor
    has_line ok headers "with the toolkit in $toolkit and the C++ headers in $cpp_folder"
}

finds_cupti() (
    local folder
    for folder in "$environment/lib" "$packages"/nvidia/{cu13,cuda_cupti}/lib; do
        place "$STANDIN" "$folder/libcupti.so.12"
        CONDA_PREFIX=$environment reports ok CUPTI "$folder/libcupti.so.12"
        VIRTUAL_ENV=$environment reports ok CUPTI "$folder/libcupti.so.12"
    done
    install_cuadvise
    reports ok CUPTI "$folder/libcupti.so.12"
)

finds_cupti_of_module() {
    place "$STANDIN" "$environment/extras/CUPTI/lib64/libcupti.so.12"
    install -D /bin/true "$environment/bin/nvcc"
    PATH=$environment/bin:$PATH reports ok CUPTI "$environment/extras/CUPTI/lib64/libcupti.so.12"
}

# The environment's name has a space, so the collector is preloaded through /proc.
prefers_bundled_libunwind() (
    local unwinder=$environment/lib/cuadvise/bundled/lib/libunwind-cuadvise.so
    place "$BUNDLED_UNWINDER" "$unwinder"
    install_cuadvise
    reports ok libunwind "$unwinder"
    LD_LIBRARY_PATH=${STANDIN%/*} CUADVISE_CUPTI=$STANDIN \
        expect 0 "the bundled unwinder ran" "$cuadvise" record "$STANDIN_PROGRAM" serial
)

brings_only_the_c_library() {
    local library
    for library in "$BUILD"/lib/cuadvise/*.so "$BUILD/lib/libcuadvise-calls.so"; do
        expect 0 "[libc.so.6]" readelf --dynamic "$library"
        ! grep NEEDED "$work/output" | grep -vE '\[(ld-linux|lib(c|m|dl|rt|pthread|tsan)\.so)' ||
            fail "expected $library to need only the C library"
    done
}

packaging_says_what_it_needs() {
    mkdir commands
    ln -s "$(type -P dirname)" "$(type -P sed)" "$(type -P uname)" commands
    expect 2 "there are portable and conda" "$checkout/scripts/package" rpm
    [[ $(uname -m) != x86_64 ]] ||
        expect 2 "needs micromamba, mamba or conda" env PATH="$PWD/commands" "$BASH" "$checkout/scripts/package"
}

finds_libclang
packaging_says_what_it_needs
if [[ -n ${STANDIN:-} ]]; then
    finds_headers
    finds_cupti
    finds_cupti_of_module
    prefers_bundled_libunwind
    brings_only_the_c_library
fi
