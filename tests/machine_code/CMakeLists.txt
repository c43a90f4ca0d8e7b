# cuadvise_cubin(LIST NAME SOURCE FLAG...): compiles NAME.cubin, and appends its path to LIST.
function(cuadvise_cubin list name source)
    set(cubin ${CMAKE_CURRENT_BINARY_DIR}/${name}.cubin)
    add_custom_command(OUTPUT ${cubin}
        COMMAND ${NVCC} -cubin -Wno-deprecated-gpu-targets -Xptxas -suppress-stack-size-warning ${ARGN}
                ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${cubin}
        DEPENDS ${source}
        VERBATIM)
    set(${list} ${${list}} ${cubin} PARENT_SCOPE)
endfunction()

# Those that this nvcc knows. wgmma, tcgen05 and scale factors need the targets that end in "a".
execute_process(COMMAND ${NVCC} --list-gpu-code OUTPUT_VARIABLE known_targets)
foreach(target 61 70 72 75 80 86 87 88 89 90a 100a 101a 103a 110a 120a 121a)
    string(REPLACE a "" architecture ${target})
    if(known_targets MATCHES "sm_${architecture}\n")
        cuadvise_cubin(family_cubins families_${target} families.cu -arch=sm_${target})
    endif()
endforeach()

set(separately -rdc=true -dlink -Xnvlink -suppress-stack-size-warning)
cuadvise_cubin(call_cubins calls_whole calls.cu -arch=sm_90)
cuadvise_cubin(call_cubins calls_debug calls.cu -arch=sm_90 -G)
cuadvise_cubin(call_cubins calls_separate_75 calls.cu -arch=sm_75 ${separately})
cuadvise_cubin(call_cubins calls_separate_90 calls.cu -arch=sm_90 ${separately})

# The sources are compiled again because the collector's own objects are never sanitized.
cuadvise_test(machine_code machine_code_test.c inject)
target_sources(machine_code_test PRIVATE $<TARGET_PROPERTY:collector_cubin,SOURCES> ${family_cubins} ${call_cubins})
cuadvise_publish_headers(machine_code_test collector/cubin)
target_compile_definitions(machine_code_test PRIVATE CUBINS="${CMAKE_CURRENT_BINARY_DIR}")
