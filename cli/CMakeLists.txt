cuadvise_layer(cli/common USES report LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(cli_common PUBLIC
    LIBRARY_PATH="${CUADVISE_LIBRARY_FOLDER}"
    DATA_PATH="${CUADVISE_DATA_FOLDER}")
foreach(part analyze commands record run suggest)
    cuadvise_layer(cli/${part} USES cli_common)
endforeach()
cuadvise_layer(cli/doctor USES cli_common LIBRARIES PkgConfig::LIBDW PkgConfig::LIBELF)
cuadvise_publish_headers(cli_doctor cli/cupti_trial)
cuadvise_layer(cli/catalog USES cli_analyze cli_commands cli_doctor cli_record cli_run cli_suggest)
target_compile_definitions(cli_catalog PRIVATE CUADVISE_DESCRIPTION="${PROJECT_DESCRIPTION}")

add_executable(cuadvise main.c)
target_link_libraries(cuadvise PRIVATE cli_catalog)
install(TARGETS cuadvise DESTINATION bin)

if(CUADVISE_HAS_TOOLKIT)
    add_subdirectory(cupti_trial)
endif()
