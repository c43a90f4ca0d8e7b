# The manual pages and the completion scripts. A program that links the commands' tables writes them, so a build for
# another processor needs an emulator.
if(CMAKE_CROSSCOMPILING AND CMAKE_CROSSCOMPILING_EMULATOR)
    list(GET CMAKE_CROSSCOMPILING_EMULATOR 0 emulator)
    find_program(CUADVISE_EMULATOR ${emulator} NO_CMAKE_FIND_ROOT_PATH)
endif()
if(CMAKE_CROSSCOMPILING AND NOT CUADVISE_EMULATOR)
    message(STATUS "Leaving out manual pages and completion: set CMAKE_CROSSCOMPILING_EMULATOR to an installed emulator")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/help/*.c)
add_executable(write_manual ${sources})
target_link_libraries(write_manual PRIVATE cli_catalog)
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
cuadvise_publish_headers(write_manual packaging/help)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/share)
set(reference ${PROJECT_SOURCE_DIR}/docs/commands.md)
file(GLOB templates CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/completion/*)
# Pages of commands that are gone must not stay.
add_custom_command(OUTPUT ${generated}/man/man1/cuadvise.1
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${generated}/man
    COMMAND write_manual ${reference} ${CMAKE_CURRENT_LIST_DIR}/completion ${generated}
    DEPENDS write_manual ${templates} ${reference}
    COMMENT "Writing manual pages and completion"
    VERBATIM)
add_custom_target(manual ALL DEPENDS ${generated}/man/man1/cuadvise.1)
install(DIRECTORY ${generated}/ DESTINATION share)
