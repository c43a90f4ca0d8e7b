cuadvise_layer(support
    SOURCES arena.c array.c error.c map.c memory.c path.c range_map.c replacement.c text.c units.c words.c
    LIBRARIES PkgConfig::XXHASH)
