# What every library inside a program shares. A binary takes only the files that it calls.
cuadvise_layer(inject UNSANITIZED LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(inject SYSTEM PUBLIC ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR})
target_compile_definitions(inject PRIVATE DEFAULT_TOOLKIT="${CUADVISE_DEFAULT_TOOLKIT}")
