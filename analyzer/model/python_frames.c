#include "analyzer/model/python_frames.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "support/path.h"
#include "support/text.h"

const struct framework frameworks[] = {
    {"pytorch", "PyTorch", "torch", "libtorch*.so libc10*.so"},
    {"cupy", "CuPy", "cupy cupyx cupy_backends", ""},
    {"numba", "Numba", "numba numba_cuda", ""},
    {"jax", "JAX", "jax jaxlib jax_plugins jax_cuda*", "xla_cuda_plugin.so libjax_common.so"},
};

const size_t framework_count = COUNT_OF(frameworks);

// These lie between a framework and the driver.
static const char lower_packages[] = "cuda nvidia triton";

static const char passing_functions[] =
    "_wrapped_call_impl _call_impl decorate_context wrapper wrapped inner _fn _use_grad "
    "_require_cuda_context *::TypeError_to_NotImplemented_";

const struct framework *framework_named(const char *name)
{
    for (size_t i = 0; i < framework_count; i++) {
        if (same_string(frameworks[i].name, name))
            return &frameworks[i];
    }
    return NULL;
}

static const char *module_name(const struct recording *recording, const struct frame *frame)
{
    return path_name(recording->names.items[frame->module]);
}

const char *frame_path_in_packages(const struct recording *recording, const struct frame *frame)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    const char *path = frame->flags & FRAME_SCRIPT ? recording->files.items[frame->file].path
                                                   : recording->names.items[frame->module];
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = strstr(path, folders[i]);
        if (folder)
            return folder + strlen(folders[i]);
    }
    return NULL;
}

// A package of a single file is named without its ending.
static size_t package_name_length(const char *path)
{
    return strcspn(path, "/.");
}

const char *frame_package(struct arena *arena, const struct recording *recording, const struct frame *frame)
{
    const char *path = frame_path_in_packages(recording, frame);
    return path ? arena_substring(arena, path, package_name_length(path)) : NULL;
}

static bool is_in_packages(const struct recording *recording, const struct frame *frame, const char *patterns)
{
    const char *path = frame_path_in_packages(recording, frame);
    if (!path)
        return false;
    char package[NAME_MAX + 1];
    snprintf(package, sizeof package, "%.*s", (int)package_name_length(path), path);
    return matches_any(package, patterns);
}

const struct framework *frame_framework(const struct recording *recording, const struct frame *frame)
{
    for (size_t i = 0; i < framework_count; i++) {
        if (is_in_packages(recording, frame, frameworks[i].packages) ||
            (frame->module != 0 && matches_any(module_name(recording, frame), frameworks[i].modules)))
            return &frameworks[i];
    }
    return NULL;
}

bool frame_is_in_upper_package(const struct recording *recording, const struct frame *frame)
{
    return frame->flags & FRAME_SCRIPT && frame_path_in_packages(recording, frame) &&
           !frame_framework(recording, frame) && !is_in_packages(recording, frame, lower_packages);
}

bool frame_is_pythons(const struct recording *recording, const struct frame *frame)
{
    return frame->flags & FRAME_SCRIPT ||
           matches_any(module_name(recording, frame),
                       "python python[0-9]* libpython* *.cpython-*.so libtorch_python.so xla_cuda_plugin.so");
}

// Cython puts each scope's length before its name, and a counter before the function's:
// __pyx_pw_4cupy_5_core_4core_13_ndarray_base_235get.
static const char *cython_function_name(const char *name)
{
    const char *rest = name + strlen("__pyx_pw_");
    while (isdigit((unsigned char)*rest)) {
        char *scope;
        size_t length = strtoul(rest, &scope, 10);
        if (length >= strlen(scope) || scope[length] != '_' || !isdigit((unsigned char)scope[length + 1]))
            return scope;
        rest = scope + length + 1;
    }
    return name;
}

const char *python_function_name(const char *name)
{
    static const char torch_prefix[] = "torch::autograd::THPVariable_";
    if (matches_any(name, passing_functions))
        return "";
    if (starts_with(name, torch_prefix))
        return name + strlen(torch_prefix);
    return starts_with(name, "__pyx_pw_") ? cython_function_name(name) : name;
}
