# The public libraries. Their headers are in include/cuadvise.
include(CMakePackageConfigHelpers)

set(CUADVISE_API_ABI 1)

# cuadvise_public_library(NAME DESCRIPTION): libcuadvise-NAME, from the folder NAME.
function(cuadvise_public_library name description)
    set(target cuadvise-${name})
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    add_library(${target} SHARED ${sources})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name}
        SOVERSION ${CUADVISE_API_ABI}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        LINK_DEPENDS ${exports})
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
    target_link_libraries(${target} PRIVATE api_settings)
    target_link_options(${target} PRIVATE -Wl,--version-script=${exports} -Wl,-z,defs -Wl,--as-needed)

    configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${target}.pc @ONLY)
    install(TARGETS ${target} EXPORT cuadvise DESTINATION lib)
    install(FILES ${PROJECT_SOURCE_DIR}/include/cuadvise/${name}.h DESTINATION include/cuadvise)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${target}.pc DESTINATION lib/pkgconfig)
    set_property(GLOBAL APPEND PROPERTY CUADVISE_SHLIBS
        "lib${target} ${CUADVISE_API_ABI} cuadvise (>= ${PROJECT_VERSION})")
endfunction()

add_library(api_settings INTERFACE)
cuadvise_link_headers(api_headers api)
target_include_directories(api_settings INTERFACE ${api_headers})
target_link_libraries(api_settings INTERFACE cuadvise_settings cuadvise_sanitizers)

cuadvise_public_library(recording "Reads the recordings of cuadvise")
target_link_libraries(cuadvise-recording PRIVATE analyzer)

if(CUADVISE_HAS_TOOLKIT)
    cuadvise_public_library(calls "Gives a program the duration and the waiting time of its CUDA calls")
    target_link_libraries(cuadvise-calls PRIVATE inject ${CMAKE_DL_LIBS} pthread)
    # CUPTI keeps pointers to its functions for good.
    target_link_options(cuadvise-calls PRIVATE -Wl,-z,nodelete)
endif()

write_basic_package_version_file(cuadvise-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT cuadvise NAMESPACE cuadvise:: FILE cuadvise-targets.cmake DESTINATION lib/cmake/cuadvise)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/cuadvise-config.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/cuadvise-config-version.cmake DESTINATION lib/cmake/cuadvise)
