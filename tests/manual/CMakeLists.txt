add_test(NAME manual_pages COMMAND ${PYTHON_ON_PATH} -B -m unittest manual.manual_test
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
set_tests_properties(manual_pages PROPERTIES ENVIRONMENT CUADVISE=$<TARGET_FILE:cuadvise>)
