# What is installed beside the programs and libraries, and the packages.
set(documents share/doc/cuadvise)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION ${documents}
    PATTERN "*.sh" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# The manual links to these.
install(FILES ${PROJECT_SOURCE_DIR}/store/schema.sql DESTINATION ${documents}/store)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION ${documents} REGEX "(delay_protocol|spool_format)" EXCLUDE)

include(Manual.cmake)

include(${PROJECT_SOURCE_DIR}/cmake/Packages.cmake)
