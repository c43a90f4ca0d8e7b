# All of these lie in one folder and have no run path, so the tests can choose the driver, and run on another
# machine.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_SKIP_BUILD_RPATH ON)

add_library(scenario_support OBJECT scenario.c)
set_target_properties(scenario_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(scenario_support PUBLIC -g)
target_link_libraries(scenario_support PUBLIC standin_driver pthread rt ${CMAKE_DL_LIBS})

add_executable(scenarios main.c cancellation.c evidence.c io.c memory.c processes.c signals.c system_calls.c threads.c
    small_transfers.c windows.c)
set_source_files_properties(cancellation.c PROPERTIES COMPILE_OPTIONS -fexceptions)
target_link_libraries(scenarios PRIVATE scenario_support collector_hook)

add_executable(fixed_scenarios main.c small_transfers.c)
target_compile_options(fixed_scenarios PRIVATE -fno-pie)
target_link_libraries(fixed_scenarios PRIVATE scenario_support -no-pie)

add_library(hosted MODULE hosted.c)
target_link_libraries(hosted PRIVATE scenario_support)

add_library(own_preload MODULE own_preload.c)
target_link_libraries(own_preload PRIVATE cuadvise_settings)

add_library(early_thread MODULE early_thread.c)
target_link_libraries(early_thread PRIVATE cuadvise_settings pthread)

# cuadvise_plugin(NAME FRAME_BYTES)
function(cuadvise_plugin name frame_bytes)
    add_library(${name} MODULE plugin.c)
    target_compile_definitions(${name} PRIVATE PLUGIN_FUNCTION=in_${name} PLUGIN_FRAME_BYTES=${frame_bytes})
    target_compile_options(${name} PRIVATE -g -O2 -fno-optimize-sibling-calls)
    target_link_libraries(${name} PRIVATE standin_driver)
endfunction()
cuadvise_plugin(plugin_a 512)
cuadvise_plugin(plugin_b 2048)

set(places CUADVISE=$<TARGET_FILE:cuadvise> SOURCES=${CMAKE_CURRENT_SOURCE_DIR} CUDA_HEADERS=${CUDA_INCLUDE_DIR}
    STANDIN=$<TARGET_FILE:standin_driver>)
foreach(name same_behaviour nothing_lost long_runs mpi small_transfers)
    cuadvise_test(${name} ${name}_test.c)
    target_sources(${name}_test PRIVATE harness.c)
    add_dependencies(${name}_test cuadvise cuadvise-collector scenarios hosted own_preload early_thread plugin_a
        plugin_b)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${places}")
endforeach()
add_test(NAME mpi_open_mpi COMMAND mpi_test)
set_tests_properties(mpi PROPERTIES ENVIRONMENT "${places};MPI_SUFFIX=.mpich")
set_tests_properties(mpi_open_mpi PROPERTIES TIMEOUT 600 ENVIRONMENT "${places};MPI_SUFFIX=.openmpi")
add_dependencies(small_transfers_test fixed_scenarios)

cuadvise_test(hook hook_test.c)
target_link_libraries(hook_test PRIVATE collector_hook pthread)

# The files that look at the program's buffers must do so with their own instructions, in every build type.
foreach(name content pointers reach wide_hash)
    add_test(NAME own_reads_${name}
        COMMAND ${CMAKE_NM} --undefined-only "$<FILTER:$<TARGET_OBJECTS:collector_evidence>,INCLUDE,/${name}\\.c>")
    set_tests_properties(own_reads_${name} PROPERTIES FAIL_REGULAR_EXPRESSION "memcpy|memmove|memcmp|bcmp")
endforeach()
