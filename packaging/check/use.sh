#!/usr/bin/env bash
# Runs in the clean root: installs one package into the home folder, and uses it as a user would.
# /check holds these scripts, the packages, and programs for the stand-in driver.
# Usage: use.sh tarball|wheel|conda
set -euo pipefail
# shellcheck source=tests/expect.sh
source /check/expect.sh
programs=/check/programs

install_tarball() {
    prefix="$work/my tools"
    mkdir "$prefix"
    tar -xzf /check/dist/cuadvise-"$VERSION"-*.tar.gz -C "$prefix" --strip-components 1
}

install_wheel() {
    prefix=$work/venv
    python -m venv "$prefix"
    expect 0 "Successfully installed" "$prefix/bin/pip" install --no-index /check/dist/cuadvise-"$VERSION"-*.whl
}

# It was installed outside, since the root has no network.
install_conda() {
    prefix=$CONDA_INSTALLATION
}

patches() {
    cp -r "$prefix/share/doc/cuadvise/examples" .
    expect 0 "[sync.unnecessary " cuadvise analyze -i examples/recordings/demo.db
    expect 0 "+++ b/examples/heat.cu" cuadvise suggest -i examples/recordings/demo.db --patch
    cp "$work/output" fix.diff
    expect 0 3 grep -c '(safe)' fix.diff
    expect 0 examples/heat.cu patch -p1 --fuzz=0 -i fix.diff
}

# The stand-in lists no GPU, which is the one problem.
finds_its_parts() {
    expect 1 "ok       libunwind    $prefix/lib/cuadvise/bundled/" cuadvise doctor
    said "ok       libclang     version 19, $prefix/lib/"
    said "ok       collector    $prefix/lib/"
    not_said "problem  headers"
}

records() {
    expect 0 recorded cuadvise record "$programs/wasteful"
    ! grep -E 'libunwind|not watched' "$work/errors" || fail "expected a full recording"
    expect 0 "[sync.unnecessary " cuadvise analyze
    said "wasteful.c:"
    not_said "Not judged"
    expect 0 cuadvise cuadvise run "$programs/wasteful"
}

# Only the collector and the private libunwind are new in the program, and its environment has no new folder.
leaks_nothing() {
    local sonames=(libunwind.so.8 libsqlite3.so.0 libdw.so.1 libelf.so.1 libz.so.1 libjansson.so.4) name moment
    mkdir own
    for name in "${sonames[@]}"; do
        cp "$programs/impostor.so" "own/$name"
    done
    local -x LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/own
    for moment in before after; do
        expect 0 libunwind-cuadvise.so cuadvise record "$programs/own_libraries" "$moment" "${sonames[@]}"
        ! grep -F "$prefix/" "$work/output" | grep -vE 'libcuadvise-collector|libunwind-cuadvise' ||
            fail "expected no other library of the package"
    done
    expect 0 "LD_LIBRARY_PATH=" cuadvise record env
    grep -qxF "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" "$work/output" || fail "expected the user's LD_LIBRARY_PATH"
}

serves_the_api() {
    local -x LD_LIBRARY_PATH=$prefix/lib
    expect 0 "longest: cudaDeviceSynchronize" "$programs/longest_wait" examples/recordings/demo.db
    # conda's package uses the environment's SQLite, as every program there does.
    [[ $1 == conda ]] || LD_PRELOAD=$programs/impostor.so \
        expect 0 "longest: cudaDeviceSynchronize" "$programs/longest_wait" examples/recordings/demo.db
}

"install_$1"
PATH=$prefix/bin:$PATH
patches
serves_the_api "$1"
export LD_LIBRARY_PATH=$programs CUADVISE_CUPTI=$programs/libcuda.so.1
finds_its_parts
records
leaks_nothing
echo "$1: passed as user $(id -u) on $(getconf GNU_LIBC_VERSION)"
