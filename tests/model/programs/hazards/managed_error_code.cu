// A kernel leaves a code in managed memory and traps, and the host exits with that code.
#include "case.h"
__global__ void validate(int *code, int value) { if (value < 0) { *code = 7; __trap(); } }
static void run(int value)
{
    int *code;
    CHECK(cudaMallocManaged(&code, sizeof *code));
    *code = 0;
    validate<<<1, 1>>>(code, value);
    cudaError_t status = cudaDeviceSynchronize();
    int found = *code;
    if (found != 0)
        exit(found);
    CHECK(status);
    CHECK(cudaFree(code));
}
int main(int argc, char **)
{
    for (int i = 0; i < 12; i++)
        run(argc > 1 && i == 7 ? -1 : i);
    puts("valid");
}
