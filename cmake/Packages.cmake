# `cpack` in the build folder makes a .deb, which uses the system's libraries. scripts/package makes the other packages.
set(debian ${PROJECT_SOURCE_DIR}/packaging/debian)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "The cuadvise developers")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${debian}/FollowPolicy.cmake)
set(CPACK_POST_BUILD_SCRIPTS ${debian}/RemoveScripts.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/(build|dist)" "^${PROJECT_BINARY_DIR}/")

# The maintainer of a .deb is who makes it.
set(CPACK_PACKAGE_CONTACT "" CACHE STRING "The Maintainer of the .deb, if not $DEBEMAIL or git's user.email")
if(NOT CPACK_PACKAGE_CONTACT)
    set(address $ENV{DEBEMAIL})
    if(NOT address)
        execute_process(COMMAND git config user.email WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            OUTPUT_VARIABLE address OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
    set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR} <${address}>")
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(READ ${debian}/description.txt CPACK_DEBIAN_PACKAGE_DESCRIPTION)

get_property(public_libraries GLOBAL PROPERTY CUADVISE_SHLIBS)
list(JOIN public_libraries "\n" shlibs)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shlibs "${shlibs}\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${debian}/triggers ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps does not see what is loaded at run time. The driver and the toolkit are left out: they come under
# many names, or under none, and a machine that only analyzes needs neither.
if(CUADVISE_HAS_TOOLKIT)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libunwind8)
endif()
# The -dev packages bring clang's own headers and those of the C++ library, which the parser needs.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libclang-dev)
foreach(version RANGE 14 22)
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS " | libclang-${version}-dev")
endforeach()

include(CPack)
