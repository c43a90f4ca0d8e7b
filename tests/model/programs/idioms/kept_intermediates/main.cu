// The build has left nvcc's copy of this file behind, which is no other program that calls `advance`.
#include <stdio.h>
void advance(int *total);
int main()
{
    int *total, result;
    cudaMalloc(&total, sizeof result);
    cudaMemset(total, 0, sizeof result);
    for (int round = 0; round < 8; round++)
        advance(total);
    cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
}
