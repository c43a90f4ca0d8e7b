#include "inject/cupti_library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda.h>

#include "inject/macros.h"
#include "inject/own_folder.h"

static const char *const cupti_names[] = {"libcupti.so.13", "libcupti.so.12"};

static void *open_in(const char *root, const char *folder, const char *name)
{
    char path[PATH_MAX];
    bool fits = snprintf(path, sizeof path, "%s/%s/%s", root, folder, name) < (int)sizeof path;
    return fits ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
}

// pip has one folder for all of CUDA 13, and one for each part of CUDA 12.
static void *open_in_python_packages(const char *prefix, const char *name)
{
    static const char *const folders[] = {"site-packages/nvidia/cu13/lib",
                                          "site-packages/nvidia/cuda_cupti/lib"};
    char path[PATH_MAX];
    DIR *listing = snprintf(path, sizeof path, "%s/lib", prefix) < (int)sizeof path ? opendir(path) : NULL;
    if (!listing)
        return NULL;
    void *library = NULL;
    for (const struct dirent *entry; !library && (entry = readdir(listing));) {
        bool is_python = strncmp(entry->d_name, "python3", strlen("python3")) == 0 &&
                         snprintf(path, sizeof path, "%s/lib/%s", prefix, entry->d_name) < (int)sizeof path;
        for (size_t i = 0; is_python && !library && i < COUNT_OF(folders); i++)
            library = open_in(path, folders[i], name);
    }
    closedir(listing);
    return library;
}

// `root` is a toolkit, or a conda or Python environment.
static void *open_beneath(const char *root, const char *name)
{
    // The last is where pip puts it, as seen from the runtime's package.
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64", "lib", "../cuda_cupti/lib"};
    if (!root || root[0] == '\0')
        return NULL;
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(folders); i++)
        library = open_in(root, folders[i], name);
    return library ? library : open_in_python_packages(root, name);
}

// The folder above the nvcc on PATH, as a cluster's module leaves it.
static bool find_compilers_toolkit(char toolkit[PATH_MAX])
{
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        char compiler[PATH_MAX];
        size_t length = strcspn(folders, ":");
        snprintf(compiler, sizeof compiler, "%.*s/nvcc", (int)length, folders);
        if (realpath(compiler, toolkit)) {
            dirname(dirname(toolkit));
            return true;
        }
        folders += length + (folders[length] == ':');
    }
    return false;
}

// The installation's prefix, which is an environment if conda or pip installed it.
static void find_own_prefix(char prefix[PATH_MAX])
{
    own_folder_find(prefix);
    char *libraries = strrchr(prefix, '/');
    if (libraries && strcmp(libraries, "/cuadvise") == 0)
        *libraries = '\0';
    dirname(prefix);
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
    char compilers[PATH_MAX];
    char own[PATH_MAX];
    find_own_prefix(own);
    const char *roots[] = {dl_iterate_phdr(find_programs_toolkit, programs) ? programs : NULL,
                           getenv("CUDA_HOME"),
                           getenv("CUDA_PATH"),
                           getenv("VIRTUAL_ENV"),
                           getenv("CONDA_PREFIX"),
                           own,
                           find_compilers_toolkit(compilers) ? compilers : NULL,
                           "/usr/local/cuda",
                           DEFAULT_TOOLKIT};
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; !library && i < COUNT_OF(roots); i++)
        library = open_beneath(roots[i], name);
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
