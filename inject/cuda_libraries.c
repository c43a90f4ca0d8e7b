#include "inject/cuda_libraries.h"

#include <dlfcn.h>
#include <link.h>

struct cuda_functions cuda;

void *cuda_libraries_load_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!driver)
        return NULL;
#define LOOK_UP_IN_DRIVER(name) cuda.name = (__typeof__(cuda.name))dlsym(driver, #name);
    DRIVER_FUNCTIONS(LOOK_UP_IN_DRIVER)
    return driver;
}

const char *cuda_libraries_load(void)
{
    void *driver = cuda_libraries_load_driver();
    if (!driver)
        return "the CUDA driver, libcuda.so.1, is not loaded in the program";
    void *cupti = cupti_library_open(driver);
    if (!cupti)
        return "CUPTI was not found: install the CUDA Toolkit, or set " CUPTI_PATH_VARIABLE
               " to the path of libcupti.so";
    const struct link_map *entry = NULL;
    cuda.cupti_path = dlinfo(cupti, RTLD_DI_LINKMAP, &entry) == 0 ? entry->l_name : "";
    cuda.driver_version = cupti_library_driver_version(driver);
    bool complete = true;
#define LOOK_UP_IN_CUPTI(name)                              \
    cuda.name = (__typeof__(cuda.name))dlsym(cupti, #name); \
    complete = complete && cuda.name;
    CUPTI_FUNCTIONS(LOOK_UP_IN_CUPTI)
#define LOOK_UP_IF_THERE(name) cuda.name = (__typeof__(cuda.name))dlsym(cupti, #name);
    OPTIONAL_CUPTI_FUNCTIONS(LOOK_UP_IF_THERE)
    if (cuda.cuptiGetVersion)
        cuda.cuptiGetVersion(&cuda.cupti_version);
    return complete ? NULL : "this CUPTI is too old: set " CUPTI_PATH_VARIABLE " to that of CUDA 12 or later";
}
