# README.md describes the model, and how to run these tests by hand.
file(GLOB model_sources CONFIGURE_DEPENDS core/*.c driver/*.c)
if(CUADVISE_SANITIZE)
    # To calibrate, cuadvise itself gets the model, and its memory has to go back to the sanitizer.
    list(FILTER model_sources EXCLUDE REGEX "/frees\\.c$")
endif()
file(GLOB model_faces CONFIGURE_DEPENDS driver/*.c runtime/*.c ../standin/activity.c ../standin/profiler.c)
set_source_files_properties(${model_faces} PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

add_library(model_settings INTERFACE)
target_include_directories(model_settings INTERFACE include)
target_include_directories(model_settings SYSTEM INTERFACE ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR})
target_link_libraries(model_settings INTERFACE cuadvise_settings)

# One library is the runtime, the driver and CUPTI. cuadvise leaves its frames out of stacks, by its name.
add_library(model_driver SHARED ${model_sources} ../standin/activity.c ../standin/profiler.c
    runtime/calls.c runtime/launches.c runtime/memory.c runtime/per_thread.c runtime/streams.c)
set_target_properties(model_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(model_driver PRIVATE model_settings ${CMAKE_DL_LIBS})
target_link_options(model_driver PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Without debug info, since their source is not a program's own.
foreach(library cublas cusparse)
    add_library(model_${library} SHARED runtime/${library}.c)
    set_target_properties(model_${library} PROPERTIES OUTPUT_NAME ${library})
    target_link_libraries(model_${library} PRIVATE model_settings model_driver)
    target_compile_options(model_${library} PRIVATE -g0)
endforeach()

add_library(model_variables STATIC runtime/variables.c)
set_target_properties(model_variables PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(model_variables PRIVATE model_settings)
target_compile_options(model_variables PRIVATE -g0)

add_library(hide_toolkit MODULE harness/hide_toolkit.c)
target_link_libraries(hide_toolkit PRIVATE cuadvise_settings)

add_executable(driver_program driver_program.c)
set_target_properties(driver_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(driver_program PRIVATE model_settings model_driver)
target_compile_options(driver_program PRIVATE -g -O0)
add_library(own_library SHARED own_library.c)
target_link_libraries(own_library PRIVATE model_settings model_driver ${CMAKE_DL_LIBS})
file(CONFIGURE OUTPUT nothing.c CONTENT "int main(void);\n")
add_executable(library_program ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
set_target_properties(library_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(library_program PRIVATE own_library)
add_test(NAME model_run_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_command.sh
    $<TARGET_FILE:cuadvise> $<TARGET_FILE:model_driver> $<TARGET_FILE:driver_program>
    $<TARGET_FILE:library_program>)

add_test(NAME model_mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi_job.sh
    $<TARGET_FILE:cuadvise> $<TARGET_FILE:model_driver> ${CUDA_INCLUDE_DIR} $<TARGET_FILE:driver_program>)
set_tests_properties(model_mpi PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

add_custom_target(model DEPENDS model_driver model_cublas model_cusparse model_variables hide_toolkit)

# on_model_test(NAME COMMAND [OPTION...])
function(on_model_test name command)
    add_test(NAME ${name} COMMAND ${PYTHON_ON_PATH} ${PROJECT_SOURCE_DIR}/tests/on_model.py ${command}
        --build ${PROJECT_BINARY_DIR} --toolkit-headers ${CUDA_INCLUDE_DIR} --jobs 1 ${ARGN})
endfunction()

on_model_test(model_idioms programs idioms/)
on_model_test(model_loops programs loops/)
on_model_test(model_threads programs threads/)
on_model_test(model_unedited programs unedited/)
on_model_test(model_generated generated --count 160 --together 1 --least-patched 70)

# The sanitizers would learn little more from these, and they take minutes.
if(NOT CUADVISE_SANITIZE)
    on_model_test(model_traps programs traps/)
    on_model_test(model_hazards programs hazards/)
    set_tests_properties(model_hazards PROPERTIES COST 1000) # the longest starts first
    on_model_test(model_faults programs faults/)
    on_model_test(model_edits edits)
    on_model_test(model_generated_likely generated --first 201 --count 80 --likely)
    on_model_test(model_rules rules)
    on_model_test(model_catches_tempting_edits programs --tempting)
    on_model_test(model_catches_generated_edits generated --count 200 --together 12 --plant tempting)
    on_model_test(model_catches_hidden_printing programs --hide-printing unedited/kernel_prints)
    on_model_test(model_catches_likely_edits generated --count 40 --plant likely)
endif()

cuadvise_test(images images_test.c fixer_reach)
