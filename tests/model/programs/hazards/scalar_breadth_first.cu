// Breadth-first search ends when nothing changes.
#include "case.h"
__global__ void expand(int *level, int n, int depth, int *changed)
{
    EACH(i, n - 1) if (level[i] == depth && level[i + 1] < 0) { level[i + 1] = depth + 1; *changed = 1; }
}
int main(int argc, char **argv)
{
    int n = 100 * argc, *d_level, *d_changed, changed, depth = 0;
    CHECK(cudaMalloc(&d_level, n * 4));
    CHECK(cudaMalloc(&d_changed, 4));
    CHECK(cudaMemset(d_level, -1, n * 4));
    CHECK(cudaMemset(d_level, 0, 4));
    do {
        CHECK(cudaMemset(d_changed, 0, 4));
        expand<<<BLOCKS, THREADS>>>(d_level, n, depth, d_changed);
        CHECK(cudaMemcpy(&changed, d_changed, 4, cudaMemcpyDeviceToHost));
        depth++;
    } while (changed);
    printf("%d\n", depth);
}
