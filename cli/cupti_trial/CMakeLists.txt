add_library(cuadvise-cupti-trial MODULE cupti_trial.c)
set_target_properties(cuadvise-cupti-trial PROPERTIES
    C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CUADVISE_LIBRARY_FOLDER})
target_link_options(cuadvise-cupti-trial PRIVATE -Wl,-z,defs)
target_link_libraries(cuadvise-cupti-trial PRIVATE inject ${CMAKE_DL_LIBS})
add_dependencies(cuadvise cuadvise-cupti-trial)
install(TARGETS cuadvise-cupti-trial DESTINATION ${CUADVISE_LIBRARY_FOLDER})
