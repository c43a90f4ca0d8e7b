cuadvise_layer(report
    SOURCES analysis_json.c analysis_text.c json_values.c terminal.c
    USES analyzer
    LIBRARIES PkgConfig::JANSSON)
