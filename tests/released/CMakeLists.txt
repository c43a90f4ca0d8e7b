find_program(PYTHON_ON_PATH python3 REQUIRED)
add_test(NAME released COMMAND ${PYTHON_ON_PATH} -B ${CMAKE_CURRENT_SOURCE_DIR}/released_test.py)
set_tests_properties(released PROPERTIES ENVIRONMENT
    "CUADVISE=$<TARGET_FILE:cuadvise>;LONGEST_WAIT=$<TARGET_FILE:longest_wait>")
