cuadvise_layer(store USES support LIBRARIES PkgConfig::SQLITE PkgConfig::LIBDW ${DEMANGLER_LIBRARY})
cuadvise_embed(store schema_sql ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
