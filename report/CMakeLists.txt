cuadvise_layer(report/common USES analyzer advisor LIBRARIES PkgConfig::JANSSON)
foreach(part analysis ci forecast questions trace)
    cuadvise_layer(report/${part} USES report_common LIBRARIES PkgConfig::JANSSON)
endforeach()
cuadvise_layer(report/plan USES report_common verifier LIBRARIES PkgConfig::JANSSON)
cuadvise_layer(report/html USES report_analysis LIBRARIES PkgConfig::JANSSON)
cuadvise_layer(report/sarif USES report_analysis LIBRARIES PkgConfig::JANSSON)
cuadvise_group(report report_ci report_forecast report_html report_plan report_questions report_sarif report_trace)

# The HTML report. Each module stands after those whose constants and classes it needs as it loads.
set(modules
    dom units visible_text address clipboard listing savings theme timeline_lane timeline_data viewport ruler_painter
    lane_painter panel item_details timeline timeline_input timeline_state verdict_list narrowing overview finding_list
    finding_search loop_view stack_view patch_view finding_details report main)
list(TRANSFORM modules REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/html/page/\\0.js")
set(script ${CMAKE_CURRENT_BINARY_DIR}/script.js)
add_custom_command(OUTPUT ${script}
    COMMAND ${CMAKE_COMMAND} "-DMODULES=${modules}" -DOUTPUT=${script} -P ${CMAKE_CURRENT_SOURCE_DIR}/html/page/Join.cmake
    DEPENDS ${modules} html/page/Join.cmake
    VERBATIM)
cuadvise_embed(report_html html_page ${CMAKE_CURRENT_SOURCE_DIR}/html/page/page.html)
cuadvise_embed(report_html html_style ${CMAKE_CURRENT_SOURCE_DIR}/html/page/style.css)
cuadvise_embed(report_html html_script ${script})
