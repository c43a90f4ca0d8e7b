// Elimination: the host fetches the pivot's row, notes it, and has two rows swapped.
#include "case.h"
#include <vector>
__global__ void find_pivot(const int *a, int n, int k, int *row)
{
    int best = k;
    for (int r = k; r < n; r++)
        best = a[r * n + k] > a[best * n + k] ? r : best;
    *row = best;
}
__global__ void swap_rows(int *a, int n, int r1, int r2)
{
    EACH(c, n) {
        int t = a[r1 * n + c];
        a[r1 * n + c] = a[r2 * n + c];
        a[r2 * n + c] = t;
    }
}
int main(int argc, char **argv)
{
    const int n = 60 + 5 * argc;
    std::vector<int> a(n * n), order(n);
    for (int i = 0; i < n * n; i++) a[i] = i * 7919 % 1009;
    int *d_a, *d_row;
    CHECK(cudaMalloc(&d_a, n * n * sizeof(int)));
    CHECK(cudaMalloc(&d_row, sizeof(int)));
    CHECK(cudaMemcpy(d_a, a.data(), n * n * sizeof(int), cudaMemcpyHostToDevice));
    dim3 grid((n + 1) / 2), block(2);
    for (int k = 0; k < n; k++) {
        int pivot;
        find_pivot<<<1, 1>>>(d_a, n, k, d_row);
        CHECK(cudaMemcpy(&pivot, d_row, sizeof(int), cudaMemcpyDeviceToHost));
        order[k] = pivot;
        if (pivot != k)
            swap_rows<<<grid, block>>>(d_a, n, k, pivot);
    }
    CHECK(cudaMemcpy(a.data(), d_a, n * n * sizeof(int), cudaMemcpyDeviceToHost));
    printf("%x %x\n", digest((unsigned *)a.data(), n * n), digest((unsigned *)order.data(), n));
}
