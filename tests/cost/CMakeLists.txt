set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

cuadvise_cubin(cubins variables variables.cu -arch=sm_90)
add_executable(loops loops.c ../harmless/main.c ${cubins})
set_target_properties(loops PROPERTIES SKIP_BUILD_RPATH ON)
target_link_libraries(loops PRIVATE scenario_support)
target_compile_definitions(loops PRIVATE VARIABLES_CUBIN="${cubins}")
target_compile_options(loops PRIVATE -Wno-vla)

cuadvise_test(shortcuts shortcuts_test.c)
target_sources(shortcuts_test PRIVATE ../harmless/harness.c)
add_dependencies(shortcuts_test cuadvise cuadvise-collector loops)
set(places CUADVISE=$<TARGET_FILE:cuadvise> SOURCES=${CMAKE_CURRENT_SOURCE_DIR} STANDIN=$<TARGET_FILE:standin_driver>)
set_tests_properties(shortcuts PROPERTIES TIMEOUT 300 ENVIRONMENT "${places}")

cuadvise_test(estimates estimates_test.c)
