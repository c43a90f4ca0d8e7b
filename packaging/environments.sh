# shellcheck shell=bash
# The conda environments in which packages are built and tried. It is read after scripts/common.sh.
# shellcheck disable=SC2034 # for the scripts that read this

version=$(sed -n 's/^project(cuadvise VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
name=cuadvise-$version-linux-x86_64
packaging=$PWD/build/package
tree=$packaging/$name
tools=$packaging/tools

need_installer() {
    if [[ $(uname -sm) != "Linux x86_64" ]]; then
        say "The packages are for x86-64 Linux, and are made there. Elsewhere, build from source: see docs/install.md."
        exit 2
    fi
    if ! installer=$(type -P micromamba || type -P mamba || type -P conda); then
        say "This needs micromamba, mamba or conda, to fetch a compiler for glibc 2.28 and the libraries from" \
            "conda-forge. None is on PATH: install one, which takes no root, and run this again."
        exit 2
    fi
}

# create_environment FOLDER ARGUMENT...
create_environment() {
    rm -rf "$1"
    "$installer" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# make_environment NAME LIST: build/package/NAME with the listed packages. It is kept until the list changes.
make_environment() {
    local folder=$packaging/$1
    cmp -s "$2" "$folder/packages.txt" && return
    say "Fetching the packages of $2"
    create_environment "$folder" --file "$2"
    cp "$2" "$folder/packages.txt"
}
