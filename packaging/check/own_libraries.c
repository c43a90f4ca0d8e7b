// A program for the stand-in driver that loads its own copies of libraries, and sees that it gets them.
// Usage: own_libraries before|after SONAME...     which says whether it loads them before it starts CUDA
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <cuda.h>

static bool loads_impostors(char **sonames)
{
    for (; *sonames; sonames++) {
        void *library = dlopen(*sonames, RTLD_NOW | RTLD_GLOBAL);
        if (!library || !dlsym(library, "is_impostor")) {
            printf("%s is not the program's own\n", *sonames);
            return false;
        }
    }
    return true;
}

static bool uses_cuda(void)
{
    CUcontext context;
    return cuInit(0) == CUDA_SUCCESS && cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS &&
           cuCtxSetCurrent(context) == CUDA_SUCCESS && cuCtxSynchronize() == CUDA_SUCCESS;
}

static int print_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    puts(library->dlpi_name);
    return 0;
}

int main(int count, char **arguments)
{
    if (count < 2)
        return 2;
    char **sonames = arguments + 2;
    bool is_before = strcmp(arguments[1], "before") == 0;
    bool works =
        is_before ? loads_impostors(sonames) && uses_cuda() : uses_cuda() && loads_impostors(sonames);
    dl_iterate_phdr(print_library, NULL);
    return !works;
}
