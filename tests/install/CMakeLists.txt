# A sanitized build is not for installing.
if(CUADVISE_SANITIZE)
    return()
endif()

add_library(bundled_unwinder MODULE bundled_unwinder.c)
target_link_libraries(bundled_unwinder PRIVATE cuadvise_settings)

set(places BUILD=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
    HIDE_LIBRARY=$<TARGET_FILE:hide_library> MOCK_DRIVER=$<TARGET_FILE:mock_driver>
    BUNDLED_UNWINDER=$<TARGET_FILE:bundled_unwinder>)
if(CUADVISE_HAS_TOOLKIT)
    list(APPEND places STANDIN=$<TARGET_FILE:standin_driver> STANDIN_PROGRAM=$<TARGET_FILE:standin_delayed>
        CUDA_HEADERS=${CUDA_INCLUDE_DIR})
endif()
if(CMAKE_BUILD_TYPE STREQUAL Debug)
    list(APPEND places KEEPS_PATHS=1)
endif()

# cuadvise_install_test(NAME SCRIPT ARGUMENT...)
function(cuadvise_install_test name script)
    add_test(NAME install_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(install_${name} PROPERTIES ENVIRONMENT "${places}" SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

cuadvise_install_test(environments environments_test.sh)
foreach(route moved deb)
    cuadvise_install_test(${route} tree_test.sh ${route})
    set_tests_properties(install_${route} PROPERTIES RESOURCE_LOCK build_folder)
endforeach()
cuadvise_install_test(manual manual_test.sh)
foreach(shell bash zsh fish)
    cuadvise_install_test(completion_${shell} completion_test.sh ${shell})
endforeach()
