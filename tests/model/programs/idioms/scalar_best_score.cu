// A grid search keeps the best score, and fills a table from malloc.
#include "case.h"
__global__ void score(int a, int b, int *out) { out[0] = (a * 37 + b * 11) % 101; out[1] = a ^ b; }
int main(int argc, char **argv)
{
    int rows = 12 * argc, cols = 25, best = -1, best_a = 0, best_b = 0, *d_out;
    int *table = (int *)malloc(rows * cols * sizeof(int));
    cudaMalloc(&d_out, 2 * sizeof(int));
    for (int a = 0; a < rows; a++)
        for (int b = 0; b < cols; b++) {
            int result[2];
            score<<<1, 1>>>(a, b, d_out);
            cudaDeviceSynchronize();
            CHECK(cudaMemcpy(result, d_out, 2 * sizeof(int), cudaMemcpyDeviceToHost)); // must change
            table[a * cols + b] = result[1];
            if (result[0] > best) {
                best = result[0];
                best_a = a;
                best_b = b;
            }
        }
    printf("%d %d %d %x\n", best, best_a, best_b, digest((unsigned *)table, rows * cols));
    free(table);
    cudaFree(d_out);
}
