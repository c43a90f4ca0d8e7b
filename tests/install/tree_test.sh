#!/usr/bin/env bash
# Installs the build by one route, and uses the result as a user would. CMakeLists.txt sets the environment.
# Usage: tree_test.sh moved|deb
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/expect.sh
source "$checkout/tests/expect.sh"
prefix="$work/moved here"

install_moved() {
    expect 0 bin/cuadvise "$CMAKE" --install "$BUILD" --prefix "$work/first"
    mv "$work/first" "$prefix"
}

install_deb() {
    command -v dpkg-shlibdeps >/dev/null || exit 77
    expect 0 generated "$CPACK" --config "$BUILD/CPackConfig.cmake" -G DEB -B "$work/package"
    expect 0 libsqlite3 dpkg-deb --field "$work"/package/*.deb Depends
    [[ -z ${STANDIN:-} ]] || said libunwind8
    ! grep -iE 'cuda|cupti|nvidia|clang' "$work/output" || fail "expected no need of CUDA or libclang"
    expect 0 "libclang-dev" dpkg-deb --field "$work"/package/*.deb Recommends
    expect 0 triggers dpkg-deb --info "$work"/package/*.deb
    not_said postinst
    dpkg-deb --extract "$work"/package/*.deb "$work/root"
    mv "$work/root/usr" "$prefix"
    expect 0 "MIT License" cat "$prefix/share/doc/cuadvise/copyright"
    expect 0 "urgency=" zcat "$prefix/share/doc/cuadvise/changelog.gz"
    expect 0 "SH NAME" zcat "$prefix/share/man/man1/cuadvise.1.gz"
    expect 0 "#compdef" cat "$prefix/share/zsh/vendor-completions/_cuadvise"
}

stands_alone() {
    local file
    while IFS= read -r -d '' file; do
        [[ $(realpath -e "$file") == "$(realpath "$prefix")"/* ]] || fail "expected $file to stay in the tree"
        ! readelf -d "$file" 2>/dev/null | grep -E 'RPATH|RUNPATH' || fail "expected no run path in $file"
    done < <(find "$prefix" ! -type d -print0)
    # The demo's recording names the folder in which it was made.
    [[ -n ${KEEPS_PATHS:-} ]] ||
        ! grep -rlF --exclude-dir=doc -e "$BUILD/" -e "$checkout/include" -e "$work/first" "$prefix" ||
        fail "expected no path of the build"
    expect 0 cuadvise-record.1 ls "$prefix/share/man/man1"
    expect 0 "complete -F" cat "$prefix/share/bash-completion/completions/cuadvise"
}

manual_has_no_dead_link() {
    local page target
    for page in "$prefix"/share/doc/cuadvise/{README,docs/*,docs/maintainers/*}.md; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || fail "expected $target, to which $page links"
        done < <(grep -oP '\]\(\K(?!http|LICENSE)[^)#]+' "$page")
    done
}

records() {
    export CUADVISE_CUPTI=$STANDIN
    LD_LIBRARY_PATH=$(dirname "$STANDIN") expect 0 fresh cuadvise record "$STANDIN_PROGRAM" serial
    expect 0 '"count": 2' cuadvise profile --format json
    expect 0 '"findings"' cuadvise analyze --format json
    ! grep -F "not preloaded" "$work/output" || fail "expected the collector to be preloaded"
}

analyzes() {
    expect 0 "[sync.unnecessary " cuadvise analyze -i "$demo"
    said "[copy.duplicate "
    said "[alloc.repeated "
}

patches() {
    expect 0 "+++ b/examples/heat.cu" cuadvise suggest -i "$demo" --patch
    cp "$work/output" fix.diff
    expect 0 3 grep -c '(safe)' fix.diff
    expect 0 examples/heat.cu patch --dry-run -p1 --fuzz=0 -i fix.diff
}

does_all_but_edits() {
    [[ -z ${STANDIN:-} ]] || records
    analyzes
    expect 0 cudaDeviceSynchronize cuadvise profile -i "$demo"
    expect 0 examples/heat.cu cuadvise replay -i "$demo"
    expect 0 "the package libclang-dev" cuadvise suggest -i "$demo"
    expect 0 "the package libclang-dev" cuadvise suggest -i "$demo" --patch
    printed /dev/null
}

# The stand-in lists no GPU.
finds_its_parts() {
    LD_LIBRARY_PATH=$(dirname "${STANDIN:-/absent/driver}") expect 1 "driver" cuadvise doctor
    ! grep -E '^problem +(libclang|headers)' "$work/output" || fail "expected the parser to work"
    [[ -z ${STANDIN:-} ]] || said "ok       collector    $(realpath "$prefix")/lib/"
}

# pkg-config escapes a space, which `read` undoes.
# shellcheck disable=SC2162
links_by_pkg_config() {
    local flags
    read -a flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs cuadvise-recording)
    "$CC" examples/api/longest_wait.c "${flags[@]}" -o longest_wait
    LD_LIBRARY_PATH=$prefix/lib expect 0 "longest: cudaDeviceSynchronize" ./longest_wait "$demo"
}

# As on a system where /lib is a link to /usr/lib.
links_by_cmake() {
    mkdir "$work/merged"
    ln -s "$prefix/lib" "$work/merged/lib"
    expect 0 "Build files" "$CMAKE" -S "$checkout/tests/api/user" -B user -DCMAKE_PREFIX_PATH="$work/merged"
    expect 0 longest_wait "$CMAKE" --build user
    expect 0 "longest: cudaDeviceSynchronize" user/longest_wait "$demo"
}

"install_$1"
mkdir "$work/links"
ln -s "$prefix/bin/cuadvise" "$work/links/cuadvise"
PATH=$work/links:$PATH
cp -r "$prefix/share/doc/cuadvise/examples" .
demo=examples/recordings/demo.db

stands_alone
manual_has_no_dead_link
[[ -z ${STANDIN:-} ]] || records
analyzes
patches
finds_its_parts
CUADVISE_LIBCLANG=/absent/libclang.so does_all_but_edits
LD_PRELOAD=$HIDE_LIBRARY HIDDEN_LIBRARY=libclang does_all_but_edits
links_by_pkg_config
links_by_cmake
