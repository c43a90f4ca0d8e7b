cuadvise_layer(store
    SOURCES import.c import_objects.c import_stacks.c interner.c load.c recording.c save.c spool_reader.c
            symbol_table.c symbols.c tables.c
    USES support
    LIBRARIES PkgConfig::SQLITE PkgConfig::LIBDW stdc++)
cuadvise_embed(store schema_sql ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
