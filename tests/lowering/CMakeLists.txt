add_executable(flow_facts flow_facts.c)
set_target_properties(flow_facts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(flow_facts PRIVATE OWN_HEADERS="${PROJECT_SOURCE_DIR}/advisor/headers")
target_link_libraries(flow_facts PRIVATE test_support)

# README.md describes these. The watcher takes the place of a sanitizer, in programs for this machine.
if(NOT CUADVISE_SANITIZE_THREADS AND NOT CMAKE_CROSSCOMPILING)
    set(oracle ${PYTHON_ON_PATH} ${PROJECT_SOURCE_DIR}/tests/lowering_oracle.py --facts $<TARGET_FILE:flow_facts> --run)
    set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
    add_test(NAME lowering COMMAND ${oracle} ${programs}/language.cpp ${programs}/library.cpp)
    add_test(NAME lowering_cpp20 COMMAND ${oracle} --flag=-std=c++20 ${programs}/cpp20.cpp)
    foreach(fault destructors hooks pointers)
        add_test(NAME lowering_catches_${fault} COMMAND ${oracle} --plant ${fault} ${programs}/planted.cpp)
    endforeach()
    add_test(NAME lowering_without_planted_fault COMMAND ${oracle} ${programs}/planted.cpp)

    # The oracle compiles it by itself. This is for the compiler's warnings and clang-tidy.
    add_library(lowering_watcher OBJECT watcher.c)
    target_link_libraries(lowering_watcher PRIVATE cuadvise_settings)
endif()
