cuadvise_test(timeline timeline_test.c)

add_executable(hostile_page hostile_page.c)
set_target_properties(hostile_page PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(hostile_page PRIVATE OWN_HEADERS="${PROJECT_SOURCE_DIR}/advisor/headers")
target_link_libraries(hostile_page PRIVATE test_support)

set(pages ${CMAKE_CURRENT_BINARY_DIR}/pages)
add_test(NAME html_pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write_pages.sh ${pages}
    $<TARGET_FILE:cuadvise> $<TARGET_FILE:cuadvise-scale> $<TARGET_FILE:hostile_page> $<TARGET_FILE:make_recording>)
set_tests_properties(html_pages PROPERTIES FIXTURES_SETUP pages)

# Sanitizers watch the writing of the pages. What a browser makes of them is the same without.
if(NOT CUADVISE_SANITIZE)
    foreach(browser chromium firefox)
        add_test(NAME html_${browser} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/in_browser.sh ${browser} ${pages})
        set_tests_properties(html_${browser} PROPERTIES FIXTURES_REQUIRED pages SKIP_RETURN_CODE 77 TIMEOUT 900)
    endforeach()
endif()
