# CPack runs this on the finished packages. It has given a .deb scripts that run ldconfig, where Debian has a trigger.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()
set(contents ${CPACK_TOPLEVEL_DIRECTORY}/contents)
execute_process(COMMAND dpkg-deb --raw-extract ${CPACK_PACKAGE_FILES} ${contents} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${contents}/DEBIAN/postinst ${contents}/DEBIAN/postrm)
execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip -z6 --build ${contents} ${CPACK_PACKAGE_FILES}
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
