// With an argument, a kernel changes the second value between the two downloads.
#include "kernels.cuh"

int main(int count, char **)
{
    int *cells, total = 0;
    CHECK(cudaMalloc(&cells, 2 * sizeof *cells));
    CHECK(cudaMemset(cells, 0, 2 * sizeof *cells));
    for (int step = 0; step < 40; step++) {
        int first, second;
        bump<<<1, 1>>>(cells + step % 2);
        CHECK(cudaMemcpy(&first, cells, sizeof first, cudaMemcpyDeviceToHost));
        if (count > 1)
            bump<<<1, 1>>>(cells + 1);
        CHECK(cudaMemcpy(&second, cells + 1, sizeof second, cudaMemcpyDeviceToHost)); // run: avoided
        total += first * second;
    }
    printf("%d\n", total);
}
