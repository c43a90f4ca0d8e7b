// Where the running CPython keeps what a stack is read from.
#pragma once

#include <stdbool.h>

// Byte offsets in the interpreter's structs, on 64-bit machines.
struct python_layout {
    int thread_frame;
    int frame_indirection; // of the frame pointer in the C frame that `thread_frame` leads to, or -1
    int frame_previous;
    int frame_code;
    int frame_instruction;
    int frame_owner; // or -1 where there are no placeholder frames
    int code_file;
    int code_name;
    int code_bytecode; // or -1 where `frame_instruction` is an index
    int ascii_text;
    int compact_text;
};

// `version` is Py_GetVersion's. False if the layout is not known.
bool python_layout_find(const char *version, struct python_layout *layout);
