file(GLOB rewrites CONFIGURE_DEPENDS rewrites/*.c)
cuadvise_layer(advisor
    SOURCES annotate.c build_calls.c build_expressions.c build_statements.c builder.c clang_library.c clang_types.c
            compile_flags.c diff.c effects.c gpu_usage.c id_set.c library_calls.c linker.c loops.c parser.c path_walk.c plan.c
            points_to.c sites.c sources.c syntax.c text_edits.c wait_check.c ${rewrites}
            apply.c build_flags.c build_search.c compile_commands.c header_folders.c
            accesses.c buffer_family.c call_edits.c choices.c counted_loops.c examples.c helpers.c planner.c read_range.c
            skipped_code.c
    USES analyzer
    LIBRARIES ${CMAKE_DL_LIBS} PkgConfig::JANSSON)
target_include_directories(advisor SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})

cuadvise_embed(advisor copy_helpers ${CMAKE_CURRENT_SOURCE_DIR}/helpers/copies.txt)
cuadvise_embed(advisor pinned_helpers ${CMAKE_CURRENT_SOURCE_DIR}/helpers/pinned.txt)
cuadvise_embed(advisor pool_helpers ${CMAKE_CURRENT_SOURCE_DIR}/helpers/pool.txt)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CUADVISE_DATA_FOLDER})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/headers ${PROJECT_BINARY_DIR}/${CUADVISE_DATA_FOLDER}/headers SYMBOLIC)
install(DIRECTORY headers DESTINATION ${CUADVISE_DATA_FOLDER})
