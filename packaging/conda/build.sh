#!/usr/bin/env bash
# rattler-build runs this in a copy of the source, with the compilers in $BUILD_PREFIX and the libraries in $PREFIX.
set -euo pipefail

headers=$PREFIX/targets/x86_64-linux/include
# The code that runs in the user's program is compiled as in the tarball and the tests.
unset CFLAGS CPPFLAGS
export NVCC_CCBIN=$CXX
cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF -DCMAKE_PREFIX_PATH="$PREFIX" \
    -DNVCC="$BUILD_PREFIX/bin/nvcc" -DCUDA_INCLUDE_DIR="$headers" -DCUPTI_INCLUDE_DIR="$headers" \
    -DCUADVISE_DEFAULT_TOOLKIT=/opt/cuda
cmake --build build -- --quiet
cmake --install build --prefix "$PREFIX" --strip >/dev/null
"$BUILD_PREFIX/bin/python" packaging/portable/bundle.py unwinder "$PREFIX" "$PREFIX"
