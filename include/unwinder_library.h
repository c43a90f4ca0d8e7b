// Loads libunwind: for the collector, and for `doctor` to say which one that gets.
#pragma once

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "bundle_layout.h"

// libunwind stays out of the global scope: its _Unwind_RaiseException would take over C++ exceptions.
static inline void *unwinder_open(const char *library_name, const char *function_name)
{
    void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, function_name) : NULL;
}

// unw_backtrace of the package's own libunwind, else of the system's, else NULL.
static inline void *unwinder_load(const char *collector_folder)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/" BUNDLE_FOLDER "/" BUNDLED_LIBUNWIND, collector_folder);
    void *function = length < (int)sizeof path ? unwinder_open(path, BUNDLED_SYMBOL("unw_backtrace")) : NULL;
    return function ? function : unwinder_open("libunwind.so.8", "unw_backtrace");
}
