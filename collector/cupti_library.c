#include "collector/cupti_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <cuda.h>

#include "collector/collector.h"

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

static int version_of(void *driver)
{
    int driver_version = 0;
    __typeof__(&cuDriverGetVersion) get_version =
        (__typeof__(get_version))dlsym(driver, "cuDriverGetVersion");
    if (get_version)
        get_version(&driver_version);
    return driver_version;
}

// A CUPTI that the program has loaded comes first: two in one process do not work.
void *cupti_library_open(void *driver)
{
    const char *chosen = getenv(CUPTI_PATH_VARIABLE);
    if (chosen)
        return dlopen(chosen, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(cupti_names); i++)
        library = dlopen(cupti_names[i], RTLD_NOW | RTLD_NOLOAD);
    size_t newest_usable = version_of(driver) >= 13000 ? 0 : 1;
    for (size_t i = newest_usable; !library && i < COUNT_OF(cupti_names); i++)
        library = open_by_name(cupti_names[i]);
    return library;
}
