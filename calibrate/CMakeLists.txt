file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cuadvise-calibrate ${sources})
cuadvise_publish_headers(cuadvise-calibrate calibrate)
set_target_properties(cuadvise-calibrate PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CUADVISE_LIBRARY_FOLDER})
target_link_libraries(cuadvise-calibrate PRIVATE inject hash_kernel ${CMAKE_DL_LIBS} pthread)
install(TARGETS cuadvise-calibrate DESTINATION ${CUADVISE_LIBRARY_FOLDER})
