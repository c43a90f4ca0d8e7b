// With an argument, a download's destination gets a protection key, to which only this thread has rights.
#include <sys/mman.h>

#include "kernels.cuh"

int main(int count, char **)
{
    const size_t bytes = 8 << 20;
    char *device, *host = (char *)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(cudaMalloc(&device, bytes));
    for (int step = 0; step < 6; step++) {
        if (count > 1 && step == 1)
            pkey_mprotect(host, bytes, PROT_READ | PROT_WRITE, pkey_alloc(0, 0));
        CHECK(cudaMemset(device, step, bytes));
        CHECK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
        printf("%d\n", host[bytes - 1]);
    }
}
