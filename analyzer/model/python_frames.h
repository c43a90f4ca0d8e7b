// What a frame of a Python program belongs to: a framework, another package, or neither.
#pragma once

#include "store/recording.h"

struct framework {
    const char *name;     // in JSON, in options and in the table of advice
    const char *title;    // as its makers write it
    const char *packages; // shell patterns
    const char *modules;  // the same, for native libraries wherever they lie
};

extern const struct framework frameworks[];
extern const size_t framework_count;

// Both return NULL if there is none.
const struct framework *framework_named(const char *name);
const struct framework *frame_framework(const struct recording *recording, const struct frame *frame);

// Its script or native library from the folder of installed packages on, as "torch/optim/adam.py". NULL if it
// lies elsewhere.
const char *frame_path_in_packages(const struct recording *recording, const struct frame *frame);

// The first folder of that path, or NULL.
const char *frame_package(struct arena *arena, const struct recording *recording, const struct frame *frame);

// Whether it is a Python line in a package that builds on a framework or on CUDA, as transformers does.
bool frame_is_in_upper_package(const struct recording *recording, const struct frame *frame);

// Whether only a Python program has such a frame.
bool frame_is_pythons(const struct recording *recording, const struct frame *frame);

// The name by which Python code knows this function, as "item" for torch::autograd::THPVariable_item. It is
// empty for a function that only passes calls on.
const char *python_function_name(const char *name);
