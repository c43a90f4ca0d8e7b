cuadvise_layer(report
    SOURCES analysis_json.c analysis_text.c forecast_json.c forecast_text.c json_values.c plan_json.c
            plan_patch.c plan_text.c profile_csv.c profile_json.c profile_text.c terminal.c
            verification_json.c verification_text.c
    USES verifier advisor analyzer
    LIBRARIES PkgConfig::JANSSON)
