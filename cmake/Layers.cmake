# Each folder is a layer. Its sources see only the headers of the layers that it names, so a dependency in the
# wrong direction does not compile.

add_library(cuadvise_settings INTERFACE)
target_compile_definitions(cuadvise_settings INTERFACE _GNU_SOURCE CUADVISE_VERSION="${PROJECT_VERSION}")
target_include_directories(cuadvise_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(cuadvise_settings INTERFACE
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
    $<$<BOOL:${CUADVISE_WERROR}>:-Werror>)
if(CUADVISE_SANITIZE_THREADS)
    target_compile_options(cuadvise_settings INTERFACE -fsanitize=thread)
    target_link_options(cuadvise_settings INTERFACE -fsanitize=thread)
endif()

add_library(cuadvise_sanitizers INTERFACE)
if(CUADVISE_SANITIZE)
    set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_options(cuadvise_sanitizers INTERFACE ${sanitizer_flags})
    target_link_options(cuadvise_sanitizers INTERFACE ${sanitizer_flags})
    target_sources(cuadvise_sanitizers INTERFACE
        $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${CMAKE_CURRENT_LIST_DIR}/sanitizer_options.c>)
endif()

# Sets VARIABLE to an include folder that holds "FOLDER/header.h", and no other folder of the project.
function(cuadvise_link_headers variable folder)
    string(REPLACE "/" "_" name ${folder})
    set(link ${PROJECT_BINARY_DIR}/layers/${name}/${folder})
    cmake_path(GET link PARENT_PATH parent)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${link} SYMBOLIC)
    set(${variable} ${PROJECT_BINARY_DIR}/layers/${name} PARENT_SCOPE)
endfunction()

# Lets TARGET, and whatever links it, include "FOLDER/header.h".
function(cuadvise_publish_headers target folder)
    cuadvise_link_headers(include_folder ${folder})
    target_include_directories(${target} PUBLIC ${include_folder})
endfunction()

# cuadvise_layer(FOLDER [OBJECT] [UNSANITIZED] USES layer... LIBRARIES library...): a library of all the sources under FOLDER, which is
# given from the project's root. The layer of analyzer/model is called analyzer_model.
#   OBJECT       keeps the files that nothing calls, such as interposers. A binary has to link each such layer itself.
#   UNSANITIZED  is for code that goes into the user's program, which has no AddressSanitizer.
function(cuadvise_layer folder)
    cmake_parse_arguments(layer "OBJECT;UNSANITIZED" "" "USES;LIBRARIES" ${ARGN})
    string(REPLACE "/" "_" name ${folder})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    if(layer_OBJECT)
        add_library(${name} OBJECT ${sources})
    else()
        add_library(${name} STATIC ${sources})
    endif()
    if(NOT layer_UNSANITIZED)
        target_link_libraries(${name} PUBLIC cuadvise_sanitizers)
    endif()
    # The public libraries link layers, and export none of their names.
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    cuadvise_publish_headers(${name} ${folder})
    target_link_libraries(${name} PUBLIC cuadvise_settings ${layer_USES} PRIVATE ${layer_LIBRARIES})
endfunction()

# cuadvise_group(NAME LAYER...): one name for these layers, and all beneath them.
function(cuadvise_group name)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()

# Gives TARGET the bytes of FILE, and a NUL after them, as `const char SYMBOL[]`.
function(cuadvise_embed target symbol file)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    add_custom_command(OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${source} -DSYMBOL=${symbol}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
endfunction()
