#include "collector/cuda_libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/collector.h"

struct cuda_functions cuda;

static const char *const cupti_names[] = {"libcupti.so.13", "libcupti.so.12"};

static void *open_in_toolkit(const char *toolkit, const char *name)
{
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64", "lib"};
    void *library = NULL;
    for (size_t i = 0; toolkit && !library && i < COUNT_OF(folders); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s/%s", toolkit, folders[i], name);
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return library;
}

static void *open_by_name(const char *name)
{
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda", BUILD_TOOLKIT};
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; !library && i < COUNT_OF(toolkits); i++)
        library = open_in_toolkit(toolkits[i], name);
    return library;
}

// A CUPTI that the program has loaded comes first: two in one process do not work.
static void *open_cupti(int driver_version)
{
    const char *chosen = getenv(CUPTI_PATH_VARIABLE);
    if (chosen)
        return dlopen(chosen, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(cupti_names); i++)
        library = dlopen(cupti_names[i], RTLD_NOW | RTLD_NOLOAD);
    size_t newest_usable = driver_version >= 13000 ? 0 : 1;
    for (size_t i = newest_usable; !library && i < COUNT_OF(cupti_names); i++)
        library = open_by_name(cupti_names[i]);
    return library;
}

const char *cuda_libraries_load(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!driver)
        return "the CUDA driver, libcuda.so.1, is not loaded in the program";
#define LOOK_UP_IN_DRIVER(name) cuda.name = (__typeof__(cuda.name))dlsym(driver, #name);
    DRIVER_FUNCTIONS(LOOK_UP_IN_DRIVER)

    int driver_version = 0;
    __typeof__(&cuDriverGetVersion) get_version =
        (__typeof__(get_version))dlsym(driver, "cuDriverGetVersion");
    if (get_version)
        get_version(&driver_version);
    void *cupti = open_cupti(driver_version);
    if (!cupti)
        return "CUPTI was not found: install the CUDA Toolkit, or set " CUPTI_PATH_VARIABLE
               " to the path of libcupti.so";
    bool complete = true;
#define LOOK_UP_IN_CUPTI(name)                              \
    cuda.name = (__typeof__(cuda.name))dlsym(cupti, #name); \
    complete = complete && cuda.name;
    CUPTI_FUNCTIONS(LOOK_UP_IN_CUPTI)
    return complete ? NULL : "this CUPTI is too old: set " CUPTI_PATH_VARIABLE " to that of CUDA 12 or later";
}
