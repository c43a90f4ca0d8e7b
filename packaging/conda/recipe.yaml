# `scripts/package conda` builds this with rattler-build.
package:
  name: cuadvise
  version: ${{ env.get("CUADVISE_VERSION") }}

source:
  path: ../..

build:
  script:
    file: build.sh
    env:
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL", default="") }}
  dynamic_linking:
    # What is loaded into the user's program gets no run path: the environment's libraries are not for it.
    binary_relocation:
      - bin/cuadvise
      - lib/libcuadvise-recording.so*

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - pkg-config
    - patchelf >=0.18
    - python
    # What CUDA 13 compiles needs a driver for 13, and a Turing GPU or later.
    - cuda-version 12.9.*
    - cuda-nvcc-impl
  host:
    # The newest CUDA's headers name every function of the driver.
    - cuda-version 13.1.*
    - cuda-cudart-dev_linux-64
    - cuda-crt-dev_linux-64
    - cuda-cupti-dev
    - cuda-nvtx-dev
    - libsqlite
    - elfutils
    - zlib
    - liblzma-devel
    - jansson
    - xxhash
    - libunwind
    - clangdev 19.*
  # CUPTI has to suit the machine's driver, so it is the user's choice. libunwind is bundled.
  ignore_run_exports:
    from_package:
      - cuda-version
      - cuda-nvcc-impl
      - cuda-cudart-dev_linux-64
      - cuda-cupti-dev
      - cuda-nvtx-dev
      - zlib
      - liblzma-devel
      - libunwind
      - clangdev
  run:
    - libclang13 19.*
    - clang-19 # for clang's own headers
    - libstdcxx-devel_linux-64 >=12,<16
    - sysroot_linux-64 >=2.17

tests:
  - script:
      - cd $PREFIX/share/doc/cuadvise
      - cuadvise suggest -i examples/recordings/demo.db --patch | grep -F '+++ b/examples/heat.cu'

about:
  summary: Finds needless waits, copies and allocations in CUDA programs
  license: MIT
  license_file: LICENSE
