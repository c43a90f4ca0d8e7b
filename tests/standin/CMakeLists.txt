add_library(standin_driver SHARED activity.c driver.c names.c profiler.c timeline.c variables.c)
set_target_properties(standin_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(standin_driver SYSTEM PUBLIC ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR})
target_link_libraries(standin_driver PUBLIC cuadvise_settings PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(activity.c driver.c profiler.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

add_executable(standin_delayed delayed.c)
set_target_properties(standin_delayed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(standin_delayed PRIVATE standin_driver)

add_executable(rare_calls rare_calls.c stream_calls.c ../hidden_pointers.c ../harmless/main.c)
set_target_properties(rare_calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} SKIP_BUILD_RPATH ON)
target_link_libraries(rare_calls PRIVATE scenario_support)

cuadvise_test(collector ../collector_test.c)
target_sources(collector_test PRIVATE ../harmless/harness.c)
add_dependencies(collector_test cuadvise cuadvise-collector rare_calls)
set(places CUADVISE=$<TARGET_FILE:cuadvise> SOURCES=${CMAKE_CURRENT_SOURCE_DIR} STANDIN=$<TARGET_FILE:standin_driver>)
set_tests_properties(collector PROPERTIES TIMEOUT 300 ENVIRONMENT "${places}")

cuadvise_test(api_table api_table_test.c inject)
target_compile_definitions(api_table_test PRIVATE CUPTI_HEADERS="${CUPTI_INCLUDE_DIR}")

add_executable(standin_wasteful wasteful.c)
set_target_properties(standin_wasteful PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(standin_wasteful PRIVATE standin_driver)
add_test(NAME launchers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launchers_test.sh
    $<TARGET_FILE:cuadvise> $<TARGET_FILE:standin_driver> $<TARGET_FILE:standin_wasteful>)
