// The loader's error is read after the program's first reading of a clock.
#include <dlfcn.h>
#include <sys/resource.h>

#include "kernels.cuh"

int main()
{
    struct rusage usage;
    dlopen("libmissing-plug-in.so", RTLD_NOW);
    getrusage(RUSAGE_SELF, &usage);
    printf("%d\n", dlerror() != NULL);
    CHECK(cudaFree(0));
}
