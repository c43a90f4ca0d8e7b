cuadvise_injected_library(cuadvise-collector)
# Bound at load, so that the fault handler never enters the dynamic linker.
target_link_options(cuadvise-collector PRIVATE -Wl,-z,now)
# Set up before all other libraries, so that the C library is hooked while there is one thread.
target_link_options(cuadvise-collector PRIVATE -Wl,-z,initfirst)

# collector_layer(FOLDER LAYER...): a part of the collector, which sees those layers and what they see.
function(collector_layer folder)
    cuadvise_layer(collector/${folder} OBJECT UNSANITIZED USES ${ARGN})
    target_include_directories(collector_${folder} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
    # Fortified headers define the very functions that the collector interposes.
    target_compile_options(collector_${folder} PRIVATE -U_FORTIFY_SOURCE)
    target_link_libraries(cuadvise-collector PRIVATE collector_${folder})
endfunction()

cuadvise_kernel(collector/hash_kernel hash_kernel)
collector_layer(cubin inject)
collector_layer(hook)
collector_layer(spool inject)
collector_layer(stacks collector_spool)
collector_layer(guard collector_stacks collector_hook)
collector_layer(system_calls collector_guard)
collector_layer(evidence collector_guard hash_kernel)
collector_layer(session collector_evidence collector_cubin)
collector_layer(mpi collector_guard)
collector_layer(interpose collector_session collector_mpi)

# The fault handler knows our reads of a buffer by their instruction. Unoptimized, they would call memcpy.
set_source_files_properties(evidence/content.c evidence/pointers.c evidence/reach.c evidence/wide_hash.c
    PROPERTIES COMPILE_OPTIONS -O2)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set_property(SOURCE evidence/wide_hash.c APPEND PROPERTY COMPILE_OPTIONS -mavx2)
endif()
if(CUADVISE_SANITIZE_THREADS)
    # Left out, as the sanitizer calls `free` in threads that it has not set up yet.
    set_source_files_properties(interpose/memory.c PROPERTIES HEADER_FILE_ONLY ON)
    # Such threads make system calls too.
    file(GLOB before_system_calls hook/*.c system_calls/*call*.c guard/io_ranges.c)
    set_source_files_properties(${before_system_calls} PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
