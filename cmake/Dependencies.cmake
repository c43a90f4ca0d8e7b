find_package(PkgConfig REQUIRED)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf) # comes with libdw
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# For __cxa_demangle. Linked statically where it can be: once the system's libstdc++ is loaded, a libclang that needs
# a newer one, as conda's does on RHEL 8, no longer loads.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libsupc++.a
    OUTPUT_VARIABLE DEMANGLER_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${DEMANGLER_LIBRARY}")
    set(DEMANGLER_LIBRARY stdc++)
endif()

# libclang is loaded at run time, in whichever version the machine has. Building needs only its header.
file(GLOB llvm_folders /usr/lib/llvm-*/include)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_folders})
if(NOT LIBCLANG_INCLUDE_DIR)
    message(FATAL_ERROR "clang-c/Index.h was not found: install the package libclang-dev (clang-devel on Fedora), "
        "or name the folder that holds clang-c with -DLIBCLANG_INCLUDE_DIR=FOLDER")
endif()

set(CUADVISE_HAS_TOOLKIT OFF)
if(CUADVISE_USE_TOOLKIT)
    find_program(NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
endif()
if(NVCC)
    file(REAL_PATH ${NVCC} nvcc_path)
    cmake_path(GET nvcc_path PARENT_PATH toolkit_bin)
    cmake_path(GET toolkit_bin PARENT_PATH CUADVISE_TOOLKIT)
    if(NOT CUADVISE_DEFAULT_TOOLKIT)
        set(CUADVISE_DEFAULT_TOOLKIT ${CUADVISE_TOOLKIT})
    endif()
    # The headers are the same for every processor. Arm servers are called sbsa here, and only Jetsons aarch64.
    file(GLOB toolkit_includes ${CUADVISE_TOOLKIT}/targets/*-linux/include)
    list(PREPEND toolkit_includes ${CUADVISE_TOOLKIT}/include)
    find_path(CUDA_INCLUDE_DIR cuda.h HINTS ${toolkit_includes})
    find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${toolkit_includes} ${CUADVISE_TOOLKIT}/extras/CUPTI/include)
    find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDA_INCLUDE_DIR})
    if(CUDA_INCLUDE_DIR AND CUPTI_INCLUDE_DIR AND NVTX_INCLUDE_DIR)
        set(CUADVISE_HAS_TOOLKIT ON)
    endif()
endif()
if(NOT CUADVISE_HAS_TOOLKIT)
    message(STATUS "No CUDA Toolkit with CUPTI and NVTX: leaving out the collector, so this build cannot record")
endif()
