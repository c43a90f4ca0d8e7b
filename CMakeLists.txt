cmake_minimum_required(VERSION 3.22)
project(cuadvise VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "finds needless waits, copies and allocations in CUDA programs")

option(CUADVISE_WERROR "Treat warnings as errors" OFF)
option(CUADVISE_SANITIZE "Build all but inject/ and its binaries with AddressSanitizer and UBSan" OFF)
option(CUADVISE_SANITIZE_THREADS "Build everything with ThreadSanitizer" OFF)
option(CUADVISE_USE_TOOLKIT "Build the collector if a CUDA Toolkit is found" ON)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Layers.cmake)
include(cmake/Injected.cmake)
include(cmake/Dependencies.cmake)

# The build tree is laid out like an installed one, and the command finds its parts from where it is.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CUADVISE_LIBRARY_FOLDER lib/cuadvise)
set(CUADVISE_DATA_FOLDER share/cuadvise)

# What is installed does not name the folders in which it was built. Tests need their real paths.
add_compile_options(
    "$<$<NOT:$<CONFIG:Debug>>:-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.;-ffile-prefix-map=${PROJECT_BINARY_DIR}=.>")
add_subdirectory(support)
add_subdirectory(store)
add_subdirectory(analyzer)
add_subdirectory(advisor)
add_subdirectory(verifier)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(api)
if(CUADVISE_HAS_TOOLKIT)
    add_subdirectory(inject)
    add_subdirectory(collector)
    add_subdirectory(delays)
    add_subdirectory(fixer)
    add_subdirectory(calibrate)
endif()
add_subdirectory(packaging)
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tests/api)
    add_subdirectory(tests/doctor)
    add_subdirectory(tests/install)
    add_subdirectory(bench/scale)
endif()
