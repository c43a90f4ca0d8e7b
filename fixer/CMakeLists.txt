# A program may link any function of the driver, so the library has them all. CUPTI's header lists them.
file(STRINGS ${CUPTI_INCLUDE_DIR}/cupti_driver_cbid.h driver_names REGEX "CUPTI_DRIVER_TRACE_CBID_cu")
list(TRANSFORM driver_names REPLACE ".*CBID_(cu[A-Za-z0-9_]+).*" "X(\\1)")
list(REMOVE_DUPLICATES driver_names)
list(JOIN driver_names " " driver_names)
file(CONFIGURE OUTPUT generated/driver_names.h CONTENT "#define DRIVER_NAMES(X) ${driver_names}\n")

cuadvise_layer(fixer/base UNSANITIZED USES inject)
cuadvise_layer(fixer/reach UNSANITIZED USES fixer_base collector_cubin)
cuadvise_layer(fixer/streams UNSANITIZED USES fixer_reach)
cuadvise_layer(fixer/fixes UNSANITIZED USES fixer_streams)
cuadvise_layer(fixer/entry OBJECT UNSANITIZED USES fixer_fixes)
target_include_directories(fixer_entry PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

cuadvise_injected_library(cuadvise-fixer)
target_link_libraries(cuadvise-fixer PRIVATE fixer_entry collector_cubin)
target_link_options(cuadvise-fixer PRIVATE -static-libgcc -Wl,-z,now
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/versions.map)
