#include "collector/stacks/python_layout.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "inject/macros.h"

static const struct {
    int minor_version;
    struct python_layout layout;
} fixed_layouts[] = {
    {10, {24, -1, 24, 32, 96, -1, 104, 112, -1, 48, 72}},
    {11, {56, 8, 48, 32, 56, -1, 112, 120, 184, 48, 72}},
    {12, {56, 0, 8, 0, 56, 70, 112, 120, 192, 40, 56}},
};

// Since 3.13, _PyRuntime begins with _Py_DebugOffsets: a word for each offset, in a group for each struct.
// Which word a group begins at depends on the minor version.
static const struct offset_groups {
    int minor_version;
    int thread;
    int frame;
    int code;
    int string;
} offset_groups[] = {
    {13, 19, 28, 34, 67},
    {14, 22, 31, 39, 77},
};

// Words of the header, and of each group.
enum {
    HEADER_IS_FREE_THREADED = 2,
    THREAD_CURRENT_FRAME = 4,
    FRAME_PREVIOUS = 1,
    FRAME_EXECUTABLE = 2,
    FRAME_INSTRUCTION = 3,
    FRAME_OWNER = 5,
    CODE_FILE = 1,
    CODE_NAME = 2,
    CODE_BYTECODE = 9,
    STRING_ASCII_BYTES = 3,
};

// A free-threaded build gives each thread its own copy of the bytecode, and lays strings out otherwise.
static bool read_debug_offsets(const struct offset_groups *groups, struct python_layout *layout)
{
    const char cookie[] = "xdebugpy";
    const int utf8_length_and_pointer = 16;
    const uint64_t *words = dlsym(RTLD_DEFAULT, "_PyRuntime");
    if (!words || memcmp(words, cookie, strlen(cookie)) != 0 || words[HEADER_IS_FREE_THREADED])
        return false;
    *layout = (struct python_layout){
        .thread_frame = (int)words[groups->thread + THREAD_CURRENT_FRAME],
        .frame_indirection = -1,
        .frame_previous = (int)words[groups->frame + FRAME_PREVIOUS],
        .frame_code = (int)words[groups->frame + FRAME_EXECUTABLE],
        .frame_instruction = (int)words[groups->frame + FRAME_INSTRUCTION],
        .frame_owner = (int)words[groups->frame + FRAME_OWNER],
        .code_file = (int)words[groups->code + CODE_FILE],
        .code_name = (int)words[groups->code + CODE_NAME],
        .code_bytecode = (int)words[groups->code + CODE_BYTECODE],
        .ascii_text = (int)words[groups->string + STRING_ASCII_BYTES],
        .compact_text = (int)words[groups->string + STRING_ASCII_BYTES] + utf8_length_and_pointer,
    };
    return true;
}

bool python_layout_find(const char *version, struct python_layout *layout)
{
    long minor_version = strncmp(version, "3.", 2) == 0 ? strtol(version + 2, NULL, 10) : 0;
    for (size_t i = 0; i < COUNT_OF(fixed_layouts); i++) {
        if (fixed_layouts[i].minor_version == minor_version) {
            *layout = fixed_layouts[i].layout;
            return !dlsym(RTLD_DEFAULT, "_Py_ForgetReference"); // or it traces references, in larger objects
        }
    }
    for (size_t i = 0; i < COUNT_OF(offset_groups); i++) {
        if (offset_groups[i].minor_version == minor_version)
            return read_debug_offsets(&offset_groups[i], layout);
    }
    return false;
}
