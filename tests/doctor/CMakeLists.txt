set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(mock_driver SHARED mock_driver.c)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(mock_driver PRIVATE cuadvise_settings ${CMAKE_DL_LIBS})

add_library(hide_library MODULE hide_library.c)
target_link_libraries(hide_library PRIVATE cuadvise_settings ${CMAKE_DL_LIBS})

set(standin)
if(CUADVISE_HAS_TOOLKIT)
    set(standin $<TARGET_FILE:standin_driver>)
endif()
add_test(NAME doctor_machine COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/machine_test.sh
    $<TARGET_FILE:cuadvise> $<TARGET_FILE:mock_driver> $<TARGET_FILE:hide_library> ${CMAKE_C_COMPILER} ${standin})
add_test(NAME doctor_program COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh
    $<TARGET_FILE:cuadvise> $<TARGET_FILE:mock_driver> ${CMAKE_C_COMPILER} $<$<BOOL:${NVCC}>:${NVCC}>)

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
cuadvise_test(doctor_parts parts_test.c cli_doctor)

set_tests_properties(doctor_machine doctor_program doctor_parts PROPERTIES TIMEOUT 300)
