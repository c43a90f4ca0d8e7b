# The manual pages and the completion scripts.
if(CMAKE_CROSSCOMPILING)
    message(STATUS "Cross-compiling: leaving out manual pages and completion, which are made by running cuadvise")
else()
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/share)
    set(reference ${PROJECT_SOURCE_DIR}/docs/commands.md)
    file(GLOB generators CONFIGURE_DEPENDS help/* completion/*)
    add_custom_command(OUTPUT ${generated}/man/man1/cuadvise.1
        COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/help/generate.sh
                $<TARGET_FILE:cuadvise> ${PROJECT_DESCRIPTION} ${reference} ${generated}
        DEPENDS cuadvise ${generators} ${reference}
        COMMENT "Making manual pages and completion from --help"
        VERBATIM)
    add_custom_target(manual ALL DEPENDS ${generated}/man/man1/cuadvise.1)
    install(DIRECTORY ${generated}/ DESTINATION share)
endif()
