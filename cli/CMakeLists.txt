add_executable(cuadvise child.c cli.c main.c record.c)
cuadvise_publish_headers(cuadvise cli)
target_link_libraries(cuadvise PRIVATE store ${CMAKE_DL_LIBS})
target_compile_definitions(cuadvise PRIVATE
    CUADVISE_VERSION="${PROJECT_VERSION}"
    COLLECTOR_PATH="${CUADVISE_LIBRARY_FOLDER}/libcuadvise-collector.so"
    DATA_PATH="${CUADVISE_DATA_FOLDER}")
install(TARGETS cuadvise DESTINATION bin)
