# For the libraries that the driver loads into the user's program.

# cuadvise_injected_library(NAME SOURCE...): an installed library on top of inject/.
function(cuadvise_injected_library name)
    add_library(${name} MODULE ${ARGN})
    set_target_properties(${name} PROPERTIES
        C_VISIBILITY_PRESET hidden
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CUADVISE_LIBRARY_FOLDER})
    target_link_options(${name} PRIVATE -Wl,-z,defs -Wl,-z,nodelete)
    target_link_libraries(${name} PRIVATE inject pthread)
    install(TARGETS ${name} DESTINATION ${CUADVISE_LIBRARY_FOLDER})
endfunction()

# cuadvise_kernel(FOLDER NAME): a library that holds FOLDER/NAME.cu, compiled for all GPUs, as `NAME_image`.
function(cuadvise_kernel folder name)
    set(stem ${PROJECT_SOURCE_DIR}/${folder}/${name})
    set(image ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
    add_custom_command(OUTPUT ${image}
        COMMAND ${NVCC} -fatbin -arch=all-major -Wno-deprecated-gpu-targets -I ${PROJECT_SOURCE_DIR}
                ${stem}.cu -o ${image}
        DEPENDS ${stem}.cu ${stem}.h
        VERBATIM)
    add_library(${name} STATIC)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    cuadvise_publish_headers(${name} ${folder})
    cuadvise_embed(${name} ${name}_image ${image})
endfunction()
