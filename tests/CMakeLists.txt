pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC expectations.c schedules.c scratch.c trace.c)
target_link_libraries(test_support PUBLIC report)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC CHECKOUT="${PROJECT_SOURCE_DIR}")

# cuadvise_test(NAME SOURCE [LIBRARY...])
function(cuadvise_test name source)
    add_executable(${name}_test ${source})
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name}_test PRIVATE test_support PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" name ${stem})
    cuadvise_test(${name} ${source})
endforeach()
cuadvise_test(store store_test.c PkgConfig::SQLITE)
cuadvise_test(spool_import spool_import_test.c simulated_program)
cuadvise_test(replacement replacement_test.c -Wl,--wrap=rename)
cuadvise_test(suggest suggest_test.c)
add_dependencies(suggest_test cuadvise)
target_compile_definitions(suggest_test PRIVATE CUADVISE="$<TARGET_FILE:cuadvise>")

# edits_test.c describes the format of these files.
add_executable(edits_test edits_test.c edit_traces.c)
set_target_properties(edits_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(edits_test PRIVATE OWN_HEADERS="${PROJECT_SOURCE_DIR}/advisor/headers")
target_link_libraries(edits_test PRIVATE test_support)
file(GLOB edit_cases CONFIGURE_DEPENDS edits/*.txt)
foreach(case ${edit_cases})
    cmake_path(GET case STEM name)
    add_test(NAME edits_${name} COMMAND edits_test ${case})
endforeach()

add_test(NAME commands COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.sh $<TARGET_FILE:cuadvise>)

cuadvise_test(file_pattern file_pattern_test.c cli_common)
cuadvise_test(option_tables option_tables_test.c cli_catalog)
add_test(NAME options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/options_test.sh $<TARGET_FILE:cuadvise>)

add_test(NAME reports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reports_test.sh $<TARGET_FILE:cuadvise>)

add_test(NAME verify COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verify/without_gpu.sh
    $<TARGET_FILE:cuadvise> ${CMAKE_C_COMPILER})

# Real recordings, which scripts/gpu-check makes again.
add_executable(check_findings check_findings.c)
target_link_libraries(check_findings PRIVATE test_support)
file(GLOB gpu_programs CONFIGURE_DEPENDS gpu/*.cu gpu/*.py)
foreach(program ${gpu_programs})
    cmake_path(GET program STEM name)
    add_test(NAME recorded_${name} COMMAND check_findings ${CMAKE_CURRENT_SOURCE_DIR}/recordings/${name}.db ${program})
endforeach()

add_subdirectory(debug_info)
add_subdirectory(formats)
add_subdirectory(fuzz)
add_subdirectory(html)
add_subdirectory(released)
add_subdirectory(lowering)

if(CUADVISE_HAS_TOOLKIT)
    add_test(NAME thrust COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/thrust_test.sh $<TARGET_FILE:cuadvise>)
    add_subdirectory(machine_code)
add_subdirectory(cost)
    add_subdirectory(standin)
    add_subdirectory(harmless)
    # The model has hooks of its own under ThreadSanitizer's names, and builds programs for this machine.
    if(NOT CUADVISE_SANITIZE_THREADS AND NOT CMAKE_CROSSCOMPILING)
        add_subdirectory(model)
    endif()
    add_test(NAME delays COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verify/on_standin.sh
        $<TARGET_FILE:cuadvise> $<TARGET_FILE:standin_driver> $<TARGET_FILE:standin_delayed>)
endif()

foreach(name answers tensor_cores tensor_cores_with_mock_ncu)
    add_test(NAME questions_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/questions/${name}.sh
        $<TARGET_FILE:cuadvise> ${CMAKE_CURRENT_SOURCE_DIR}/recordings)
endforeach()
