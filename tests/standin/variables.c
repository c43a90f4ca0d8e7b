// The stand-in's modules, and their variables.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profiler.h"
#include "standin.h"

enum {
    MOST_VARIABLES = 8,
    VARIABLE_BYTES = 16,
    MOST_IMAGE_BYTES = 1 << 16,
};

void standin_load_module(const char *path)
{
    static char image[MOST_IMAGE_BYTES];
    FILE *file = fopen(path, "rb");
    if (!file)
        abort();
    CUpti_ModuleResourceData module = {.cubinSize = fread(image, 1, sizeof image, file), .pCubin = image};
    fclose(file);
    trace_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, &module);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name)
{
    static const char *names[MOST_VARIABLES];
    static char variables[MOST_VARIABLES][VARIABLE_BYTES];
    struct traced_call call;
    cuModuleGetGlobal_v2_params parameters = {address, bytes, module, name};
    trace_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuModuleGetGlobal_v2, "cuModuleGetGlobal_v2", &parameters);
    size_t index = 0;
    while (names[index] && strcmp(names[index], name) != 0) {
        if (++index == MOST_VARIABLES)
            abort();
    }
    names[index] = name;
    *address = (CUdeviceptr)variables[index];
    if (bytes)
        *bytes = VARIABLE_BYTES;
    return trace_exit(&call);
}
