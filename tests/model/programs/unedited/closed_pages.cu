// The host closes a pinned source while it is uploaded, and a host function opens a download's destination.
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels.cuh"

enum { BYTES = 1 << 20 };

static void open_pages(void *pages)
{
    mprotect(pages, BYTES, PROT_READ | PROT_WRITE);
}

int main(int count, char **)
{
    char *device, *source;
    CHECK(cudaMalloc(&device, BYTES));
    CHECK(cudaMallocHost(&source, BYTES));
    char *destination = (char *)mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (count == 1)
        return 0;
    signal(SIGSEGV, _exit);
    memset(source, 7, BYTES);
    mprotect(source, BYTES, PROT_NONE);
    CHECK(cudaMemcpyAsync(device, source, BYTES, cudaMemcpyHostToDevice));
    CHECK(cudaLaunchHostFunc(0, open_pages, destination));
    CHECK(cudaMemcpy(destination, device, BYTES, cudaMemcpyDeviceToHost));
    open_pages(source);
    printf("%d\n", destination[BYTES - 1]);
}
