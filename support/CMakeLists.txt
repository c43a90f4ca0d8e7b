cuadvise_layer(support LIBRARIES PkgConfig::XXHASH pthread)
