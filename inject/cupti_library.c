#include "inject/cupti_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda.h>

#include "inject/macros.h"

static const char *const cupti_names[] = {"libcupti.so.13", "libcupti.so.12"};

static void *open_in_toolkit(const char *toolkit, const char *name)
{
    // The last is where pip puts it, as seen from the runtime's package.
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64", "lib", "../cuda_cupti/lib"};
    void *library = NULL;
    for (size_t i = 0; toolkit && !library && i < COUNT_OF(folders); i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s/%s", toolkit, folders[i], name) < (int)sizeof path)
            library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return library;
}

// The folder above the one that holds a CUDA library of the program's.
static int find_programs_toolkit(struct dl_phdr_info *info, size_t size, void *toolkit)
{
    (void)size;
    const char *name = strrchr(info->dlpi_name, '/');
    bool is_cudas = name && (strstr(name, "/libcudart.so") || strstr(name, "/libnvrtc.so") ||
                             strstr(name, "/libcublas.so"));
    if (is_cudas)
        snprintf(toolkit, PATH_MAX, "%.*s/..", (int)(name - info->dlpi_name), info->dlpi_name);
    return is_cudas;
}

static void *open_by_name(const char *name)
{
    char programs[PATH_MAX];
    const char *toolkits[] = {dl_iterate_phdr(find_programs_toolkit, programs) ? programs : NULL,
                              getenv("CUDA_HOME"),
                              getenv("CUDA_PATH"),
                              getenv("CONDA_PREFIX"),
                              "/usr/local/cuda",
                              BUILD_TOOLKIT};
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; !library && i < COUNT_OF(toolkits); i++)
        library = open_in_toolkit(toolkits[i], name);
    return library;
}

int cupti_library_driver_version(void *driver)
{
    int driver_version = 0;
    __typeof__(&cuDriverGetVersion) get_version =
        (__typeof__(get_version))dlsym(driver, "cuDriverGetVersion");
    if (get_version)
        get_version(&driver_version);
    return driver_version;
}

void *cupti_library_loaded(void)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(cupti_names); i++)
        library = dlopen(cupti_names[i], RTLD_NOW | RTLD_NOLOAD);
    return library;
}

// A CUPTI that the program has loaded comes first: two in one process do not work.
void *cupti_library_open(void *driver)
{
    const char *chosen = getenv(CUPTI_PATH_VARIABLE);
    if (chosen)
        return dlopen(chosen, RTLD_NOW | RTLD_LOCAL);
    void *library = cupti_library_loaded();
    size_t newest_usable = cupti_library_driver_version(driver) >= 13000 ? 0 : 1;
    for (size_t i = newest_usable; !library && i < COUNT_OF(cupti_names); i++)
        library = open_by_name(cupti_names[i]);
    return library;
}
