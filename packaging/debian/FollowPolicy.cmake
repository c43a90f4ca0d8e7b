# CPack runs this on the staged files. For a .deb, it makes the changes that Debian's policy asks for.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)

# The README links to the licence by its own name.
file(RENAME ${share}/doc/cuadvise/LICENSE ${share}/doc/cuadvise/copyright)
file(CREATE_LINK copyright ${share}/doc/cuadvise/LICENSE SYMBOLIC)

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog.in ${share}/doc/cuadvise/changelog @ONLY NO_SOURCE_PERMISSIONS)
execute_process(COMMAND gzip -9 --no-name ${share}/doc/cuadvise/changelog COMMAND_ERROR_IS_FATAL ANY)

file(GLOB pages ${share}/man/man1/*.1)
if(pages)
    execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${share}/lintian/overrides/cuadvise
    COPYONLY NO_SOURCE_PERMISSIONS)

# The packager's umask is not the user's business.
execute_process(COMMAND chmod -R u+w,go=u-w ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
