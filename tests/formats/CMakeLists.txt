# The python3 on the PATH may be a virtual environment's, which lacks the system's packages.
find_program(PYTHON_ON_PATH python3 REQUIRED)
set(python ${PYTHON_ON_PATH})
execute_process(COMMAND ${python} -c "import jsonschema" RESULT_VARIABLE lacks_jsonschema ERROR_QUIET)
if(lacks_jsonschema AND EXISTS /usr/bin/python3)
    set(python /usr/bin/python3)
endif()

add_executable(make_recording make_recording.c ../edit_traces.c)
set_target_properties(make_recording PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(make_recording PRIVATE test_support)

foreach(name controls queries reloaded sarif schema trace)
    add_test(NAME formats_${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(formats_${name} PROPERTIES ENVIRONMENT
        "CUADVISE=$<TARGET_FILE:cuadvise>;MAKE_RECORDING=$<TARGET_FILE:make_recording>;SCALE=$<TARGET_FILE:cuadvise-scale>")
endforeach()
